//! One recipe's way from its source to a checked artifact.

use super::memory::Memory;
use super::packages::{Downloader, Packages, request_of_recipe};
use super::results::Results;
use super::{Builder, checks, logs};
use crate::artifact::{ARCHIVE_ENDING, Inspection};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Artifact, Env, Recipe, Report, Warning};
use crate::sandbox::{Changes, Needs, Paths};
use crate::source::{Fetcher, Tree, files_in};
use crate::system::cache::Part;
use crate::system::digest;
use crate::system::scratch::{Scratch, publish_copy};
use crate::toolchain::{self, Facts, Python, Workspace};
use std::path::Path;

/// A build, once the toolchain's image is there.
pub struct Job<'a> {
    pub builder: &'a Builder<'a>,
    pub recipe: &'a Recipe,
    pub needed: super::needs::Needed,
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

    pub fn workspace(&self, needs: Needs) -> Result<Workspace> {
        let Builder { engine, toolchain, options, .. } = self.builder;
        let sandbox = engine.start(&Needs { image: self.image.as_deref(), timeout: options.timeout, ..needs })?;
        let python = if self.recipe.is_archive() { Python::Any } else { Python::WithTorch };
        Workspace::open(sandbox, toolchain, &options.env_scripts, python)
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
        let ask_toolchain = &|argv: &[&str]| self.workspace(Needs::default())?.output_of(argv);
        let fetcher =
            Fetcher { offline: options.offline, timeout: options.timeout, progress: *observer, ask_toolchain };
        fetcher.tree_of(self.recipe, options.wheelhouse.as_ref().unwrap_or(&options.out))
    }

    /// Brings in the recipe's packages, and then its scripts, which may be part of those or of the source.
    pub fn prepare(&self, workspace: &mut Workspace, packages: &Packages, tree: Option<&Tree>) -> Result<()> {
        packages.install(workspace, "packages", self.builder.observer)?;
        self.needed.install(workspace, self.builder.observer)?;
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
        let options = self.builder.options;
        let paths = match options.work_dir.as_deref() {
            named if options.wheelhouse.is_some() => Paths::InTurn(named, self.builder.observer),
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

    pub fn run(&self, report: &mut Report) -> Result<()> {
        let out = &self.builder.options.out;
        let results = Results::of(self)?;
        let mut tree = None;
        // Only an image can be known to be unchanged without a look inside.
        if let Some(results) = results.as_ref().filter(|_| self.image.is_some())
            && let Some(stored) = results.recall()
            && stored.source == digest::key(&self.locked_source(tree.insert(self.tree()?))?)
            && results.restore(stored, out, report)?
        {
            report.lap(|times| &mut times.prepare);
            return Ok(());
        }
        let prepared = self.prepared(None, tree)?;
        let is_compile_only = prepared.facts.fingerprint.compile_only.is_some();
        report.compile_only = is_compile_only && (!self.recipe.is_archive() || self.recipe.expects_gpu_code);
        report.lap(|times| &mut times.prepare);

        let memory = Memory::of(self, &prepared.workspace);
        let compiled = self.compile(&prepared, &memory, report);
        report.lap(|times| &mut times.compile);
        let mut compiled = compiled.map_err(|error| self.with_missing_kernels(error, &prepared.tree))?;
        let Prepared { workspace, facts, tree, packages } = prepared;
        let lock = self.lock(&workspace, &facts, &tree, &compiled)?;
        drop(workspace);

        report.compile_only |= is_compile_only && compiled.inspection.uses_hip();
        self.builder.observer.stage(&format!("checking the {}", self.recipe.artifact));
        let packed = compiled.output.pack(&lock)?;
        let sha256 = digest::of_file(&packed)?;
        if let Some(results) = results.as_ref().filter(|_| self.image.is_none())
            && let Some(stored) = results.recall().filter(|stored| stored.artifacts[0].sha256 == sha256)
            && results.restore(stored, out, report)?
        {
            return Ok(());
        }
        report.version = lock.archive.as_ref().map(|it| it.full_version()).or(compiled.inspection.field("Version"));
        add_problems(&mut compiled.inspection, &facts, report);
        let (inspection, packages, tree) = (&compiled.inspection, &packages, Some(&tree));
        checks::Checker { job: self, inspection, packed: &packed, packages, tree, demands_card: false, report }
            .run()?;
        if self.builder.options.repair {
            memory.save(compiled.kept)?;
        }
        publish(&packed, sha256, compiled.listings.as_ref(), out, report)?;
        if let Some(Err(error)) = results.map(|results| results.save(digest::key(&lock.source), out, report)) {
            self.builder.observer.note(&format!("the result was not cached: {}", error.message));
        }
        report.lap(|times| &mut times.check);
        Ok(())
    }
}

/// The artifact comes last, so that it is there only if all is.
fn publish(packed: &Path, sha256: String, listings: Option<&Scratch>, out: &Path, report: &mut Report) -> Result<()> {
    let path = std::path::absolute(out)?.join(packed.file_name().unwrap_or_default());
    let name = path.display().to_string();
    let folder = format!("{}.asm", name.trim_end_matches(ARCHIVE_ENDING).trim_end_matches(".whl"));
    let mut artifacts = vec![Artifact { sha256, path: name }];
    for listing in listings.iter().flat_map(|scratch| files_in(&scratch.join("listings"), 1).collect::<Vec<_>>()) {
        let path = Path::new(&folder).join(listing.file_name().unwrap_or_default());
        publish_copy(&listing, &path)?;
        artifacts.push(Artifact { sha256: digest::of_file(&listing)?, path: path.display().to_string() });
    }
    publish_copy(packed, &path)?;
    report.artifacts = artifacts;
    Ok(())
}

fn add_problems(inspection: &mut Inspection, facts: &Facts, report: &mut Report) {
    inspection.judge_launch_bounds(facts.launch_bound.unwrap_or(u64::MAX));
    let problems = inspection.problems.iter().filter(|problem| problem.path.is_some());
    report.warnings.extend(problems.map(|it| Warning {
        kind: it.kind.into(),
        message: it.to_string(),
        places: vec![],
    }));
}
