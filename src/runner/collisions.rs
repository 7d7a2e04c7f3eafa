//! Refuses a plan in which two results would get one file name.

use super::Plan;
use crate::error::{Error, Result};
use crate::model::{Origin, Recipe};
use crate::recipe::release_in;
use crate::source::text_of;
use crate::system::{digest, file_name};
use std::collections::HashMap;

fn stated_release(recipe: &Recipe) -> Option<String> {
    let is_plain = recipe.steps.is_empty() && recipe.args.is_empty() && recipe.patches.is_empty();
    let Origin::Folder(root) = &recipe.source.origin else {
        return None;
    };
    let folder = root.join(recipe.source.subdirectory.as_deref().unwrap_or(""));
    let has_other_settings = ["setup.cfg", "pyproject.toml"]
        .iter()
        .any(|name| folder.join(name).exists());
    release_in(
        &text_of(&folder.join("setup.py")).filter(|_| is_plain)?,
        has_other_settings,
    )
}

/// The part of the artifact's name that the recipe decides. None if only its build can tell.
fn stem_of(recipe: &Recipe) -> Option<String> {
    if !recipe.is_archive() {
        return stated_release(recipe);
    }
    let version = file_name(recipe.version.as_deref().unwrap_or("0"));
    Some(format!("{}-{version}", file_name(&recipe.name)))
}

impl Plan {
    pub fn refuse_name_collisions(&self) -> Result<()> {
        let stems: Vec<_> = self.recipes.iter().map(stem_of).collect();
        let mut taken = HashMap::new();
        for cell in &self.cells {
            let Some(stem) = &stems[cell.recipe] else {
                continue;
            };
            let name = (
                stem,
                self.recipes[cell.recipe].is_archive(),
                cell.setup,
                cell.column,
            );
            if let Some(earlier) = taken.insert(name, cell.recipe)
                && digest::key(&self.recipes[earlier]) != digest::key(&self.recipes[cell.recipe])
            {
                let [one, other] =
                    [earlier, cell.recipe].map(|recipe| &self.recipes[recipe].source.origin);
                return Err(Error::usage(format!(
                    "{one} and {other} would both be built as {stem}"
                ))
                .hint("give one another name, or build each with an --out of its own."));
            }
        }
        Ok(())
    }
}
