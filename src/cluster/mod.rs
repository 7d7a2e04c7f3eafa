//! Builds a wheelhouse on a Slurm cluster: fetches here, sends job arrays, and waits for their
//! records.

mod arrays;
mod ending;
mod job_file;
mod settings;
mod slurm;
mod spool;
mod submit;
mod task;
mod watch;

pub use arrays::Array;
pub use job_file::JobFile;
pub use settings::{Resources, SlurmSettings};

use crate::error::{Error, Result};
use crate::runner::{Action, Record, Runner};
use crate::system::cleanup;
use job_file::Place;
use spool::Spool;
use std::collections::{BTreeMap, HashMap};

/// How often a cell is sent. Within each, Slurm itself requeues a job that it lost.
const ROUNDS: usize = 3;

struct Submission<'a> {
    runner: &'a Runner<'a>,
    settings: &'a SlurmSettings,
    spool: Spool,
    records: Vec<Option<Record>>,
    /// By cell, its job files whose jobs have not been seen to end, in their order.
    sent: BTreeMap<usize, Vec<Place>>,
}

fn open_cells(records: &[Option<Record>]) -> Vec<usize> {
    (0..records.len())
        .filter(|index| records[*index].is_none())
        .collect()
}

/// The cells that need no job.
fn kept(runner: &Runner, settings: &SlurmSettings) -> Vec<Option<Record>> {
    runner.kept(|cell, record| {
        !record.met_cards.is_empty() || !settings.tests_on_card(runner.plan, cell)
    })
}

/// What `build` would do with each cell, and what it would send.
pub fn status(runner: &Runner, settings: &SlurmSettings) -> Result<(Vec<Action>, Vec<Array>)> {
    settings.check()?;
    let kept = kept(runner, settings);
    let actions = kept.iter().map(|record| {
        if record.is_some() {
            Action::Keep
        } else {
            Action::Build
        }
    });
    Ok((
        actions.collect(),
        arrays::arrays(
            runner.plan,
            settings,
            &open_cells(&kept),
            slurm::array_size(),
        ),
    ))
}

/// `tell` gets the reason if Ctrl-C cannot cancel the jobs.
pub fn build(
    runner: &Runner,
    settings: &SlurmSettings,
    tell: impl FnOnce(String) + Send + 'static,
) -> Result<Vec<Record>> {
    settings.check()?;
    slurm::must_be_here()?;
    let (spool, left) = Spool::open(&runner.state())?;
    let cancel = spool.cancelling();
    let _armed = cleanup::on_ctrl_c(move || {
        tell(cancel().map_or_else(
            |it| format!("the jobs may still run: {}", it.message),
            |()| "cancelled the jobs".into(),
        ))
    });
    let mut submission = Submission {
        runner,
        settings,
        spool,
        records: kept(runner, settings),
        sent: BTreeMap::new(),
    };
    submission.pick_up(left)?;
    for _ in 0..ROUNDS {
        submission.submit()?;
        submission.watch()?;
    }
    for index in open_cells(&submission.records) {
        let error = Error::environment(format!(
            "its job, or that of a recipe that it needs, was lost {ROUNDS} times"
        ));
        submission.fail(
            index,
            error.hint("`sinfo -R` lists the nodes that are down. Run the same command again."),
        );
    }
    Ok(submission.records.into_iter().flatten().collect())
}

impl Submission<'_> {
    /// Takes over the jobs of an earlier login, and cancels those whose inputs have changed since.
    fn pick_up(&mut self, left: Vec<(Place, JobFile)>) -> Result<()> {
        let cells = &self.runner.plan.cells;
        let by_name: HashMap<_, _> = cells
            .iter()
            .enumerate()
            .map(|(index, cell)| (&cell.name, index))
            .collect();
        let mut outdated = Vec::new();
        for (place, JobFile { task, .. }) in left {
            // Another matrix may share the folder.
            let Some(&index) = by_name.get(&task.name) else {
                continue;
            };
            match self.runner.slot(index) {
                Ok(slot) if slot != task.slot => outdated.push(place),
                Ok(_) => {
                    self.records[index] = None;
                    self.sent.entry(index).or_default().push(place);
                }
                Err(_) => {}
            }
        }
        for places in self.sent.values_mut() {
            places.sort_by_key(|place| place.step);
        }
        if !self.sent.is_empty() {
            self.runner.watcher.note(&format!(
                "picked up the jobs of {} builds from an earlier run",
                self.sent.len()
            ));
        }
        if !outdated.is_empty() {
            withdraw(&outdated, &slurm::queue()?);
        }
        Ok(())
    }

    fn finish(&mut self, index: usize, record: Record) {
        self.runner
            .watcher
            .finished(&self.runner.plan.cells[index].name, &record.report);
        self.records[index] = Some(record);
    }

    fn fail(&mut self, index: usize, error: Error) {
        self.finish(
            index,
            self.runner.failure(&self.runner.plan.cells[index], error),
        );
    }
}

/// A job that the cancelling misses finds no job file, and ends at once.
fn withdraw(places: &[Place], queue: &slurm::Queue) {
    let active = places
        .iter()
        .filter_map(|place| queue.get(&place.in_queue()))
        .filter(|it| it.is_active());
    let _ = slurm::cancel(active.map(slurm::Element::id).collect());
    for place in places {
        place.withdraw();
    }
}
