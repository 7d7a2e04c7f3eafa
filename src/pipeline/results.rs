//! The last result of each build, so that an unchanged one needs no container.

use super::Job;
use crate::data;
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Artifact, Check, Recipe, Report, Status, Warning, Width};
use crate::rules::Rules;
use crate::system::cache::{Limits, Part};
use crate::system::scratch::{Scratch, cached_json, publish_copy, save_json};
use crate::system::{digest, folders};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Results may take this share of `--cache-size`, and objects the rest.
pub const SHARE: u64 = 4;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// A digest of the source's files and history.
    pub source: String,
    /// Each with its path from the folder that it was put in.
    pub artifacts: Vec<Artifact>,
    version: Option<String>,
    compile_only: bool,
    fixes: Vec<String>,
    checks: Vec<Check>,
    lanes: Option<Width>,
    warnings: Vec<Warning>,
}

pub struct Results {
    folder: PathBuf,
    limit: u64,
}

/// A digest of dcuforge's own part in a build.
pub fn program_key(rules: &Rules) -> Result<String> {
    let kinds: Vec<_> = data::RULES.files()?.into_values().map(|file| file.text).collect();
    Ok(digest::key(&(env!("CARGO_PKG_VERSION"), data::runtime(), kinds, &rules.shims)))
}

impl Results {
    /// The key is all that a build depends on, but for the files of its source. None with the caches off.
    pub(super) fn of(job: &Job) -> Result<Option<Self>> {
        let options = job.builder.options;
        let Some(cache_bytes) = options.cache_bytes else { return Ok(None) };
        let (program, toolchain) = (program_key(job.builder.rules)?, (&job.image, &job.builder.toolchain.scripts));
        let has_card =
            options.card_test && job.builder.engine.is_local() && Devices::find(&folders::host_root()).is_some();
        let recipe = Recipe { is_only_needed: false, ..job.recipe.clone() };
        let key = digest::key(&(program, toolchain, options.key(), has_card, recipe, job.needed.locked()));
        Ok(Some(Self { folder: Part::Results.folder().join(key), limit: cache_bytes / SHARE }))
    }

    pub fn recall(&self) -> Option<Stored> {
        cached_json(&self.folder.join("result"))
    }

    /// Puts the artifacts in `out`, and fills the report in. False if one is missing or damaged.
    pub fn restore(&self, stored: Stored, out: &Path, report: &mut Report) -> Result<bool> {
        // Copied before they are checked, since another build may replace them.
        let scratch = Scratch::new()?;
        let is_whole = |Artifact { sha256, .. }: &Artifact| {
            let copy = scratch.join(sha256);
            std::fs::copy(self.folder.join(sha256), &copy).is_ok()
                && digest::of_file(&copy).is_ok_and(|it| it == *sha256)
        };
        if !stored.artifacts.iter().all(is_whole) {
            return Ok(false);
        }
        for Artifact { path, sha256 } in stored.artifacts {
            let path = std::path::absolute(out)?.join(path);
            publish_copy(&scratch.join(&sha256), &path)?;
            report.artifacts.push(Artifact { path: path.display().to_string(), sha256 });
        }
        let _ = std::fs::File::open(&self.folder).and_then(|it| it.set_modified(std::time::SystemTime::now()));
        (report.status, report.version, report.compile_only) = (Status::Cached, stored.version, stored.compile_only);
        (report.fixes, report.checks) = (stored.fixes, stored.checks);
        (report.lanes, report.warnings) = (stored.lanes, stored.warnings);
        Ok(true)
    }

    pub fn save(&self, source: String, out: &Path, report: &Report) -> Result<()> {
        for earlier in self.recall().into_iter().flat_map(|stored| stored.artifacts) {
            let _ = std::fs::remove_file(self.folder.join(earlier.sha256));
        }
        let mut artifacts = Vec::new();
        for Artifact { path, sha256 } in &report.artifacts {
            publish_copy(Path::new(path), &self.folder.join(sha256))?;
            let inside = Path::new(path).strip_prefix(std::path::absolute(out)?).unwrap_or(path.as_ref());
            artifacts.push(Artifact { path: inside.display().to_string(), sha256: sha256.clone() });
        }
        let stored = Stored {
            source,
            artifacts,
            version: report.version.clone(),
            compile_only: report.compile_only,
            fixes: report.fixes.clone(),
            checks: report.checks.clone(),
            lanes: report.lanes.clone(),
            warnings: report.warnings.clone(),
        };
        save_json(&self.folder.join("result"), &stored)?;
        Part::Results.keep_within(&Limits::of_size(self.limit));
        Ok(())
    }
}
