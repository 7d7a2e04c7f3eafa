//! Adds the recipes that others need, and puts all in an order in which they can be built.

use super::argument;
use crate::error::{Error, Result};
use crate::model::{Recipe, normalized_name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const MAX_DEPTH: usize = 32;

#[derive(Default)]
struct Walk {
    /// Those that were asked for, by name. They take the place of others of that name.
    named: BTreeMap<String, Recipe>,
    ordered: Vec<Recipe>,
    /// By name, the place in `ordered`.
    placed: BTreeMap<String, usize>,
    /// The names from a recipe that was asked for to the one at hand.
    trail: Vec<String>,
}

impl Walk {
    fn place_of_need(&mut self, need: &str) -> Result<usize> {
        let name = normalized_name(need);
        let recipe = match (self.placed.get(&name), self.named.get(&name)) {
            (Some(place), _) => return Ok(*place),
            (_, Some(named)) => named.clone(),
            _ if Path::new(need).is_absolute() => argument::resolve(need)?.as_need(),
            _ => argument::on_shelf(need)?
                .ok_or_else(|| argument::unknown(need))?
                .as_need(),
        };
        let name = normalized_name(&recipe.name);
        match self.placed.get(&name) {
            Some(place) => Ok(*place),
            None => self.place(self.named.get(&name).cloned().unwrap_or(recipe)),
        }
    }

    fn place(&mut self, mut recipe: Recipe) -> Result<usize> {
        let name = normalized_name(&recipe.name);
        if self.trail.contains(&name) {
            return Err(Error::usage(format!(
                "recipes need each other: {} → {name}",
                self.trail.join(" → ")
            ))
            .hint("take one of them out of `needs`."));
        }
        if self.trail.len() == MAX_DEPTH {
            return Err(Error::usage(format!(
                "`needs` leads past the limit of {MAX_DEPTH} recipes in a row, at {name}"
            ))
            .hint("join some of them."));
        }
        self.trail.push(name.clone());
        let mut places = BTreeSet::new();
        let mut all = Vec::new();
        for need in std::mem::take(&mut recipe.needs) {
            let place = self
                .place_of_need(&need)
                .map_err(|error| error.within(&format!("{name} needs {need}")))?;
            let through = self.ordered[place]
                .needs
                .iter()
                .map(|name| self.placed[&normalized_name(name)]);
            all.extend(through.chain([place]).filter(|place| places.insert(*place)));
        }
        self.trail.pop();
        all.into_iter()
            .for_each(|place| recipe.take_in(&self.ordered[place]));
        self.ordered.push(recipe);
        Ok(*self.placed.entry(name).or_insert(self.ordered.len() - 1))
    }
}

impl Recipe {
    fn as_need(&self) -> Self {
        Self {
            is_only_needed: true,
            ..self.clone()
        }
    }

    /// What a needed recipe was built with, it may also run with.
    fn take_in(&mut self, need: &Self) {
        self.needs.push(need.name.clone());
        self.ignores_targets &= need.ignores_targets;
        self.add_packages_of(need);
    }
}

/// In the result, `needs` holds the names of all that a recipe needs, directly or not, each after its own needs.
pub fn in_build_order(recipes: Vec<Recipe>) -> Result<Vec<Recipe>> {
    let mut walk = Walk::default();
    let is_first: Vec<_> = recipes
        .iter()
        .map(|recipe| {
            let before = walk.named.len();
            walk.named
                .entry(normalized_name(&recipe.name))
                .or_insert_with(|| recipe.clone());
            walk.named.len() > before
        })
        .collect();
    for (recipe, is_first) in recipes.into_iter().zip(is_first) {
        if !is_first || !walk.placed.contains_key(&normalized_name(&recipe.name)) {
            walk.place(recipe)?;
        }
    }
    Ok(walk.ordered)
}
