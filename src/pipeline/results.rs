//! The last result of each build, so that an unchanged one needs no container.

use super::{Builder, Built, Job, SetupLog};
use crate::data;
use crate::emulation::Emulation;
use crate::error::Result;
use crate::model::{Artifact, Check, LockedSource, Place, Recipe, Report, Status, Warning, Width};
use crate::rules::Rules;
use crate::source::Tree;
use crate::system::cache::{Limits, Part};
use crate::system::digest;
use crate::system::scratch::{Scratch, cached_json, publish_copy, save_json};
use crate::toolchain;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Results may take this share of `--cache-size`, and objects the rest.
pub const SHARE: u64 = 4;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// A digest of the source's files and history.
    source: String,
    /// Each with its path from the folder that it was put in.
    artifacts: Vec<Artifact>,
    version: Option<String>,
    compile_only: bool,
    fixes: Vec<String>,
    checks: Vec<Check>,
    lanes: Option<Width>,
    ptx: Vec<Place>,
    warnings: Vec<Warning>,
}

/// With the caches off it has no limit to keep within, and then recalls and saves nothing.
pub struct Results {
    folder: PathBuf,
    limit: Option<u64>,
}

/// A digest of dcuforge's own part in a build.
pub fn program_key(rules: &Rules) -> Result<String> {
    let kinds: Vec<_> = data::RULES.files()?.into_values().map(|file| file.text).collect();
    Ok(digest::key(&(env!("CARGO_PKG_VERSION"), data::runtime(), kinds, &rules.shims, &rules.cuda_layer)))
}

impl Results {
    /// The key is all that a build depends on, but for the files of its source.
    pub(super) fn of(job: &Job) -> Result<Self> {
        let Builder { rules, toolchain, options, .. } = job.builder;
        let (program, toolchain) = (program_key(rules)?, (&job.image, &toolchain.scripts));
        let emulation = job.builder.emulation_for(job.recipe).map(Emulation::key).transpose()?;
        let cards = (job.builder.cards_for(job.recipe)?, emulation);
        let recipe = Recipe { is_only_needed: false, ..job.recipe.clone() };
        let key = digest::key(&(program, toolchain, options.key(), cards, recipe, job.needed.locked()));
        Ok(Self { folder: Part::Results.folder().join(key), limit: options.cache_bytes.map(|bytes| bytes / SHARE) })
    }

    fn recall(&self) -> Option<Stored> {
        self.limit.and_then(|_| cached_json(&self.folder.join("result")))
    }

    /// The source is fetched only if there is a result to hold it against, and then left in `tree`.
    pub(super) fn of_same_source(&self, job: &Job, tree: &mut Option<Tree>) -> Result<Option<Stored>> {
        let Some(stored) = self.recall() else { return Ok(None) };
        let source = job.locked_source(tree.insert(job.tree()?))?;
        Ok(Some(stored).filter(|stored| stored.source == digest::key(&source)))
    }

    pub fn of_same_bytes(&self, sha256: &str) -> Option<Stored> {
        self.recall().filter(|stored| stored.artifacts[0].sha256 == sha256)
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
        (report.lanes, report.ptx, report.warnings) = (stored.lanes, stored.ptx, stored.warnings);
        Ok(true)
    }

    pub fn save(&self, source: &LockedSource, out: &Path, report: &Report) -> Result<()> {
        let Some(limit) = self.limit.filter(|_| !report.lacks_suite) else { return Ok(()) };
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
            source: digest::key(source),
            artifacts,
            version: report.version.clone(),
            compile_only: report.compile_only,
            fixes: report.fixes.clone(),
            checks: report.checks.clone(),
            lanes: report.lanes.clone(),
            ptx: report.ptx.clone(),
            warnings: report.warnings.clone(),
        };
        save_json(&self.folder.join("result"), &stored)?;
        Part::Results.keep_within(&Limits::of_size(limit));
        Ok(())
    }
}

impl Builder<'_> {
    /// The artifact that `build` would take from the cache. It makes no image, starts no sandbox and publishes nothing.
    pub fn foresee(&self, recipe: &Recipe, built: &Built) -> Option<Artifact> {
        let image = toolchain::present_image(self.engine, self.toolchain).ok()?;
        if image.is_none() && self.engine.images().is_some() {
            return None;
        }
        let (needed, log) = (built.needed_by(recipe).ok()?, SetupLog::new(&recipe.name, self.observer));
        let job = Job { builder: self, recipe, needed, image, log };
        let results = Results::of(&job).ok()?;
        let artifacts = results.of_same_source(&job, &mut None).ok()??.artifacts;
        let is_whole =
            |it: &Artifact| digest::of_file(&results.folder.join(&it.sha256)).is_ok_and(|sum| sum == it.sha256);
        artifacts.iter().all(is_whole).then(|| artifacts[0].clone())
    }
}
