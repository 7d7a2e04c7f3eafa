//! Findings and what was tried in, the next fixes out.

pub mod lanes;
#[cfg(test)]
mod tests;

use crate::model::{Condition, Finding, Fix, Sighting};
use crate::rules::{OTHER, Remedy, Rules};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A fix in force, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub fix: Fix,
    pub kind: String,
    pub holds: Option<Condition>,
    #[serde(default)]
    pub basis: Basis,
}

/// Where the error showed that a fix is for. That says how to tell whether it is still needed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    /// A stored memory may not say.
    #[default]
    Unknown,
    /// In the compiler call of that name.
    Call(String),
    /// In what the project's scripts did, whatever its C++ says.
    Scripts,
    /// Anywhere else in a log.
    Log,
}

/// A fix to try, and the errors that it is meant for.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub applied: Applied,
    errors: BTreeSet<String>,
}

impl Proposal {
    /// Whether an error that it was meant for is gone. Another may have come into view.
    pub fn cleared_an_error(&self, after: &[Finding]) -> bool {
        let remaining: BTreeSet<_> = after
            .iter()
            .flat_map(|it| &it.sightings)
            .map(|it| &it.id)
            .collect();
        self.errors.iter().any(|error| !remaining.contains(error))
    }

    pub fn is_for(&self, sighting: &Sighting) -> bool {
        self.errors.contains(&sighting.id)
    }
}

pub struct Repairs<'a> {
    rules: &'a Rules,
    /// The recipe's own, which are never withdrawn.
    fixed: BTreeSet<Fix>,
    pub kept: Vec<Applied>,
    /// Each fix with an error that it did not clear.
    failed: BTreeSet<(Fix, String)>,
}

impl<'a> Repairs<'a> {
    pub fn new(rules: &'a Rules, fixed: BTreeSet<Fix>, kept: Vec<Applied>) -> Self {
        Self {
            rules,
            fixed,
            kept,
            failed: BTreeSet::new(),
        }
    }

    /// With the remembered fixes, unless one is no longer in its rule: the others may have been
    /// found only behind it.
    pub fn recalling(rules: &'a Rules, fixed: BTreeSet<Fix>, mut remembered: Vec<Applied>) -> Self {
        let is_offered = |applied: &Applied| {
            remedies_of(rules, &applied.kind)
                .iter()
                .any(|remedy| remedy.holds == applied.holds && remedy.could_give(&applied.fix))
        };
        remembered.retain(|applied| !fixed.contains(&applied.fix));
        if !remembered.iter().all(is_offered) {
            remembered.clear();
        }
        Self::new(rules, fixed, remembered)
    }

    pub fn has(&self, fix: &Fix) -> bool {
        self.kept.iter().any(|applied| applied.fix == *fix)
    }

    pub fn forget(&mut self) {
        self.kept.clear();
        self.failed.clear();
    }

    pub fn in_force(&self) -> BTreeSet<Fix> {
        self.fixed
            .iter()
            .chain(self.kept.iter().map(|applied| &applied.fix))
            .cloned()
            .collect()
    }

    /// For each error, the first of its kind's remedies that is neither in force nor has failed
    /// on it.
    pub fn propose(&self, findings: &[Finding]) -> Vec<Proposal> {
        let in_force = self.in_force();
        let mut proposals: Vec<Proposal> = Vec::new();
        for finding in findings {
            let remedies = remedies_of(self.rules, &finding.kind);
            for sighting in &finding.sightings {
                let error = &sighting.id;
                let has_failed = |fix: &Fix| self.failed.contains(&(fix.clone(), error.clone()));
                let next = remedies
                    .iter()
                    .filter_map(|remedy| Some((remedy.fix_for(sighting)?, remedy.holds)))
                    .find(|(fix, _)| !in_force.contains(fix) && !has_failed(fix));
                let Some((fix, holds)) = next else {
                    continue;
                };
                if let Some(proposal) = proposals.iter_mut().find(|it| it.applied.fix == fix) {
                    proposal.errors.insert(error.clone());
                    continue;
                }
                let applied = Applied {
                    fix,
                    kind: finding.kind.clone(),
                    holds,
                    basis: Basis::Unknown,
                };
                let errors = BTreeSet::from([error.clone()]);
                proposals.push(Proposal { applied, errors });
            }
        }
        proposals
    }

    pub fn keep(&mut self, proposal: &Proposal, basis: Basis) {
        self.kept.push(Applied {
            basis,
            ..proposal.applied.clone()
        });
    }

    pub fn withdraw(&mut self, proposal: &Proposal) {
        let fix = &proposal.applied.fix;
        self.kept.retain(|applied| applied.fix != *fix);
        for error in &proposal.errors {
            self.failed.insert((fix.clone(), error.clone()));
        }
    }

    /// The finding that makes any retry pointless. An unknown error after a known one may be its
    /// doing.
    pub fn blocker<'f>(&self, findings: &'f [Finding]) -> Option<&'f Finding> {
        let stops = |finding: &&Finding| {
            let kind = self.rules.kind(&finding.kind);
            kind.is_some_and(|kind| kind.stops)
        };
        let first = findings.iter().min_by_key(|finding| finding.line);
        let unknown_first = first.filter(|first| first.kind == OTHER);
        findings.iter().find(stops).or(unknown_first)
    }
}

fn remedies_of<'a>(rules: &'a Rules, kind: &str) -> &'a [Remedy] {
    rules.kind(kind).map_or(&[], |kind| &kind.remedies)
}

/// What a build would try first for the finding.
pub fn first_fixes(rules: &Rules, finding: &Finding) -> Vec<String> {
    let repairs = Repairs::new(rules, BTreeSet::new(), Vec::new());
    let proposals = repairs.propose(std::slice::from_ref(finding));
    proposals
        .iter()
        .map(|proposal| proposal.applied.fix.to_string())
        .collect()
}
