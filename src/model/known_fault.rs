//! A fault that someone has traced, and found to do no harm on a card.
//! docs/reference/emulator.md explains the keys.

use regex::Regex;
use serde::{Deserialize, Serialize};

/// Recipes and the files in known-faults/ store it, so no key may be renamed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownFault {
    kinds: Vec<Kind>,
    found_in: Pattern,
    pub why: String,
}

/// The kinds after which a kernel goes on, as the emulator's reports name them.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    OutOfBounds,
    UseAfterRelease,
    UnwrittenLds,
    LdsRace,
    DivergentBarrier,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Regex::new(&text).map(Self).map_err(|error| {
            let explanation = error.to_string();
            let last_line = explanation.lines().last().unwrap_or_default();
            let reason = last_line.replace("error: ", "");
            format!("this is no regular expression: {reason}")
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().into()
    }
}

impl KnownFault {
    /// `names` are a report's kernel and its source line.
    pub fn covers(&self, kind: &str, names: &[&String]) -> bool {
        let is_of_kind =
            serde_json::from_value(kind.into()).is_ok_and(|kind| self.kinds.contains(&kind));
        is_of_kind && names.iter().any(|name| self.found_in.0.is_match(name))
    }
}
