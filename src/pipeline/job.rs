//! A build's sandboxes, and what goes into them.

use super::packages::{Downloader, Packages, request_of_recipe};
use super::{Builder, Options, SetupLog};
use crate::compile::{prepend, search_first};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Env, Recipe};
use crate::progress::Progress;
use crate::sandbox::{Changes, Needs, Paths, Visit};
use crate::source::{Fetcher, Omitted, Tree};
use crate::system::scratch::save_json;
use crate::system::{cache::Part, digest, folders};
use crate::toolchain::{self, Facts, Workspace};
use std::path::PathBuf;

/// A build, once the toolchain's image is there.
pub struct Job<'a> {
    pub builder: &'a Builder<'a>,
    pub recipe: &'a Recipe,
    pub needed: super::needs::Needed,
    pub image: Option<String>,
    /// Shows progress, and keeps what the steps around the attempts print.
    pub log: SetupLog<'a>,
}

/// A sandbox that holds the source and the recipe's packages.
pub struct Prepared {
    pub workspace: Workspace,
    pub facts: Facts,
    pub tree: Tree,
    pub packages: Packages,
}

impl Job<'_> {
    /// What every sandbox that gets the recipe's packages needs.
    pub fn needs(&self) -> Needs<'_> {
        Needs {
            changes: Changes::for_packages(&self.recipe.os_packages),
            ..Needs::default()
        }
    }

    pub fn workspace(&self, needs: Needs) -> Result<Workspace> {
        let Builder {
            engine,
            toolchain,
            options,
            ..
        } = self.builder;
        let driver = self
            .driver_mark()
            .filter(|mark| mark.exists())
            .and_then(|_| self.hosts_driver());
        let devices = needs.devices.or(driver.as_ref());
        let sandbox = engine.start(&Needs {
            image: self.image.as_deref(),
            timeout: options.timeout,
            devices,
            ..needs
        })?;
        let workspace = Workspace::open(
            sandbox,
            toolchain,
            &options.env_scripts,
            self.recipe.artifact.python(),
        )?;
        Ok(workspace.with_card_env(devices.map(|it| it.env.clone()).unwrap_or_default()))
    }

    /// The libraries of Hygon's driver, with no card.
    fn hosts_driver(&self) -> Option<Devices> {
        let hyhal =
            Devices::hyhal(&folders::host_root()).filter(|_| self.builder.engine.is_local())?;
        Some(Devices {
            hyhal: Some(hyhal),
            ..Devices::default()
        })
    }

    /// A file that says that the image's torch does not load without the host's driver.
    fn driver_mark(&self) -> Option<PathBuf> {
        Some(
            Part::Probes
                .folder()
                .join(digest::key(&("needs the driver", self.image.as_ref()?))),
        )
    }

    pub fn probe(&self, workspace: &Workspace) -> Result<Facts> {
        let Builder {
            toolchain, options, ..
        } = self.builder;
        toolchain::probe(
            workspace,
            &toolchain.name,
            &self.toolchain_key(),
            &options.targets,
            &self.log,
        )
    }

    /// If the probe passes only with the host's driver, every later sandbox of this image has that too.
    pub fn probed(&self, needs: Needs) -> Result<(Workspace, Facts)> {
        let probe = |needs: Needs| -> Result<_> {
            let workspace = self.workspace(needs)?;
            Ok(self.probe(&workspace).map(|facts| (workspace, facts)))
        };
        let error = match probe(needs)? {
            Ok(probed) => return Ok(probed),
            Err(error) => error,
        };
        let untried = self
            .driver_mark()
            .filter(|mark| !mark.exists() && needs.devices.is_none());
        let (Some(mark), Some(driver)) = (untried, self.hosts_driver()) else {
            return Err(error);
        };
        let probed = probe(Needs {
            devices: Some(&driver),
            ..needs
        })?
        .map_err(|_| error)?;
        self.log
            .note("this image's torch loads only with the host's hyhal, so that is mounted");
        save_json(&mark, &true).map(|()| probed)
    }

    /// The recipe's variables, and the user's on top.
    pub fn env(&self) -> Env {
        self.recipe
            .env
            .overridden_by(&self.builder.options.env)
            .exposed()
            .clone()
    }

    /// For commands that use the installed artifact.
    pub fn env_of_installed(&self, workspace: &Workspace) -> Env {
        let mut env = workspace.survey.env.clone();
        env.extend(self.env());
        env.insert("DCUFORGE_SOURCE".into(), workspace.sandbox.path("source"));
        prepend(
            &mut env,
            "PYTHONPATH",
            &["installed", "packages"].map(|folder| workspace.sandbox.path(folder)),
        );
        if self.recipe.is_archive() || self.needed.has_archives() {
            search_first(&mut env, &workspace.sandbox.path("prefix"));
        }
        env
    }

    pub fn with_fetcher<T>(&self, fetch: impl FnOnce(&Fetcher) -> Result<T>) -> Result<T> {
        let _stage = tracing::info_span!("fetch").entered();
        let options = self.builder.options;
        let ask_toolchain = &|argv: &[&str]| self.workspace(Needs::default())?.output_of(argv);
        fetch(&Fetcher {
            offline: options.offline,
            timeout: options.timeout,
            progress: &self.log,
            ask_toolchain,
            indexes: None,
        })
    }

    pub fn tree(&self) -> Result<Tree> {
        let Options {
            results_folder,
            wheelhouse,
            out,
            ..
        } = self.builder.options;
        let out = results_folder
            .as_ref()
            .or(wheelhouse.as_ref())
            .unwrap_or(out);
        self.with_fetcher(|fetcher| fetcher.tree_of(self.recipe, &Omitted::of(self.recipe, out)))
    }

    /// Brings in the recipe's packages, and then its scripts, which may be part of those or of the source.
    pub fn prepare(
        &self,
        workspace: &mut Workspace,
        packages: &Packages,
        tree: Option<&Tree>,
    ) -> Result<()> {
        packages.install(workspace, "packages", &self.log)?;
        self.needed.install(workspace, &self.log)?;
        if let Some(tree) = tree {
            workspace
                .sandbox
                .put_with(&mut |tarball| tarball.add_tree("source", tree.root()))?;
        }
        if !self.recipe.scripts.is_empty() {
            let (loads, scripts): (Vec<_>, Vec<_>) = self
                .builder
                .options
                .env_scripts
                .iter()
                .cloned()
                .partition(toolchain::loads_toolchain);
            let scripts = [loads, self.recipe.scripts.clone(), scripts].concat();
            workspace.source_again(&scripts, &workspace.sandbox.path("source"))?;
        }
        if self.needed.has_archives() {
            super::rocblas::use_needed_kernels(workspace)?;
        }
        Ok(())
    }

    /// The probe comes first: a target that hipcc lacks is refused before anything is fetched.
    pub fn prepared(
        &self,
        devices: Option<&Devices>,
        visit: Option<&Visit>,
        tree: Option<Tree>,
    ) -> Result<Prepared> {
        let _stage = tracing::info_span!("prepare").entered();
        let options = self.builder.options;
        let paths = match options.work_dir.as_deref() {
            named if options.wheelhouse.is_some() => Paths::InTurn(named, &self.log),
            named => named.map_or(Paths::Usual, Paths::Within),
        };
        let caches = self.caches_of_build()?;
        let needs = Needs {
            paths,
            devices,
            visit,
            memory: options.memory,
            ..caches.added_to(self.needs())
        };
        let (mut workspace, facts) = self.probed(needs)?;
        if self
            .builder
            .options
            .memory
            .is_some_and(|limit| workspace.survey.memory_bytes > limit)
        {
            self.builder
                .observer
                .note("this engine cannot enforce --memory, so it only bounds the number of jobs");
        }
        let tree = tree.map_or_else(|| self.tree(), Ok)?;
        self.steps(&tree)?;
        let packages =
            Downloader::new(self).current(&request_of_recipe(self, &workspace, Some(&tree))?)?;
        self.prepare(&mut workspace, &packages, Some(&tree))?;
        Ok(Prepared {
            workspace,
            facts,
            tree,
            packages,
        })
    }
}
