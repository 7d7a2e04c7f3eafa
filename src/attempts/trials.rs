//! Between two attempts: tries fixes on the files that failed.

use super::state::{Loop, Run};
use super::stop::Stop;
use crate::compile::Call;
use crate::diagnose::diagnose_text;
use crate::error::{Error, Result};
use crate::model::{Finding, Fix, Trial};
use crate::repair::{Applied, Basis, Proposal};

impl Loop<'_> {
    fn keep(&mut self, proposal: &Proposal, basis: Basis) -> Result<()> {
        let Applied { fix, kind, .. } = &proposal.applied;
        if let Some(flaw) = self.setting.compile.flaw_of(fix)? {
            return Err(Error::usage(format!(
                "the rule {kind} has a fix that cannot be applied: {fix}\n  {flaw}"
            ))
            .hint(format!(
                "mend that in rules/{kind}.toml. Its patterns are Python's regular expressions."
            )));
        }
        self.repairs.keep(proposal, basis);
        Ok(())
    }

    fn keep_untried(&mut self, proposal: &Proposal, basis: Basis, run: &mut Run) -> Result<()> {
        self.keep(proposal, basis)?;
        self.untried.push(proposal.clone());
        run.kept.push(proposal.clone());
        run.attempt.trials.push(trial_of(proposal, true));
        Ok(())
    }

    pub(super) fn repair(&mut self, run: &mut Run) -> Result<Option<Stop>> {
        let _stage = tracing::info_span!("repair").entered();
        let findings = run.attempt.findings.clone();
        if run.calls.is_empty() {
            for proposal in self.repairs.propose(&findings) {
                let is_of_scripts = !run.shortfalls.is_empty()
                    || matches!(proposal.applied.fix, Fix::PythonPackage(_));
                self.keep_untried(
                    &proposal,
                    if is_of_scripts {
                        Basis::Scripts
                    } else {
                        Basis::Log
                    },
                    run,
                )?;
            }
            return Ok(self
                .untried
                .is_empty()
                .then(|| Stop::NoNewFix(findings.into_iter().next())));
        }
        let calls = std::mem::take(&mut run.calls);
        if let Some(blocker) = calls
            .iter()
            .find_map(|call| self.repairs.blocker(&self.findings_of(call)).cloned())
        {
            return Ok(Some(Stop::Unrepairable(blocker)));
        }
        for call in &calls {
            // Until the next attempt, the tree is as it was without that fix.
            if !self.untried.is_empty() {
                break;
            }
            if let Some(stop) = self.repair_call(call, run)? {
                return Ok(Some(stop));
            }
        }
        Ok(run
            .kept
            .is_empty()
            .then(|| Stop::NoNewFix(findings.into_iter().next())))
    }

    /// Tries fixes on one failed call until it passes.
    pub(super) fn repair_call(&mut self, call: &Call, run: &mut Run) -> Result<Option<Stop>> {
        let mut findings = self.findings_of(call);
        let basis = Basis::Call(call.name().into());
        // Whether `findings` is what the compiler says under the fixes now in force.
        let mut is_current = run.kept.is_empty();
        let is_mended = |finding: &Finding| {
            finding
                .sightings
                .iter()
                .all(|error| run.kept.iter().any(|it| it.is_for(error)))
        };
        if findings.iter().all(is_mended) {
            return Ok(None);
        }
        while !findings.is_empty() {
            if let Some(blocker) = self.repairs.blocker(&findings).filter(|_| is_current) {
                return Ok(Some(Stop::Unrepairable(blocker.clone())));
            }
            // A fix for an error that another has already mended would be kept for nothing, and
            // change the lock.
            let proposals = if is_current {
                self.repairs.propose(&findings)
            } else {
                Vec::new()
            };
            if proposals.is_empty() && is_current {
                return Ok(Some(Stop::NoNewFix(findings.into_iter().next())));
            }
            if let Some(proposal) = proposals
                .iter()
                .find(|proposal| proposal.applied.fix.needs_attempt())
            {
                return self.keep_untried(proposal, basis, run).map(|()| None);
            }
            for proposal in proposals.iter() {
                self.keep(proposal, basis.clone())?;
            }
            let (after, found) = self.trial(call, &proposals, run)?;
            let (helped, useless): (Vec<_>, Vec<_>) = proposals.into_iter().partition(|proposal| {
                proposal.cleared_an_error(&found)
                    && proposal
                        .applied
                        .holds
                        .and_then(|it| after.violation(it))
                        .is_none()
            });
            for proposal in useless.iter() {
                self.repairs.withdraw(proposal);
            }
            let trials = helped
                .iter()
                .map(|it| trial_of(it, true))
                .chain(useless.iter().map(|it| trial_of(it, false)));
            run.attempt.trials.extend(trials);
            if useless.is_empty() {
                run.attempt.add_findings(&found);
                findings = found;
                is_current = true;
            } else if !helped.is_empty() {
                // What the trial showed may be the doing of a fix that is now withdrawn.
                is_current = false;
            }
            run.kept.extend(helped);
        }
        Ok(None)
    }

    /// Runs the call under the fixes in force, and adds what it says to the attempt's log.
    pub(super) fn trial(
        &self,
        call: &Call,
        proposals: &[Proposal],
        run: &mut Run,
    ) -> Result<(Call, Vec<Finding>)> {
        let names: Vec<_> = proposals
            .iter()
            .map(|proposal| proposal.applied.fix.to_string())
            .collect();
        let names = if names.is_empty() {
            "the fixes so far".into()
        } else {
            names.join(", ")
        };
        let title = format!("trying {names} on {}", call.name());
        self.setting.observer.stage(&title);
        let after = self.setting.compile.trial(call, &self.repairs.in_force())?;
        run.log.write(&format!("\n--- dcuforge: {title}"))?;
        let mut found = self.findings_of(&after);
        if after.failed && found.is_empty() {
            found = diagnose_text(
                self.setting.rules,
                "error: the compiler failed and gave no reason",
            );
        }
        for finding in found.iter_mut() {
            finding.line += run.log.lines;
        }
        run.log.write(&if after.failed {
            after.output.clone()
        } else {
            self.violations(&after)
        })?;
        Ok((after, found))
    }
}

fn trial_of(proposal: &Proposal, kept: bool) -> Trial {
    Trial {
        kind: proposal.applied.kind.clone(),
        fix: proposal.applied.fix.to_string(),
        kept,
    }
}
