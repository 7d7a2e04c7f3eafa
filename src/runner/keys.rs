//! Gathers the inputs of a wheelhouse's cells. Each toolchain and source is looked at once, and
//! only when asked for.

use super::state::Key;
use super::{Cell, OfCell, Runner, Slot};
use crate::emulation::Emulation;
use crate::error::Result;
use crate::pipeline::Options;
use crate::pipeline::key::{self, Inputs};
use crate::source::{Fetcher, Omitted};
use crate::system::delivery::OWN_FOLDER;
use crate::system::{digest, file_name};
use std::path::PathBuf;

fn once(key: &Key, compute: impl FnOnce() -> Result<String>) -> Result<&String> {
    key.get_or_init(compute).as_ref().map_err(Clone::clone)
}

impl Runner<'_> {
    fn toolchain_stamp(&self, cell: &Cell) -> Result<&String> {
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
                stamp,
            )))
        })
    }

    /// A folder or a branch is known by what it holds now. None for a pinned source.
    fn source_key(&self, index: usize) -> Result<Option<&str>> {
        let recipe = &self.plan.recipes[index];
        let options = &self.plan.options;
        if recipe.source.is_pinned() && recipe.extra_sources.iter().all(|it| it.source.is_pinned())
        {
            return Ok(None);
        }
        let key = once(&self.keys.sources[index], || {
            let fetcher =
                Fetcher::without_toolchain(options.offline, options.timeout, self.watcher);
            let tree = fetcher.tree_of(recipe, &Omitted::of(recipe, &options.out))?;
            key::of_source(recipe, &tree)
        })?;
        Ok(Some(key))
    }

    /// It is known before the cell's needs are built, and on a machine that lacks the card.
    fn key(&self, index: usize) -> Result<&String> {
        let cell = &self.plan.cells[index];
        once(&self.keys.cells[index], || {
            let needs = cell.needs.iter().map(|need| self.key(*need).cloned());
            let options = self.plan.options_of(cell);
            let inputs = Inputs {
                needs: needs.collect::<Result<_>>()?,
                program: once(&self.keys.program, || key::of_program(&self.plan.rules))?,
                toolchain: &self.site(cell)?.toolchain,
                toolchain_stamp: Some(self.toolchain_stamp(cell)?),
                recipe: &self.plan.recipes[cell.recipe],
                source: self.source_key(cell.recipe)?,
                options: &options,
                card: options.emulation.as_ref().map(Emulation::key).transpose()?,
            };
            Ok(inputs.key())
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
