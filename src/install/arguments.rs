//! What the words of `install` stand for: sources, wheels, files of requirements, or requirements.

use crate::error::{Error, Result};
use crate::recipe::{Line, ListFile, without_extras};
use crate::request::Sources;
use std::path::{Path, PathBuf};

pub struct Arguments<'a> {
    pub editable: &'a [String],
    pub skips_requirements: bool,
}

/// As for pip, anything else is a requirement.
fn is_source(what: &str) -> bool {
    let is_named = what
        .split_once('@')
        .is_some_and(|(name, _)| !name.contains([':', '/', '+']) && what.contains("://"));
    Path::new(what).exists()
        || !is_named && (what.contains(['/', ':']) || what.to_lowercase().ends_with(".toml"))
}

impl Arguments<'_> {
    /// Leaves only sources in `sources.what`. Returns the wheels, each with its extras.
    pub(super) fn sort_into(&self, sources: &mut Sources) -> Result<Vec<(PathBuf, Vec<String>)>> {
        if let Some(what) = self
            .editable
            .iter()
            .find(|it| !Path::new(without_extras(it).0).is_dir())
        {
            return Err(
                Error::usage(format!("-e needs a folder, and {what} is none"))
                    .hint("clone or unpack it, and name that folder."),
            );
        }
        let words = [std::mem::take(&mut sources.what), self.editable.to_vec()].concat();
        let wanted = &mut sources.requirements;
        let mut wheels = Vec::new();
        wanted.files.extend(
            words
                .iter()
                .filter(|it| ListFile::is_meant_by(it))
                .map(|it| ListFile::named(it.as_ref())),
        );
        let finds_files = wanted.files.is_empty() && !self.skips_requirements;
        for what in words.iter().filter(|it| !ListFile::is_meant_by(it)) {
            let (place, extras) = without_extras(what);
            let is_wheel = place
                .split(['#', '?'])
                .next()
                .is_some_and(|it| it.to_lowercase().ends_with(".whl"));
            if is_wheel && !place.contains("://") {
                wheels.push((place.into(), extras));
            } else if is_wheel || !is_source(place) && sources.replacement.is_none() {
                wanted.lines.push(Line::new(what, "the command line"));
            } else {
                if finds_files {
                    wanted.files.extend(ListFile::all_in(place.as_ref()));
                }
                sources.what.push(what.clone());
            }
        }
        sources.to_install = Some(self.editable.to_vec());
        Ok(wheels)
    }
}
