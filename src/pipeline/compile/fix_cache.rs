//! The fixes that worked, and those that a failed build ended with, by package, toolchain, targets
//! and environment.

use crate::attempts::{Loop, Unverified};
use crate::error::Result;
use crate::model::Fix;
use crate::pipeline::key;
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Environment, Prepared, Sandboxes, compiler_env};
use crate::repair::{Applied, Basis};
use crate::rules::Rules;
use crate::source::{files_in, is_code};
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest};
use crate::toolchain::Workspace;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;

/// Digests of what the fixes were found for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FixInputs {
    /// All but the text of C++ files: rules, recipe, flags, packages and the other files.
    pub scripts: String,
    /// The text of those files too. None if that is not known.
    pub code: Option<String>,
}

impl FixInputs {
    pub(super) fn of_build(
        sandboxes: &Sandboxes,
        environment: &Environment,
        rules: &Rules,
        options: &Options,
        prepared: &Prepared,
    ) -> Result<Self> {
        let root = prepared.tree.root();
        let mut scripts = Vec::new();
        let mut code = Vec::new();
        for file in files_in(root, usize::MAX) {
            let name = file.strip_prefix(root).map(Path::to_string_lossy);
            scripts.push(name.unwrap_or_default().into_owned());
            let sha256 = digest::of_file(&file)?;
            if is_code(&file) {
                code.push(sha256);
            } else {
                scripts.push(sha256);
            }
        }
        let recipe = environment.recipe;
        let asked = (recipe, options.key(), environment.needed.locked());
        let packages = prepared.packages.files()?;
        let code = digest::key(&(code, prepared.tree.ages(recipe)?));
        Ok(Self {
            scripts: digest::key(&(key::of_program(rules)?, asked, packages, scripts)),
            // On the host, a compile may read anything.
            code: sandboxes.image.is_some().then_some(code),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct CachedFixes {
    format: u32,
    fixes: Vec<Applied>,
    /// A stored entry may lack both.
    #[serde(default, rename = "circumstances")]
    inputs: Option<FixInputs>,
    #[serde(default, rename = "grounds")]
    calls_key: Option<String>,
}

impl CachedFixes {
    /// The number of jobs is left out: what killed a compiler may be gone by the next build.
    pub fn of(attempts: &Loop, inputs: FixInputs) -> Self {
        let mut fixes = attempts.repairs.kept.clone();
        fixes.retain(|applied| !matches!(applied.fix, Fix::Jobs(_)));
        Self {
            format: FORMAT,
            fixes,
            inputs: Some(inputs),
            calls_key: attempts.key_of_deciding_calls(&attempts.calls),
        }
    }
}

/// Where a failed build stopped.
#[derive(Serialize, Deserialize)]
pub struct FailedBuild {
    pub fixes: Vec<Applied>,
    pub has_failed_call: bool,
}

/// A digest of what fixes depend on, besides the source. `owner` tells whose they are.
pub fn environment_key(
    owner: &impl Serialize,
    sandboxes: &Sandboxes,
    environment: &Environment,
    options: &Options,
    workspace: &Workspace,
) -> String {
    let targets: Vec<_> = options.targets.iter().map(|target| &target.id).collect();
    let variables = (
        &environment.recipe.scripts,
        environment.user_scripts,
        &environment.variables,
        compiler_env(workspace),
    );
    digest::key(&(
        owner,
        &sandboxes.image,
        &workspace.survey.stamp,
        targets,
        variables,
    ))
}

pub struct FixCache {
    path: PathBuf,
}

impl FixCache {
    pub fn of_package(
        sandboxes: &Sandboxes,
        environment: &Environment,
        options: &Options,
        workspace: &Workspace,
    ) -> Self {
        let recipe = environment.recipe;
        let package = (
            &recipe.name,
            &recipe.source.origin,
            &recipe.source.subdirectory,
        );
        let key = environment_key(&package, sandboxes, environment, options, workspace);
        Self::named(&recipe.name, &key)
    }

    pub fn named(name: &str, key: &str) -> Self {
        Self {
            path: Part::Fixes.folder().join(format!("{name}-{key}.json")),
        }
    }

    fn read(&self) -> Option<CachedFixes> {
        let mut entry = cached_json::<CachedFixes>(&self.path).filter(|it| it.format == FORMAT)?;
        entry
            .fixes
            .retain(|applied| !matches!(applied.fix, Fix::Jobs(_)));
        Some(entry)
    }

    pub fn fixes(&self) -> Vec<Applied> {
        self.read().map(|entry| entry.fixes).unwrap_or_default()
    }

    /// The fixes to begin with. Unless nothing has changed, the loop must verify them.
    pub fn recall(&self, now: &FixInputs) -> (Vec<Applied>, Option<Unverified>) {
        let Some(entry) = self.read() else {
            return (Vec::new(), None);
        };
        let is_unchanged = now.code.is_some() && entry.inputs.as_ref() == Some(now);
        if entry.fixes.is_empty() || is_unchanged {
            return (entry.fixes, None);
        }
        let has_same_scripts = entry.inputs.is_some_and(|then| then.scripts == now.scripts);
        // No trial can show whether such a fix is still needed.
        let needs_attempt = |it: &Applied| {
            it.basis == Basis::Log || it.basis == Basis::Scripts && !has_same_scripts
        };
        if entry.fixes.iter().any(needs_attempt) {
            return (Vec::new(), None);
        }
        let calls_key = entry.calls_key.filter(|_| has_same_scripts);
        (entry.fixes, Some(Unverified { calls_key }))
    }

    pub fn save(&self, entry: &CachedFixes) -> Result<()> {
        let _ = std::fs::remove_file(self.failure_path());
        save_json(&self.path, entry)
    }

    fn failure_path(&self) -> PathBuf {
        self.path.with_extension("failed.json")
    }

    pub fn recall_failure(&self) -> Option<FailedBuild> {
        cached_json(&self.failure_path())
    }

    /// The build's own error matters more than one in saving it.
    pub fn save_failure(&self, failed: &FailedBuild) {
        let _ = save_json(&self.failure_path(), failed);
    }
}
