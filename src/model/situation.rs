//! What is known of the machine and of the parties to a failure. rules/tables says how each fact
//! is read.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The facts that users are shown, in their order. The others serve only the rules.
const SHOWN: [&str; 9] = [
    "platform",
    "platform_version",
    "torch",
    "python",
    "package",
    "build_isolation",
    "library",
    "symbol",
    "owner",
];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Situation(BTreeMap<String, String>);

impl Situation {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A fact that is known already stays.
    pub fn add(&mut self, name: String, value: String) {
        self.0.entry(name).or_insert(value);
    }

    pub fn add_all(&mut self, other: &Self) {
        for (name, value) in &other.0 {
            self.add(name.clone(), value.clone());
        }
    }

    pub fn shown(&self) -> impl Iterator<Item = (&'static str, &str)> {
        SHOWN
            .into_iter()
            .filter_map(|name| Some((name, self.get(name)?)))
    }
}

impl Serialize for Situation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.shown())
    }
}
