//! What the loop is given: something to compile, someone to tell, and its limits.

use crate::compile::Call;
use crate::emulation::Fault;
use crate::error::Result;
use crate::model::{Attempt, Finding, Fix};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::system::logs::Logs;
use std::collections::BTreeSet;

/// Something that compiles through the launcher, and can be run again with other fixes.
pub trait Compile {
    /// Gets what the fixes need before an attempt, such as packages.
    fn provide(&self, fixes: &BTreeSet<Fix>) -> Result<()>;
    /// Runs all of it from a clean start, and returns the exit code.
    fn attempt(
        &self,
        fixes: &BTreeSet<Fix>,
        each_line: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<i32>;
    /// Why a fix cannot be applied at all.
    fn flaw_of(&self, fix: &Fix) -> Result<Option<String>>;
    /// The compiler calls of the last attempt, in the order of the build.
    fn calls(&self) -> Result<Vec<Call>>;
    /// Runs one of them again.
    fn trial(&self, call: &Call, fixes: &BTreeSet<Fix>) -> Result<Call>;
    /// Makes findings of the last attempt name the user's own files and lines, where they name
    /// copies.
    fn as_users(&self, _findings: &mut [&mut Finding]) {}
}

/// What a build tells as it goes, beyond progress.
pub trait Observer: Progress {
    /// An attempt has failed, and the trials after it are over.
    fn attempt_failed(&self, number: usize, attempt: &Attempt);
    /// An emulated test has ended.
    fn faults_found(&self, _faults: &[Fault]) {}
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub compile: &'a dyn Compile,
    pub rules: &'a Rules,
    pub logs: &'a Logs,
    pub observer: &'a dyn Observer,
    pub repairs: bool,
    pub max_attempts: u32,
}
