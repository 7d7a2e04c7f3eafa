//! Puts the emulated card into a sandbox, and reads what it found. The emulator itself is in `emulator/`.

mod faults;
mod known;
mod lines;
mod stand_in;

pub use faults::{Fault, Severity};
pub use stand_in::{RealLibrary, kept_folder, real_libraries_for};

use crate::error::Result;
use crate::model::{Compiler, Fix, FlagChange};
use crate::progress::Progress;
use crate::sandbox::Command;
use crate::source::unpack;
use crate::system::scratch::Scratch;
use crate::toolchain::Workspace;
use std::time::Duration;

/// What the emulated card is, and so what is built when no card is named.
pub const TARGET: &str = "gfx906";
const REPORTS: &str = "emulator-reports";

#[derive(Clone)]
pub struct Emulation {
    pub sanitizes: bool,
    /// None is one for each core.
    pub threads: Option<u32>,
    pub kernel_timeout: Duration,
}

/// Lets a report name a source line. It changes no instruction.
pub fn line_tables() -> Fix {
    let (name, add) = (Some("line tables".into()), vec!["-gline-tables-only".into()]);
    Fix::Flags(FlagChange { name, compiler: Compiler::Hip, add, ..FlagChange::default() })
}

impl Emulation {
    /// The command with the emulated card in place of HIP's runtime. `stamp` changes when the toolchain does.
    pub fn around(
        &self,
        command: Command,
        workspace: &Workspace,
        stamp: &str,
        progress: &dyn Progress,
    ) -> Result<Command> {
        // A mistake in the user's file must not show only when a long run is over.
        known::KnownFaults::load()?;
        let stand_in = stand_in::provide(workspace, stamp, progress)?;
        let settings = [
            ("SANITIZE", Some(self.sanitizes.to_string())),
            ("THREADS", self.threads.map(|threads| threads.to_string())),
            ("KERNEL_MILLISECONDS", Some(self.kernel_timeout.as_millis().to_string())),
            ("REPORTS", Some(workspace.sandbox.path(REPORTS))),
        ];
        let variables =
            settings.into_iter().filter_map(|(name, value)| Some((format!("DCUFORGE_EMULATOR_{name}"), value?)));
        let env = command.env.into_iter().chain(variables).collect();
        Ok(workspace.program("emulator/start.sh").args([stand_in]).args(command.argv).in_env(&env))
    }
}

/// What the emulator has reported in this sandbox, the gravest first.
pub fn faults_in(workspace: &Workspace) -> Result<Vec<Fault>> {
    let scratch = Scratch::new()?;
    workspace.sandbox.get(REPORTS, &scratch.join("reports.tar"))?;
    unpack(&scratch.join("reports.tar"), scratch.path(), &"the emulator's reports")?;
    faults::read(&scratch.join(REPORTS))
}
