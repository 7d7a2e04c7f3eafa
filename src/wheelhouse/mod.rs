//! Many builds in one folder: recipes × toolchains × cards, of which only what is missing or changed is built.

mod inputs;
mod local;
mod matrix;
mod pages;
mod plan;
mod record;
mod task;

pub use matrix::{Matrix, SlurmSettings};
pub use pages::Pages;
pub use plan::{Cell, Plan, Setup};
pub use record::{Record, Slot, lines_before};
pub use task::{Site, Task};

use crate::error::{Error, Result};
use crate::model::{Attempt, Report, Target};
use crate::pipeline::{Observer, Options};
use crate::progress::Progress;
use crate::rules::Rules;
use std::path::{Path, PathBuf};

/// Is told of builds, several of which may run at a time.
pub trait Watcher: Progress + Sync {
    fn attempt_failed(&self, cell: &str, number: usize, attempt: &Attempt);
    fn finished(&self, cell: &str, report: &Report);
}

/// Puts a cell's name before all that its build tells.
pub struct OfCell<'a>(pub &'a str, pub &'a dyn Watcher);

impl Progress for OfCell<'_> {
    fn stage(&self, name: &str) {
        self.1.stage(&format!("{}: {name}", self.0));
    }

    fn output(&self, line: &str) {
        self.1.output(line);
    }

    fn note(&self, text: &str) {
        self.1.note(&format!("{}: {text}", self.0));
    }
}

impl Observer for OfCell<'_> {
    fn started(&self, _: &Report) {
        self.stage("starting");
    }

    fn attempt_failed(&self, number: usize, attempt: &Attempt) {
        self.1.attempt_failed(self.0, number, attempt);
    }
}

/// Whether the card test of a build for these targets will have a card.
type HasCard<'a> = &'a (dyn Fn(&[Target]) -> bool + Sync);

pub struct Wheelhouse<'a> {
    pub plan: &'a Plan,
    pub rules: &'a Rules,
    /// Those that all cells share.
    pub options: &'a Options,
    pub watcher: &'a dyn Watcher,
    has_card: HasCard<'a>,
    out: PathBuf,
    inputs: inputs::Inputs,
}

impl<'a> Wheelhouse<'a> {
    pub fn new(
        plan: &'a Plan,
        rules: &'a Rules,
        options: &'a Options,
        watcher: &'a dyn Watcher,
        has_card: HasCard<'a>,
    ) -> Result<Self> {
        let out = std::path::absolute(&options.out)?;
        if out.exists() && !out.is_dir() || out.to_str().is_none() {
            return Err(Error::usage(format!("{} is not a folder with a UTF-8 name", out.display()))
                .hint("name another with --out."));
        }
        Pages::must_be_ours(&out)?;
        Ok(Self { plan, rules, options, watcher, has_card, out, inputs: inputs::Inputs::new(plan, rules)? })
    }

    pub fn out(&self) -> &Path {
        &self.out
    }

    /// What dcuforge keeps for itself among the results.
    pub fn state(&self) -> PathBuf {
        self.out.join(".dcuforge")
    }

    pub fn wants_card(&self, cell: &Cell) -> bool {
        let has_test = self.options.card_test && !self.plan.recipes[cell.recipe].card_test.is_empty();
        has_test && (self.has_card)(self.plan.targets(cell))
    }

    /// For each cell, its record if nothing has changed since, and its files are whole. Makes and pulls no image.
    pub fn current(&self) -> Vec<Option<Record>> {
        let mut records: Vec<Option<Record>> = Vec::new();
        for (index, cell) in self.plan.cells.iter().enumerate() {
            let could_be = self.record_path(cell).exists() && cell.needs.iter().all(|need| records[*need].is_some());
            let record = could_be.then(|| self.slot(index, false).ok()?.read()).flatten();
            let is_current = |it: &Record| it.is_whole() && (it.met_card || !self.wants_card(cell));
            records.push(record.filter(is_current).map(Record::kept));
        }
        records
    }

    /// The record of a cell whose build left none.
    pub fn failure(&self, cell: &Cell, error: Error) -> Record {
        let (recipe, setup) = (&self.plan.recipes[cell.recipe], &self.plan.setups[cell.setup]);
        Record::of(Report::failed(recipe, &setup.name, self.plan.targets(cell), error))
    }
}
