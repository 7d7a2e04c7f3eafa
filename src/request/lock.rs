//! The plans of an artifact that is there already: to build it again, or to test it.

use super::Request;
use super::locked_recipe::recipe_of;
use crate::artifact::{self, Inspection};
use crate::error::{Error, Result};
use crate::model::{Lock, Origin, Recipe, Script, Source, Target};
use crate::pipeline::{Built, Locked, Options};
use crate::recipe;
use crate::rules::Rules;
use crate::runner::{Plan, Setup, Site};
use crate::toolchain::{self, Choice};
use std::path::{Path, PathBuf};

pub struct Rebuild {
    pub plan: Plan,
    pub lock: Lock,
}

pub struct Test {
    pub plan: Plan,
    pub artifact: PathBuf,
    pub inspection: Inspection,
    pub needs_source: bool,
}

/// Stands in for a source that is never fetched.
pub(super) fn unused_source(artifact: &Path) -> Result<Source> {
    Ok(Source {
        origin: Origin::Archive(fs_err::canonicalize(artifact)?),
        sha256: None,
        subdirectory: None,
    })
}

impl Request<'_> {
    pub fn resolve_rebuild(&self, path: &Path) -> Result<Rebuild> {
        let inspection = artifact::inspect(path)?;
        let mut lock = inspection.own_lock(path)?;
        lock.reveal(&self.options.env)?;
        let recipe = recipe_of(&lock, &inspection.package_name(), self.replacement()?)?;
        for hidden in lock.missing_secrets() {
            self.observer.note(&format!(
                "the lock does not hold the value of {hidden}; --env can give it"
            ));
        }
        let given = Built::beside(path, &lock)?;
        let locked_folder = || Path::new(&lock.work_folder).parent().map(Path::to_path_buf);
        let options = Options {
            targets: lock
                .targets
                .iter()
                .map(|id| Target::of_arch(id))
                .collect::<Result<_>>()?,
            env_scripts: self.scripts_with(&lock.env_scripts),
            work_dir: self.options.work_dir.clone().or_else(locked_folder),
            lanes: lock.asked_lanes(),
            results_folder: std::path::absolute(path)?.parent().map(Path::to_path_buf),
            host_compiler: lock.host_compiler,
            locked: Some(Locked {
                maker: lock.maker.clone(),
                cuda_layer: lock.cuda_layer.clone(),
                python_pins: lock.packages.python.clone(),
                package_files: lock.packages.files.clone(),
            }),
            ..self.options.clone()
        };
        let mut rules = Rules::load(self.language)?;
        rules.shims = lock.shims.clone();
        // A lock is someone else's recipe, so it never falls back to the host.
        let choice = Choice {
            wants_container: true,
            ..self.choice_with(Some(&lock))
        };
        let plan = Plan {
            given,
            ..self.plan_of_one(recipe, &choice, options, rules)?
        };
        Ok(Rebuild {
            plan,
            lock: inspection.own_lock(path)?,
        })
    }

    /// `command` takes the place of the recipe's card test, unless it is empty.
    pub fn resolve_test(&self, path: &Path, command: &[String]) -> Result<Test> {
        let inspection = artifact::inspect(path)?;
        let mut lock = inspection.lock()?;
        if let Some(lock) = &mut lock {
            lock.reveal(&self.options.env)?;
        }
        if inspection.tags.is_empty() && lock.is_none() {
            return Err(Error::usage(format!(
                "{} is not a wheel, nor an archive that dcuforge built",
                path.display()
            ))
            .hint("`dcuforge inspect` reads it."));
        }
        let (recipe, needs_source) =
            self.recipe_to_test(path, &inspection.package_name(), lock.as_ref(), command)?;
        let plan = self.plan_to_use(recipe, path, lock.as_ref())?;
        Ok(Test {
            plan,
            artifact: fs_err::canonicalize(path)?,
            inspection,
            needs_source,
        })
    }

    /// For running an archive's program. Its source is asked for only if a script that the recipe
    /// names lies there.
    pub(super) fn plan_of_built(&self, path: &Path, lock: &Lock) -> Result<Plan> {
        let name = lock
            .archive
            .as_ref()
            .map_or("program", |archive| &archive.name);
        let mut recipe = recipe::with_its_tests(recipe_of(lock, name, Some(unused_source(path)?))?);
        if recipe.has_scripts_in_source() {
            recipe.source = recipe_of(lock, name, self.replacement()?)?.source;
        }
        self.plan_to_use(recipe, path, Some(lock))
    }

    fn plan_to_use(&self, recipe: Recipe, path: &Path, lock: Option<&Lock>) -> Result<Plan> {
        let given = lock
            .map(|lock| Built::beside(path, lock))
            .transpose()?
            .unwrap_or_default();
        let env_scripts = self.scripts_with(lock.map_or(&[], |lock| &lock.env_scripts));
        let mut choice = self.choice_with(lock);
        choice.is_for_host |= env_scripts.iter().any(toolchain::loads_toolchain);
        let options = Options {
            env_scripts,
            card_test: true,
            ..self.options.clone()
        };
        Ok(Plan {
            given,
            ..self.plan_of_one(recipe, &choice, options, Rules::load(self.language)?)?
        })
    }

    /// The recipe with its tests, and whether those need the source.
    fn recipe_to_test(
        &self,
        path: &Path,
        name: &str,
        lock: Option<&Lock>,
        command: &[String],
    ) -> Result<(Recipe, bool)> {
        let given = self.replacement()?;
        let unused = unused_source(path)?;
        let mut recipe = match lock {
            Some(lock) => recipe::with_its_tests(recipe_of(lock, name, Some(unused))?),
            None => Recipe::bare(name.into(), given.clone().unwrap_or(unused)),
        };
        if !command.is_empty() {
            let command = shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default();
            match given {
                Some(_) => recipe.test_by(&command),
                None => {
                    recipe.card_test = vec![command];
                    recipe.suite = None;
                }
            }
        }
        if !recipe.has_card_test() {
            return Err(Error::usage(format!(
                "{} has no card test: its recipe had none",
                path.display()
            ))
            .hint("give one after `--`, as in `--source . -- python test.py`."));
        }
        let mut lines = recipe
            .card_test
            .iter()
            .chain(recipe.checks.iter().map(|check| &check.run));
        let needs_source = lines.any(|line| line.contains("DCUFORGE_SOURCE"))
            || recipe.has_scripts_in_source()
            || recipe
                .suite
                .as_ref()
                .is_some_and(|suite| suite.source.is_none());
        if let Some(lock) = lock.filter(|_| needs_source) {
            recipe.source = recipe_of(lock, name, given)?.source;
        }
        Ok((recipe, needs_source))
    }

    fn replacement(&self) -> Result<Option<Source>> {
        self.sources
            .replacement
            .as_deref()
            .map(recipe::parse_source)
            .transpose()
    }

    /// What the command line loads replaces what a lock does. Its other scripts come after the
    /// lock's.
    fn scripts_with(&self, locked: &[Script]) -> Vec<Script> {
        let (loads, own): (Vec<_>, Vec<_>) = self
            .options
            .env_scripts
            .iter()
            .partition(|it| toolchain::loads_toolchain(it));
        let locked = locked
            .iter()
            .filter(|script| loads.is_empty() || !toolchain::loads_toolchain(script));
        loads
            .iter()
            .copied()
            .chain(locked)
            .chain(own)
            .cloned()
            .collect()
    }

    /// An open toolchain is the only kind that a lock can name.
    pub(super) fn choice_with(&self, lock: Option<&Lock>) -> Choice {
        let locked = lock
            .and_then(|lock| lock.toolchain.compile_only.clone())
            .filter(|_| !self.choice.names_image());
        Choice {
            toolchain: self.choice.toolchain.clone().or(locked),
            ..self.choice.clone()
        }
    }

    fn plan_of_one(
        &self,
        recipe: Recipe,
        choice: &Choice,
        options: Options,
        rules: Rules,
    ) -> Result<Plan> {
        let site = Site::connect(toolchain::named(choice, &toolchain::all()?)?, choice)?
            .usable(&options, self.observer)?;
        Plan::of_entries(
            vec![recipe.into()],
            Setup::sole(site, &options),
            options,
            rules,
        )
    }
}
