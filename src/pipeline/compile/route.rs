//! Chooses a build's route: what was asked for, or else what the crate `route` reads in the source.

use crate::model::{ChosenRoute, Fix, Recipe, Route};
use crate::pipeline::options::Options;
use crate::pipeline::prepare::project_folder;
use crate::source::Tree;
use route::Choice;

fn asked_for(recipe: &Recipe, options: &Options) -> Option<(Route, String)> {
    if options.has_left_hip_route {
        let reason = "the build script's branch for ROCm compiled no GPU code";
        return Some((Route::Cuda, reason.into()));
    }
    if let Some(route) = options.route {
        return Some((route, "--route says so".into()));
    }
    if let Some(route) = recipe.route {
        let owner = match options.locked {
            Some(_) => "lock",
            None => "recipe",
        };
        return Some((route, format!("the {owner} says so")));
    }
    // A route makes no difference to it, and a lock need not name this one.
    if !recipe.is_for_a_card() {
        return Some((Route::Hip, "it has no GPU code".into()));
    }
    if recipe.steps.iter().any(|step| step.contains("hipify")) {
        return Some((Route::Hip, "the recipe's steps call hipify".into()));
    }
    // Shims are written for what hipify leaves.
    recipe.fixes.iter().find_map(|fix| match fix {
        Fix::Shim(name) => Some((Route::Hip, format!("the recipe names the shim {name}"))),
        _ => None,
    })
}

pub fn choose_route(recipe: &Recipe, tree: &Tree, options: &Options) -> Choice {
    match asked_for(recipe, options) {
        Some((name, reason)) => Choice {
            route: ChosenRoute { name, reason },
            is_by_branch: false,
        },
        None => route::of_project(tree.root(), &project_folder(recipe, tree)),
    }
}
