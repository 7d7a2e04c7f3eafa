//! The fixes that worked, and those that a failed build ended with, by package, toolchain, targets and environment.

use super::Job;
use crate::error::Result;
use crate::repair::Applied;
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest};
use crate::toolchain::Workspace;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Remembered {
    format: u32,
    fixes: Vec<Applied>,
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

    fn setting(&self, workspace: &Workspace) -> (Option<String>, String, Vec<String>, impl Serialize) {
        let options = self.builder.options;
        let targets = options.targets.iter().map(|target| target.id.clone()).collect();
        let environment =
            (&self.recipe.scripts, &options.env_scripts, self.env(), super::lock::compiler_env(workspace));
        (self.image.clone(), workspace.survey.stamp.clone(), targets, environment)
    }
}

impl Memory {
    pub(super) fn of(job: &Job, workspace: &Workspace) -> Self {
        let package = (&job.recipe.name, &job.recipe.source.origin, &job.recipe.source.subdirectory);
        let (image, stamp, targets, environment) = job.setting(workspace);
        Self::named(&job.recipe.name, &digest::key(&(package, image, stamp, targets, environment)))
    }

    pub(super) fn named(name: &str, key: &str) -> Self {
        Self { path: Part::Fixes.folder().join(format!("{name}-{key}.json")) }
    }

    pub fn recall(&self) -> Vec<Applied> {
        cached_json::<Remembered>(&self.path).filter(|it| it.format == FORMAT).map(|it| it.fixes).unwrap_or_default()
    }

    pub fn save(&self, fixes: Vec<Applied>) -> Result<()> {
        let _ = std::fs::remove_file(self.failure_path());
        save_json(&self.path, &Remembered { format: FORMAT, fixes })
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
