//! Fetches what the open cells need, since compute nodes are offline, and sends them.

use super::arrays::{Array, arrays};
use super::job_file::{JobFile, Place};
use super::task::Task;
use super::{Submission, open_cells, slurm};
use crate::error::{Error, Result};
use crate::model::{Fix, Recipe, Secrets};

use crate::pipeline::prepare::unmet_need;
use crate::system::folders;
use std::collections::{BTreeMap, BTreeSet, HashMap};

impl Submission<'_> {
    pub(super) fn failed_need(&self, index: usize) -> Option<Error> {
        let plan = self.runner.plan;
        let cell = &plan.cells[index];
        let mut records = cell
            .needs
            .iter()
            .filter_map(|need| self.records[*need].as_ref());
        records
            .find(|it| it.has_failed())
            .map(|need| unmet_need(&plan.recipes[cell.recipe], &need.report.recipe))
    }

    /// With each source as it is now, whatever becomes of a folder or a branch while the job waits.
    fn fetched_tasks(&mut self) -> BTreeMap<usize, Task> {
        let mut tasks = BTreeMap::new();
        let mut fetched = HashMap::new();
        let mut unsent = open_cells(&self.records);
        unsent.retain(|index| !self.sent.contains_key(index));
        for index in unsent {
            match self.fetched_task(index, &mut fetched) {
                Ok(task) => _ = tasks.insert(index, task),
                Err(error) => self.fail(index, error),
            }
        }
        tasks
    }

    /// `fetched` has the recipes whose sources are in the store, by recipe and toolchain.
    fn fetched_task(
        &self,
        index: usize,
        fetched: &mut HashMap<(usize, usize), Result<Recipe>>,
    ) -> Result<Task> {
        if let Some(error) = self.failed_need(index) {
            return Err(error);
        }
        let cell = &self.runner.plan.cells[index];
        let mut task = Task::of(self.runner, index)?;
        let fetch = || self.runner.fetch(cell)?.stored(&task.recipe);
        task.recipe = fetched
            .entry((cell.recipe, cell.setup))
            .or_insert_with(fetch)
            .clone()?;
        task.options.offline = true;
        task.options.shared_claims = Some(self.spool.claims_of(&cell.name));
        Ok(task)
    }

    fn job_file(&self, array: &Array, task: &Task) -> JobFile {
        let rules = &self.runner.plan.rules;
        let named = rules
            .shims
            .iter()
            .filter(|(name, _)| task.recipe.fixes.contains(&Fix::Shim((*name).clone())));
        let shims = named
            .map(|(name, shim)| (name.clone(), shim.clone()))
            .collect();
        JobFile {
            step: array.step,
            task: task.clone(),
            language: rules.language,
            shims,
            cache: folders::cache(),
            lacks_secrets: false,
        }
    }

    /// No job may replace a result that is there already, and stays.
    fn claim_finished(&self) -> Result<()> {
        for (cell, record) in self.runner.plan.cells.iter().zip(&self.records) {
            if let Some(artifact) = record.as_ref().and_then(|it| it.report.artifacts.first()) {
                self.spool.claims_of(&cell.name).claim(artifact)?;
            }
        }
        Ok(())
    }

    pub(super) fn submit(&mut self) -> Result<()> {
        let tasks = self.fetched_tasks();
        if tasks.is_empty() {
            return Ok(());
        }
        let size = slurm::array_size();
        if size == 0 {
            return Err(Error::environment(
                "this Slurm allows no job arrays: its MaxArraySize is 0",
            )
            .hint("drop --slurm, and run the command inside one job."));
        }
        self.runner.watcher.stage("submitting");
        self.claim_finished()?;
        let active = slurm::queue()?
            .into_iter()
            .filter(|(_, element)| element.is_active());
        let mut ids: HashMap<_, _> = active
            .map(|((name, _), element)| (name, element.array_id))
            .collect();
        // From here on, a cell's record is the work of these jobs.
        for task in tasks.values() {
            let _ = std::fs::remove_file(&task.slot.path);
        }
        for mut array in arrays(
            self.runner.plan,
            self.settings,
            &Vec::from_iter(tasks.keys().copied()),
            size,
        ) {
            array.cells.retain(|index| self.records[*index].is_none());
            let cells = array
                .cells
                .iter()
                .flat_map(|index| self.runner.plan.cells[*index].needs.iter().chain([index]));
            let earlier = cells.filter_map(|index| self.sent.get(index)?.last());
            let after: BTreeSet<_> = earlier
                .filter_map(|place| ids.get(&place.in_queue().0))
                .map(String::as_str)
                .collect();
            let job_files: Vec<_> = array
                .cells
                .iter()
                .map(|index| self.job_file(&array, &tasks[index]))
                .collect();
            let Some(JobFile { task, .. }) = job_files.first() else {
                continue;
            };
            let mut secrets = Secrets::among(&task.recipe.env, &task.options.env);
            let places = self.spool.write(&array.recipe, &job_files, &mut secrets)?;
            match self
                .spool
                .submit(&places, &array.request, &Vec::from_iter(after), &secrets)
            {
                Ok(id) => {
                    let what = if array.is_card_test {
                        "card tests"
                    } else {
                        "builds"
                    };
                    self.runner.watcher.note(&format!(
                        "job {id}: the {what} of {} ({})",
                        array.recipe,
                        places.len()
                    ));
                    ids.insert(places[0].in_queue().0, id);
                    for (index, place) in array.cells.iter().zip(places) {
                        self.sent.entry(*index).or_default().push(place);
                    }
                }
                Err(error) => self.refused(&array, &places, error)?,
            }
        }
        Ok(())
    }

    /// Other arrays go on. With none sent, the request itself is the likely fault.
    fn refused(&mut self, array: &Array, places: &[Place], error: Error) -> Result<()> {
        for place in places {
            place.withdraw();
        }
        if self.sent.is_empty() && array.request == self.settings.request(array.step, &[]) {
            return Err(error);
        }
        let builds: Vec<_> = array
            .cells
            .iter()
            .filter_map(|index| self.sent.remove(index))
            .flatten()
            .collect();
        super::withdraw(&builds, &slurm::queue().unwrap_or_default());
        for index in &array.cells {
            self.fail(*index, error.clone());
        }
        Ok(())
    }
}
