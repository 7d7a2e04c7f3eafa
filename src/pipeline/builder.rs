//! What a build or a command starts from, and the questions to a toolchain that need no build.

use super::options::{Options, must_be_folder};
use super::prepare::{Sandboxes, compiler_env};
use super::setup_log::SetupLog;
use crate::attempts::Observer;
use crate::error::Result;
use crate::model::{Fingerprint, Recipe};
use crate::rules::Rules;
use crate::sandbox::{Engine, Needs};
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest, logs::Logs};
use crate::toolchain::{self, Facts, Python, Toolchain, Workspace};
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;

/// All that a build is given besides its recipe. No stage sees it: each is handed its own part.
#[derive(Clone, Copy)]
pub struct Builder<'a> {
    pub engine: &'a dyn Engine,
    pub toolchain: &'a Toolchain,
    pub rules: &'a Rules,
    pub options: &'a Options,
    pub observer: &'a dyn Observer,
}

impl<'a> Builder<'a> {
    /// Pulls or makes the toolchain's image, if need be, and begins the recipe's logs.
    pub fn start(&self, recipe: &Recipe) -> Result<(Sandboxes<'a>, SetupLog<'a>)> {
        must_be_folder(&self.options.out)?;
        Logs::prune();
        let log = SetupLog::new(&recipe.name, self.observer);
        let image = self.image(&log)?;
        Ok((self.sandboxes(recipe, image), log))
    }

    pub(super) fn sandboxes(&self, recipe: &Recipe, image: Option<String>) -> Sandboxes<'a> {
        Sandboxes::new(
            self.engine,
            self.toolchain,
            image,
            recipe.artifact,
            self.options,
        )
    }

    /// None for an engine that uses no images.
    fn image(&self, log: &SetupLog) -> Result<Option<String>> {
        let options = self.options;
        toolchain::ensure_image(
            self.engine,
            self.toolchain,
            &options.targets,
            options.offline,
            log,
        )
        .map_err(|error| log.named_in(error))
    }

    fn workspace(&self, python: Python) -> Result<Workspace> {
        let image = self.image(&SetupLog::new("toolchain", self.observer))?;
        let sandbox = self.engine.start(&Needs {
            image: image.as_deref(),
            timeout: self.options.timeout,
            ..Needs::default()
        })?;
        Workspace::open(sandbox, self.toolchain, &self.options.env_scripts, python)
    }

    /// Changes when the toolchain does.
    pub fn toolchain_stamp(&self) -> Result<String> {
        if let Some(image) = self.image(&SetupLog::new("toolchain", self.observer))? {
            return Ok(image);
        }
        let host = self.workspace(Python::Any)?;
        Ok(digest::key(&(&host.survey.stamp, compiler_env(&host))))
    }

    pub fn facts(&self, recipe: &Recipe) -> Result<Facts> {
        let (sandboxes, log) = self.start(recipe)?;
        let (_workspace, facts) = sandboxes.open_probed(Needs::default(), &log)?;
        Ok(facts)
    }

    /// That of the Python which has the toolchain's torch, as in `3.8.20`.
    pub fn python_version(&self) -> Result<String> {
        self.cached("python", || {
            self.workspace(Python::WithTorch)?.python_version()
        })
    }

    pub fn fingerprint(&self, recipe: &Recipe) -> Result<Fingerprint> {
        self.cached("fingerprint", || Ok(self.facts(recipe)?.fingerprint))
    }

    /// Of the toolchain's Python packages, by normalized name.
    pub fn package_versions(&self) -> Result<BTreeMap<String, String>> {
        let ask = || {
            let workspace = self.workspace(Python::WithTorch)?;
            let program = workspace.program("install/versions.py");
            workspace.ask(&program, "list the toolchain's packages")
        };
        // On the host, pip changes them at any time.
        if self.engine.images().is_some() {
            self.cached("packages", ask)
        } else {
            ask()
        }
    }

    /// An answer of the toolchain's, which is asked again only when that has changed.
    fn cached<T: Serialize + DeserializeOwned>(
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
        save_json(&path, &answer)?;
        Ok(answer)
    }
}
