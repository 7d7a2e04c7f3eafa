//! Faults that someone has traced, and found to do no harm on a card. A report of one only warns.

use crate::data;
use crate::error::Result;
use crate::toml_file::Format;
use regex::Regex;
use serde::Deserialize;
use toml::Spanned;

/// A file in known-faults/. docs/emulator.md explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "format")]
    _format: Format,
    fault: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    kinds: Vec<Kind>,
    found_in: Spanned<String>,
    why: String,
}

/// The kinds after which a kernel goes on, as emulator/report.rs names them.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    OutOfBounds,
    UseAfterRelease,
    UnwrittenLds,
    LdsRace,
    DivergentBarrier,
}

pub struct KnownFaults(Vec<(Regex, Entry)>);

impl KnownFaults {
    pub fn load() -> Result<Self> {
        let mut all = Vec::new();
        for file in data::KNOWN_FAULTS.files()?.values() {
            for entry in file.parse::<File>()?.fault {
                let pattern = Regex::new(entry.found_in.get_ref()).map_err(|error| {
                    let why = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                    file.error_at(entry.found_in.span(), &why).hint("`found-in` is a Rust regular expression.")
                })?;
                all.push((pattern, entry));
            }
        }
        Ok(Self(all))
    }

    /// Why a fault is harmless. `names` are its kernel's and its source line.
    pub fn why(&self, kind: &str, names: &[&String]) -> Option<String> {
        let kind: Kind = toml::Value::from(kind).try_into().ok()?;
        let is_this = |(pattern, entry): &&(Regex, Entry)| {
            entry.kinds.contains(&kind) && names.iter().any(|name| pattern.is_match(name))
        };
        self.0.iter().find(is_this).map(|(_, entry)| entry.why.clone())
    }
}
