//! The plan of `dcuforge run -- COMMAND`: what is to be built and installed for the command.

use super::lock::unused_source;
use super::{Request, cards};
use crate::artifact;
use crate::error::{Error, Result};
use crate::model::{Artifact, Recipe};
use crate::pipeline::recipe_of;
use crate::recipe::with_its_tests;
use crate::runner::Plan;
use crate::system::digest;
use std::path::Path;

fn is_wheel(what: &str) -> bool {
    what.to_lowercase().ends_with(".whl")
}

impl Request<'_> {
    /// `with` has wheels, and anything that `build` takes. The recipe stands for the command, and needs them all.
    pub fn resolve_command(mut self, with: &[String]) -> Result<(Plan, Recipe)> {
        let mut own = Recipe::bare("run".into(), unused_source(Path::new("."))?);
        own.os_packages = self.sources.os_packages.clone();
        own.python_packages = self.sources.python_packages.clone();
        self.sources.add_flags(&mut own);
        let mut wheels = Vec::new();
        for path in with.iter().filter(|what| is_wheel(what)) {
            let inspection = artifact::inspect(path.as_ref())?;
            if inspection.tags.is_empty() {
                return Err(Error::usage(format!("{path} is not a wheel")).hint("`dcuforge inspect` reads it."));
            }
            if let Some(lock) = inspection.lock()? {
                self.choice = self.choice_with(Some(&lock));
                let recipe = with_its_tests(recipe_of(&lock, "", Some(own.source.clone()))?);
                take_over(&mut own, &recipe);
            }
            let sha256 = digest::of_file(path.as_ref())?;
            wheels.push((inspection.package_name(), Artifact { path: path.clone(), sha256 }));
        }
        self.sources.what = with.iter().filter(|what| !is_wheel(what)).cloned().collect();
        if self.options.targets.is_empty() {
            // A command that compiles no kernel needs none.
            self.options.targets = cards::detected().unwrap_or_default();
        }
        let mut plan = self.resolve_without_matrix()?;
        for recipe in &plan.recipes {
            own.needs.push(recipe.name.clone());
            take_over(&mut own, recipe);
        }
        for (name, wheel) in wheels {
            plan.given.insert(&name, wheel);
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
