//! One case of a kind: when it holds, and its own advice.

use super::Pattern;
use crate::model::Situation;
use regex::{Captures, Regex};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const MAX_VALUE_CHARS: usize = 300;

/// `${fact}`, or `${fact|what stands there if it is unknown}`.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{(\w+)(?:\|([^}]*))?\}").expect("valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// For each fact, a pattern that it must match. An unknown fact is empty.
    #[serde(default)]
    when: BTreeMap<String, Pattern>,
    /// None of these may match.
    #[serde(default)]
    unless: BTreeMap<String, Pattern>,
    pub cure: String,
    pub(super) zh: Option<String>,
    #[serde(default)]
    pub sample: String,
}

/// What a log says must stay text, in a sentence and in a command.
fn as_text(value: &str, is_in_command: bool) -> String {
    let plain: String = value
        .chars()
        .filter(|it| !it.is_control() && *it != '`')
        .take(MAX_VALUE_CHARS)
        .collect();
    if is_in_command {
        shlex::try_quote(&plain).unwrap_or_default().into()
    } else {
        plain
    }
}

impl Case {
    /// None if it does not hold, or its text needs a fact that is unknown.
    pub fn advice_in(&self, situation: &Situation) -> Option<String> {
        let fact = |name: &str| situation.get(name).unwrap_or("");
        let mut exclusions = self.unless.iter();
        if exclusions.any(|(name, pattern)| pattern.is_match(fact(name))) {
            return None;
        }
        let mut caught = BTreeMap::new();
        for (name, pattern) in &self.when {
            for (group, text) in pattern.groups_in(fact(name))? {
                caught.insert(group.trim_end_matches('_'), text);
            }
        }
        let value = |name: &str| caught.get(name).map(String::as_str).or(situation.get(name));
        let is_known = |found: Captures| value(&found[1]).is_some() || found.get(2).is_some();
        if !PLACEHOLDER.captures_iter(&self.cure).all(is_known) {
            return None;
        }
        let mut parts = Vec::new();
        for (at, part) in self.cure.split('`').enumerate() {
            let is_in_command = at % 2 == 1;
            let filling = |found: &Captures| match value(&found[1]) {
                Some(value) => as_text(value, is_in_command),
                None => found[2].into(),
            };
            parts.push(PLACEHOLDER.replace_all(part, filling));
        }
        Some(parts.join("`"))
    }

    /// With no log to fill it in.
    pub fn in_general(&self) -> String {
        let filling = |found: &Captures| match found.get(2) {
            Some(default) => default.as_str().into(),
            None => found[1].to_uppercase(),
        };
        PLACEHOLDER.replace_all(&self.cure, filling).into()
    }
}
