//! Verifies cached fixes. They stand only if a build that remembers nothing would find the same.

use super::state::{Loop, Run};
use super::stop::Stop;
use crate::compile::Call;
use crate::error::Result;
use crate::model::{Attempt, Fix, Trial};
use crate::repair::Basis;
use crate::system::digest;

pub(super) enum Verdict {
    Stands,
    /// The fixes in force are now those found from scratch.
    Replaced,
    /// Without the cached fixes, too, the build fails.
    Hopeless(Stop),
}

impl Loop<'_> {
    /// The calls that decide which fixes are found: all up to the last one that a fix was found on.
    fn deciding<'c>(&self, calls: &'c [Call]) -> Vec<&'c Call> {
        let mut calls: Vec<_> = calls.iter().collect();
        calls.sort_by_key(|call| call.place_in_pool.is_none());
        let count_for = |basis: &Basis| match basis {
            Basis::Call(name) => calls
                .iter()
                .rposition(|call| call.name() == name)
                .map_or(usize::MAX, |last| last + 1),
            Basis::Unknown => usize::MAX,
            Basis::Scripts | Basis::Log => 0,
        };
        let count = self
            .repairs
            .kept
            .iter()
            .map(|applied| count_for(&applied.basis))
            .max();
        calls.into_iter().take(count.unwrap_or(0)).collect()
    }

    /// A digest of those calls and of all that they read. None if that is not known.
    pub fn key_of_deciding_calls(&self, calls: &[Call]) -> Option<String> {
        // A call reads the edited file, which is the same once the user has made that edit.
        if self
            .repairs
            .kept
            .iter()
            .any(|applied| applied.fix.changes_files())
        {
            return None;
        }
        let of_call = |call: &Call| Some((call.command_line(), call.inputs.clone()?));
        Some(digest::key(
            &self
                .deciding(calls)
                .into_iter()
                .map(of_call)
                .collect::<Option<Vec<_>>>()?,
        ))
    }

    /// Whether that shows with no trial.
    pub fn cached_fixes_hold(&self, calls: &[Call]) -> bool {
        self.unverified.as_ref().is_none_or(|unverified| {
            unverified.calls_key.is_some()
                && unverified.calls_key == self.key_of_deciding_calls(calls)
        })
    }

    /// Follows the first attempt, however that ended.
    pub(super) fn verify_cached_fixes(&mut self, run: &mut Run) -> Result<Verdict> {
        // A feature test may be meant to fail.
        let is_blamed = |call: &Call| run.calls.iter().any(|blamed| blamed.record == call.record);
        let calls: Vec<_> = self
            .calls
            .iter()
            .filter(|call| !call.failed || is_blamed(call))
            .cloned()
            .collect();
        let stands = self.cached_fixes_hold(&calls);
        if self.unverified.take().is_none() || stands {
            return Ok(Verdict::Stands);
        }
        let _stage = tracing::info_span!("recheck").entered();
        let cached = self.repairs.kept.clone();
        let deciding = self.deciding(&calls);
        let mut recheck = Run::new(
            Attempt::default(),
            self.setting.logs.open("remembered-fixes")?,
        );
        let stop = self.find_from_scratch(&deciding, &mut recheck)?;

        let was_cached = |fix: &str| cached.iter().any(|it| it.fix.to_string() == fix);
        run.attempt.trials.extend(
            recheck
                .attempt
                .trials
                .into_iter()
                .filter(|trial| !was_cached(&trial.fix)),
        );
        let found = self.repairs.in_force();
        let dropped: Vec<_> = cached
            .iter()
            .filter(|applied| !found.contains(&applied.fix))
            .collect();
        Ok(match stop {
            Some(stop) => Verdict::Hopeless(stop),
            None if dropped.is_empty() && self.repairs.kept.len() == cached.len() => {
                Verdict::Stands
            }
            None => {
                let withdrawn = dropped.iter().map(|it| Trial {
                    kind: it.kind.clone(),
                    fix: it.fix.to_string(),
                    kept: false,
                });
                run.attempt.trials.extend(withdrawn);
                Verdict::Replaced
            }
        })
    }

    /// Repairs the calls in their order, from no fix on, as a first build would.
    fn find_from_scratch(&mut self, calls: &[&Call], recheck: &mut Run) -> Result<Option<Stop>> {
        let cached: Vec<Fix> = self
            .repairs
            .kept
            .iter()
            .map(|applied| applied.fix.clone())
            .collect();
        self.repairs
            .kept
            .retain(|applied| applied.basis == Basis::Scripts);
        for call in calls {
            let (bare, _) = self.trial(call, &[], recheck)?;
            recheck.kept.clear();
            match self.repair_call(&bare, recheck)? {
                Some(stop) if call.failed => return Ok(Some(stop)),
                // What it read may be gone by now, so only an attempt can tell.
                Some(_) => self.repairs.forget(),
                None if self.untried.is_empty()
                    && !cached.iter().all(|fix| self.repairs.has(fix)) =>
                {
                    continue;
                }
                None => {}
            }
            break;
        }
        Ok(None)
    }
}
