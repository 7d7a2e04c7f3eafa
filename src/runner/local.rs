//! Builds the cells on this machine.

use super::{OfCell, Record, Runner};
use crate::compile::MEMORY_PER_JOB;
use crate::error::Result;
use crate::pipeline::Built;
use crate::system;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

/// A typical extension keeps about this many cores busy; more are better spent on the next.
const JOBS_PER_BUILD: u32 = 4;

/// How the machine is divided.
#[derive(Clone, Copy)]
struct Shares {
    builds: u32,
    /// Of all the builds together.
    jobs: u32,
}

impl Runner<'_> {
    /// Returns a record for each cell. A failure ends only the cells that need the failed one.
    pub fn run(&self) -> Vec<Record> {
        self.build_here(self.kept_here())
    }

    fn shares(&self, open: &[usize]) -> Shares {
        let options = &self.plan.options;
        let cores = std::thread::available_parallelism().map_or(1, |it| it.get() as u32);
        let memory = options
            .memory
            .into_iter()
            .chain(system::free_memory())
            .min()
            .unwrap_or(0);
        let jobs = options
            .jobs
            .unwrap_or(cores.min((memory / MEMORY_PER_JOB) as u32));
        // The host has one work folder, and a remote engine's size is not this machine's.
        let mut engines = open
            .iter()
            .flat_map(|index| self.site(&self.plan.cells[*index]))
            .map(|site| &site.engine);
        let takes_turns = !self.plan.is_wheelhouse()
            || options.plain
            || engines.any(|engine| engine.images().is_none() || !engine.is_local());
        Shares {
            builds: if takes_turns {
                1
            } else {
                (jobs / JOBS_PER_BUILD).min(open.len() as u32).max(1)
            },
            jobs,
        }
    }

    fn build_cell(&self, index: usize, built: &Built, shares: Shares) -> Result<Record> {
        let plan = self.plan;
        let cell = &plan.cells[index];
        let recipe = &plan.recipes[cell.recipe];
        let mut options = plan.options_of(cell);
        if shares.builds > 1 {
            options.jobs = Some(shares.jobs / shares.builds);
            options.memory = options.memory.map(|bytes| bytes / u64::from(shares.builds));
        }
        let slot = plan.is_wheelhouse().then(|| self.slot(index)).transpose()?;
        self.watcher.started(
            &cell.name,
            recipe,
            &plan.setups[cell.setup].name,
            &options.targets,
        );
        let observer = OfCell(&cell.name, self.watcher);
        let builder = self.site(cell)?.builder(&plan.rules, &options, &observer);
        let record = match &cell.refusal {
            Some(refusal) => self.failure(cell, refusal.clone()),
            None => Record::of_build(&builder, recipe, built),
        };
        if let Some(slot) = slot {
            slot.write(&record)?;
        }
        Ok(record)
    }

    /// `kept` has a place for each of the plan's first cells, and the records of those that stay as
    /// they are.
    pub(super) fn build_here(&self, kept: Vec<Option<Record>>) -> Vec<Record> {
        let open: Vec<_> = (0..kept.len())
            .filter(|index| kept[*index].is_none())
            .collect();
        let shares = self.shares(&open);
        let records: Vec<_> = kept
            .into_iter()
            .map(|it| it.map_or_else(OnceLock::new, OnceLock::from))
            .collect();
        let next = AtomicUsize::new(0);
        let telling = Mutex::new(());
        let work = || {
            while let Some(&index) = open.get(next.fetch_add(1, Ordering::Relaxed)) {
                let cell = &self.plan.cells[index];
                let mut built = self.plan.given.clone();
                for &need in &cell.needs {
                    built.add(&records[need].wait().report);
                }
                let record = self
                    .build_cell(index, &built, shares)
                    .unwrap_or_else(|error| self.failure(cell, error));
                let _turn = telling.lock();
                self.watcher
                    .finished(&cell.name, &records[index].get_or_init(|| record).report);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..shares.builds {
                scope.spawn(work);
            }
            work();
        });
        records
            .into_iter()
            .filter_map(OnceLock::into_inner)
            .collect()
    }
}
