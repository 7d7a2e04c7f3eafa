//! Builds the cells on this machine.

use super::{Record, Task, Wheelhouse};
use crate::compile::MEMORY_PER_JOB;
use crate::sandbox::EngineName;
use crate::system;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

/// A typical extension keeps about this many cores busy; more are better spent on the next.
const JOBS_PER_BUILD: u32 = 4;

impl Wheelhouse<'_> {
    /// How many builds run at a time, and how many compiles all of them together.
    fn shares(&self, tasks: &[&Task]) -> (u32, u32) {
        let cores = std::thread::available_parallelism().map_or(1, |it| it.get() as u32);
        let memory = self.options.memory.into_iter().chain(system::free_memory()).min().unwrap_or(0);
        let jobs = self.options.jobs.unwrap_or(cores.min((memory / MEMORY_PER_JOB) as u32));
        // The host has one work folder, and a remote engine's size is not this machine's.
        let takes_turns =
            self.options.plain || tasks.iter().any(|it| it.site.engine == EngineName::Host || !it.site.is_local);
        (if takes_turns { 1 } else { (jobs / JOBS_PER_BUILD).min(tasks.len() as u32).max(1) }, jobs)
    }

    /// `current` has the cells that stay as they are.
    pub fn build_here(&self, current: Vec<Option<Record>>) -> Vec<Record> {
        let open: Vec<_> = (0..current.len()).filter(|index| current[*index].is_none()).collect();
        let tasks: Vec<_> = open.iter().map(|index| self.task(*index)).collect();
        let (builds, jobs) = self.shares(&tasks.iter().flatten().collect::<Vec<_>>());
        let records: Vec<_> = current.into_iter().map(|it| it.map_or_else(OnceLock::new, OnceLock::from)).collect();
        let (next, telling) = (AtomicUsize::new(0), Mutex::new(()));

        let run = |index: usize, mut task: Task| {
            if builds > 1 {
                task.options.jobs = Some(jobs / builds);
                task.options.memory = task.options.memory.map(|bytes| bytes / u64::from(builds));
            }
            let met_card = self.wants_card(&self.plan.cells[index]) && task.site.is_local;
            let record = Record { met_card, ..task.build(self.rules, self.watcher) };
            task.slot.write(&record).map(|()| record)
        };
        let work = || {
            loop {
                let turn = next.fetch_add(1, Ordering::Relaxed);
                let Some((&index, task)) = open.get(turn).zip(tasks.get(turn)) else { return };
                let cell = &self.plan.cells[index];
                cell.needs.iter().for_each(|need| _ = records[*need].wait());
                let record = task.clone().and_then(|task| run(index, task));
                let record = records[index].get_or_init(|| record.unwrap_or_else(|error| self.failure(cell, error)));
                let _turn = telling.lock();
                self.watcher.finished(&cell.name, &record.report);
            }
        };
        std::thread::scope(|scope| (0..builds).for_each(|_| _ = scope.spawn(work)));
        records.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}
