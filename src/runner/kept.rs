//! Finds the cells that are unchanged, and need no build.

use super::{Cell, Record, Runner, Site};
use crate::error::Result;
use crate::model::{Artifact, Resolution};
use crate::pipeline::check::card_targets;
use crate::pipeline::{cached_artifact, claim, must_be_folder};
use serde::Serialize;

/// What `Runner::run` would do with a cell.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// It would be reported as cached.
    Keep,
    Build,
}

impl Runner<'_> {
    /// Asks what `run` asks, of the same records and the same cache of results. Makes and pulls no
    /// image.
    pub fn status(&self) -> Result<Vec<Action>> {
        if !self.plan.cells.is_empty() {
            must_be_folder(&self.plan.options.out)?;
        }
        if let Some(refusal) = self.plan.cells.iter().find_map(|cell| cell.refusal.clone()) {
            return Err(refusal);
        }
        let mut artifacts: Vec<Option<Artifact>> = Vec::new();
        for (cell, record) in self.plan.cells.iter().zip(self.kept_here()) {
            let recorded = record.and_then(|record| record.report.artifacts.into_iter().next());
            artifacts.push(recorded.or_else(|| self.cached_artifact(cell, &artifacts)));
        }
        let action = |artifact: &Option<Artifact>| match artifact {
            Some(_) => Action::Keep,
            None => Action::Build,
        };
        Ok(artifacts.iter().map(action).collect())
    }

    /// `earlier` has what the cells before this one would keep.
    fn cached_artifact(&self, cell: &Cell, earlier: &[Option<Artifact>]) -> Option<Artifact> {
        let mut built = self.plan.given.clone();
        for &need in &cell.needs {
            let recipe = &self.plan.recipes[self.plan.cells[need].recipe];
            built.insert(&recipe.name, earlier[need].clone()?);
        }
        self.with_builder(cell, |builder, recipe| {
            Ok(cached_artifact(builder, recipe, &built))
        })
        .ok()?
    }

    /// For each cell of a wheelhouse, its record if nothing has changed since, and its files are
    /// whole. `is_tested` tells whether the record has all that a card test could add.
    pub fn kept(&self, is_tested: impl Fn(&Cell, &Record) -> bool) -> Vec<Option<Record>> {
        let mut records: Vec<Option<Record>> = Vec::new();
        for (index, cell) in self.plan.cells.iter().enumerate() {
            let may_be_kept = self.plan.is_wheelhouse()
                && self.record_path(cell).exists()
                && cell.needs.iter().all(|need| records[*need].is_some())
                && self.site(cell).is_ok_and(Site::is_ready);
            let mut kept = None;
            if may_be_kept
                && let Ok(slot) = self.slot(index)
                && let Some(record) = slot.read()
                && record.is_whole()
                && self.is_current(cell, &record)
                && is_tested(cell, &record)
                && let Some(artifact) = record.report.artifacts.first()
                && claim(artifact).is_ok()
            {
                kept = Some(record.kept());
            }
            records.push(kept);
        }
        records
    }

    /// What a cell's key cannot say, since only its build shows it.
    fn is_current(&self, cell: &Cell, record: &Record) -> bool {
        let Record {
            report,
            resolutions,
            ..
        } = record;
        let has_asked_cards = || {
            self.plan
                .options_of(cell)
                .unused_targets
                .iter()
                .map(|it| &it.id)
                .eq(&report.targets)
        };
        (cell.column.is_some() || report.targets.is_empty() || has_asked_cards())
            && Resolution::all_hold(resolutions, self.plan.options.offline, self.watcher)
    }

    pub(super) fn kept_here(&self) -> Vec<Option<Record>> {
        self.kept(|cell, record| {
            let here = self.with_builder(cell, |builder, recipe| {
                Ok(card_targets(recipe, builder.engine, builder.options))
            });
            here.is_ok_and(|cards| cards.is_subset(&record.met_cards))
        })
    }
}
