//! The failure kinds of rules/ and the shims of header-shims/: how each shows in a log, what it
//! means, and what to try.

mod case;
mod clue;
mod kind;
mod pattern;
mod remedy;
mod shim;

pub use kind::{Cascade, Kind, Role, Signature};
pub use pattern::Pattern;
pub use remedy::Remedy;
pub use shim::shims;
pub use shim::{Proof, proofs};

use crate::data;
use crate::error::{Error, Result, nearest};
use crate::model::{Fix, Shim};
use clue::Clues;
use pattern::{matches_in, set_of};
use regex::bytes::RegexSet;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The kind of an error that no rule knows.
pub const OTHER: &str = "other";

#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize, clap::ValueEnum)]
pub enum Language {
    En,
    Zh,
}

impl Language {
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        if self == Self::Zh { chinese } else { english }
    }
}

pub struct Rules {
    pub language: Language,
    pub kinds: Vec<Kind>,
    pub shims: BTreeMap<String, Shim>,
    /// Read at their first use, since an unchanged build has none.
    pub clues: LazyLock<Clues>,
    /// Every signature's pattern, and beside it the places of its kind and of itself.
    patterns: RegexSet,
    places: Vec<(usize, usize)>,
    /// Those of them that count in a warning.
    of_warnings: RegexSet,
}

impl Rules {
    pub fn load(language: Language) -> Result<Self> {
        let files = shims()?;
        let shims = files
            .iter()
            .map(|(name, file)| (name.clone(), file.shim()))
            .collect();
        let mut kinds = read_kinds(&shims, language)?;
        for (name, file) in files {
            if let Some(repairs) = file.repairs {
                let remedy = Remedy {
                    fix: Fix::Shim(name.clone()),
                    when: repairs.when,
                    shortfall: None,
                    holds: None,
                };
                let kind = named(&mut kinds, &repairs.kind, &format!("the shim {name}"))?;
                kind.remedies.insert(0, remedy);
            }
        }
        let mut places = Vec::new();
        for (at, kind) in kinds.iter().enumerate() {
            places.extend((0..kind.signatures.len()).map(|signature| (at, signature)));
        }
        let signatures = || kinds.iter().flat_map(|kind| &kind.signatures);
        let patterns = set_of(signatures().map(|it| &it.pattern))?;
        let in_warnings = signatures().filter(|it| it.in_warning);
        let of_warnings = set_of(in_warnings.map(|it| &it.pattern))?;
        let clues: LazyLock<_> =
            LazyLock::new(|| Clues::shipped().expect("the shipped tables are tested"));
        Ok(Self {
            language,
            kinds,
            shims,
            clues,
            patterns,
            places,
            of_warnings,
        })
    }

    pub fn kind(&self, name: &str) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }

    pub fn knows_warning(&self, line: &str) -> bool {
        self.of_warnings.is_match(line.as_bytes())
    }

    /// The signatures whose pattern matches the line.
    pub fn matching(&self, line: &str) -> impl Iterator<Item = (&Kind, &Signature)> {
        matches_in(&self.patterns, line).map(|index| {
            let (kind, signature) = self.places[index];
            (&self.kinds[kind], &self.kinds[kind].signatures[signature])
        })
    }
}

fn read_kinds(shims: &BTreeMap<String, Shim>, language: Language) -> Result<Vec<Kind>> {
    let mut kinds = Vec::new();
    let mut extensions = Vec::new();
    for (name, file) in data::RULES.files()? {
        let mut kind: Kind = file.parse()?;
        kind.name = name;
        for remedy in &kind.remedies {
            if let Fix::Shim(shim) = &remedy.fix
                && !shims.contains_key(shim)
            {
                let error = Error::unknown("shim", shim, shims.keys().map(String::as_str));
                return Err(error.within(&file.label));
            }
        }
        if language == Language::Zh {
            translate(&mut kind);
        }
        match kind.extends.take() {
            Some(base) => extensions.push((base, kind, file.label)),
            None if kind.cause.is_empty() => {
                return Err(Error::usage(format!("{} has no `cause`", file.label)).hint(
                    "say what the failure means, or name the kind that it adds to with `extends`.",
                ));
            }
            None => kinds.push(kind),
        }
    }
    for (base, extension, label) in extensions {
        let kind = named(&mut kinds, &base, &label)?;
        kind.signatures.extend(extension.signatures);
        kind.cases.splice(0..0, extension.cases);
        kind.ports.extend(extension.ports);
        kind.remedies.splice(0..0, extension.remedies);
    }
    Ok(kinds)
}

/// Puts the Chinese texts that it has in the place of the English ones.
fn translate(kind: &mut Kind) {
    if let Some(translation) = kind.zh.take() {
        kind.cause = translation.cause;
        kind.check = translation.check;
        kind.cure = translation.cure;
    }
    for case in &mut kind.cases {
        if let Some(translation) = case.zh.take() {
            case.cure = translation;
        }
    }
}

fn named<'a>(kinds: &'a mut [Kind], name: &str, asker: &str) -> Result<&'a mut Kind> {
    let at = kinds
        .iter()
        .position(|kind| kind.name == name)
        .ok_or_else(|| unknown_kind(kinds, name).within(asker))?;
    Ok(&mut kinds[at])
}

pub fn unknown_kind(kinds: &[Kind], name: &str) -> Error {
    let near = nearest(name, kinds.iter().map(|kind| kind.name.as_str()));
    let suggestion = near
        .map(|near| format!("did you mean `{near}`? "))
        .unwrap_or_default();
    Error::usage(format!("unknown kind `{name}`"))
        .hint(format!("{suggestion}`dcuforge explain` shows all."))
}
