//! The runner itself, and what all of its work needs: a cell's site and builder.

use super::{Cell, OfCell, Plan, Record, Site, Watcher};
use crate::error::{Error, Result};
use crate::model::{Recipe, Report};
use crate::pipeline::Builder;
use std::sync::OnceLock;

pub(super) type Key = OnceLock<Result<String>>;

/// By place in the plan.
pub(super) struct Keys {
    pub(super) program: Key,
    pub(super) setups: Vec<Key>,
    pub(super) sources: Vec<Key>,
    pub(super) cells: Vec<Key>,
}

impl Keys {
    fn new(plan: &Plan) -> Self {
        let counts = [plan.setups.len(), plan.recipes.len(), plan.cells.len()];
        let [setups, sources, cells] = counts.map(|count| vec![Key::new(); count]);
        Self {
            program: Key::new(),
            setups,
            sources,
            cells,
        }
    }
}

pub struct Runner<'a> {
    pub plan: &'a Plan,
    pub watcher: &'a dyn Watcher,
    pub(super) keys: Keys,
}

impl<'a> Runner<'a> {
    pub fn new(plan: &'a Plan, watcher: &'a dyn Watcher) -> Self {
        Self {
            plan,
            watcher,
            keys: Keys::new(plan),
        }
    }

    pub fn site(&self, cell: &Cell) -> Result<&Site> {
        self.plan.setups[cell.setup].site(&self.plan.options, self.watcher)
    }

    pub(super) fn with_builder<T>(
        &self,
        cell: &Cell,
        work: impl FnOnce(&Builder, &Recipe) -> Result<T>,
    ) -> Result<T> {
        let options = self.plan.options_of(cell);
        let observer = OfCell(&cell.name, self.watcher);
        let builder = self
            .site(cell)?
            .builder(&self.plan.rules, &options, &observer);
        work(&builder, &self.plan.recipes[cell.recipe])
    }

    /// The record of a cell whose build left none.
    pub fn failure(&self, cell: &Cell, error: Error) -> Record {
        let recipe = &self.plan.recipes[cell.recipe];
        let toolchain = &self.plan.setups[cell.setup].name;
        Record::of(Report::failed(
            recipe,
            toolchain,
            self.plan.targets(cell),
            error,
        ))
    }
}
