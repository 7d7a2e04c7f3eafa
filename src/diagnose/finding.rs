//! One cause, and the errors that it led to.

use super::fold::context_of;
use super::parse::Record;
use crate::rules::{Kind, Language};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MAX_SIGHTINGS: usize = 40;
/// Past this many different errors of a kind, repeats are counted too.
const MAX_REMEMBERED: usize = 10_000;
const MAX_NAME_CHARS: usize = 80;
const MAX_MESSAGE_CHARS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: String,
    /// In the log, from 1.
    pub line: u64,
    pub message: String,
    /// An error that two passes or two files repeat counts once.
    pub count: u64,
    pub cause: String,
    pub fix: String,
    /// From the compiled file to the one with the error; empty if the error is in no file.
    pub include_chain: Vec<String>,
    #[serde(skip)]
    pub sightings: Vec<Sighting>,
}

/// One of a finding's errors.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// The same for the same error in another run, even if a fix has moved its header.
    pub id: String,
    /// The error with its notes, excerpt and include chain.
    pub context: String,
}

#[derive(Default)]
pub struct Tally {
    finding: Finding,
    seen: HashSet<u64>,
    names: Vec<String>,
    /// Whether more than a hint speaks for the kind.
    pub is_certain: bool,
}

impl Tally {
    /// An error that is not `direct` only follows from the others.
    pub fn add(&mut self, record: &Record, name: impl FnOnce() -> Option<String>, direct: bool) {
        let message = &record.text[record.message_start..];
        let message = &message[..message.floor_char_boundary(MAX_MESSAGE_CHARS)];
        let id = match &record.place {
            Some((file, line)) => format!("{}:{line}: {message}", file.rsplit(['/', '\\']).next().unwrap_or(file)),
            None => message.to_string(),
        };
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&id);
        let is_new = if self.seen.len() < MAX_REMEMBERED { self.seen.insert(hash) } else { !self.seen.contains(&hash) };
        if !is_new {
            return;
        }
        let finding = &mut self.finding;
        finding.count += 1;
        if finding.count == 1 || record.line < finding.line {
            finding.line = record.line;
            finding.message = record.shown.chars().take(MAX_MESSAGE_CHARS).collect();
            finding.include_chain = record.chain.iter().chain(record.place.as_ref().map(|it| &it.0)).cloned().collect();
        }
        if direct && finding.sightings.len() < MAX_SIGHTINGS {
            finding.sightings.push(Sighting { id, context: context_of(record) });
            let name = name().map(|name| name.chars().take(MAX_NAME_CHARS).collect::<String>());
            self.names.extend(name.filter(|name| !self.names.contains(name)));
        }
    }

    pub fn into_finding(self, kind: &Kind, language: Language) -> Finding {
        let names = match &self.names[..] {
            few @ ([] | [_] | [_, _] | [_, _, _]) => few.join(", "),
            [first, rest @ ..] => {
                language.pick(format!("{first} and {} more", rest.len()), format!("{first} 等 {} 个", rest.len() + 1))
            }
        };
        Finding { kind: kind.name.clone(), cause: kind.cause_naming(&names), fix: kind.cure.clone(), ..self.finding }
    }
}

impl Finding {
    /// The include chain without its inner steps: the user's file, the header that led astray, and where to.
    pub fn short_chain(&self) -> Vec<&str> {
        fn library(path: &str) -> Option<&str> {
            path.rfind("/include/").filter(|_| path.starts_with('/')).map(|at| &path[..at + "/include/".len()])
        }
        let chain: Vec<&str> = self.include_chain.iter().map(String::as_str).collect();
        let [first, .., last] = chain[..] else { return Vec::new() };
        let entry = chain.iter().position(|file| library(file).is_some() && library(file) == library(last));
        let entry = entry.filter(|at| *at > 0).unwrap_or(chain.len() - 1);
        let before = chain[entry - 1];
        let before = (entry > 1).then(|| &before[library(before).map_or(0, str::len)..]);
        [first].into_iter().chain(before).chain([chain[entry]]).collect()
    }
}
