//! Adds the recipes that others need, and puts all in an order in which they can be built.

use super::argument;
use super::entry::Entry;
use crate::error::{Error, Result};
use crate::model::{Recipe, normalized_name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const MAX_DEPTH: usize = 32;

#[derive(Default)]
struct Walk {
    /// Those that were asked for, by name. They take the place of others of that name.
    named: BTreeMap<String, Entry>,
    ordered: Vec<Entry>,
    /// By name, the place in `ordered`.
    placed: BTreeMap<String, usize>,
    /// The names from a recipe that was asked for to the one at hand.
    trail: Vec<String>,
}

impl Walk {
    fn place_of_need(&mut self, need: &str) -> Result<usize> {
        let name = normalized_name(need);
        let entry = match (self.placed.get(&name), self.named.get(&name)) {
            (Some(place), _) => return Ok(*place),
            (_, Some(named)) => named.clone(),
            _ if Path::new(need).is_absolute() => as_need(argument::resolve(need)?),
            _ => as_need(argument::by_name(need)?.ok_or_else(|| argument::unknown(need))?),
        };
        let name = normalized_name(&entry.recipe.name);
        match self.placed.get(&name) {
            Some(place) => Ok(*place),
            None => self.place(self.named.get(&name).cloned().unwrap_or(entry)),
        }
    }

    fn place(&mut self, mut entry: Entry) -> Result<usize> {
        let name = normalized_name(&entry.recipe.name);
        if self.trail.contains(&name) {
            let trail = self.trail.join(" → ");
            return Err(
                Error::usage(format!("recipes need each other: {trail} → {name}"))
                    .hint("take one of them out of `needs`."),
            );
        }
        if self.trail.len() == MAX_DEPTH {
            return Err(Error::usage(format!(
                "`needs` leads past the limit of {MAX_DEPTH} recipes in a row, at {name}"
            ))
            .hint("join some of them."));
        }
        self.trail.push(name.clone());
        let mut seen = BTreeSet::new();
        for need in std::mem::take(&mut entry.recipe.needs) {
            let direct = self
                .place_of_need(&need)
                .map_err(|error| error.within(&format!("{name} needs {need}")))?;
            let its_needs = self.ordered[direct].recipe.needs.iter();
            let indirect = its_needs.map(|name| self.placed[&normalized_name(name)]);
            for place in indirect.chain([direct]) {
                if seen.insert(place) {
                    add_need(&mut entry.recipe, &self.ordered[place].recipe);
                }
            }
        }
        self.trail.pop();
        self.ordered.push(entry);
        Ok(*self.placed.entry(name).or_insert(self.ordered.len() - 1))
    }
}

fn as_need(recipe: Recipe) -> Entry {
    Entry::from(Recipe {
        is_only_needed: true,
        ..recipe
    })
}

/// What a needed recipe was built with, it may also run with.
fn add_need(recipe: &mut Recipe, need: &Recipe) {
    recipe.needs.push(need.name.clone());
    recipe.ignores_targets &= need.ignores_targets;
    recipe.add_packages_of(need);
}

/// In the result, `needs` holds the names of all that a recipe needs, directly or not, each after
/// its own needs.
pub fn in_build_order(entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let mut walk = Walk::default();
    for entry in &entries {
        let name = normalized_name(&entry.recipe.name);
        walk.named.entry(name).or_insert_with(|| entry.clone());
    }
    let mut seen = BTreeSet::new();
    for entry in entries {
        let name = normalized_name(&entry.recipe.name);
        // Only the first of a name can have been placed as another's need.
        let is_placed = walk.placed.contains_key(&name);
        let is_first = seen.insert(name);
        if !(is_first && is_placed) {
            walk.place(entry)?;
        }
    }
    Ok(walk.ordered)
}
