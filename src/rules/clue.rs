//! The tables in rules/tables: how a log, an error or another fact tells a fact.

use super::pattern::{Pattern, filled, matches_in, set_of};
use crate::data;
use crate::error::Result;
use crate::model::Situation;
use crate::toml_file::{Format, TomlFile};
use regex::bytes::RegexSet;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clue {
    /// The fact that it reads. Empty for a line of the log.
    #[serde(default)]
    from: String,
    pattern: Pattern,
    #[serde(default)]
    set: BTreeMap<String, String>,
    #[serde(default)]
    pub rank: i32,
}

impl Clue {
    /// None if it does not match.
    pub fn facts_in(&self, text: &str) -> Option<Vec<(String, String)>> {
        let groups = self.pattern.groups_in(text)?;
        let mut facts = Vec::new();
        for (name, caught) in &groups {
            // Two groups cannot have one name, so the second ends in `_`.
            facts.push((name.trim_end_matches('_').into(), caught.clone()));
        }
        for (name, template) in &self.set {
            facts.push((name.clone(), filled(template, &groups)));
        }
        Some(facts)
    }
}

pub struct Clues {
    of_lines: Vec<Clue>,
    patterns: RegexSet,
    of_facts: Vec<Clue>,
}

fn table(name: &str) -> Result<Vec<Clue>> {
    #[derive(Deserialize)]
    struct Table {
        #[serde(rename = "format")]
        _format: Format,
        clue: Vec<Clue>,
    }
    let path = format!("tables/{name}.toml");
    let bytes = data::RULES.shipped_file(&path).unwrap_or_default();
    let file = TomlFile::new(format!("rules/{path}"), bytes)?;
    Ok(file.parse::<Table>()?.clue)
}

impl Clues {
    pub(super) fn shipped() -> Result<Self> {
        let of_lines = table("log")?;
        Ok(Self {
            patterns: set_of(of_lines.iter().map(|clue| &clue.pattern))?,
            of_lines,
            of_facts: table("error")?,
        })
    }

    /// Those that match a line, each with its place in the table.
    pub fn in_line(&self, line: &str) -> impl Iterator<Item = (usize, &Clue)> {
        matches_in(&self.patterns, line).map(|at| (at, &self.of_lines[at]))
    }

    pub fn add_what_follows(&self, situation: &mut Situation) {
        for clue in &self.of_facts {
            let facts = situation
                .get(&clue.from)
                .and_then(|text| clue.facts_in(text));
            for (name, value) in facts.unwrap_or_default() {
                situation.add(name, value);
            }
        }
    }
}
