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

impl Memory {
    pub(super) fn of(job: &Job, workspace: &Workspace) -> Self {
        let (recipe, options, survey) = (job.recipe, job.builder.options, &workspace.survey);
        let package = (&recipe.name, &recipe.source.origin, &recipe.source.subdirectory);
        let targets: Vec<_> = options.targets.iter().map(|target| &target.id).collect();
        let variables = super::lock::compiler_env(workspace);
        let environment = (&recipe.scripts, &options.env_scripts, job.env(), variables);
        let key = digest::key(&(package, &job.image, &survey.stamp, targets, environment));
        Self { path: Part::Fixes.folder().join(format!("{}-{key}.json", recipe.name)) }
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
