//! All that a cell of a wheelhouse depends on. Each toolchain and source is looked at once, and only when asked for.

use super::{Cell, OfCell, Plan, Runner, Slot};
use crate::emulation::Emulation;
use crate::error::Result;
use crate::model::Recipe;
use crate::pipeline::{Options, program_key};
use crate::source::{Fetcher, Omitted};
use crate::system::delivery::OWN_FOLDER;
use crate::system::{digest, file_name};
use std::path::PathBuf;
use std::sync::OnceLock;

type Key = OnceLock<Result<String>>;

/// By place in the plan.
pub struct Keys {
    program: Key,
    setups: Vec<Key>,
    recipes: Vec<Key>,
    cells: Vec<Key>,
}

impl Keys {
    pub fn new(plan: &Plan) -> Self {
        let counts = [plan.setups.len(), plan.recipes.len(), plan.cells.len()];
        let [setups, recipes, cells] = counts.map(|count| vec![Key::new(); count]);
        Self {
            program: Key::new(),
            setups,
            recipes,
            cells,
        }
    }
}

fn once(key: &Key, compute: impl FnOnce() -> Result<String>) -> Result<&String> {
    key.get_or_init(compute).as_ref().map_err(Clone::clone)
}

impl Runner<'_> {
    fn setup_key(&self, cell: &Cell) -> Result<&String> {
        once(&self.keys.setups[cell.setup], || {
            let site = self.site(cell)?;
            // A target that the toolchain lacks fails its own cells, not this look.
            let options = Options {
                targets: Vec::new(),
                ..self.plan.options_of(cell)
            };
            let observer = OfCell(&site.toolchain.name, self.watcher);
            let stamp = site
                .builder(&self.plan.rules, &options, &observer)
                .toolchain_stamp()?;
            Ok(digest::key(&(
                site.engine.name(),
                &site.toolchain.name,
                &site.toolchain.scripts,
                stamp,
            )))
        })
    }

    /// A folder or a branch is known by what it holds now.
    fn recipe_key(&self, index: usize) -> Result<&String> {
        let (recipe, options) = (&self.plan.recipes[index], &self.plan.options);
        once(&self.keys.recipes[index], || {
            let is_pinned = recipe.source.is_pinned()
                && recipe.extra_sources.iter().all(|it| it.source.is_pinned());
            let fetcher =
                Fetcher::without_toolchain(options.offline, options.timeout, self.watcher);
            let contents = || -> Result<_> {
                let tree = fetcher.tree_of(recipe, &Omitted::of(recipe, &options.out))?;
                Ok((tree.sha256()?, tree.ages(recipe)?, tree.histories))
            };
            let contents = (!is_pinned).then(contents).transpose()?;
            Ok(digest::key(&(
                Recipe {
                    is_only_needed: false,
                    ..recipe.clone()
                },
                contents,
            )))
        })
    }

    fn key(&self, index: usize) -> Result<&String> {
        let cell = &self.plan.cells[index];
        once(&self.keys.cells[index], || {
            let needs = cell
                .needs
                .iter()
                .map(|need| self.key(*need))
                .collect::<Result<Vec<_>>>()?;
            let program = once(&self.keys.program, || program_key(&self.plan.rules))?;
            let (setup, recipe) = (self.setup_key(cell)?, self.recipe_key(cell.recipe)?);
            let emulation = self
                .plan
                .options
                .emulation
                .as_ref()
                .map(Emulation::key)
                .transpose()?;
            Ok(digest::key(&(
                program,
                setup,
                recipe,
                self.plan.options_of(cell).key(),
                emulation,
                needs,
            )))
        })
    }

    /// What dcuforge keeps for itself among a wheelhouse's results.
    pub fn state(&self) -> PathBuf {
        self.plan.options.out.join(OWN_FOLDER)
    }

    pub(super) fn record_path(&self, cell: &Cell) -> PathBuf {
        let name = format!(
            "{}-{}",
            file_name(&self.plan.labels[cell.recipe]),
            digest::key(&cell.name)
        );
        self.state().join("cells").join(name)
    }

    /// Pulls or makes the toolchain's image, if need be.
    pub fn slot(&self, index: usize) -> Result<Slot> {
        let cell = &self.plan.cells[index];
        Ok(Slot {
            path: self.record_path(cell),
            key: self.key(index)?.clone(),
            out: self.plan.options_of(cell).out,
        })
    }
}
