//! Tells of a build as it goes.

use super::console::Console;
use super::summary;
use crate::model::{Attempt, Report, Target};
use crate::pipeline::Observer;
use crate::progress::Progress;
use crate::rules::Rules;

pub struct Narrator<'a> {
    pub console: &'a Console,
    pub rules: &'a Rules,
    pub targets: &'a [Target],
    pub json: bool,
    pub tells_attempts: bool,
}

impl Narrator<'_> {
    pub fn without_attempts(self) -> Self {
        Self { tells_attempts: false, ..self }
    }

    pub fn tell(&self, text: &str) {
        tell(self.console, self.json, text);
    }
}

/// With --json, stdout holds the JSON alone.
pub fn tell(console: &Console, json: bool, text: &str) {
    if json || console.result(text).is_err() {
        console.aside(text);
    }
}

impl Progress for Narrator<'_> {
    fn stage(&self, name: &str) {
        self.console.stage(name);
    }

    fn output(&self, line: &str) {
        self.console.output(line);
    }

    fn note(&self, text: &str) {
        self.console.note(text);
    }
}

impl Observer for Narrator<'_> {
    fn started(&self, report: &Report) {
        self.tell(&summary::heading(report, self.targets));
    }

    fn attempt_failed(&self, number: usize, attempt: &Attempt) {
        if self.tells_attempts {
            self.tell(&summary::failed_attempt(number, attempt, self.rules));
        }
    }
}
