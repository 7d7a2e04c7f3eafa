//! A wheel that is to be installed.

use crate::artifact::{self, Inspection};
use crate::error::{Error, Result};
use crate::model::{Recipe, Report, normalized_name};
use crate::pipeline::publish::checkout_of;
use regex::{Captures, Regex};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// As python/install/pip_steps.py reads it.
#[derive(Serialize)]
pub struct Wheel {
    pub path: PathBuf,
    pub name: String,
    pub version: String,
    editable: Option<Editable>,
    #[serde(skip)]
    pub is_built_now: bool,
    #[serde(skip)]
    pub inspection: Inspection,
    /// Those that its recipe names.
    #[serde(skip)]
    pub imports: Vec<String>,
}

#[derive(Serialize)]
struct Editable {
    checkout: PathBuf,
    places: BTreeMap<String, PathBuf>,
}

impl Wheel {
    pub fn open(path: &Path) -> Result<Self> {
        let inspection = artifact::inspect(path)?;
        let Some(version) = inspection
            .field("Version")
            .filter(|_| !inspection.tags.is_empty())
        else {
            return Err(Error::usage(format!("{} is not a wheel", path.display()))
                .hint("`dcuforge inspect` reads it."));
        };
        let path = std::path::absolute(path)?;
        let name = inspection.package_name();
        Ok(Self {
            path,
            name,
            version,
            editable: None,
            is_built_now: false,
            inspection,
            imports: Vec::new(),
        })
    }

    pub fn built_by(self, recipe: &Recipe, report: &Report, is_editable: bool) -> Result<Self> {
        let editable = match report.inplace.as_ref().filter(|_| is_editable) {
            Some(inplace) => Some(Editable {
                checkout: checkout_of(recipe)?,
                places: inplace.places.clone(),
            }),
            None => None,
        };
        Ok(Self {
            editable,
            is_built_now: true,
            imports: recipe.imports.clone(),
            ..self
        })
    }

    pub fn file_name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into()
    }

    /// Its own, and those of the extras.
    pub fn requirements(&self, extras: &[String]) -> Vec<String> {
        let of_extra = Regex::new(r#"\bextra\s*==\s*["']([^"']*)["']"#).expect("valid");
        let is_asked = |found: &Captures| extras.contains(&normalized_name(&found[1]));
        let truth = |found: &Captures| {
            if is_asked(found) {
                "os_name == 'posix'"
            } else {
                "os_name != 'posix'"
            }
        };
        let mut lines = self.inspection.fields("Requires-Dist");
        lines.retain(|line| {
            !of_extra.is_match(line) || of_extra.captures_iter(line).any(|found| is_asked(&found))
        });
        lines
            .iter()
            .map(|line| of_extra.replace_all(line, truth).into_owned())
            .collect()
    }
}
