//! The last result of each build, so that an unchanged one needs no container.

use super::{Builder, Built, Job, SetupLog, Staged, publish};
use crate::data;
use crate::emulation::Emulation;
use crate::error::Result;
use crate::model::{
    Artifact, Check, LockedSource, Place, Recipe, Report, Resolution, Status, Warning, Width,
};
use crate::rules::Rules;
use crate::source::{Ages, Tree};
use crate::system::cache::{Limits, Part};
use crate::system::digest;
use crate::system::scratch::{Scratch, cached_json, publish_copy, save_json};
use crate::toolchain;
use crate::versions::this_dcuforge;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Results may take this share of `--cache-size`, and objects the rest.
pub const SHARE: u64 = 4;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// A digest of the source's files, their order and their history.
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
    exports: BTreeMap<String, String>,
    resolutions: Vec<Resolution>,
}

/// With the caches off it has no limit to keep within, and then recalls and saves nothing.
pub struct Results {
    folder: PathBuf,
    limit: Option<u64>,
}

/// A digest of dcuforge's own part in a build.
pub fn program_key(rules: &Rules) -> Result<String> {
    let kinds: Vec<_> = data::RULES
        .files()?
        .into_values()
        .map(|file| file.text)
        .collect();
    Ok(digest::key(&(this_dcuforge(), kinds, &rules.shims)))
}

pub(super) fn source_key(source: &LockedSource, ages: &Ages) -> String {
    digest::key(&(source, ages))
}

impl Results {
    /// The key is all that a build depends on, but for the files of its source.
    pub(super) fn of(job: &Job) -> Result<Self> {
        let Builder {
            rules,
            toolchain,
            options,
            ..
        } = job.builder;
        let (program, toolchain) = (program_key(rules)?, (&job.image, &toolchain.scripts));
        let emulation = job
            .builder
            .emulation_for(job.recipe)
            .map(Emulation::key)
            .transpose()?;
        let cards = (job.builder.cards_for(job.recipe)?, emulation);
        let recipe = Recipe {
            is_only_needed: false,
            ..job.recipe.clone()
        };
        let key = digest::key(&(
            program,
            toolchain,
            options.key(),
            cards,
            recipe,
            job.needed.locked(),
        ));
        Ok(Self {
            folder: Part::Results.folder().join(key),
            limit: options.cache_bytes.map(|bytes| bytes / SHARE),
        })
    }

    fn recall(&self) -> Option<Stored> {
        self.limit
            .and_then(|_| cached_json(&self.folder.join("result")))
    }

    /// The source is fetched only if there is a result to hold it against, and then left in `tree`.
    pub(super) fn of_same_source(
        &self,
        job: &Job,
        tree: &mut Option<Tree>,
    ) -> Result<Option<Stored>> {
        let holds = |it: &Stored| {
            Resolution::all_hold(&it.resolutions, job.builder.options.offline, &job.log)
        };
        let Some(stored) = self.recall().filter(holds) else {
            return Ok(None);
        };
        let tree = tree.insert(job.tree()?);
        let source = source_key(&job.locked_source(tree)?, &tree.ages(job.recipe)?);
        Ok(Some(stored).filter(|stored| stored.source == source))
    }

    pub fn of_same_bytes(&self, sha256: &str) -> Option<Stored> {
        self.recall()
            .filter(|stored| stored.artifacts[0].sha256 == sha256)
    }

    /// Puts the artifacts in the user's folder, and fills the report in. False if one is missing or damaged.
    pub(super) fn restore(&self, stored: Stored, job: &Job, report: &mut Report) -> Result<bool> {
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
        let staged = stored.artifacts.into_iter().map(|artifact| Staged {
            file: scratch.join(&artifact.sha256),
            artifact,
        });
        report.artifacts = publish(&staged.collect::<Vec<_>>(), job.builder.options, &job.log)?;
        report.resolutions = stored.resolutions;
        (report.status, report.version, report.compile_only) =
            (Status::Cached, stored.version, stored.compile_only);
        (report.fixes, report.checks, report.exports) =
            (stored.fixes, stored.checks, stored.exports);
        (report.lanes, report.ptx, report.warnings) = (stored.lanes, stored.ptx, stored.warnings);
        Ok(true)
    }

    pub fn save(&self, source: String, staged: &[Staged], report: &Report) -> Result<()> {
        let Some(limit) = self.limit.filter(|_| !report.lacks_suite) else {
            return Ok(());
        };
        for earlier in self
            .recall()
            .into_iter()
            .flat_map(|stored| stored.artifacts)
        {
            let _ = std::fs::remove_file(self.folder.join(earlier.sha256));
        }
        staged
            .iter()
            .try_for_each(|it| publish_copy(&it.file, &self.folder.join(&it.artifact.sha256)))?;
        let stored = Stored {
            source,
            artifacts: staged.iter().map(|it| it.artifact.clone()).collect(),
            resolutions: report.resolutions.clone(),
            version: report.version.clone(),
            compile_only: report.compile_only,
            fixes: report.fixes.clone(),
            checks: report.checks.clone(),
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

impl Builder<'_> {
    /// The artifact that `build` would take from the cache. It makes no image, starts no sandbox and publishes nothing.
    pub fn foresee(&self, recipe: &Recipe, built: &Built) -> Option<Artifact> {
        let for_cards = self
            .with_asked_cards(recipe, |builder, recipe| builder.foresee(recipe, built))
            .flatten();
        for_cards.or_else(|| self.foresee_as_planned(recipe, built))
    }

    fn foresee_as_planned(&self, recipe: &Recipe, built: &Built) -> Option<Artifact> {
        let image = toolchain::present_image(self.engine, self.toolchain).ok()?;
        if image.is_none() && self.engine.images().is_some() {
            return None;
        }
        let (needed, log) = (
            built.needed_by(recipe).ok()?,
            SetupLog::new(&recipe.name, self.observer),
        );
        let job = Job {
            builder: self,
            recipe,
            needed,
            image,
            log,
        };
        let results = Results::of(&job).ok()?;
        let artifacts = results.of_same_source(&job, &mut None).ok()??.artifacts;
        let is_whole = |it: &Artifact| {
            digest::of_file(&results.folder.join(&it.sha256)).is_ok_and(|sum| sum == it.sha256)
        };
        artifacts.iter().all(is_whole).then(|| artifacts[0].clone())
    }
}
