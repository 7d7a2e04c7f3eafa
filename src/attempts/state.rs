//! What the loop knows so far, of all attempts and of the current one.

use super::setting::Setting;
use crate::compile::{Call, Ported};
use crate::diagnose::diagnose_text;
use crate::model::{Attempt, Check, Finding, Objects, Shortfall};
use crate::repair::{Proposal, Repairs};
use crate::system::logs::Log;

pub struct Unverified {
    /// What `Loop::key_of_deciding_calls` said when the fixes were found.
    pub calls_key: Option<String>,
}

/// Its public fields tell what happened, however `run` ended.
pub struct Loop<'a> {
    pub(super) setting: Setting<'a>,
    pub repairs: Repairs<'a>,
    pub attempts: Vec<Attempt>,
    /// These five are of the last attempt.
    pub calls: Vec<Call>,
    pub objects: Objects,
    pub ported: Vec<Ported>,
    pub has_failed_call: bool,
    pub failed_audit: Option<Check>,
    /// Fixes that only the next attempt can judge.
    pub(super) untried: Vec<Proposal>,
    /// Set until the remembered fixes have been judged.
    pub(super) unverified: Option<Unverified>,
}

/// An attempt, and what has been learnt since.
pub(super) struct Run {
    pub(super) attempt: Attempt,
    pub(super) log: Log,
    pub(super) exit_code: i32,
    /// Once it is known to have failed, only the calls that are to blame.
    pub(super) calls: Vec<Call>,
    /// Each with its line in the log.
    pub(super) shortfalls: Vec<(u64, Shortfall)>,
    /// The fixes kept since it ran.
    pub(super) kept: Vec<Proposal>,
}

impl Run {
    pub(super) fn new(attempt: Attempt, log: Log) -> Self {
        Self {
            attempt,
            log,
            exit_code: 0,
            calls: Vec::new(),
            shortfalls: Vec::new(),
            kept: Vec::new(),
        }
    }
}

impl<'a> Loop<'a> {
    pub fn new(setting: Setting<'a>, repairs: Repairs<'a>, unverified: Option<Unverified>) -> Self {
        let unverified = unverified.filter(|_| !repairs.kept.is_empty());
        Self {
            setting,
            repairs,
            attempts: Vec::new(),
            calls: Vec::new(),
            objects: Objects::default(),
            ported: Vec::new(),
            has_failed_call: false,
            failed_audit: None,
            untried: Vec::new(),
            unverified,
        }
    }

    pub(super) fn violations(&self, call: &Call) -> String {
        self.repairs
            .kept
            .iter()
            .filter_map(|applied| call.violation(applied.holds?))
            .collect()
    }

    pub(super) fn findings_of(&self, call: &Call) -> Vec<Finding> {
        diagnose_text(
            self.setting.rules,
            &if call.failed {
                call.output.clone()
            } else {
                self.violations(call)
            },
        )
    }
}
