//! Where two wheels or archives differ, and which of their inputs did.

use super::mapped::mapped;
use super::{Wheel, sbom};
use crate::error::Result;
use crate::model::Lock;
use object::{Object, ObjectSection};
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const SHOWN_CHARS: usize = 120;

#[derive(Default, Serialize)]
pub struct Difference {
    pub members: Vec<Member>,
    pub inputs: Vec<Input>,
}

#[derive(Serialize)]
pub struct Member {
    pub path: String,
    /// `changed`, `added` or `removed`.
    pub change: &'static str,
    pub sections: Vec<String>,
}

#[derive(Serialize)]
pub struct Input {
    /// Its place in the lock, as in `toolchain.torch`.
    pub name: String,
    pub was: String,
    pub now: String,
}

pub fn differences(original: (&Path, &Lock), rebuilt: (&Path, &Lock)) -> Result<Difference> {
    let mut difference = Difference::default();
    let [was, now] =
        [original.1, rebuilt.1].map(|lock| serde_json::to_value(lock).unwrap_or_default());
    differing_inputs("", &was, &now, &mut difference.inputs);
    let was = Wheel::open(original.0)?;
    let now = Wheel::open(rebuilt.0)?;
    for path in was.members.union(&now.members) {
        let (change, sections) = match (was.members.contains(path), now.members.contains(path)) {
            (true, false) => ("removed", Vec::new()),
            (false, _) => ("added", Vec::new()),
            (true, true) => match (mapped(&was.path_of(path))?, mapped(&now.path_of(path))?) {
                (old, new) if old[..] == new[..] => continue,
                (old, new) => ("changed", differing_sections(&old, &new)),
            },
        };
        difference.members.push(Member {
            path: path.clone(),
            change,
            sections,
        });
    }
    // These follow from the rest, so they are news only when nothing else differs.
    let is_derived = |member: &Member| {
        [".dist-info/RECORD", Lock::FILE_NAME, sbom::FILE_NAME]
            .iter()
            .any(|it| member.path.ends_with(it))
    };
    if !difference.members.iter().all(is_derived) {
        difference.members.retain(|member| !is_derived(member));
    }
    Ok(difference)
}

fn differing_sections(old: &[u8], new: &[u8]) -> Vec<String> {
    fn sections(bytes: &[u8]) -> BTreeMap<String, &[u8]> {
        let Ok(file) = object::File::parse(bytes) else {
            return BTreeMap::new();
        };
        file.sections()
            .filter_map(|section| Some((section.name().ok()?.into(), section.data().ok()?)))
            .collect()
    }
    let (old, new) = (sections(old), sections(new));
    let names: BTreeSet<_> = old
        .keys()
        .chain(new.keys())
        .filter(|name| old.get(*name) != new.get(*name))
        .collect();
    names.into_iter().cloned().collect()
}

fn differing_inputs(name: &str, was: &Value, now: &Value, found: &mut Vec<Input>) {
    match (was, now) {
        (Value::Object(old), Value::Object(new)) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                differing_inputs(
                    format!("{name}.{key}").trim_start_matches('.'),
                    &was[key],
                    &now[key],
                    found,
                );
            }
        }
        _ if was != now => {
            let [was, now] =
                [was, now].map(|value| value.to_string().chars().take(SHOWN_CHARS).collect());
            found.push(Input {
                name: name.into(),
                was,
                now,
            });
        }
        _ => {}
    }
}
