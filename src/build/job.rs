//! One recipe's way from its source to a checked wheel.

use super::compiling::Compiled;
use super::memory::Memory;
use super::packages::{Downloader, Packages, Request};
use super::report::{Artifact, Report, Warning};
use super::{Builder, checks, logs};
use crate::error::Result;
use crate::recipe::Recipe;
use crate::sandbox::{Changes, Env, Needs, Paths};
use crate::source::{Fetcher, Tree};
use crate::system::digest;
use crate::system::scratch::publish_copy;
use crate::toolchain::{self, Facts, Workspace};

/// A build, once the toolchain's image is there.
pub struct Job<'a> {
    pub builder: &'a Builder<'a>,
    pub recipe: &'a Recipe,
    pub image: Option<String>,
    pub logs: logs::Logs,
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

    pub fn compile_needs(&self) -> Needs<'_> {
        let options = self.builder.options;
        let paths = options.work_dir.as_deref().map_or(Paths::Usual, Paths::Within);
        Needs { paths, memory: options.memory, ..self.needs() }
    }

    pub fn workspace(&self, needs: Needs) -> Result<Workspace> {
        let Builder { engine, toolchain, options, .. } = self.builder;
        let sandbox = engine.start(&Needs { image: self.image.as_deref(), timeout: options.timeout, ..needs })?;
        Workspace::open(sandbox, toolchain, &options.env_scripts)
    }

    /// The recipe's variables, and the user's on top.
    pub fn env(&self) -> Env {
        self.recipe.env.clone().into_iter().chain(self.builder.options.env.clone()).collect()
    }

    pub fn probe(&self, workspace: &Workspace) -> Result<Facts> {
        let Builder { toolchain, options, observer, .. } = self.builder;
        toolchain::probe(workspace, &toolchain.name, self.image.as_deref(), &options.targets, *observer)
    }

    pub fn tree(&self) -> Result<Tree> {
        let Builder { options, observer, .. } = self.builder;
        let pip_help = &|| self.workspace(Needs::default())?.pip_help();
        let fetcher = Fetcher { offline: options.offline, timeout: options.timeout, progress: *observer, pip_help };
        let patches = if self.recipe.is_patched { &[][..] } else { &self.recipe.patches };
        fetcher.tree(&self.recipe.source, patches, &options.out)
    }

    /// Brings in the recipe's packages, and then its scripts, which may be part of those or of the source.
    pub fn prepare(&self, workspace: &mut Workspace, packages: &Packages, tree: Option<&Tree>) -> Result<()> {
        packages.install(workspace, "packages", self.builder.observer)?;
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
    pub fn prepared(&self, needs: Needs) -> Result<Prepared> {
        let mut workspace = self.workspace(needs)?;
        let facts = self.probe(&workspace)?;
        if self.builder.options.memory.is_some_and(|limit| workspace.survey.memory_bytes > limit) {
            self.builder.observer.note("this engine cannot enforce --memory, so it only bounds the number of jobs");
        }
        let tree = self.tree()?;
        let packages = Downloader::new(self).fetch(&Request::of_recipe(self, &workspace))?;
        self.prepare(&mut workspace, &packages, Some(&tree))?;
        Ok(Prepared { workspace, facts, tree, packages })
    }

    pub fn run(&self, report: &mut Report) -> Result<()> {
        let Builder { options, observer, .. } = self.builder;
        let prepared = self.prepared(self.compile_needs())?;
        report.compile_only = prepared.facts.fingerprint.compile_only.is_some();
        let memory = Memory::of(self, &prepared.workspace);
        let compiled = self.compile(&prepared, &memory, report)?;
        let Prepared { workspace, facts, tree, packages } = prepared;
        let lock = self.lock(&workspace, &facts, &tree, &compiled)?;
        drop(workspace);

        observer.stage("checking the wheel");
        let Compiled { wheel, mut inspection, kept, .. } = compiled;
        report.version = inspection.field("Version");
        inspection.judge_launch_bounds(facts.launch_bound.unwrap_or(u64::MAX));
        let problems = inspection.problems.iter().filter(|problem| problem.path.is_some());
        report.warnings.extend(problems.map(|it| Warning { kind: it.kind, message: it.to_string(), places: vec![] }));
        let packed = wheel.pack(&lock)?;
        let (inspection, packages, tree) = (&inspection, &packages, Some(&tree));
        checks::Checker { job: self, inspection, packed: &packed, packages, tree, demands_card: false, report }
            .run()?;
        let path = std::path::absolute(&options.out)?.join(packed.file_name().unwrap_or_default());
        if options.repair {
            memory.save(kept)?;
        }
        publish_copy(&packed, &path)?;
        report.artifacts.push(Artifact { sha256: digest::of_file(&packed)?, path: path.display().to_string() });
        Ok(())
    }
}
