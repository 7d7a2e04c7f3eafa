//! How a run ended.

use crate::emulation::{Account, Severity};
use crate::error::{Class, Result};
use crate::model::Recipe;
use crate::pipeline::Options;
use crate::toolchain::Workspace;

pub struct RunOutcome {
    pub code: i32,
    /// The end of a card test's output.
    pub tail: String,
    /// Empty unless the run was emulated.
    pub account: Account,
}

impl RunOutcome {
    /// Reads what the emulator has left in `workspace`.
    pub(super) fn new(
        code: i32,
        tail: String,
        workspace: &Workspace,
        recipe: &Recipe,
        options: &Options,
    ) -> Result<Self> {
        let account = match options.emulation {
            Some(_) => Account::of(workspace, &recipe.known_faults)?,
            None => Account::default(),
        };
        Ok(Self {
            code,
            tail,
            account,
        })
    }

    /// The program's own, unless that would hide what the emulator found.
    pub fn exit_code(&self) -> u8 {
        match self.account.gravest().map(|fault| fault.severity) {
            Some(Severity::Unsupported) => Class::Environment as u8,
            Some(Severity::Fault) if self.code == 0 => Class::Failed as u8,
            _ => self.code as u8,
        }
    }
}
