//! Counts the errors of one kind, and makes a finding of them.

use super::fold::context_of;
use super::parse::{Record, Severity};
use crate::model::{Finding, Shortfall, Sighting};
use crate::rules::{Kind, Language};
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MAX_SIGHTINGS: usize = 40;
/// Past this many different errors of a kind, repeats are counted too.
const MAX_REMEMBERED: usize = 10_000;
const MAX_NAME_CHARS: usize = 80;
const MAX_MESSAGE_CHARS: usize = 1000;

#[derive(Default)]
pub struct Tally {
    finding: Finding,
    seen: HashSet<u64>,
    names: Vec<String>,
    /// Whether more than a hint speaks for the kind.
    pub is_certain: bool,
    /// Whether one of its lines calls itself an error.
    pub has_error: bool,
}

fn id_of(record: &Record) -> String {
    let message = &record.text[record.message_start..];
    let message = &message[..message.floor_char_boundary(MAX_MESSAGE_CHARS)];
    match &record.place {
        Some((file, line)) => format!(
            "{}:{line}: {message}",
            file.rsplit(['/', '\\']).next().unwrap_or(file)
        ),
        None => message.to_string(),
    }
}

impl Tally {
    /// An error that is not `direct` only follows from the others.
    pub fn add(&mut self, record: &Record, name: impl FnOnce() -> Option<String>, direct: bool) {
        self.has_error |= record.severity != Severity::Plain;
        let id = id_of(record);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&id);
        let is_new = if self.seen.len() < MAX_REMEMBERED {
            self.seen.insert(hash)
        } else {
            !self.seen.contains(&hash)
        };
        if !is_new {
            return;
        }
        let finding = &mut self.finding;
        finding.count += 1;
        if finding.count == 1 || record.line < finding.line {
            finding.line = record.line;
            finding.message = record.shown.chars().take(MAX_MESSAGE_CHARS).collect();
            finding.include_chain = record
                .chain
                .iter()
                .chain(record.place.as_ref().map(|it| &it.0))
                .cloned()
                .collect();
        }
        if direct && finding.sightings.len() < MAX_SIGHTINGS {
            finding.sightings.push(Sighting {
                id,
                context: context_of(record),
                shortfall: None,
            });
            let name = name().map(|name| name.chars().take(MAX_NAME_CHARS).collect::<String>());
            self.names
                .extend(name.filter(|name| !self.names.contains(name)));
        }
    }

    /// A signature may have counted its line already.
    pub fn add_shortfall(&mut self, record: &Record, shortfall: &Shortfall) {
        self.is_certain = true;
        self.add(record, || Some(shortfall.target.clone()), true);
        let id = id_of(record);
        if let Some(sighting) = self
            .finding
            .sightings
            .iter_mut()
            .find(|sighting| sighting.id == id)
        {
            sighting.shortfall = Some(shortfall.clone());
        }
    }

    pub fn into_finding(self, kind: &Kind, language: Language) -> Finding {
        let names = match &self.names[..] {
            few @ ([] | [_] | [_, _] | [_, _, _]) => few.join(", "),
            [first, rest @ ..] => language.pick(
                format!("{first} and {} more", rest.len()),
                format!("{first} 等 {} 个", rest.len() + 1),
            ),
        };
        Finding {
            kind: kind.name.clone(),
            cause: kind.cause_naming(&names),
            ..self.finding
        }
    }
}
