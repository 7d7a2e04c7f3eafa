//! The repair loop: run, diagnose, try fixes on the failed files, run again. It knows no recipe and
//! no sandbox.

mod setting;
mod state;
mod stop;
#[cfg(test)]
mod tests;
mod trials;
mod verify;

pub use setting::{Compile, Observer, Setting};
pub use state::{Loop, Unverified};

use crate::compile::objects_of;
use crate::diagnose::diagnose_audited;
use crate::error::Result;
use crate::model::{Attempt, Finding, Shortfall, Sighting, seconds_since};
use state::Run;
use std::time::Instant;
use stop::Stop;
use verify::Verdict;

/// With a line that begins so, long steps tell how far they are.
const STAGE_MARK: &str = "dcuforge-stage: ";

/// What an attempt that ended well has left.
pub enum Audit<T> {
    Sound(T),
    /// The first is what is lacking, and the others what may be behind that.
    Short(Vec<Shortfall>),
}

impl Loop<'_> {
    /// Returns once an attempt has left what `audit` finds sound. That is told whether any source
    /// was compiled.
    pub fn run<T>(&mut self, audit: impl Fn(bool) -> Result<Audit<T>>) -> Result<T> {
        let Setting {
            observer,
            repairs,
            mut max_attempts,
            ..
        } = self.setting;
        loop {
            let number = self.attempts.len() + 1;
            let mut run = self.attempt(number)?;
            let sound = self.judge(&mut run, &audit)?;
            if sound.is_none() {
                self.diagnose(&mut run)?;
            }
            if let Some(first) = run.attempt.findings.first() {
                observer.stage(&format!("attempt {number} met {}", first.kind));
            }
            let mut stop = match (self.verify_cached_fixes(&mut run)?, sound) {
                (Verdict::Stands, Some(sound)) => {
                    self.attempts.push(run.attempt);
                    return Ok(sound);
                }
                (Verdict::Replaced, _) => {
                    observer.note(
                        "the remembered fixes are not those that this source needs, so it is \
                         built again",
                    );
                    self.attempts.push(run.attempt);
                    // A build that remembers nothing would not have spent this one.
                    max_attempts += 1;
                    continue;
                }
                (Verdict::Hopeless(stop), _) => Ok(Some(stop)),
                _ if !repairs => Ok(Some(Stop::RepairIsOff)),
                _ if number >= max_attempts as usize => Ok(Some(Stop::Limit)),
                _ => self.repair(&mut run),
            };
            let culprit = stop.iter_mut().flatten().filter_map(Stop::finding);
            let mut shown: Vec<_> = run.attempt.findings.iter_mut().chain(culprit).collect();
            self.setting.compile.as_users(&mut shown);
            observer.attempt_failed(number, &run.attempt);
            self.attempts.push(run.attempt);
            if let Some(stop) = stop? {
                return Err(self.explain(stop, &self.attempts[number - 1]));
            }
        }
    }

    fn attempt(&mut self, number: usize) -> Result<Run> {
        let _stage = tracing::info_span!("attempt", number).entered();
        let Setting {
            compile,
            observer,
            logs,
            ..
        } = self.setting;
        let fixes = self.repairs.in_force();
        compile.provide(&fixes)?;
        self.has_failed_call = false;
        self.failed_audit = None;
        observer.stage(&format!("attempt {number}"));
        let mut log = logs.open(&format!("attempt-{number}"))?;
        let started = Instant::now();
        let exit_code = compile.attempt(&fixes, &mut |line| {
            match line.strip_prefix(STAGE_MARK) {
                Some(stage) => observer.stage(&stage.replace(char::is_control, "")),
                None => observer.output(line),
            }
            log.write(line)
        })?;
        let attempt = Attempt {
            fixes: fixes.iter().map(ToString::to_string).collect(),
            seconds: seconds_since(started),
            log: log.path.display().to_string(),
            ..Attempt::default()
        };
        let calls = compile.calls()?;
        self.objects = objects_of(&calls);
        self.ported = calls.iter().flat_map(|call| call.ported.clone()).collect();
        self.calls.clone_from(&calls);
        Ok(Run {
            exit_code,
            calls,
            ..Run::new(attempt, log)
        })
    }

    /// Returns what a good attempt left. Of a failed one, it ends the log with what went wrong.
    fn judge<T>(
        &mut self,
        run: &mut Run,
        audit: &impl Fn(bool) -> Result<Audit<T>>,
    ) -> Result<Option<T>> {
        // A setup.py may swallow the failure of its extension, and pack the rest.
        let failed_in_pool = run
            .calls
            .iter()
            .any(|call| call.failed && call.place_in_pool.is_some());
        if run.exit_code != 0 || failed_in_pool {
            run.log.write(&format!(
                "error: the recipe's steps failed with exit code {}",
                run.exit_code
            ))?;
            run.calls
                .retain(|call| call.failed && call.place_in_pool.is_some() == failed_in_pool);
            return Ok(None);
        }
        let has_compiled = run.calls.iter().any(|call| call.source.is_some());
        // A file that no trial saw may have compiled, and still break a fix's condition.
        run.calls
            .retain(|call| !call.failed && !self.violations(call).is_empty());
        if !run.calls.is_empty() {
            for call in &run.calls {
                run.log.write(&self.violations(call))?;
            }
            return Ok(None);
        }
        let shortfalls = match audit(has_compiled)? {
            Audit::Sound(sound) => return Ok(Some(sound)),
            Audit::Short(shortfalls) => shortfalls,
        };
        self.failed_audit = shortfalls.first().map(Shortfall::check);
        for shortfall in shortfalls {
            run.log.write(&shortfall.log_line())?;
            run.shortfalls.push((run.log.lines, shortfall));
        }
        Ok(None)
    }

    fn diagnose(&mut self, run: &mut Run) -> Result<()> {
        let _stage = tracing::info_span!("diagnose").entered();
        let findings = diagnose_audited(
            self.setting.rules,
            fs_err::File::open(&run.log.path)?,
            &run.shortfalls,
        )?;
        // A feature test that was meant to fail keeps its errors out of the log.
        let is_logged =
            |finding: &Finding| findings.iter().any(|logged| logged.kind == finding.kind);
        run.calls
            .retain(|call| self.findings_of(call).iter().any(is_logged));
        self.has_failed_call = run.calls.iter().any(|call| call.failed);
        run.attempt.findings = findings;
        self.withdraw_useless(run);
        Ok(())
    }

    /// Judges the fixes that were kept without a trial.
    fn withdraw_useless(&mut self, run: &mut Run) {
        let untried = std::mem::take(&mut self.untried);
        let useless: Vec<_> = untried
            .iter()
            .filter(|it| !it.cleared_an_error(&run.attempt.findings))
            .collect();
        let Some(previous) = self.attempts.last_mut() else {
            return;
        };
        for proposal in &useless {
            self.repairs.withdraw(proposal);
            let trials = previous
                .trials
                .iter_mut()
                .filter(|trial| trial.fix == proposal.applied.fix.to_string());
            for trial in trials {
                trial.kept = false;
            }
        }
        // A new error may be the doing of a withdrawn edit, and hipify has copied that edit to
        // where no trial can undo it.
        if useless
            .iter()
            .any(|proposal| proposal.applied.fix.changes_files())
        {
            let is_old = |error: &Sighting| untried.iter().any(|proposal| proposal.is_for(error));
            run.attempt
                .findings
                .retain(|finding| finding.sightings.iter().any(is_old));
            run.calls.clear();
        }
    }
}
