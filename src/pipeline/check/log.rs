//! Runs a check's command, judges its output, and enters the verdict in the report.

use super::imports::Imports;
use super::sandbox::CleanSandbox;
use crate::diagnose::{diagnose, diagnose_text};
use crate::error::{Error, Result};
use crate::model::{ArtifactKind, Check, Finding, Report, Verdict};
use crate::pipeline::setup_log::SetupLog;
use crate::rules::{OTHER, Rules};
use crate::sandbox::Command;

pub(super) const CARD: &str = "card";
pub(super) const EMULATED: &str = "emulated";
const MAX_DETAIL_CHARS: usize = 200;

/// Why a check failed.
pub(super) struct Failure {
    pub detail: String,
    pub findings: Vec<Finding>,
    pub hint: String,
}

/// What was seen, or why it failed.
pub(super) type Outcome = std::result::Result<String, Failure>;

pub struct CheckLog<'a> {
    rules: &'a Rules,
    kind: ArtifactKind,
    pub(super) log: &'a SetupLog<'a>,
    pub(super) report: &'a mut Report,
    /// Whether the card test is what was asked for, so that it is an error if it cannot run.
    pub(super) demands_card: bool,
}

impl<'a> CheckLog<'a> {
    pub fn of_build(
        rules: &'a Rules,
        log: &'a SetupLog,
        report: &'a mut Report,
        kind: ArtifactKind,
    ) -> Self {
        Self {
            rules,
            kind,
            log,
            report,
            demands_card: false,
        }
    }

    pub fn demanding_card(self, demands_card: bool) -> Self {
        Self {
            demands_card,
            ..self
        }
    }

    /// In a card test, a known failure in the output counts even if it exits 0, as a refused kernel
    /// launch does. Without `if_passed`, the detail is the last line of the output.
    pub(super) fn run(
        &self,
        sandbox: &CleanSandbox,
        name: &str,
        command: &Command,
        if_passed: Option<String>,
    ) -> Result<Outcome> {
        let mut log = self.log.logs.open(name)?;
        let ended = sandbox.run(command, |line| {
            self.log.observer.output(line);
            log.write(line)
        })?;
        let findings = diagnose(self.rules, fs_err::File::open(&log.path)?)?;
        let last_line = last_line_of(&ended.tail);
        let is_card_test = [CARD, EMULATED].contains(&name);
        let has_known_failure = findings.iter().any(|finding| finding.kind != OTHER);
        if ended.code == 0 && !(is_card_test && has_known_failure) {
            let detail = if_passed.or(last_line);
            return Ok(Ok(detail.unwrap_or_else(|| "it passed".into())));
        }
        let detail = match (findings.first(), last_line) {
            (Some(finding), _) => finding.message.clone(),
            (None, Some(line)) => format!("exit code {}: {line}", ended.code),
            (None, None) => format!("exit code {}", ended.code),
        };
        let hint = format!("The whole log is {}", log.path.display());
        Ok(Err(Failure {
            detail,
            findings,
            hint,
        }))
    }

    /// A failure is returned as the build's error too.
    pub(super) fn record(&mut self, name: &str, outcome: Outcome) -> Result<()> {
        let Failure {
            detail,
            findings,
            hint,
        } = match outcome {
            Ok(detail) => {
                self.add(name, Verdict::Pass, detail);
                return Ok(());
            }
            Err(failure) => failure,
        };
        let number = self.report.attempts.len();
        if let Some(attempt) = self.report.attempts.last_mut()
            && !findings.is_empty()
        {
            attempt.add_findings(&findings);
            self.log.observer.attempt_failed(number, attempt);
        }
        let first_kind = findings.first().and_then(|it| self.rules.kind(&it.kind));
        let blame = first_kind.map(|kind| kind.blame).unwrap_or_default();
        let consequence = if self.demands_card {
            String::new()
        } else {
            format!(", so no {} was written", self.kind)
        };
        let message = format!("the check `{name}` failed{consequence}\n  {detail}");
        self.add(name, Verdict::Fail, detail);
        Err(Error::new(blame, message).hint(hint))
    }

    pub(super) fn record_unknown(&mut self, name: &str, detail: String) {
        self.add(name, Verdict::Unknown, detail);
    }

    pub(super) fn record_imports(&mut self, imports: &Imports) -> Result<()> {
        let check = imports.check();
        if check.result != Verdict::Fail {
            self.report.checks.push(check);
            return Ok(());
        }
        let mut log = self.log.logs.open("import")?;
        log.write(&imports.traceback)?;
        let failure = Failure {
            detail: check.detail,
            findings: diagnose_text(self.rules, &imports.traceback),
            hint: format!("The whole log is {}", log.path.display()),
        };
        self.record("import", Err(failure))
    }

    fn add(&mut self, name: &str, result: Verdict, detail: String) {
        let name = name.to_string().into();
        self.report.checks.push(Check {
            name,
            result,
            detail,
        });
    }
}

fn last_line_of(output: &str) -> Option<String> {
    let line = output
        .lines()
        .map(str::trim)
        .rfind(|line| !line.is_empty())?;
    let printable = line.chars().filter(|it| !it.is_control());
    Some(printable.take(MAX_DETAIL_CHARS).collect())
}
