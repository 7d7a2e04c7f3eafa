//! Matches records against the rules, and folds each kind's errors into one finding.

use super::parse::{Record, Severity, context_of};
use super::tally::Tally;
use crate::error::Class;
use crate::model::{Finding, Shortfall};
use crate::rules::{Cascade, Kind, OTHER, Pattern, Role, Rules, Signature};
use std::collections::{BTreeMap, VecDeque};

const KEPT_WARNINGS: usize = 4;
/// Less the prefix that a line may have had.
const NARROWEST_TERMINAL: usize = 70;

struct Cause<'a> {
    kind: &'a Kind,
    place: Option<(String, u64)>,
    /// clang goes on with the name that it suggests, and then complains of that one.
    was_corrected: bool,
}

pub struct Fold<'a> {
    rules: &'a Rules,
    tallies: BTreeMap<&'a str, Tally>,
    /// The kind that answers for further errors until this compile ends.
    cascade: Option<Cause<'a>>,
    warnings: VecDeque<String>,
    /// The first line that told of a failure without its cause.
    consequence: Option<Record>,
}

impl<'a> Fold<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            tallies: BTreeMap::new(),
            cascade: None,
            warnings: VecDeque::new(),
            consequence: None,
        }
    }

    fn best_match(&self, record: &Record) -> Option<(&'a Kind, &'a Signature)> {
        let context = std::cell::LazyCell::new(|| context_of(record));
        let is_in_context = |pattern: &Pattern| pattern.is_match(&context);
        let is_in_warnings =
            |pattern: &Pattern| self.warnings.iter().any(|it| pattern.is_match(it));
        let fits = |(_, signature): &(&Kind, &Signature)| {
            (signature.in_warning || record.severity != Severity::Warning)
                && signature.context.as_ref().is_none_or(is_in_context)
                && signature.after.as_ref().is_none_or(is_in_warnings)
                && !signature.unless.as_ref().is_some_and(is_in_context)
        };
        let precedence = |(_, signature): &(&Kind, &Signature)| match signature.role {
            Role::Harmless => (3, signature.rank),
            Role::Cause => (2, signature.rank),
            Role::Hint => (1, signature.rank),
            Role::Consequence | Role::Success => (0, signature.rank),
        };
        self.rules
            .matching(&record.text)
            .filter(fits)
            .max_by_key(precedence)
    }

    /// A terminal may have wrapped the line, even in the middle of a word.
    fn best_match_unwrapped(&self, record: &Record) -> Option<(&'a Kind, &'a Signature)> {
        let next = record.next_line.as_ref()?;
        let may_be_wrapped = record.severity == Severity::Error
            && record.text.len() >= NARROWEST_TERMINAL
            && record.place.is_some();
        if !may_be_wrapped {
            return None;
        }
        let joined = Record {
            text: format!("{}{next}", record.text),
            ..record.clone()
        };
        self.best_match(&joined)
            .filter(|(_, signature)| signature.role == Role::Cause)
    }

    pub fn add(&mut self, record: Record) {
        if record.severity == Severity::Warning {
            self.warnings.truncate(KEPT_WARNINGS - 1);
            if !self.rules.knows_warning(&record.text) {
                return self.warnings.push_front(record.text);
            }
            self.warnings.push_front(record.text.clone());
        }
        let best = self
            .best_match(&record)
            .or_else(|| self.best_match_unwrapped(&record));
        // The driver's errors have no place, and the compiler's have one.
        let cause = self.cascade.as_ref().filter(|it| {
            record.severity == Severity::Error && it.place.is_some() == record.place.is_some()
        });
        let follows_correction =
            cause.is_some_and(|cause| cause.was_corrected && cause.place == record.place);
        let cascade = cause.map(|cause| cause.kind);
        if record.severity == Severity::Boundary {
            self.cascade = None;
        }
        let follows_from = |cause: &Kind, kind: &Kind, signature: &Signature| {
            let is_covered =
                signature.rank < 0 || follows_correction || cause.cascades == Some(Cascade::All);
            kind.name != cause.name && !kind.stops && is_covered
        };
        let best = best.map(|(kind, signature)| (signature.role, kind, signature));
        match (best, cascade) {
            (Some((Role::Cause, kind, signature)), Some(cause))
                if follows_from(cause, kind, signature) =>
            {
                self.tally(&cause.name).add_follow_up(&record);
            }
            (Some((Role::Hint, kind, _)), _) => self.tally(&kind.name).add(&record, || None),
            (Some((Role::Cause, kind, signature)), _) => self.add_cause(record, kind, signature),
            (Some((Role::Consequence, ..)), _) => {
                self.cascade = None;
                self.consequence.get_or_insert(record);
            }
            (Some((Role::Success, ..)), _) if self.consequence.is_none() => {
                // The build went past what a tool complained of.
                self.tallies
                    .retain(|kind, tally| *kind != OTHER && tally.has_error);
            }
            (None, Some(cause)) => self.tally(&cause.name).add_follow_up(&record),
            (None, None) if record.severity == Severity::Error => {
                self.tally(OTHER).add(&record, || None)
            }
            _ => {}
        }
    }

    fn add_cause(&mut self, record: Record, kind: &'a Kind, signature: &Signature) {
        let tally = self.tally(&kind.name);
        tally.is_certain = true;
        tally.add(&record, || signature.pattern.name_in(&record.text));
        // A traceback or a tool's complaint is no compile, and has no errors that follow from it.
        if kind.cascades.is_some() && record.message_start > 0 {
            self.cascade = Some(Cause {
                kind,
                was_corrected: record.text.contains("; did you mean"),
                place: record.place,
            });
        }
    }

    pub fn add_shortfall(&mut self, record: &Record, shortfall: &Shortfall) {
        let (rule, _) = shortfall.rule_and_check();
        self.tally(rule).add_shortfall(record, shortfall);
    }

    fn tally(&mut self, kind: &'a str) -> &mut Tally {
        self.tallies.entry(kind).or_default()
    }

    pub fn finish(mut self) -> Vec<Finding> {
        if self.tallies.is_empty()
            && let Some(record) = self.consequence.take()
        {
            self.tally(OTHER).add(&record, || None);
        }
        if self.tallies.values().any(|tally| tally.is_certain) {
            self.tallies
                .retain(|kind, tally| tally.is_certain || *kind == OTHER);
        }
        let mut findings = Vec::new();
        for (name, tally) in self.tallies {
            if let Some(kind) = self.rules.kind(name) {
                findings.push((kind, tally.into_finding(kind, self.rules.language)));
            }
        }
        // A full disk or a killed compiler breaks whatever was running, and may be reported last.
        findings.sort_by_key(|(kind, finding)| {
            (
                kind.name == OTHER,
                kind.blame != Class::Environment,
                finding.line,
            )
        });
        findings.into_iter().map(|(_, finding)| finding).collect()
    }
}
