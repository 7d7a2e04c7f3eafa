//! One recipe's way from its source to a checked artifact. stages.rs has that way from end to end.

mod audit;
mod caches;
mod card;
mod card_test;
mod checks;
mod command;
mod compiling;
mod emulated;
mod fetch;
mod fresh;
mod imports;
mod inplace;
mod job;
mod kind;
mod lanes;
mod lock;
mod memory;
mod needs;
mod options;
mod packages;
mod pins;
mod publish;
mod results;
mod rocblas;
mod run;
mod scan;
mod served;
mod setup_log;
mod sharing;
mod shell;
mod stages;
mod steps;
mod suite;
mod test;
mod unforeseen;
mod unloadable;
mod visit;

pub use command::UserCommand;
pub use fetch::Fetched;
pub use imports::Imports;
pub use inplace::{Recorder, checkout_of};
pub use lock::recipe_of;
pub use needs::{Built, unmet_need};
pub use options::{MAX_ATTEMPTS, Options};
pub use publish::{SharedClaims, Staged, claim, must_be_folder, publish};
pub use results::program_key;
pub use run::{Program, Ran};
pub use visit::Access;

use crate::attempts::Observer;
use crate::error::Result;
use crate::model::{Fingerprint, Recipe};
use crate::rules::Rules;
use crate::sandbox::{Engine, Needs};
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest, logs::Logs};
use crate::toolchain::{self, Facts, Python, Toolchain, Workspace};
use job::Job;
use needs::Needed;
use serde::{Serialize, de::DeserializeOwned};
use setup_log::SetupLog;
use std::collections::BTreeMap;

/// All that a build is given besides its recipe.
pub struct Builder<'a> {
    pub engine: &'a dyn Engine,
    pub toolchain: &'a Toolchain,
    pub rules: &'a Rules,
    pub options: &'a Options,
    pub observer: &'a dyn Observer,
}

impl Builder<'_> {
    /// Pulls or makes the toolchain's image, if need be. None for an engine that uses no images.
    fn image(&self, log: &SetupLog) -> Result<Option<String>> {
        let Options {
            targets, offline, ..
        } = self.options;
        toolchain::ensure_image(self.engine, self.toolchain, targets, *offline, log)
            .map_err(|it| log.named_in(it))
    }

    /// For a question to the toolchain that needs no build.
    fn with_workspace<T>(
        &self,
        python: Python,
        ask: impl FnOnce(&Workspace) -> Result<T>,
    ) -> Result<T> {
        let image = self.image(&SetupLog::new("toolchain", self.observer))?;
        let needs = Needs {
            image: image.as_deref(),
            timeout: self.options.timeout,
            ..Needs::default()
        };
        ask(&Workspace::open(
            self.engine.start(&needs)?,
            self.toolchain,
            &self.options.env_scripts,
            python,
        )?)
    }

    /// Changes when the toolchain does.
    pub fn toolchain_stamp(&self) -> Result<String> {
        let of_host =
            |host: &Workspace| Ok(digest::key(&(&host.survey.stamp, lock::compiler_env(host))));
        let image = self.image(&SetupLog::new("toolchain", self.observer))?;
        image.map_or_else(|| self.with_workspace(Python::Any, of_host), Ok)
    }

    pub fn facts(&self, recipe: &Recipe) -> Result<Facts> {
        Ok(self
            .job(recipe, Needed::default())?
            .probed(Needs::default())?
            .1)
    }

    /// That of the Python which has the toolchain's torch, as in `3.8.20`.
    pub fn python_version(&self) -> Result<String> {
        self.remembered("python", || {
            self.with_workspace(Python::WithTorch, Workspace::python_version)
        })
    }

    pub fn fingerprint(&self, recipe: &Recipe) -> Result<Fingerprint> {
        self.remembered("fingerprint", || Ok(self.facts(recipe)?.fingerprint))
    }

    /// Of the toolchain's Python packages, by normalized name.
    pub fn package_versions(&self) -> Result<BTreeMap<String, String>> {
        let list = |it: &Workspace| {
            it.ask(
                &it.program("install/versions.py"),
                "list the toolchain's packages",
            )
        };
        let ask = || self.with_workspace(Python::WithTorch, list);
        // On the host, pip changes them at any time.
        if self.engine.images().is_some() {
            self.remembered("packages", ask)
        } else {
            ask()
        }
    }

    /// An answer of the toolchain's, which is asked again only when that has changed.
    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        ask: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let key = digest::key(&(question, self.toolchain_stamp()?, &self.options.env_scripts));
        let path = Part::Probes.folder().join(key);
        if let Some(answer) = cached_json(&path) {
            return Ok(answer);
        }
        let answer = ask()?;
        save_json(&path, &answer).map(|()| answer)
    }

    fn job<'a>(&'a self, recipe: &'a Recipe, needed: Needed) -> Result<Job<'a>> {
        must_be_folder(&self.options.out)?;
        Logs::prune();
        let log = SetupLog::new(&recipe.name, self.observer);
        Ok(Job {
            builder: self,
            recipe,
            needed,
            image: self.image(&log)?,
            log,
        })
    }
}
