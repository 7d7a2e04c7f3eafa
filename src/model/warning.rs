//! Lines of a source that a user should look at.

use protocol::Place;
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

/// `index` counts lines from 0.
pub fn place_of(file: &str, index: usize, line: &str) -> Place {
    let text = crate::redaction::redacted(line.trim());
    let printable = text.chars().filter(|it| !it.is_control());
    Place {
        file: file.into(),
        line: index + 1,
        text: printable.take(SHOWN_CHARS).collect(),
    }
}
