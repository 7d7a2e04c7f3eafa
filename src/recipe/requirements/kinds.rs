//! What the files of recipes/requirements say of packages' names.

use crate::data;
use crate::error::Result;
use crate::toml_file::{Format, TomlFile};
use regex::Regex;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use std::collections::{BTreeMap, HashSet};

/// Patterns for normalized names.
pub struct Names(Regex);

impl Names {
    pub fn holds(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let patterns = Vec::<String>::deserialize(deserializer)?;
        Regex::new(&format!("^(?:{})$", patterns.join("|")))
            .map(Self)
            .map_err(de::Error::custom)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Kinds {
    #[serde(rename = "format")]
    _format: Format,
    pub toolchain: Names,
    pub cuda_only: Names,
    pub(super) without_kernels: Names,
    pub(super) cuda_of_conda: Names,
}

/// What recipes/requirements/conda.toml says.
#[derive(Deserialize)]
pub(super) struct CondaNames {
    #[serde(rename = "format")]
    _format: Format,
    channels: Vec<String>,
    #[serde(deserialize_with = "words")]
    same: HashSet<String>,
    renamed: BTreeMap<String, String>,
}

fn words<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<HashSet<String>, D::Error> {
    Ok(String::deserialize(deserializer)?
        .split_whitespace()
        .map(String::from)
        .collect())
}

fn shipped<T: DeserializeOwned>(file: &str) -> Result<T> {
    let listing = data::RECIPES
        .shipped_file(&format!("requirements/{file}"))
        .unwrap_or_default();
    TomlFile::new(format!("recipes/requirements/{file}"), listing)?.parse()
}

impl Kinds {
    pub fn shipped() -> Result<Self> {
        shipped("kinds.toml")
    }
}

impl CondaNames {
    pub fn shipped() -> Result<Self> {
        shipped("conda.toml")
    }

    /// A channel may be given as a mirror's address, or with its platform.
    pub fn knows_channel(&self, channel: &str) -> bool {
        let mut parts = channel.trim_end_matches('/').rsplit('/');
        let name = parts.find(|part| !["linux-64", "noarch"].contains(part));
        name.is_some_and(|name| {
            self.channels
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        })
    }

    pub fn in_index(&self, name: &str) -> Option<&String> {
        self.renamed.get(name).or(self.same.get(name))
    }
}
