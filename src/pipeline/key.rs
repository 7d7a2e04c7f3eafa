//! "Is it unchanged?" The cache of results and a wheelhouse's records both ask by this one key.

use super::options::Options;
use super::prepare::locked_source;
use crate::data;
use crate::error::Result;
use crate::model::Recipe;
use crate::rules::Rules;
use crate::source::Tree;
use crate::system::digest;
use crate::toolchain::Toolchain;
use crate::versions::this_dcuforge;

/// All that an artifact and the verdicts of its checks depend on.
pub struct Inputs<'a> {
    /// From `of_program`.
    pub program: &'a str,
    pub toolchain: &'a Toolchain,
    /// Changes when the toolchain's files do. None if that is not known.
    pub toolchain_stamp: Option<&'a str>,
    pub recipe: &'a Recipe,
    /// From `of_source`. None if the recipe pins it, or if it is compared by itself.
    pub source: Option<&'a str>,
    pub options: &'a Options,
    /// A digest of what the card test runs on.
    pub card: Option<String>,
    /// For each recipe that it needs, a digest of its artifact or of its inputs.
    pub needs: Vec<String>,
}

impl Inputs<'_> {
    pub fn key(&self) -> String {
        // Why a recipe is built makes no difference to what is built.
        let recipe = Recipe {
            is_only_needed: false,
            ..self.recipe.clone()
        };
        digest::key(&(
            self.program,
            &self.toolchain.scripts,
            self.toolchain_stamp,
            recipe,
            self.source,
            self.options.key(),
            &self.card,
            &self.needs,
        ))
    }
}

/// A digest of dcuforge's own part in a build.
pub fn of_program(rules: &Rules) -> Result<String> {
    let files = data::RULES.files()?;
    let kinds: Vec<_> = files.into_values().map(|file| file.text).collect();
    Ok(digest::key(&(this_dcuforge(), kinds, &rules.shims)))
}

/// A digest of a source's files, their order and their history.
pub fn of_source(recipe: &Recipe, tree: &Tree) -> Result<String> {
    let source = locked_source(recipe, tree)?;
    Ok(digest::key(&(source, &tree.histories, tree.ages(recipe)?)))
}
