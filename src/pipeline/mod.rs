//! The pipeline: plan, fetch, prepare, compile, audit, pack, test.

mod attempts;
mod checks;
mod compiling;
mod fetch;
mod inplace;
mod job;
mod lanes;
mod lock;
mod logs;
mod memory;
mod needs;
mod output;
mod packages;
mod results;
mod scan;
mod shell;
mod steps;
mod test;

use crate::error::{Error, Result};
use crate::model::{Attempt, Env, HostCompiler, Recipe, Report, Script, Target};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::sandbox::{Engine, Needs};
use crate::system::digest;
use crate::toolchain::{self, Python, Toolchain, Workspace};
pub use fetch::Fetched;
pub use inplace::checkout_of;
pub use lock::recipe_of;
pub use needs::{Built, unmet_need};
pub use results::program_key;

use job::Job;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub targets: Vec<Target>,
    pub env_scripts: Vec<Script>,
    pub env: Env,
    pub out: PathBuf,
    /// The folder of all results, if this build is one of many that may run at once.
    pub wheelhouse: Option<PathBuf>,
    pub work_dir: Option<PathBuf>,
    pub jobs: Option<u32>,
    pub memory: Option<u64>,
    pub timeout: Option<Duration>,
    pub lanes: Option<u32>,
    pub max_attempts: u32,
    pub repair: bool,
    pub card_test: bool,
    pub offline: bool,
    pub plain: bool,
    pub inplace: bool,
    pub emits_assembly: bool,
    /// The limit of objects, precompiled headers and results. None turns those caches off.
    pub cache_bytes: Option<u64>,
    pub host_compiler: HostCompiler,
}

pub const MAX_ATTEMPTS: u32 = 10;

impl Options {
    /// For a build that another command makes on its way.
    pub fn repairing(&self, out: &Path) -> Self {
        Self { out: out.into(), repair: true, max_attempts: MAX_ATTEMPTS, ..self.clone() }
    }

    /// A digest of those that bear on the result.
    pub fn key(&self) -> String {
        let targets: Vec<_> = self.targets.iter().map(|target| &target.id).collect();
        let place = (&self.env_scripts, &self.work_dir, &self.env);
        digest::key(&(targets, place, self.lanes, self.repair, self.host_compiler, self.emits_assembly))
    }

    /// Without the targets, for a recipe whose artifact is the same for all.
    fn for_recipe(&self, recipe: &Recipe) -> Self {
        Self { targets: if recipe.ignores_targets { Vec::new() } else { self.targets.clone() }, ..self.clone() }
    }
}

/// What a build tells as it goes, beyond progress.
pub trait Observer: Progress {
    fn started(&self, report: &Report);
    /// An attempt has failed, and the trials after it are over.
    fn attempt_failed(&self, number: usize, attempt: &Attempt);
}

pub struct Builder<'a> {
    pub engine: &'a dyn Engine,
    pub toolchain: &'a Toolchain,
    pub rules: &'a Rules,
    pub options: &'a Options,
    pub observer: &'a dyn Observer,
}

impl Builder<'_> {
    pub fn build(&self, recipe: &Recipe, built: &Built) -> Report {
        let builder = Builder { options: &self.options.for_recipe(recipe), ..*self };
        let mut report = Report::new(recipe, &self.toolchain.name, &builder.options.targets);
        self.observer.started(&report);
        let outcome = built.needed_by(recipe).and_then(|needed| {
            let job = builder.job(recipe, needed)?;
            report.lap(|times| &mut times.image);
            job.run(&mut report)?;
            let copy = || inplace::copy(report.artifacts[0].path.as_ref(), &checkout_of(recipe)?);
            report.inplace = (self.options.inplace && !recipe.is_only_needed).then(copy).transpose()?;
            Ok(())
        });
        report.finish(outcome);
        report
    }

    /// Changes when the toolchain does. Its image is pulled or made, if need be.
    pub fn toolchain_stamp(&self) -> Result<String> {
        let Self { engine, toolchain, options, observer, .. } = *self;
        if let Some(image) = toolchain::ensure_image(engine, toolchain, &options.targets, options.offline, observer)? {
            return Ok(image);
        }
        let sandbox = engine.start(&Needs { timeout: options.timeout, ..Needs::default() })?;
        let workspace = Workspace::open(sandbox, toolchain, &options.env_scripts, Python::Any)?;
        Ok(digest::key(&(&workspace.survey.stamp, lock::compiler_env(&workspace))))
    }

    fn job<'a>(&'a self, recipe: &'a Recipe, needed: needs::Needed) -> Result<Job<'a>> {
        let Options { targets, offline, out, .. } = self.options;
        if out.exists() && !out.is_dir() {
            return Err(Error::usage(format!("{} is not a folder", out.display())).hint("name another with --out."));
        }
        let logs = logs::Logs::create(&recipe.name)?;
        let image = toolchain::ensure_image(self.engine, self.toolchain, targets, *offline, self.observer)?;
        Ok(Job { builder: self, recipe, needed, image, logs })
    }
}
