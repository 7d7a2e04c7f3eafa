//! The folder of a shim, format 1: `shim.toml`, and the headers in `include`.

use super::Pattern;
use crate::data;
use crate::error::{Error, Result};
use crate::model::{Files, Shim};
use crate::toml_file::Format;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct ShimFile {
    #[serde(rename = "format")]
    _format: Format,
    pub description: String,
    /// A line of bash that compiles the files `proof.*`, and fails where the shim is needed.
    proof: Option<String>,
    pub(super) repairs: Option<Repairs>,
    links: BTreeMap<String, String>,
    force_include: Option<String>,
    first: bool,
    hides_facade: bool,
    takes_lanes: bool,
    requires: Vec<String>,
    headers: BTreeMap<String, String>,
}

impl ShimFile {
    pub(super) fn shim(&self) -> Shim {
        Shim {
            links: self.links.clone(),
            force_include: self.force_include.clone(),
            first: self.first,
            hides_facade: self.hides_facade,
            takes_lanes: self.takes_lanes,
            requires: self.requires.clone(),
            headers: self.headers.clone(),
        }
    }
}

/// Lets a user's shim join a kind's remedies with no rule file.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Repairs {
    pub kind: String,
    pub when: Option<Pattern>,
}

pub fn shims() -> Result<BTreeMap<String, ShimFile>> {
    let mut shims = BTreeMap::new();
    for (name, entry) in data::SHIMS.entries()? {
        let mut shim: ShimFile = entry.manifest("shim.toml")?.parse()?;
        let text = |bytes: &[u8]| encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let headers = entry
            .files
            .iter()
            .filter_map(|(path, bytes)| Some((path.strip_prefix("include/")?.into(), text(bytes))));
        shim.headers = headers.collect();
        shims.insert(name, shim);
    }
    for (name, shim) in &shims {
        if let Some(missing) = shim.requires.iter().find(|it| !shims.contains_key(*it)) {
            let error = Error::unknown("shim", missing, shims.keys().map(String::as_str));
            return Err(error.within(&format!("the shim {name}")));
        }
    }
    Ok(shims)
}

pub struct Proof {
    pub shim: String,
    pub step: String,
    pub files: Files,
}

pub fn proofs() -> Result<Vec<Proof>> {
    let mut proofs = Vec::new();
    for (shim, mut entry) in data::SHIMS.entries()? {
        let manifest: ShimFile = entry.manifest("shim.toml")?.parse()?;
        entry
            .files
            .retain(|path, _| path.to_lowercase().starts_with("proof."));
        if let Some(step) = manifest.proof {
            let files = entry.files;
            proofs.push(Proof { shim, step, files });
        }
    }
    Ok(proofs)
}
