//! A recipe as a bundle of format 1 holds it. A new field needs a default, and none may be renamed.

use crate::model::{
    ArtifactKind, ExtraSource, Fix, KnownFault, LockedSource, OwnCheck, Patch, Recipe, Route,
    Script, Source, UrlText, Variables,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Serialize, Deserialize)]
pub struct BundledRecipe {
    name: String,
    version: Option<String>,
    description: String,
    text: Option<String>,
    source: Source,
    locked_source: Option<LockedSource>,
    patches: Vec<Patch>,
    is_patched: bool,
    os_packages: Vec<String>,
    python_packages: Vec<UrlText>,
    scripts: Vec<Script>,
    env: Variables,
    steps: Vec<String>,
    #[serde(default)]
    args: Vec<String>,
    fixes: BTreeSet<Fix>,
    expects_gpu_code: bool,
    imports: Vec<String>,
    card_test: Vec<String>,
    #[serde(default)]
    checks: Vec<BundledCheck>,
    #[serde(default)]
    artifact: ArtifactKind,
    #[serde(default)]
    extra_sources: Vec<ExtraSource>,
    #[serde(default)]
    needs: Vec<String>,
    #[serde(default)]
    ignores_targets: bool,
    #[serde(default)]
    is_only_needed: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    known_faults: Vec<KnownFault>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    route: Option<Route>,
}

#[derive(Clone, Serialize, Deserialize)]
struct BundledCheck {
    name: String,
    run: String,
}

impl From<Recipe> for BundledRecipe {
    fn from(recipe: Recipe) -> Self {
        Self {
            name: recipe.name,
            version: recipe.version,
            description: recipe.description,
            text: recipe.text,
            source: recipe.source,
            locked_source: recipe.locked_source,
            patches: recipe.patches,
            is_patched: recipe.is_patched,
            os_packages: recipe.os_packages,
            python_packages: recipe.python_packages,
            scripts: recipe.scripts,
            env: recipe.env,
            steps: recipe.steps,
            args: recipe.args,
            route: recipe.route,
            fixes: recipe.fixes,
            expects_gpu_code: recipe.expects_gpu_code,
            imports: recipe.imports,
            card_test: recipe.card_test,
            checks: recipe
                .checks
                .into_iter()
                .map(|it| BundledCheck {
                    name: it.name,
                    run: it.run,
                })
                .collect(),
            artifact: recipe.artifact,
            extra_sources: recipe.extra_sources,
            needs: recipe.needs,
            ignores_targets: recipe.ignores_targets,
            is_only_needed: recipe.is_only_needed,
            known_faults: recipe.known_faults,
        }
    }
}

impl From<BundledRecipe> for Recipe {
    fn from(recipe: BundledRecipe) -> Self {
        Self {
            name: recipe.name,
            version: recipe.version,
            description: recipe.description,
            text: recipe.text,
            source: recipe.source,
            locked_source: recipe.locked_source,
            patches: recipe.patches,
            is_patched: recipe.is_patched,
            os_packages: recipe.os_packages,
            python_packages: recipe.python_packages,
            scripts: recipe.scripts,
            env: recipe.env,
            steps: recipe.steps,
            args: recipe.args,
            route: recipe.route,
            fixes: recipe.fixes,
            expects_gpu_code: recipe.expects_gpu_code,
            imports: recipe.imports,
            card_test: recipe.card_test,
            checks: recipe
                .checks
                .into_iter()
                .map(|it| OwnCheck {
                    name: it.name,
                    run: it.run,
                })
                .collect(),
            artifact: recipe.artifact,
            extra_sources: recipe.extra_sources,
            needs: recipe.needs,
            ignores_targets: recipe.ignores_targets,
            is_only_needed: recipe.is_only_needed,
            known_faults: recipe.known_faults,
            // A bundle does not hold what a suite needs.
            suite: None,

            file: None,

            package: None,
        }
    }
}
