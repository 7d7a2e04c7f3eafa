//! The attempt loop: run, diagnose, try fixes on the failed files, run again.

mod audit;
mod trials;

use super::job::{Job, Prepared};
use super::logs::Log;
use super::output::Output;
use super::packages;
use crate::artifact::Inspection;
use crate::compile::{Call, Compiler};
use crate::diagnose::{diagnose, diagnose_text};
use crate::error::{Error, Result};
use crate::model::{Attempt, Finding, Fix, Report, seconds_since};
use crate::repair::{Proposal, Repairs};
use crate::rules::Rules;
use std::collections::BTreeMap;
use std::time::Instant;

pub struct Loop<'a> {
    job: &'a Job<'a>,
    rules: &'a Rules,
    prepared: &'a Prepared,
    compiler: &'a Compiler<'a>,
    pub repairs: Repairs<'a>,
    /// Whether a compiler call failed in the last attempt.
    pub has_failed_call: bool,
    /// Fixes that only the next attempt can judge.
    untried: Vec<Proposal>,
    /// The files of each fix that installs a package.
    installed: BTreeMap<Fix, Vec<String>>,
}

pub struct Success {
    pub output: Output,
    pub inspection: Inspection,
    /// The files that the fixes installed.
    pub packages: Vec<String>,
}

/// A failed attempt, and what has been learnt since.
struct Failure {
    attempt: Attempt,
    log: Log,
    calls: Vec<Call>,
    /// The fixes kept since it ran.
    kept: Vec<Proposal>,
}

type Ending = std::result::Result<(Attempt, (Output, Inspection)), Box<Failure>>;

/// Why the loop gives up.
enum Stop {
    RepairIsOff,
    Limit,
    Unrepairable(Finding),
    NoNewFix(Option<Finding>),
}

impl<'a> Loop<'a> {
    pub(super) fn new(
        job: &'a Job<'a>,
        prepared: &'a Prepared,
        compiler: &'a Compiler<'a>,
        repairs: Repairs<'a>,
    ) -> Self {
        Self {
            job,
            rules: job.builder.rules,
            prepared,
            compiler,
            repairs,
            has_failed_call: false,
            untried: Vec::new(),
            installed: BTreeMap::new(),
        }
    }

    /// Returns once an attempt has left an artifact with the GPU code that is expected.
    pub fn run(&mut self, report: &mut Report) -> Result<Success> {
        loop {
            let number = report.attempts.len() + 1;
            let mut failure = match self.attempt(number, report)? {
                Ok((attempt, (output, inspection))) => {
                    report.attempts.push(attempt);
                    let in_force = self.repairs.in_force();
                    let used = self.installed.iter().filter(|(fix, _)| in_force.contains(fix));
                    return Ok(Success { output, inspection, packages: used.flat_map(|it| it.1.clone()).collect() });
                }
                Err(failure) => failure,
            };
            self.has_failed_call = failure.calls.iter().any(|call| call.failed);
            if let Some(first) = failure.attempt.findings.first() {
                self.job.builder.observer.stage(&format!("attempt {number} met {}", first.kind));
            }
            let options = self.job.builder.options;
            let stop = match (options.repair, number < options.max_attempts as usize) {
                (false, _) => Ok(Some(Stop::RepairIsOff)),
                (true, false) => Ok(Some(Stop::Limit)),
                (true, true) => self.repair(&mut failure),
            };
            self.job.builder.observer.attempt_failed(number, &failure.attempt);
            let error = stop.map(|stop| stop.map(|stop| self.explain(stop, &failure.attempt)));
            report.attempts.push(failure.attempt);
            if let Some(error) = error? {
                return Err(error);
            }
        }
    }

    fn attempt(&mut self, number: usize, report: &mut Report) -> Result<Ending> {
        let observer = self.job.builder.observer;
        self.install_packages()?;
        report.checks.clear();
        self.has_failed_call = false;
        observer.stage(&format!("attempt {number}"));
        let (fixes, started) = (self.repairs.in_force(), Instant::now());
        let mut log = self.job.logs.open(&format!("attempt-{number}"))?;
        let code = self.compiler.attempt(&fixes, |line| {
            observer.output(line);
            log.write(line)
        })?;
        let mut attempt = Attempt {
            fixes: fixes.iter().map(ToString::to_string).collect(),
            seconds: seconds_since(started),
            log: log.path.display().to_string(),
            ..Attempt::default()
        };
        let mut calls = self.compiler.calls()?;
        report.objects = crate::compile::objects_of(&calls);
        let has_compiled = calls.iter().any(|call| call.source.is_some());
        // A setup.py may swallow the failure of its extension, and pack the rest.
        if code == 0 && !calls.iter().any(|call| call.failed && call.place_in_pool.is_some()) {
            // A file that no trial saw may have compiled, and still break a fix's condition.
            calls.retain(|call| !call.failed && !self.violations(call).is_empty());
            if calls.is_empty()
                && let Some(output) = self.audited_output(has_compiled, &mut log, report)?
            {
                return Ok(Ok((attempt, output)));
            }
            calls.iter().try_for_each(|call| log.write(&self.violations(call)))?;
        } else {
            log.write(&format!("error: the recipe's steps failed with exit code {code}"))?;
            let any_pooled = calls.iter().any(|call| call.failed && call.place_in_pool.is_some());
            calls.retain(|call| call.failed && call.place_in_pool.is_some() == any_pooled);
        }
        attempt.findings = diagnose(self.rules, fs_err::File::open(&log.path)?)?;
        // A feature test that was meant to fail keeps its errors out of the log.
        let is_logged = |finding: &Finding| attempt.findings.iter().any(|logged| logged.kind == finding.kind);
        calls.retain(|call| self.findings_of(call).iter().any(is_logged));
        for proposal in std::mem::take(&mut self.untried) {
            if !proposal.cleared_an_error(&attempt.findings) {
                self.repairs.withdraw(&proposal);
                let trials = report.attempts.last_mut().into_iter().flat_map(|previous| &mut previous.trials);
                trials
                    .filter(|trial| trial.fix == proposal.applied.fix.to_string())
                    .for_each(|trial| trial.kept = false);
            }
        }
        Ok(Err(Box::new(Failure { attempt, log, calls, kept: Vec::new() })))
    }

    fn install_packages(&mut self) -> Result<()> {
        for fix in self.repairs.in_force() {
            if let Fix::PythonPackage(requirement) = &fix
                && !self.installed.contains_key(&fix)
            {
                let files = packages::install_for_fix(self.job, &self.prepared.workspace, requirement)?;
                self.installed.insert(fix, files);
            }
        }
        Ok(())
    }

    fn violations(&self, call: &Call) -> String {
        self.repairs.kept.iter().filter_map(|applied| call.violation(applied.holds?)).collect()
    }

    fn findings_of(&self, call: &Call) -> Vec<Finding> {
        diagnose_text(self.rules, &if call.failed { call.output.clone() } else { self.violations(call) })
    }

    fn explain(&self, stop: Stop, attempt: &Attempt) -> Error {
        let log = format!("The whole log is {}", attempt.log);
        let first = attempt.findings.first();
        let (culprit, message, hint) = match &stop {
            Stop::RepairIsOff => {
                let hint = match self.repairs.propose(&attempt.findings).is_empty() {
                    true => log,
                    false => format!("without --no-repair, dcuforge tries the fix by itself. {log}"),
                };
                (first, "stopped after one attempt, as --no-repair asks".into(), hint)
            }
            Stop::Limit => {
                let limit = self.job.builder.options.max_attempts;
                (first, format!("stopped at the limit of attempts ({limit})"), format!("raise --max-attempts. {log}"))
            }
            Stop::Unrepairable(finding) => {
                (Some(finding), format!("stopped: the source needs a change\n  {}", finding.message), log)
            }
            Stop::NoNewFix(finding) => {
                let about =
                    finding.as_ref().map(|it| format!(" for {}\n  {}", it.kind, it.message)).unwrap_or_default();
                (finding.as_ref(), format!("stopped: no new fix is known{about}"), log)
            }
        };
        let blame = culprit.and_then(|finding| self.rules.kind(&finding.kind)).map(|kind| kind.blame);
        Error::new(blame.unwrap_or_default(), message).hint(hint)
    }
}
