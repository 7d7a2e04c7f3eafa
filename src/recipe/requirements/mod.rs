//! Sorts a project's requirements: what to build, what pip must not touch, what exists for CUDA
//! alone, and the rest.

mod claims;
mod conda;
mod conda_to_pip;
mod files;
mod kinds;
mod line;
mod marker;
mod others;
mod pyproject;

pub use claims::{Supplied, is_vendors};
pub use files::ListFile;
pub use kinds::Kinds;
pub use line::{Line, without_extras};
pub use marker::AskPython;
pub use others::{Others, ToInstall};

use super::entry::Entry;
use super::{discover, resolve};
use crate::error::{Error, Result};
use crate::model::{Origin, Recipe, UrlText, normalized_name};
use crate::source::{Fetcher, Search};
use files::Requirements;
use line::{Package, Requirement, located};
use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

#[derive(Clone, Default)]
pub struct Wanted {
    pub files: Vec<ListFile>,
    pub lines: Vec<Line>,
    /// The versions in the user's environment, by normalized name. One that suits is not built.
    pub installed: BTreeMap<String, String>,
    /// The normalized names of the packages that are built anyway.
    pub provided: HashSet<String>,
}

struct Sorter<'a> {
    fetcher: &'a Fetcher<'a>,
    python: AskPython<'a>,
    wanted: &'a Wanted,
    recipes: Vec<Recipe>,
    constraints: &'a [Line],
    kinds: Kinds,
}

impl Sorter<'_> {
    /// A line's own versions, and those of the constraints on its name.
    fn allowed_versions(&self, package: &Package) -> Result<VersionSpecifiers> {
        let name = &package.name;
        let mut all = vec![package.specifiers];
        for line in self.constraints {
            let constraint = Requirement::of(line.text.exposed());
            let package = constraint.package();
            if package.name == *name && constraint.applies(self.python)? {
                all.push(package.specifiers);
            }
        }
        all.retain(|it| !it.is_empty());
        claims::for_any_build(&all.join(",")).ok_or_else(|| {
            Error::usage(format!("`{name}{}` is not a requirement", all.join(",")))
                .hint("write it as pip takes it: NAME==VERSION.")
        })
    }

    fn in_index(&self, name: &str, wanted: &VersionSpecifiers) -> Result<Vec<Recipe>> {
        let own = self
            .recipes
            .iter()
            .find(|recipe| !recipe.is_archive() && normalized_name(&recipe.name) == name);
        let suits = |version: &String| {
            version
                .parse::<Version>()
                .is_ok_and(|it| wanted.contains(&it))
        };
        let is_installed = self.wanted.installed.get(name).is_some_and(suits);
        let has_no_kernels = own.is_none() && self.kinds.without_kernels.holds(name);
        if is_installed || has_no_kernels {
            return Ok(Vec::new());
        }
        let search = Search::of(self.fetcher);
        if !search.formats_of(name).source {
            return Ok(Vec::new());
        }
        // With no index, the recipe's archive may be missing where a wheel is at hand.
        if let Some(recipe) = own
            && (!search.has_no_index() || self.fetcher.has_fetched(&recipe.source))
            && recipe.version.as_ref().is_none_or(suits)
        {
            return Ok(vec![recipe.clone()]);
        }
        let mut newest = self.fetcher.newest_release(name, wanted, None)?;
        let is_pure = newest.release.as_ref().is_some_and(|it| it.has_pure_wheel);
        // What is pure today is pip's under any Python, so the toolchain need not be asked.
        if own.is_none() && is_pure {
            return Ok(Vec::new());
        }
        if newest.depends_on_python
            && let Some(python) = (self.python)()?
        {
            newest = self.fetcher.newest_release(name, wanted, Some(&python))?;
        }
        let Some(release) = newest
            .release
            .filter(|it| own.is_some() || !it.has_pure_wheel)
        else {
            return Ok(Vec::new());
        };
        let recipe = resolve(&format!("{name}=={}", release.version))?;
        let mut found = if own.is_some() {
            vec![recipe]
        } else {
            discover::gpu_projects(&recipe, self.fetcher)?
        };
        // The build does not know the file's indexes, and finds the stored archive by its hash.
        if self.fetcher.indexes.is_some() {
            for recipe in &mut found {
                recipe.source = self.fetcher.pinned(&recipe.source)?;
            }
        }
        Ok(found)
    }

    /// Returns the line's GPU extensions. If it has none, it is put in one of the lists.
    fn sort(&self, line: &Line, others: &mut Others) -> Result<Vec<Entry>> {
        let requirement = Requirement::of(line.text.exposed());
        let shown = line.as_written.to_string();
        let is_pips = requirement.what.starts_with('-') || line.has_unset_variable();
        let Some(build_args) = requirement.build_args().filter(|_| !is_pips) else {
            if let Some(option) = option_for_pip(line) {
                others.to_install.lines.push(option.into());
            }
            others.for_pip.push(shown);
            return Ok(Vec::new());
        };
        if !requirement.applies(self.python)? {
            others.for_pip.push(shown);
            return Ok(Vec::new());
        }
        let package = requirement.package();
        others.claims.add(&package);
        let is_provided = package.place.is_none() && self.wanted.provided.contains(&package.name);
        if is_provided || self.set_aside(&package, line, others) {
            return Ok(Vec::new());
        }
        let (mut entries, for_pip) = match package.place {
            Some(place) => self.at_place(place, package.is_wheel, &requirement, line, others)?,
            None => {
                let recipes = self.in_index(&package.name, &self.allowed_versions(&package)?)?;
                // The same release is installed, or the index has it, whoever built the one that
                // was pinned.
                let version = package.version.as_deref().unwrap_or("");
                let local_part = version.find('+').map_or("", |plus| &version[plus..]);
                let for_pip = line.text.exposed().replacen(local_part, "", 1);
                (
                    recipes.into_iter().map(Entry::from).collect(),
                    Some(for_pip),
                )
            }
        };
        if entries.is_empty() {
            others.to_install.lines.extend(for_pip.map(UrlText::from));
            others.for_pip.push(shown);
        }
        for Entry { recipe, .. } in &mut entries {
            if recipe.steps.is_empty() {
                recipe.args.extend(build_args.iter().cloned());
            }
        }
        Ok(entries)
    }

    /// Lists what the index would give in a build for CUDA, or does not have. Returns whether it is
    /// such a package.
    fn set_aside(&self, package: &Package, line: &Line, others: &mut Others) -> bool {
        let version = package.version.as_deref().unwrap_or("");
        let is_cuda_only = package.place.is_none() && self.kinds.cuda_only.holds(&package.name);
        let is_cuda_wheel = package.is_wheel && claims::is_cudas(version);
        let list = if self.kinds.toolchain.holds(&package.name) {
            others.claims.pin_package(package);
            others.to_install.expected.push(package.name.clone());
            &mut others.from_toolchain
        } else if is_vendors(version) {
            let places = package.place.map(|it| (it, located(it, &line.base)));
            match places {
                Some((place, Ok(address))) if address == place && !place.starts_with('/') => {
                    others.to_install.lines.push(line.text.clone())
                }
                Some((_, Ok(path))) => others.to_install.wheels.push(path.into()),
                _ => others.to_install.expected.push(package.name.clone()),
            }
            &mut others.from_vendor
        } else if is_cuda_only || is_cuda_wheel {
            &mut others.cuda_only
        } else {
            return false;
        };
        list.push(line.as_written.to_string());
        true
    }

    /// The GPU extensions at a path or an address, and the line that pip would get for it.
    fn at_place(
        &self,
        written: &str,
        is_wheel: bool,
        requirement: &Requirement,
        line: &Line,
        others: &mut Others,
    ) -> Result<(Vec<Entry>, Option<String>)> {
        let (bare, extras) = without_extras(written);
        let place = match located(bare, &line.base) {
            // Only `install` needs the file.
            Err(_) if is_wheel => line.base.join(bare).display().to_string(),
            place => place?,
        };
        let is_local = place.starts_with('/') || (is_wheel && !place.contains("://"));
        if is_wheel && is_local {
            others.to_install.wheels.push(place.into());
            return Ok((Vec::new(), None));
        }
        let recipes = if is_wheel {
            Vec::new()
        } else {
            discover::gpu_projects(&resolve(&place)?, self.fetcher)?
        };
        let mut entries: Vec<_> = recipes.into_iter().map(Entry::from).collect();
        for Entry {
            recipe, install_as, ..
        } in &mut entries
        {
            install_as.extras.clone_from(&extras);
            install_as.is_editable =
                requirement.is_editable && matches!(recipe.source.origin, Origin::Folder(_));
        }
        let (path, fragment) = place.split_at(place.find('#').unwrap_or(place.len()));
        let editable = if requirement.is_editable { "-e " } else { "" };
        let for_pip = match url::Url::from_file_path(path) {
            // As an address, since pip parts an option's value at spaces.
            Ok(url) if is_local && extras.is_empty() => format!("{editable}{url}{fragment}"),
            Ok(_) if is_local => format!("{editable}{path}[{}]", extras.join(",")),
            _ => line.text.exposed().to_string(),
        };
        Ok((entries, Some(for_pip)))
    }
}

/// None for a file of constraints, whose lines pip gets by themselves.
fn option_for_pip(line: &Line) -> Option<String> {
    let option = Regex::new(r"^(-[cf]|--constraint|--find-links)[= ]*([^:]+)$").expect("valid");
    let text = line.text.exposed();
    // The hashes are gone, and the toolchain's packages would have none.
    if text == "--require-hashes" {
        return None;
    }
    let Some(parts) = option.captures(text).filter(|_| !line.has_unset_variable()) else {
        return Some(text.into());
    };
    if parts[1].contains("-c") {
        return None;
    }
    let folder = std::path::absolute(line.base.join(&parts[2])).ok()?;
    Some(format!("-f {}", url::Url::from_file_path(folder).ok()?))
}

pub fn read(wanted: &Wanted, fetcher: &Fetcher, python: AskPython) -> Result<(Vec<Entry>, Others)> {
    let python = LazyCell::new(python);
    let mut files = Requirements::read(&wanted.files)?;
    let kinds = Kinds::shipped()?;
    let mut others = Others {
        warnings: std::mem::take(&mut files.warnings),
        ..Others::default()
    };
    conda_to_pip::translate(&mut files, &kinds, &mut others)?;
    let sorter = Sorter {
        fetcher: &Fetcher {
            indexes: files.indexes.as_ref(),
            ..*fetcher
        },
        constraints: &files.constraints,
        python: &|| (*python).clone(),
        wanted,
        recipes: super::all()?,
        kinds,
    };
    let mut entries = Vec::new();
    for line in files.lines.iter().chain(&wanted.lines) {
        let place = format!("{}: {}", line.asker, line.as_written);
        let sorted = sorter.sort(line, &mut others);
        entries.extend(sorted.map_err(|error| error.within(&place))?);
    }
    for line in &files.constraints {
        let requirement = Requirement::of(line.text.exposed());
        let package = requirement.package();
        if !sorter.kinds.toolchain.holds(&package.name) {
            others.to_install.constraints.push(line.text.clone());
        } else if requirement.applies(sorter.python)? {
            others.claims.add(&package);
            others.claims.pin_package(&package);
            others.from_toolchain.push(line.as_written.to_string());
        }
    }
    Ok((entries, others))
}
