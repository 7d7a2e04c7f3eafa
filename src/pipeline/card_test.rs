//! The last check of an artifact: the recipe's card test and its suite, on this machine's card or on an emulated one.

use super::checks::{Checker, Failure, Outcome};
use crate::emulation::{Account, Emulation, Severity};
use crate::error::{Error, Result};
use crate::gpu::Devices;
use crate::model::{Check, Verdict};
use crate::progress::Progress;
use crate::sandbox::{Command, Needs};
use crate::toolchain::Workspace;
use std::collections::BTreeSet;

pub const CARD: &str = "card";
pub const EMULATED: &str = "emulated";
const NO_CARD: &str = "not run on a card";

impl Checker<'_> {
    pub(super) fn card_test(&mut self) -> Result<()> {
        let (builder, recipe) = (self.job.builder, self.job.recipe);
        let why = match builder.cards_for(recipe)? {
            Ok(cards) => return self.on_card(&cards.devices),
            Err(why) => why,
        };
        let detail = format!("{NO_CARD}: {why}");
        let untested = Error::environment(format!("the {} was {detail}", recipe.artifact))
            .hint("run it where the card is, or add --emulate. `dcuforge doctor` tells what this host lacks.");
        self.record_unknown(CARD, detail);
        match builder.emulation_for(recipe) {
            Some(emulation) => self.emulated(emulation),
            None if self.demands_card => Err(untested),
            None => Ok(()),
        }
    }

    fn record_unknown(&mut self, name: &'static str, detail: String) {
        self.report.checks.push(Check {
            name: name.into(),
            result: Verdict::Unknown,
            detail,
        });
    }

    /// That is an error only if the test is what was asked for.
    fn not_shown_by_emulation(&mut self, why: &str, hint: &str) -> Result<()> {
        self.record_unknown(EMULATED, why.into());
        let error = Error::environment(format!(
            "the {} is untested: {why}",
            self.job.recipe.artifact
        ))
        .hint(hint);
        if self.demands_card {
            Err(error)
        } else {
            Ok(())
        }
    }

    fn tests_in(&mut self, workspace: &Workspace) -> Result<Command> {
        let (recipe, log) = (self.job.recipe, &self.job.log);
        let mut script = recipe.card_test.join("\n");
        if let Some(suite) = &recipe.suite {
            match self.job.fetch_suite(suite, workspace) {
                Ok(fetched) => {
                    script = format!("(\n:\n{script}\n)\n{}", fetched.install(workspace, log)?)
                }
                Err(error) if script.is_empty() => return Err(error),
                Err(error) => {
                    log.note(&format!(
                        "the recipe's suite is left out: {}",
                        error.message
                    ));
                    self.report.lacks_suite = true;
                }
            }
        }
        let own = format!(
            "source/{}",
            recipe.source.subdirectory.as_deref().unwrap_or("")
        );
        workspace.must(
            &workspace
                .program("overlay_source.sh")
                .args(["source", "suite", &own]),
            "prepare the tests",
            log,
        )?;
        Ok(Command::script(&script).in_env(&self.job.env_of_installed(workspace)))
    }

    fn remark(&self) -> &'static str {
        if self.report.lacks_suite {
            ", without the recipe's suite"
        } else {
            ""
        }
    }

    fn on_card(&mut self, devices: &Devices) -> Result<()> {
        self.job.builder.observer.stage("running the card test");
        let fresh = self.for_card_test(Needs {
            devices: Some(devices),
            ..self.job.needs()
        })?;
        let command = self.tests_in(&fresh.workspace)?;
        match self.judged(
            &fresh,
            CARD,
            &command,
            self.job.recipe.artifact.passed_card_test(),
        )? {
            Ok(detail) => self.record(CARD, Ok(detail + self.remark())),
            Err(failure) if self.demands_card => self.record(CARD, Err(failure)),
            Err(failure) if self.report.compile_only => {
                let why = format!(
                    "a compile-only toolchain cannot launch a kernel ({})",
                    failure.detail
                );
                self.record_unknown(CARD, format!("{NO_CARD}: {why}"));
                Ok(())
            }
            Err(failure) => {
                let hint = format!(
                    "--no-card-test writes it without this test. {}",
                    failure.hint
                );
                self.record(CARD, Err(Failure { hint, ..failure }))
            }
        }
    }

    fn emulated(&mut self, emulation: &Emulation) -> Result<()> {
        if !self.job.recipe.has_card_test() {
            return self.not_shown_by_emulation(
                "there is no card test; --test COMMAND names one",
                "name one.",
            );
        }
        let caches = self.job.caches_of_program()?;
        let fresh = self.for_card_test(caches.added_to(self.job.needs()))?;
        let workspace = &*fresh.workspace;
        let command = self.tests_in(workspace)?;
        let command = self.job.emulated(
            command,
            emulation,
            workspace,
            self.report.compile_only.then_some(self.inspection),
        )?;
        self.job
            .builder
            .observer
            .stage("running the card test on the emulated card");
        let outcome = self.judged(&fresh, EMULATED, &command, None)?;
        let account = Account::of(workspace, &self.job.recipe.known_faults)?;
        self.job.builder.observer.faults_found(&account.faults);
        self.judge_emulated(emulation, &account, outcome)
    }

    fn judge_emulated(
        &mut self,
        emulation: &Emulation,
        account: &Account,
        outcome: Outcome,
    ) -> Result<()> {
        let first = |severity| {
            account
                .faults
                .iter()
                .find(|fault| fault.severity == severity)
        };
        if let Some(fault) = first(Severity::Fault) {
            let detail = format!("{}: {} {}", fault.kind, fault.detail, fault.place())
                .trim_end()
                .into();
            let hint =
                "docs/reference/emulator.md explains each kind of fault, and how to list one as harmless."
                    .into();
            let (findings, hint) = outcome
                .err()
                .map_or((Vec::new(), hint), |it| (it.findings, it.hint));
            return self.record(
                EMULATED,
                Err(Failure {
                    detail,
                    findings,
                    hint,
                }),
            );
        }
        if let Some(lack) = first(Severity::Unsupported) {
            return self.not_shown_by_emulation(
                &format!("the emulator lacks {}", lack.detail),
                "run the test on a card.",
            );
        }
        if outcome.is_err() {
            return self.record(EMULATED, outcome);
        }
        let code_objects = self
            .inspection
            .libraries
            .iter()
            .flat_map(|library| &library.code_objects);
        let own: BTreeSet<_> = code_objects
            .flat_map(|it| &it.kernels)
            .map(|kernel| &kernel.symbol)
            .collect();
        let launched = account
            .kernels
            .iter()
            .filter(|symbol| own.contains(symbol))
            .count();
        // A program may have no kernels but a library's.
        if account.launches == 0 || launched == 0 && !own.is_empty() {
            let hint =
                "give the test tensors on \"cuda\", and call the extension's operators with them.";
            return self.not_shown_by_emulation(
                &format!(
                    "the test launched no kernel of the {}",
                    self.job.recipe.artifact
                ),
                hint,
            );
        }
        let launches = if account.launches == 1 {
            "1 launch".into()
        } else {
            format!("{} launches", account.launches)
        };
        let (checks, remark) = (
            if emulation.sanitizes {
                ""
            } else {
                ", with the checks off"
            },
            self.remark(),
        );
        let detail = format!(
            "{launches}, {launched} of {} kernels{checks}{remark}; emulated, {NO_CARD}",
            own.len()
        );
        self.record(EMULATED, Ok(detail))
    }
}
