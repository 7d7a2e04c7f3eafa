//! Tells of builds as they go.

use super::console::Console;
use super::{emulation, summary};
use crate::emulation::Fault;
use crate::model::{Attempt, Recipe, Report, Target};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::runner::{Plan, Watcher};

/// How much is told of each build.
#[derive(PartialEq)]
pub enum Voice {
    /// Its heading, its failed attempts and its summary.
    Whole,
    /// A line at its end. Builds may run at once, so each line names its own.
    OneOfMany,
    /// The command tells of the outcome itself.
    WithoutSummary,
    /// It compiles nothing, so it has no attempts to tell of.
    OnlyProgress,
    /// The terminal is a user's command's, so there are only notes and failed attempts.
    BesideCommand,
}

pub struct Narrator<'a> {
    pub console: &'a Console,
    pub rules: &'a Rules,
    /// Then stdout holds the JSON alone.
    pub json: bool,
    pub voice: Voice,
}

impl<'a> Narrator<'a> {
    /// For a command whose stdout is not about its builds.
    pub fn aside(console: &'a Console, plan: &'a Plan) -> Self {
        let voice = if plan.is_wheelhouse() {
            Voice::OneOfMany
        } else {
            Voice::WithoutSummary
        };
        Self {
            console,
            rules: &plan.rules,
            json: true,
            voice,
        }
    }

    pub fn tell(&self, text: &str) {
        if self.voice == Voice::BesideCommand {
            self.console.interject(text);
        } else {
            self.console.tell(text, self.json);
        }
    }
}

impl Progress for Narrator<'_> {
    fn stage(&self, name: &str) {
        if self.voice != Voice::BesideCommand {
            self.console.stage(name);
        }
    }

    fn output(&self, line: &str) {
        if self.voice != Voice::BesideCommand {
            self.console.output(line);
        }
    }

    fn note(&self, text: &str) {
        match self.voice {
            Voice::BesideCommand => self.tell(&format!("note: {text}")),
            _ => self.console.note(text),
        }
    }
}

impl Watcher for Narrator<'_> {
    fn started(&self, cell: &str, recipe: &Recipe, toolchain: &str, targets: &[Target]) {
        match self.voice {
            Voice::OneOfMany => self.stage(&self.of_cell(cell, "starting")),
            _ => self.tell(&summary::heading(recipe, toolchain, targets)),
        }
    }

    fn attempt_failed(&self, cell: &str, number: usize, attempt: &Attempt) {
        if self.voice != Voice::OnlyProgress {
            self.tell(&self.of_cell(cell, &summary::failed_attempt(number, attempt, self.rules)));
        }
    }

    fn faults_found(&self, cell: &str, faults: &[Fault]) {
        for text in emulation::listed(faults, self.console.is_verbose()) {
            self.console.aside(&self.of_cell(cell, &text));
        }
    }

    fn finished(&self, cell: &str, report: &Report) {
        match (&self.voice, &report.error) {
            (Voice::Whole, None) => self.tell(&summary::built(report)),
            (Voice::Whole, Some(error)) => {
                for text in summary::ports(report) {
                    self.tell(&text);
                }
                self.console.error(error);
            }
            (Voice::OneOfMany, None) => {
                self.tell(&self.of_cell(cell, &summary::how_built(report)[0]))
            }
            (Voice::OneOfMany, Some(error)) => {
                // What a job found was told on its node.
                if let Some(last) = report
                    .attempts
                    .last()
                    .filter(|_| report.job.is_some() && report.cause().is_some())
                {
                    self.attempt_failed(cell, report.attempts.len(), last);
                }
                self.console.error(&error.clone().within(cell));
            }
            (Voice::WithoutSummary | Voice::OnlyProgress | Voice::BesideCommand, _) => {}
        }
    }

    fn of_cell(&self, cell: &str, text: &str) -> String {
        if self.voice == Voice::OneOfMany {
            format!("{cell}: {text}")
        } else {
            text.into()
        }
    }
}
