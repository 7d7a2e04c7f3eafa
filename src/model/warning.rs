//! Lines of a source that a user should look at.

use serde::{Deserialize, Serialize};

const SHOWN_CHARS: usize = 100;
/// The kind of a warning of code that no fix can mend.
pub const NEEDS_PORT: &str = "needs-port";

#[derive(Clone, Serialize, Deserialize)]
pub struct Warning {
    pub kind: String,
    pub message: String,
    pub places: Vec<Place>,
}

/// The first few places, each on a line of its own.
pub fn listed(places: &[Place]) -> String {
    const SHOWN: usize = 5;
    let shown: String = places
        .iter()
        .take(SHOWN)
        .map(|place| format!("\n    {place}"))
        .collect();
    if places.len() > SHOWN {
        format!("{shown}\n    and {} more", places.len() - SHOWN)
    } else {
        shown
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub text: String,
}

impl Place {
    /// `index` counts lines from 0.
    pub fn new(file: &str, index: usize, line: &str) -> Self {
        Self {
            file: file.into(),
            line: index + 1,
            text: crate::redaction::redacted(line.trim())
                .chars()
                .filter(|it| !it.is_control())
                .take(SHOWN_CHARS)
                .collect(),
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}: {}", self.file, self.line, self.text)
    }
}
