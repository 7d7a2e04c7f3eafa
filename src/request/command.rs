//! The plan of `dcuforge run -- COMMAND`: what is to be built and installed for the command.

use super::lock::unused_source;
use super::locked_recipe::recipe_of;
use super::run::{is_wheel, lock_of_archive};
use super::{Request, cards};
use crate::artifact;
use crate::error::{Error, Result};
use crate::model::{Artifact, Lock, Recipe};
use crate::recipe::with_its_tests;
use crate::runner::Plan;
use crate::system::digest;
use std::path::Path;

/// The name and the lock of a wheel, or of an archive that dcuforge built. None for what is still
/// to be built.
fn already_built(what: &str) -> Result<Option<(String, Option<Lock>)>> {
    if !is_wheel(what) {
        return Ok(lock_of_archive(what)?
            .and_then(|lock| Some((lock.archive.as_ref()?.name.clone(), Some(lock)))));
    }
    let inspection = artifact::inspect(what.as_ref())?;
    if inspection.tags.is_empty() {
        return Err(
            Error::usage(format!("{what} is not a wheel")).hint("`dcuforge inspect` reads it.")
        );
    }
    Ok(Some((inspection.package_name(), inspection.lock()?)))
}

impl Request<'_> {
    /// `with` has wheels, archives, and anything that `build` takes. The recipe stands for the
    /// command, and needs them all.
    pub fn resolve_command(mut self, with: &[String]) -> Result<(Plan, Recipe)> {
        let mut own = Recipe::bare("run".into(), unused_source(Path::new("."))?);
        own.os_packages = self.sources.os_packages.clone();
        own.python_packages = self.sources.python_packages.clone();
        self.sources.add_flags(&mut own);
        let mut given = Vec::new();
        let mut to_build = Vec::new();
        for path in with {
            let Some((name, lock)) = already_built(path)? else {
                to_build.push(path.clone());
                continue;
            };
            if let Some(lock) = lock {
                self.choice = self.choice_with(Some(&lock));
                let recipe = with_its_tests(recipe_of(&lock, "", Some(own.source.clone()))?);
                take_over(&mut own, &recipe);
            }
            let sha256 = digest::of_file(path.as_ref())?;
            given.push((
                name,
                Artifact {
                    path: path.clone(),
                    sha256,
                },
            ));
        }
        self.sources.what = to_build;
        if self.options.targets.is_empty() {
            // A command that compiles no kernel needs none.
            self.options.targets = cards::detected().unwrap_or_default();
        }
        let mut plan = self.resolve_without_matrix()?;
        for recipe in &plan.recipes {
            own.needs.push(recipe.name.clone());
            take_over(&mut own, recipe);
        }
        for (name, artifact) in given {
            plan.given.insert(&name, artifact);
            own.needs.push(name);
        }
        Ok((plan, own))
    }
}

/// What a command needs to know of a package that it is given.
fn take_over(to: &mut Recipe, from: &Recipe) {
    to.known_faults.extend(from.known_faults.clone());
    to.add_packages_of(from);
}
