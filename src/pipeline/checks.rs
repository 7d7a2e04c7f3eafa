//! A green compile is not success: the artifact must install, load, and pass its tests.

use super::card_test::{CARD, EMULATED};
use super::fresh::Fresh;
use super::kind::Proof;
use super::packages::Packages;
use super::{Imports, Job};
use crate::artifact::Inspection;
use crate::diagnose::{diagnose, diagnose_text};
use crate::error::{Error, Result};
use crate::model::{Check, Finding, Report, Verdict};
use crate::rules::OTHER;
use crate::sandbox::{Command, Needs};
use crate::source::Tree;
use std::path::Path;

const LOAD: &str = "load";
const MAX_DETAIL_CHARS: usize = 200;

pub struct Checker<'a> {
    pub(super) job: &'a Job<'a>,
    pub inspection: &'a Inspection,
    pub packed: &'a Path,
    pub packages: &'a Packages,
    /// Only scripts and card tests need it.
    pub tree: Option<&'a Tree>,
    /// Whether it is an error that the card test cannot run.
    pub demands_card: bool,
    pub report: &'a mut Report,
}

/// Why a check failed.
pub(super) struct Failure {
    pub detail: String,
    pub findings: Vec<Finding>,
    pub hint: String,
}

/// What was seen, or why it failed.
pub(super) type Outcome = std::result::Result<String, Failure>;

impl Checker<'_> {
    /// Stops at the first check that fails. `early` is the sandbox for them, if that has been made.
    pub fn run(mut self, early: Option<Fresh>) -> Result<()> {
        let _stage = tracing::info_span!("test").entered();
        let fresh =
            early.map_or_else(|| self.job.fresh_for_checks(self.packages, self.tree), Ok)?;
        let outcome = self.install(&fresh)?;
        self.record("install", outcome)?;
        let imports = Imports::arguments(self.inspection, &self.job.recipe.imports);
        let Proof { command, detail } =
            self.job
                .recipe
                .artifact
                .load(&fresh.workspace, self.inspection, &imports);
        let outcome = self.in_sandbox(&fresh, LOAD, command, Some(detail))?;
        self.record(LOAD, outcome)?;
        if !self.job.recipe.is_archive() {
            self.record_imports(&Imports::found_in(&fresh.workspace)?)?;
        }
        for check in &self.job.recipe.checks {
            let outcome =
                self.in_sandbox(&fresh, &check.name, Command::script(&check.run), None)?;
            self.record(&check.name, outcome)?;
        }
        drop(fresh);
        self.card_test()
    }

    fn record_imports(&mut self, imports: &Imports) -> Result<()> {
        let check = imports.check();
        if check.result != Verdict::Fail {
            self.report.checks.push(check);
            return Ok(());
        }
        let mut log = self.job.log.logs.open("import")?;
        log.write(&imports.traceback)?;
        let findings = diagnose_text(self.job.builder.rules, &imports.traceback);
        let hint = format!("The whole log is {}", log.path.display());
        self.record(
            "import",
            Err(Failure {
                detail: check.detail,
                findings,
                hint,
            }),
        )
    }

    pub(super) fn record(&mut self, name: &str, outcome: Outcome) -> Result<()> {
        let check = |result, detail| Check {
            name: name.to_string().into(),
            result,
            detail,
        };
        let Failure {
            detail,
            findings,
            hint,
        } = match outcome {
            Ok(detail) => {
                self.report.checks.push(check(Verdict::Pass, detail));
                return Ok(());
            }
            Err(failure) => failure,
        };
        let number = self.report.attempts.len();
        if let Some(attempt) = self
            .report
            .attempts
            .last_mut()
            .filter(|_| !findings.is_empty())
        {
            attempt.add_findings(&findings);
            self.job.builder.observer.attempt_failed(number, attempt);
        }
        let blame = findings
            .first()
            .and_then(|it| self.job.builder.rules.kind(&it.kind))
            .map(|kind| kind.blame);
        let outcome = if self.demands_card {
            String::new()
        } else {
            format!(", so no {} was written", self.job.recipe.artifact)
        };
        let message = format!("the check `{name}` failed{outcome}\n  {detail}");
        self.report.checks.push(check(Verdict::Fail, detail));
        Err(Error::new(blame.unwrap_or_default(), message).hint(hint))
    }

    /// A fresh sandbox with the artifact installed, and with the source.
    pub(super) fn for_card_test(&mut self, needs: Needs) -> Result<Fresh> {
        let fresh = self.job.fresh(needs, self.packages, self.tree)?;
        if let Err(failure) = self.install(&fresh)? {
            self.record("install", Err(failure))?;
        }
        Ok(fresh)
    }

    fn install(&self, fresh: &Fresh) -> Result<Outcome> {
        let name = Path::new("artifact").join(self.packed.file_name().unwrap_or_default());
        fresh
            .workspace
            .sandbox
            .put_with(&mut |tarball| tarball.add_path(&name, self.packed))?;
        let Proof { command, detail } = self.job.recipe.artifact.install(&fresh.workspace, &name);
        self.in_sandbox(fresh, "install", command, Some(detail))
    }

    fn in_sandbox(
        &self,
        fresh: &Fresh,
        name: &str,
        command: Command,
        if_passed: Option<String>,
    ) -> Result<Outcome> {
        self.judged(
            fresh,
            name,
            &command.in_env(&self.job.env_of_installed(&fresh.workspace)),
            if_passed,
        )
    }

    /// In a card test, a known failure in the output counts even if it exits 0, as a refused kernel launch does.
    /// Without `if_passed`, the detail is the last line of the output.
    pub(super) fn judged(
        &self,
        fresh: &Fresh,
        name: &str,
        command: &Command,
        if_passed: Option<String>,
    ) -> Result<Outcome> {
        let mut log = self.job.log.logs.open(name)?;
        let outcome = fresh.run(command, |line| {
            self.job.builder.observer.output(line);
            log.write(line)
        })?;
        let findings = diagnose(self.job.builder.rules, fs_err::File::open(&log.path)?)?;
        let last_words = outcome
            .tail
            .lines()
            .map(str::trim)
            .rfind(|line| !line.is_empty());
        let last_words = last_words.map(|line| {
            line.chars()
                .filter(|it| !it.is_control())
                .take(MAX_DETAIL_CHARS)
                .collect()
        });
        if outcome.code == 0
            && (![CARD, EMULATED].contains(&name)
                || findings.iter().all(|finding| finding.kind == OTHER))
        {
            return Ok(Ok(if_passed
                .or(last_words)
                .unwrap_or_else(|| "it passed".into())));
        }
        let unexplained = || {
            format!(
                "exit code {}{}",
                outcome.code,
                last_words
                    .map(|it: String| format!(": {it}"))
                    .unwrap_or_default()
            )
        };
        let detail = findings
            .first()
            .map_or_else(unexplained, |it| it.message.clone());
        Ok(Err(Failure {
            detail,
            findings,
            hint: format!("The whole log is {}", log.path.display()),
        }))
    }
}
