//! Waits for the jobs, with one question to Slurm at a time for all of them.

use super::ending::{Ending, ending};
use super::slurm::{self, Queue};
use super::{Submission, withdraw};
use crate::error::Result;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_secs(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// NFS may deny for a minute that a new file exists.
const PATIENCE_WITH_FOLDER: Duration = Duration::from_secs(70);
const PATIENCE_WITH_SLURM: Duration = Duration::from_secs(15 * 60);

impl Submission<'_> {
    /// Returns once no job is left. The cells that are still open then were lost.
    pub(super) fn watch(&mut self) -> Result<()> {
        let mut pause = FIRST_PAUSE;
        let mut answered = Instant::now();
        let mut silent_since = HashMap::new();
        let mut shown = String::new();
        while !self.sent.is_empty() {
            std::thread::sleep(pause);
            pause = (pause + pause / 4).min(LONGEST_PAUSE);
            let status = match slurm::queue() {
                Ok(queue) => {
                    answered = Instant::now();
                    for index in Vec::from_iter(self.sent.keys().copied()) {
                        self.collect(index, &queue, &mut silent_since)?;
                    }
                    self.status(&queue)
                }
                Err(error) if answered.elapsed() > PATIENCE_WITH_SLURM => {
                    return Err(error.hint(
                        "the jobs go on. Once `squeue` answers, the same command picks them up.",
                    ));
                }
                Err(_) => "waiting for Slurm to answer".into(),
            };
            if status != shown && !self.sent.is_empty() {
                self.runner.watcher.stage(&status);
                shown = status;
            }
        }
        Ok(())
    }

    /// Takes in the cell's jobs that have ended.
    fn collect(
        &mut self,
        index: usize,
        queue: &Queue,
        silent_since: &mut HashMap<usize, Instant>,
    ) -> Result<()> {
        let places = &self.sent[&index];
        let place = places[0].clone();
        let has_next = places.len() > 1;
        let element = queue.get(&place.in_queue());
        if element.is_some_and(slurm::Element::is_active) {
            return Ok(());
        }
        let cell = &self.runner.plan.cells[index];
        match ending(&place, element, self.runner.slot(index)?.read()) {
            Ending::Recorded(record) if record.awaits_card && has_next => {
                self.sent.entry(index).or_default().remove(0).withdraw();
                return self.collect(index, queue, silent_since);
            }
            Ending::Recorded(record) if !record.awaits_card => self.finish(index, *record),
            Ending::Silent(_)
                if silent_since
                    .entry(index)
                    .or_insert_with(Instant::now)
                    .elapsed()
                    < PATIENCE_WITH_FOLDER =>
            {
                return Ok(());
            }
            Ending::Failed(error) | Ending::Silent(error) => self.fail(index, error),
            Ending::Lost | Ending::Recorded(_) => match self.failed_need(index) {
                Some(error) => self.fail(index, error),
                None => self
                    .runner
                    .watcher
                    .note(&format!("{}: its job was lost", cell.name)),
            },
        }
        withdraw(&self.sent.remove(&index).unwrap_or_default(), queue);
        Ok(())
    }

    fn status(&self, queue: &Queue) -> String {
        let elements = self
            .sent
            .values()
            .filter_map(|places| queue.get(&places[0].in_queue()));
        let waiting: Vec<_> = elements.filter(|it| it.state == "PENDING").collect();
        let reasons: BTreeSet<_> = waiting
            .iter()
            .map(|it| it.reason.as_str())
            .filter(|it| *it != "None")
            .collect();
        let reasons = Some(Vec::from_iter(reasons).join(", ")).filter(|it| !it.is_empty());
        format!(
            "{} of {} done, {} running, {} waiting{}",
            self.records.iter().flatten().count(),
            self.records.len(),
            self.sent.len() - waiting.len(),
            waiting.len(),
            reasons.map(|it| format!(" ({it})")).unwrap_or_default()
        )
    }
}
