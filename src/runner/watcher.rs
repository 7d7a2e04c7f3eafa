//! How the runner tells of its builds.

use crate::attempts::Observer;
use crate::emulation::Fault;
use crate::model::{Attempt, Recipe, Report, Target};
use crate::progress::Progress;

/// Is told of builds, several of which may run at a time.
pub trait Watcher: Progress + Sync {
    fn started(&self, cell: &str, recipe: &Recipe, toolchain: &str, targets: &[Target]);
    fn attempt_failed(&self, cell: &str, number: usize, attempt: &Attempt);
    fn faults_found(&self, _cell: &str, _faults: &[Fault]) {}
    fn finished(&self, cell: &str, report: &Report);
    /// A stage or a note of a cell, as it should be shown.
    fn of_cell(&self, cell: &str, text: &str) -> String;
}

/// Hands on what one cell's build tells.
pub struct OfCell<'a>(pub &'a str, pub &'a dyn Watcher);

impl Progress for OfCell<'_> {
    fn stage(&self, name: &str) {
        self.1.stage(&self.1.of_cell(self.0, name));
    }

    fn output(&self, line: &str) {
        self.1.output(line);
    }

    fn note(&self, text: &str) {
        self.1.note(&self.1.of_cell(self.0, text));
    }
}

impl Observer for OfCell<'_> {
    fn attempt_failed(&self, number: usize, attempt: &Attempt) {
        self.1.attempt_failed(self.0, number, attempt);
    }

    fn faults_found(&self, faults: &[Fault]) {
        self.1.faults_found(self.0, faults);
    }
}
