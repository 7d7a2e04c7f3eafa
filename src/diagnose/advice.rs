//! Reads the situation from a log's lines, and chooses each finding's advice by it.

use crate::model::{Finding, Situation};
use crate::rules::Rules;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The facts of each clue's first line, by the clue's place in its table.
#[derive(Default)]
pub struct FactReader(BTreeMap<usize, Seen>);

struct Seen {
    rank: i32,
    line: u64,
    facts: Vec<(String, String)>,
}

impl FactReader {
    pub fn read(&mut self, rules: &Rules, line: u64, text: &str) {
        for (at, clue) in rules.clues.in_line(text) {
            self.0.entry(at).or_insert_with(|| Seen {
                rank: clue.rank,
                line,
                facts: clue.facts_in(text).unwrap_or_default(),
            });
        }
    }

    pub fn finish(self) -> Situation {
        let mut seen: Vec<_> = self.0.into_values().collect();
        seen.sort_by_key(|it| (Reverse(it.rank), it.line));
        let mut situation = Situation::default();
        for Seen { facts, .. } in seen {
            // CUDA's version and folder are not those of the ROCm beside it.
            let contradicts = |(name, value): &(String, String)| {
                name == "platform" && situation.get(name).is_some_and(|it| it != value)
            };
            if !facts.iter().any(contradicts) {
                for (name, value) in facts {
                    situation.add(name, value);
                }
            }
        }
        situation
    }
}

/// Gives a finding its situation, and the advice of the first case that holds in it. `known` wins
/// over its error.
pub fn advise(rules: &Rules, finding: &mut Finding, known: &Situation) {
    let Some(kind) = rules.kind(&finding.kind) else {
        return;
    };
    let mut situation = known.clone();
    let error = finding
        .sightings
        .first()
        .map_or(&finding.message, |sighting| &sighting.context);
    situation.add("error".into(), error.clone());
    rules.clues.add_what_follows(&mut situation);
    finding.fix = kind
        .cases
        .iter()
        .find_map(|case| case.advice_in(&situation))
        .unwrap_or_else(|| kind.cure.clone());
    finding.situation = situation;
}
