//! The last result of each build, so that an unchanged one needs no container.

use super::files::{Staged, publish};
use crate::error::Result;
use crate::model::{
    Artifact, Check, ChosenRoute, Place, Report, Resolution, Status, Warning, Width,
};
use crate::pipeline::options::Options;
use crate::progress::Progress;
use crate::system::cache::{Limits, Part};
use crate::system::digest;
use crate::system::scratch::{Scratch, cached_json, publish_copy, save_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub struct StoredResult {
    /// From `key::of_source`.
    pub source: String,
    /// Each with its path from the folder that it was put in.
    pub artifacts: Vec<Artifact>,
    version: Option<String>,
    compile_only: bool,
    fixes: Vec<String>,
    checks: Vec<Check>,
    route: Option<ChosenRoute>,
    lanes: Option<Width>,
    ptx: Vec<Place>,
    warnings: Vec<Warning>,
    exports: BTreeMap<String, String>,
    pub resolutions: Vec<Resolution>,
}

/// With the caches off it has no limit to keep within, and then reads and saves nothing.
pub struct ResultCache {
    folder: PathBuf,
    limit: Option<u64>,
}

fn has_digest(file: &Path, sha256: &str) -> bool {
    digest::of_file(file).is_ok_and(|found| found == sha256)
}

impl ResultCache {
    pub fn new(key: &str, limit: Option<u64>) -> Self {
        let folder = Part::Results.folder().join(key);
        Self { folder, limit }
    }

    pub fn read(&self) -> Option<StoredResult> {
        self.limit?;
        cached_json(&self.folder.join("result"))
    }

    pub fn has_files_of(&self, stored: &StoredResult) -> bool {
        let is_whole = |it: &Artifact| has_digest(&self.folder.join(&it.sha256), &it.sha256);
        stored.artifacts.iter().all(is_whole)
    }

    /// Puts the artifacts in the user's folder, and fills the report in. False if one is missing or
    /// damaged.
    pub fn restore(
        &self,
        stored: StoredResult,
        options: &Options,
        progress: &dyn Progress,
        report: &mut Report,
    ) -> Result<bool> {
        let scratch = Scratch::new()?;
        let mut staged = Vec::new();
        for artifact in stored.artifacts {
            // Copied before it is checked, since another build may replace it.
            let file = scratch.join(&artifact.sha256);
            let copied = std::fs::copy(self.folder.join(&artifact.sha256), &file);
            if copied.is_err() || !has_digest(&file, &artifact.sha256) {
                return Ok(false);
            }
            staged.push(Staged { file, artifact });
        }
        report.artifacts = publish(&staged, options, progress)?;
        report.status = Status::Cached;
        report.resolutions = stored.resolutions;
        report.version = stored.version;
        report.compile_only = stored.compile_only;
        report.fixes = stored.fixes;
        report.checks = stored.checks;
        report.route = stored.route;
        report.lanes = stored.lanes;
        report.ptx = stored.ptx;
        report.warnings = stored.warnings;
        report.exports = stored.exports;
        Ok(true)
    }

    pub fn save(&self, source: String, staged: &[Staged], report: &Report) -> Result<()> {
        let Some(limit) = self.limit.filter(|_| !report.lacks_suite) else {
            return Ok(());
        };
        for earlier in self.read().map(|it| it.artifacts).unwrap_or_default() {
            let _ = std::fs::remove_file(self.folder.join(earlier.sha256));
        }
        for Staged { file, artifact } in staged {
            publish_copy(file, &self.folder.join(&artifact.sha256))?;
        }
        let stored = StoredResult {
            source,
            artifacts: staged.iter().map(|it| it.artifact.clone()).collect(),
            resolutions: report.resolutions.clone(),
            version: report.version.clone(),
            compile_only: report.compile_only,
            fixes: report.fixes.clone(),
            checks: report.checks.clone(),
            route: report.route.clone(),
            lanes: report.lanes.clone(),
            ptx: report.ptx.clone(),
            warnings: report.warnings.clone(),
            exports: report.exports.clone(),
        };
        save_json(&self.folder.join("result"), &stored)?;
        Part::Results.keep_within(&Limits::of_size(limit));
        Ok(())
    }
}
