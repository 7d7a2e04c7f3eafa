//! What a command was asked to build, as recipes.

use super::matrix_file::Matrix;
use crate::error::{Error, Result};
use crate::model::{Compiler, Origin, Recipe, UrlText, normalized_name, takes_args};
use crate::offline::{self, Bundle};
use crate::recipe::{self, AskPython, Entry, InstallAs, Others, Wanted};
use crate::source::Fetcher;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Sources {
    pub what: Vec<String>,
    pub requirements: Wanted,
    /// For `install`, a source stands for all its Python packages. Of `what`, these are to be
    /// editable.
    pub to_install: Option<Vec<String>>,
    /// A fork or a local copy, in place of the one recipe's source.
    pub replacement: Option<String>,
    /// These five are added to every recipe.
    pub build_args: Vec<String>,
    pub hip_flags: Vec<String>,
    pub host_flags: Vec<String>,
    pub os_packages: Vec<String>,
    pub python_packages: Vec<UrlText>,
    /// It takes the place of every named recipe's card test.
    pub test: Option<String>,
}

impl Sources {
    pub(super) fn matrix(&self) -> Result<Option<Matrix>> {
        let matrix = self
            .what
            .iter()
            .find_map(|what| Matrix::open(what).transpose())
            .transpose()?;
        if matrix.is_some() && self.what.len() + self.requirements.files.len() > 1 {
            return Err(Error::usage("a matrix file brings its own recipes").hint("name it alone."));
        }
        Ok(matrix)
    }

    pub(super) fn bundle(&self) -> Result<Option<Bundle>> {
        let Some(path) = self
            .what
            .iter()
            .map(Path::new)
            .find(|path| offline::is_bundle(path))
        else {
            return Ok(None);
        };
        if self.what.len() + self.requirements.files.len() > 1 {
            return Err(Error::usage(format!(
                "the bundle {} brings its own recipes",
                path.display()
            ))
            .hint("name it alone."));
        }
        Bundle::open(path).map(Some)
    }

    /// A bundle's recipes, with what the flags change.
    pub(super) fn adjusted(&self, recipes: Vec<Recipe>) -> Result<Vec<Entry>> {
        let mut entries: Vec<_> = recipes.into_iter().map(Entry::from).collect();
        replace_source(&mut entries, self.replacement.as_deref())?;
        self.add_extras(&mut entries)?;
        Ok(entries)
    }

    /// A whole project gives one for each of its extensions.
    pub(super) fn entries(
        &self,
        fetcher: &Fetcher,
        python: AskPython,
        run_flags: &[String],
    ) -> Result<(Vec<Entry>, Option<Others>)> {
        let mut named = self
            .what
            .iter()
            .map(|what| self.resolved(what))
            .collect::<Result<Vec<_>>>()?;
        replace_source(&mut named, self.replacement.as_deref())?;
        let mut entries = Vec::new();
        for Entry {
            recipe, install_as, ..
        } in named
        {
            if self.to_install.is_none() {
                entries.extend(recipe::expanded(recipe, fetcher, run_flags));
                continue;
            }
            for package in recipe::packages(recipe, fetcher, run_flags)? {
                entries.push(Entry {
                    install_as: install_as.clone(),
                    ..package.into()
                });
            }
        }
        let mut others = None;
        if !self.requirements.files.is_empty() || self.to_install.is_some() {
            let mut wanted = self.requirements.clone();
            for entry in &entries {
                wanted
                    .provided
                    .insert(normalized_name(entry.recipe.shown_name()));
            }
            let (listed, rest) = recipe::read_requirements(&wanted, fetcher, python)?;
            for mut entry in listed {
                entry.install_as.is_editable &= self.to_install.is_some();
                add_once(&mut entries, entry);
            }
            others = Some(rest);
        }
        self.add_extras(&mut entries)?;
        Ok((entries, others))
    }

    fn resolved(&self, what: &str) -> Result<Entry> {
        let Some(editable) = &self.to_install else {
            return Ok(recipe::resolve(what)?.into());
        };
        let (place, extras) = recipe::without_extras(what);
        let is_editable = editable.iter().any(|it| it == what);
        Ok(Entry {
            install_as: InstallAs {
                is_editable,
                extras,
            },
            ..recipe::resolve(place)?.into()
        })
    }

    pub(super) fn add_flags(&self, recipe: &mut Recipe) {
        recipe.add_flags(Compiler::Hip, &self.hip_flags);
        recipe.add_flags(Compiler::Host, &self.host_flags);
    }

    pub(super) fn add_extras(&self, entries: &mut [Entry]) -> Result<()> {
        for Entry { recipe, .. } in entries {
            if !takes_args(&recipe.steps) && !self.build_args.is_empty() {
                return Err(Error::usage(format!(
                    "{} has steps of its own, which --build-arg cannot reach",
                    recipe.name
                ))
                .hint("`dcuforge init` writes a copy of the recipe for you to change."));
            }
            if let Some(command) = self.test.as_ref().filter(|_| !recipe.is_only_needed) {
                recipe.test_by(command);
            }
            self.add_flags(recipe);
            recipe.args.extend(self.build_args.clone());
            recipe.os_packages.extend(self.os_packages.clone());
            recipe.python_packages.extend(self.python_packages.clone());
        }
        Ok(())
    }
}

/// A project's requirements often name the folders that a search of it has found, or one package
/// twice.
fn add_once(entries: &mut Vec<Entry>, entry: Entry) {
    let is_same = |known: &&mut Entry| {
        known.recipe.text == entry.recipe.text && place_of(&known.recipe) == place_of(&entry.recipe)
    };
    let Some(known) = entries.iter_mut().find(is_same) else {
        entries.push(entry);
        return;
    };
    known.install_as.is_editable |= entry.install_as.is_editable;
    known.install_as.extras.extend(entry.install_as.extras);
    if known.recipe.args.is_empty() {
        known.recipe.args = entry.recipe.args;
    }
}

/// The same for two recipes of one project folder.
fn place_of(recipe: &Recipe) -> String {
    let inside = recipe.source.subdirectory.as_deref().unwrap_or("");
    match &recipe.source.origin {
        Origin::Folder(root) => {
            let folder: PathBuf = root.join(inside).components().collect();
            folder.display().to_string()
        }
        origin => crate::system::digest::key(&(origin, inside)),
    }
}

fn replace_source(entries: &mut [Entry], source: Option<&str>) -> Result<()> {
    let Some(source) = source else { return Ok(()) };
    let [Entry { recipe, .. }] = entries else {
        return Err(Error::usage("--source replaces the source of one recipe")
            .hint("build them one at a time."));
    };
    let mut source = recipe::parse_source(source)?;
    source.subdirectory = source.subdirectory.or(recipe.source.subdirectory.take());
    recipe.source = source;
    recipe.version = None;
    recipe.is_patched = false;
    Ok(())
}
