//! The fixes that worked, and those that a failed build ended with, by package, toolchain, targets and environment.

use super::job::{Job, Prepared};
use super::program_key;
use crate::attempts::{Guess, Loop};
use crate::error::Result;
use crate::model::Fix;
use crate::repair::{Applied, Basis};
use crate::source::{files_in, is_code};
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest};
use crate::toolchain::Workspace;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;

/// Digests of what the fixes were found for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Circumstances {
    /// All but the text of C++ files: rules, recipe, flags, packages and the other files.
    pub scripts: String,
    /// The text of those files too. None if that is not known.
    pub code: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Remembered {
    format: u32,
    fixes: Vec<Applied>,
    /// A stored memory may lack both.
    #[serde(default)]
    circumstances: Option<Circumstances>,
    #[serde(default)]
    grounds: Option<String>,
}

impl Remembered {
    /// The number of jobs is left out: what killed a compiler may be gone by the next build.
    pub fn of(attempts: &Loop, circumstances: Circumstances) -> Self {
        let fixes = attempts
            .repairs
            .kept
            .iter()
            .filter(|it| !matches!(it.fix, Fix::Jobs(_)))
            .cloned()
            .collect();
        Self {
            format: FORMAT,
            fixes,
            circumstances: Some(circumstances),
            grounds: attempts.grounds(&attempts.calls),
        }
    }
}

/// Where a failed build stopped.
#[derive(Serialize, Deserialize)]
pub struct Stopped {
    pub fixes: Vec<Applied>,
    pub has_failed_call: bool,
}

pub struct Memory {
    path: PathBuf,
}

impl Job<'_> {
    /// A digest of what fixes depend on, besides the source.
    pub(super) fn setting_key(&self, workspace: &Workspace) -> String {
        digest::key(&self.setting(workspace))
    }

    fn setting(
        &self,
        workspace: &Workspace,
    ) -> (Option<String>, String, Vec<String>, impl Serialize) {
        let options = self.builder.options;
        let targets = options
            .targets
            .iter()
            .map(|target| target.id.clone())
            .collect();
        let environment = (
            &self.recipe.scripts,
            &options.env_scripts,
            self.env(),
            super::lock::compiler_env(workspace),
        );
        (
            self.image.clone(),
            workspace.survey.stamp.clone(),
            targets,
            environment,
        )
    }

    pub(super) fn circumstances(&self, prepared: &Prepared) -> Result<Circumstances> {
        let (root, mut scripts, mut code) = (prepared.tree.root(), Vec::new(), Vec::new());
        for file in files_in(root, usize::MAX) {
            scripts.push(
                file.strip_prefix(root)
                    .map(Path::to_string_lossy)
                    .unwrap_or_default()
                    .into_owned(),
            );
            if is_code(&file) {
                &mut code
            } else {
                &mut scripts
            }
            .push(digest::of_file(&file)?);
        }
        let asked = (
            self.recipe,
            self.builder.options.key(),
            self.needed.locked(),
        );
        Ok(Circumstances {
            scripts: digest::key(&(
                program_key(self.builder.rules)?,
                asked,
                prepared.packages.files()?,
                scripts,
            )),
            // On the host, a compile may read anything.
            code: self
                .image
                .is_some()
                .then_some(digest::key(&(code, prepared.tree.ages(self.recipe)?))),
        })
    }
}

impl Memory {
    pub(super) fn of(job: &Job, workspace: &Workspace) -> Self {
        let package = (
            &job.recipe.name,
            &job.recipe.source.origin,
            &job.recipe.source.subdirectory,
        );
        let (image, stamp, targets, environment) = job.setting(workspace);
        Self::named(
            &job.recipe.name,
            &digest::key(&(package, image, stamp, targets, environment)),
        )
    }

    pub(super) fn named(name: &str, key: &str) -> Self {
        Self {
            path: Part::Fixes.folder().join(format!("{name}-{key}.json")),
        }
    }

    fn read(&self) -> Option<Remembered> {
        let mut remembered =
            cached_json::<Remembered>(&self.path).filter(|it| it.format == FORMAT)?;
        remembered
            .fixes
            .retain(|applied| !matches!(applied.fix, Fix::Jobs(_)));
        Some(remembered)
    }

    pub fn fixes(&self) -> Vec<Applied> {
        self.read().map(|it| it.fixes).unwrap_or_default()
    }

    /// The fixes to begin with. Unless nothing has changed, they are a guess for the loop to judge.
    pub fn recall(&self, now: &Circumstances) -> (Vec<Applied>, Option<Guess>) {
        let Some(Remembered {
            fixes,
            circumstances,
            grounds,
            ..
        }) = self.read()
        else {
            return (Vec::new(), None);
        };
        if fixes.is_empty() || now.code.is_some() && circumstances.as_ref() == Some(now) {
            return (fixes, None);
        }
        let has_same_scripts = circumstances.is_some_and(|then| then.scripts == now.scripts);
        // No trial can show whether such a fix is still needed.
        let needs_attempt = |it: &Applied| {
            it.basis == Basis::Log || it.basis == Basis::Scripts && !has_same_scripts
        };
        match fixes.iter().any(needs_attempt) {
            true => (Vec::new(), None),
            false => (
                fixes,
                Some(Guess {
                    grounds: grounds.filter(|_| has_same_scripts),
                }),
            ),
        }
    }

    pub fn save(&self, remembered: &Remembered) -> Result<()> {
        let _ = std::fs::remove_file(self.failure_path());
        save_json(&self.path, remembered)
    }

    fn failure_path(&self) -> PathBuf {
        self.path.with_extension("failed.json")
    }

    pub fn recall_failure(&self) -> Option<Stopped> {
        cached_json(&self.failure_path())
    }

    /// The build's own error matters more than one in saving it.
    pub fn save_failure(&self, stopped: &Stopped) {
        let _ = save_json(&self.failure_path(), stopped);
    }
}
