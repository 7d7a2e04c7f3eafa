//! Counts the errors of one kind, and makes a finding of them.

use super::parse::{Record, Severity, context_of};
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
    let Some((file, line)) = &record.place else {
        return message.into();
    };
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    format!("{name}:{line}: {message}")
}

impl Tally {
    /// `name` gives what the error is about, such as a missing header.
    pub fn add(&mut self, record: &Record, name: impl FnOnce() -> Option<String>) {
        let Some(id) = self.count(record) else { return };
        if self.finding.sightings.len() >= MAX_SIGHTINGS {
            return;
        }
        self.finding.sightings.push(Sighting {
            id,
            context: context_of(record),
            shortfall: None,
        });
        if let Some(name) = name() {
            let name: String = name.chars().take(MAX_NAME_CHARS).collect();
            if !self.names.contains(&name) {
                self.names.push(name);
            }
        }
    }

    /// For an error that only follows from the others.
    pub fn add_follow_up(&mut self, record: &Record) {
        self.count(record);
    }

    /// Returns the error's id, unless it is a repeat.
    fn count(&mut self, record: &Record) -> Option<String> {
        self.has_error |= record.severity != Severity::Plain;
        let id = id_of(record);
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&id);
        let is_new = if self.seen.len() < MAX_REMEMBERED {
            self.seen.insert(hash)
        } else {
            !self.seen.contains(&hash)
        };
        if !is_new {
            return None;
        }
        let finding = &mut self.finding;
        finding.count += 1;
        if finding.count == 1 || record.line < finding.line {
            finding.line = record.line;
            finding.message = record.shown.chars().take(MAX_MESSAGE_CHARS).collect();
            finding.include_chain.clone_from(&record.chain);
            if let Some((file, _)) = &record.place {
                finding.include_chain.push(file.clone());
            }
        }
        Some(id)
    }

    /// A signature may have counted its line already.
    pub fn add_shortfall(&mut self, record: &Record, shortfall: &Shortfall) {
        self.is_certain = true;
        self.add(record, || Some(shortfall.target.clone()));
        let id = id_of(record);
        let sightings = &mut self.finding.sightings;
        if let Some(sighting) = sightings.iter_mut().find(|it| it.id == id) {
            sighting.shortfall = Some(shortfall.clone());
        }
    }

    pub fn into_finding(self, kind: &Kind, language: Language) -> Finding {
        let names = match &self.names[..] {
            [first, rest @ ..] if rest.len() > 2 => language.pick(
                format!("{first} and {} more", rest.len()),
                format!("{first} 等 {} 个", rest.len() + 1),
            ),
            few => few.join(", "),
        };
        Finding {
            kind: kind.name.clone(),
            cause: kind.cause_naming(&names),
            ..self.finding
        }
    }
}
