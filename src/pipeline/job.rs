//! A build's sandboxes, and what goes into them.

use super::packages::{Downloader, Packages, request_of_recipe};
use super::{Builder, SetupLog};
use crate::compile::{prepend, search_first};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Env, Recipe};
use crate::sandbox::{Changes, Needs, Paths};
use crate::source::{Fetcher, Tree};
use crate::system::cache::Part;
use crate::toolchain::{self, Facts, Workspace};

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
        Needs { changes: Changes::for_packages(&self.recipe.os_packages), ..Needs::default() }
    }

    pub fn workspace(&self, needs: Needs) -> Result<Workspace> {
        let Builder { engine, toolchain, options, .. } = self.builder;
        let sandbox = engine.start(&Needs { image: self.image.as_deref(), timeout: options.timeout, ..needs })?;
        Workspace::open(sandbox, toolchain, &options.env_scripts, self.recipe.artifact.python())
    }

    /// The recipe's variables, and the user's on top.
    pub fn env(&self) -> Env {
        self.recipe.env.clone().into_iter().chain(self.builder.options.env.clone()).collect()
    }

    /// For commands that use the installed artifact.
    pub fn env_of_installed(&self, workspace: &Workspace) -> Env {
        let mut env = workspace.survey.env.clone();
        env.extend(self.env());
        env.insert("DCUFORGE_SOURCE".into(), workspace.sandbox.path("source"));
        prepend(&mut env, "PYTHONPATH", &["installed", "packages"].map(|folder| workspace.sandbox.path(folder)));
        if self.recipe.is_archive() || self.needed.has_archives() {
            search_first(&mut env, &workspace.sandbox.path("prefix"));
        }
        env
    }

    pub fn probe(&self, workspace: &Workspace) -> Result<Facts> {
        let Builder { toolchain, options, .. } = self.builder;
        toolchain::probe(workspace, &toolchain.name, self.image.as_deref(), &options.targets, &self.log)
    }

    pub fn with_fetcher<T>(&self, fetch: impl FnOnce(&Fetcher) -> Result<T>) -> Result<T> {
        let _stage = tracing::info_span!("fetch").entered();
        let options = self.builder.options;
        let ask_toolchain = &|argv: &[&str]| self.workspace(Needs::default())?.output_of(argv);
        fetch(&Fetcher { offline: options.offline, timeout: options.timeout, progress: &self.log, ask_toolchain })
    }

    pub fn tree(&self) -> Result<Tree> {
        let options = self.builder.options;
        self.with_fetcher(|fetcher| fetcher.tree_of(self.recipe, options.wheelhouse.as_ref().unwrap_or(&options.out)))
    }

    /// Brings in the recipe's packages, and then its scripts, which may be part of those or of the source.
    pub fn prepare(&self, workspace: &mut Workspace, packages: &Packages, tree: Option<&Tree>) -> Result<()> {
        packages.install(workspace, "packages", &self.log)?;
        self.needed.install(workspace, &self.log)?;
        if let Some(tree) = tree {
            workspace.sandbox.put_with(&mut |tarball| tarball.add_tree("source", tree.root()))?;
        }
        if !self.recipe.scripts.is_empty() {
            let (loads, scripts): (Vec<_>, Vec<_>) =
                self.builder.options.env_scripts.iter().cloned().partition(toolchain::loads_toolchain);
            let scripts = [loads, self.recipe.scripts.clone(), scripts].concat();
            workspace.source_again(&scripts, &workspace.sandbox.path("source"))?;
        }
        Ok(())
    }

    /// The probe comes first: a target that hipcc lacks is refused before anything is fetched.
    pub fn prepared(&self, devices: Option<&Devices>, tree: Option<Tree>) -> Result<Prepared> {
        let _stage = tracing::info_span!("prepare").entered();
        let options = self.builder.options;
        let paths = match options.work_dir.as_deref() {
            named if options.wheelhouse.is_some() => Paths::InTurn(named, &self.log),
            named => named.map_or(Paths::Usual, Paths::Within),
        };
        let cache = options.cache_bytes.map(|_| Part::Compiled.folder());
        cache.iter().try_for_each(fs_err::create_dir_all)?;
        let needs = Needs { paths, devices, cache: cache.as_deref(), memory: options.memory, ..self.needs() };
        let mut workspace = self.workspace(needs)?;
        let facts = self.probe(&workspace)?;
        if self.builder.options.memory.is_some_and(|limit| workspace.survey.memory_bytes > limit) {
            self.builder.observer.note("this engine cannot enforce --memory, so it only bounds the number of jobs");
        }
        let tree = tree.map_or_else(|| self.tree(), Ok)?;
        self.steps(&tree)?;
        let packages = Downloader::new(self).fetch(&request_of_recipe(self, &workspace, Some(&tree))?)?;
        self.prepare(&mut workspace, &packages, Some(&tree))?;
        Ok(Prepared { workspace, facts, tree, packages })
    }
}
