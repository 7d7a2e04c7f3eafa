//! Turns what a command was given into a plan: flags, a matrix file, a bundle, or the lock in an
//! artifact.

mod cards;
mod command;
mod init;
mod lock;
mod locked_recipe;
mod matrix;
mod matrix_file;
mod python;
mod run;
mod self_test;
mod sources;

pub use cards::{detected as detected_targets, named as named_targets};
pub use lock::{Rebuild, Test};
pub use run::Run;
pub use sources::Sources;

use crate::attempts::Observer;
use crate::cluster::SlurmSettings;
use crate::error::{Error, Result};
use crate::model::{Recipe, Target};
use crate::offline::Bundle;
use crate::pipeline::publish::checkout_of;
use crate::pipeline::{Options, must_be_folder};
use crate::recipe::{self, Entry, in_build_order};
use crate::rules::{Language, Rules};
use crate::runner::{Plan, Setup, Site};
use crate::source::Fetcher;
use crate::toolchain::{self, Choice};
use crate::wheelhouse::Pages;
use std::cell::OnceCell;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Build,
    /// No card need be named: what is fetched is the same for all.
    Fetch,
}

pub struct Request<'a> {
    pub sources: Sources,
    pub choice: Choice,
    /// With the targets that were named, if any.
    pub options: Options,
    pub language: Language,
    pub purpose: Purpose,
    /// Set if compute nodes are to build. They have no Docker.
    pub slurm: Option<SlurmSettings>,
    /// No image is pulled, made or loaded.
    pub is_dry: bool,
    pub observer: &'a dyn Observer,
}

impl Request<'_> {
    /// For `build` and `fetch`. What a matrix file says of Slurm is added to `self.slurm`.
    pub fn resolve(&mut self) -> Result<Plan> {
        let _stage = tracing::info_span!("plan").entered();
        let matrix = self.sources.matrix()?;
        if matrix.is_none() && self.slurm.is_none() {
            return self.plan_of_sources();
        }
        self.options.out = std::path::absolute(&self.options.out)?;
        self.options.wheelhouse = Some(self.options.out.clone());
        let plan = match &matrix {
            Some(matrix) => self.plan_of_matrix(matrix)?,
            None => self.plan_of_sources()?,
        };
        let of_file = matrix
            .map(|matrix| matrix.slurm())
            .transpose()?
            .unwrap_or_default();
        self.slurm = self.slurm.take().map(|flags| flags.over(of_file));
        if self.purpose == Purpose::Build {
            must_suit_a_wheelhouse(&plan.options)?;
        }
        Ok(plan)
    }

    /// For the commands that take one toolchain.
    pub fn resolve_without_matrix(&self) -> Result<Plan> {
        let _stage = tracing::info_span!("plan").entered();
        if self.sources.matrix()?.is_some() {
            return Err(Error::usage("only `build` and `fetch` take a matrix file")
                .hint("name its recipes and one toolchain."));
        }
        self.plan_of_sources()
    }

    /// For `doctor --run`: the recipes that test a set-up, whatever the sources are.
    pub fn resolve_for_doctor(&self) -> Result<Plan> {
        let recipes = recipe::all()?.into_iter().filter(recipe::is_for_doctor);
        self.plan_of_own(in_build_order(recipes.map(Entry::from).collect())?)
    }

    /// For recipes that dcuforge chooses, and no flag changes.
    fn plan_of_own(&self, entries: Vec<Entry>) -> Result<Plan> {
        let options = Options {
            targets: self.targets_for(&entries, &self.options)?,
            ..self.options.clone()
        };
        let setup = Setup::sole(self.site(None, &options)?, &options);
        Plan::of_entries(entries, setup, options, Rules::load(self.language)?)
    }

    fn plan_of_sources(&self) -> Result<Plan> {
        let bundle = self.sources.bundle()?;
        let mut rules = Rules::load(self.language)?;
        let mut options = self.options.clone();
        // A requirements file may ask for the toolchain early. Otherwise a mistyped recipe is told
        // of first.
        let asked = OnceCell::new();
        let (mut entries, mut others) = match &bundle {
            Some(bundle) => {
                options.offline = true;
                if options.targets.is_empty() {
                    options.targets = bundle.targets()?;
                }
                (self.sources.adjusted(bundle.unpack(&mut rules)?)?, None)
            }
            None => {
                let python = || self.python_of(&asked, &rules);
                let (named, others) =
                    self.sources
                        .entries(&self.fetcher(), &python, &self.run_flags())?;
                (in_build_order(named)?, others)
            }
        };
        for entry in &mut entries {
            self.fill_in_secrets(&mut entry.recipe)?;
        }
        options.targets = self.targets_for(&entries, &options)?;
        let site = asked
            .into_inner()
            .map_or_else(|| self.site(bundle.as_ref(), &options), Ok)?;
        for Entry {
            recipe, install_as, ..
        } in &entries
        {
            if options.inplace && !recipe.is_only_needed || install_as.is_editable {
                checkout_of(recipe)?;
            }
        }
        if let Some(others) = others.as_mut().filter(|others| !others.claims.are_none()) {
            others.warnings.extend(
                others
                    .claims
                    .mismatches(self.supplied_by(&site, &rules).as_ref()),
            );
        }
        let setup = Setup::sole(site, &options);
        Ok(Plan {
            others,
            ..Plan::of_entries(entries, setup, options, rules)?
        })
    }

    /// A bundle's recipes and those of `init` lack their secrets. To fetch for them needs none.
    fn fill_in_secrets(&self, recipe: &mut Recipe) -> Result<()> {
        if self.purpose == Purpose::Build {
            *recipe = recipe.clone().made_whole(&self.options.env)?;
        }
        Ok(())
    }

    /// What says this request's toolchain and cards to `dcuforge run`.
    fn run_flags(&self) -> Vec<String> {
        let Choice {
            engine,
            toolchain,
            image,
            ..
        } = self.choice.clone();
        let named = [
            ("--toolchain", toolchain),
            ("--image", image),
            ("--engine", engine.map(|it| it.to_string())),
        ];
        let mut flags = Vec::new();
        for (flag, value) in named {
            if let Some(value) = value {
                flags.extend([flag.into(), value]);
            }
        }
        flags.extend(self.options.env_scripts.iter().flat_map(toolchain::flag_of));
        for target in &self.options.targets {
            flags.extend(["--arch".into(), target.id.clone()]);
        }
        flags
    }

    fn fetcher(&self) -> Fetcher<'_> {
        Fetcher::without_toolchain(self.options.offline, self.options.timeout, self.observer)
    }

    /// The toolchain of the flags, else the bundle's, else the one that this machine has.
    fn site(&self, bundle: Option<&Bundle>, options: &Options) -> Result<Site> {
        let choice = if self.slurm.is_some() {
            self.choice.clone().on_nodes()
        } else {
            self.choice.clone()
        };
        let named = toolchain::named(&choice, &toolchain::all()?)?.or_else(|| bundle?.toolchain());
        let site = Site::connect(named, &choice)?;
        if let Some(bundle) = bundle.filter(|_| !self.is_dry) {
            bundle.load_image(&*site.engine, &site.toolchain, self.observer)?;
        }
        site.usable(options, self.observer)
    }

    /// Those that were named, or else the host's if a recipe needs any.
    fn targets_for<'r>(
        &self,
        entries: impl IntoIterator<Item = &'r Entry>,
        options: &Options,
    ) -> Result<Vec<Target>> {
        let needs_one = self.purpose == Purpose::Build
            && entries
                .into_iter()
                .any(|entry| entry.recipe.expects_gpu_code);
        if options.targets.is_empty() && needs_one {
            cards::detected()
        } else {
            Ok(options.targets.clone())
        }
    }
}

fn must_suit_a_wheelhouse(options: &Options) -> Result<()> {
    if options.out.to_str().is_none() {
        return Err(Error::usage(format!(
            "{} is not a folder with a UTF-8 name",
            options.out.display()
        ))
        .hint("name another with --out."));
    }
    must_be_folder(&options.out)?;
    Pages::must_be_ours(&options.out)
}
