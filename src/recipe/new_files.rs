//! The files that `init` writes: recipes, the patches that they name, and the schema. All are
//! checked before any is.

use super::write::{SCHEMA, SCHEMA_NAME, as_text};
use crate::error::{Error, Result};
use crate::model::{Patch, Recipe, is_below};
use crate::system::delivery::{Owner, as_file, deliver};
use crate::system::{digest, file_name};
use std::path::{Path, PathBuf};

pub struct NewFiles {
    folder: PathBuf,
    texts: Vec<(PathBuf, Vec<u8>)>,
}

impl NewFiles {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        fs_err::create_dir_all(folder)?;
        Ok(Self {
            folder: fs_err::canonicalize(folder)?,
            texts: Vec::new(),
        })
    }

    pub fn add(&mut self, mut recipe: Recipe, is_for_doctor: bool) -> Result<()> {
        for patch in &mut recipe.patches {
            self.add_patch(patch)?;
        }
        let text = as_text(&recipe, is_for_doctor, &self.folder);
        self.add_file(&format!("{}.toml", recipe.name), text.into())
    }

    /// Under its own name, unless that leads out of the folder or to another file.
    fn add_patch(&mut self, patch: &mut Patch) -> Result<()> {
        let names_another_file = self.is_taken(&patch.name) && !self.holds(patch);
        if !is_below(&patch.name) || names_another_file {
            let last = patch.name.rsplit('/').next().unwrap_or_default();
            patch.name = format!("{}-{}", &digest::key(&patch.text)[..8], file_name(last));
        }
        if self.holds(patch) {
            Ok(())
        } else {
            self.add_file(&patch.name, patch.bytes())
        }
    }

    fn holds(&self, patch: &Patch) -> bool {
        let path = self.folder.join(&patch.name);
        let saved = std::fs::read(&path)
            .ok()
            .map(|bytes| Patch::of_file(patch.name.clone(), &bytes).text);
        saved.as_ref() == Some(&patch.text) || self.texts.contains(&(path, patch.bytes()))
    }

    fn is_taken(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        path.symlink_metadata().is_ok() || self.texts.iter().any(|(planned, _)| *planned == path)
    }

    fn add_file(&mut self, name: &str, text: Vec<u8>) -> Result<()> {
        let path = self.folder.join(name);
        if self.texts.iter().any(|(planned, _)| *planned == path) {
            return Err(
                Error::usage(format!("two recipes would both be {}", path.display()))
                    .hint("write them one at a time, each with an --out of its own."),
            );
        }
        if self.is_taken(name) {
            return Err(Error::usage(format!("{} exists already", path.display()))
                .hint("move it, or name another --out."));
        }
        self.texts.push((path, text));
        Ok(())
    }

    /// Returns their paths.
    pub fn write(self) -> Result<Vec<PathBuf>> {
        let schema = self.folder.join(SCHEMA_NAME);
        let write = |(path, text): (PathBuf, Vec<u8>)| {
            // An earlier release has written another schema, and the user may have changed that.
            let owner = if path == schema {
                Owner::Unproven
            } else {
                Owner::User
            };
            as_file(&text, |new| deliver(new, &path, || owner))?
                .or_error(&path)
                .map(|_| path)
        };
        self.texts
            .into_iter()
            .chain([(schema.clone(), SCHEMA.into())])
            .map(write)
            .collect()
    }
}
