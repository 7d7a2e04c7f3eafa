//! Gets all that a build could need from the network.

use super::emulated::request_of_library;
use super::packages::{Downloader, request_of_fix, request_of_recipe};
use super::{Builder, Job};
use crate::emulation;
use crate::error::Result;
use crate::model::{Fix, LockedSource, Origin, PackageRequest, Recipe, Source};
use crate::sandbox::Needs;
use crate::source::{Ages, Tree, store};
use crate::system::{scratch::Scratch, tarball::Tarball};
use crate::toolchain::Python;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub struct Fetched {
    /// Patched already.
    pub tree: Tree,
    pub ages: Ages,
    pub source: LockedSource,
    /// Each with its file in the store.
    pub packages: Vec<(PackageRequest, PathBuf)>,
}

impl Fetched {
    pub fn write_source(&self, mut tarball: Tarball) -> Result<()> {
        tarball.add_ranked_tree("source", self.tree.root(), &self.ages.ranks())?;
        tarball.finish()
    }

    /// The recipe that gives the same artifact from what `write_source` wrote to `archive`.
    pub fn frozen(&self, recipe: &Recipe, archive: PathBuf) -> Recipe {
        Recipe {
            source: Source {
                origin: Origin::Archive(archive),
                sha256: None,
                ..recipe.source.clone()
            },
            locked_source: Some(self.source.clone()),
            is_patched: true,
            ..recipe.clone()
        }
    }

    /// As `frozen`, with the source in the store.
    pub fn stored(&self, recipe: &Recipe) -> Result<Recipe> {
        let scratch = Scratch::new()?;
        self.write_source(Tarball::create(&scratch.join("source.tar"))?)?;
        Ok(self.frozen(recipe, store::add_content(&scratch.join("source.tar"))?))
    }
}

impl Builder<'_> {
    /// Which repairs a build needs shows only when it runs, so the packages of all of them are fetched.
    pub fn fetch(&self, recipe: &Recipe) -> Result<Fetched> {
        let job = self.job(recipe, Default::default())?;
        self.fetch_for(&job)
            .map_err(|error| job.log.named_in(error))
    }

    fn fetch_for(&self, job: &Job) -> Result<Fetched> {
        let workspace = match self.options.targets.is_empty() {
            true => job.workspace(Needs::default())?,
            false => job.probed(Needs::default())?.0,
        };
        let tree = job.tree()?;
        let downloader = Downloader::new(job);
        let own = request_of_recipe(job, &workspace, Some(&tree))?;
        let mut packages = Vec::from_iter(downloader.current(&own)?.file.map(|file| (own, file)));
        let fixes = self
            .rules
            .kinds
            .iter()
            .filter(|_| job.recipe.artifact.python() == Python::WithTorch)
            .flat_map(|kind| &kind.remedies)
            .map(|remedy| &remedy.fix);
        let wanted: BTreeSet<_> = fixes
            .filter_map(|fix| {
                if let Fix::PythonPackage(name) = fix {
                    Some(name)
                } else {
                    None
                }
            })
            .collect();
        for requirement in wanted {
            let request = request_of_fix(&workspace, requirement);
            match downloader.current(&request) {
                Ok(fetched) => packages.extend(fetched.file.map(|file| (request, file))),
                Err(_) => self.observer.note(&format!(
                    "{requirement} was not fetched; only a repair could need it"
                )),
            }
        }
        if let Some(Err(error)) = job
            .recipe
            .suite
            .as_ref()
            .map(|suite| job.fetch_suite(suite, &workspace))
        {
            self.observer.note(&format!(
                "the recipe's suite was not fetched: {}",
                error.message
            ));
        }
        if self.options.emulation.is_some()
            && job.probe(&workspace)?.fingerprint.compile_only.is_some()
        {
            for library in emulation::real_libraries().values() {
                let request = request_of_library(library, &workspace);
                packages.extend(downloader.fetch(&request)?.file.map(|file| (request, file)));
            }
        }
        Ok(Fetched {
            source: job.locked_source(&tree)?,
            ages: tree.ages(job.recipe)?,
            tree,
            packages,
        })
    }
}
