//! One element of a job array: a file on the shared folder, which lies there until the job's end is
//! known. The array has the name of its files' folder, so a later login finds its jobs with no id
//! written down.

use super::task::Task;
use crate::error::{Cause, Error, Result};
use crate::model::{Secrets, Shim, SlurmJob, with_secrets_exposed};
use crate::rules::{Language, Rules};
use crate::runner::{Record, Watcher};
use crate::system::scratch::{cached_json, save_json};
use crate::system::variable;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const ENDING: &str = "ticket";
/// The variable in which Slurm hands a job what its job file has marks for.
pub const SECRETS: &str = "DCUFORGE_TICKET_SECRETS";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Step {
    Build,
    BuildForTest,
    CardTest,
}

/// Only the copy of dcuforge that wrote a job file runs it.
#[derive(Serialize, Deserialize)]
pub struct JobFile {
    pub step: Step,
    pub task: Task,
    pub language: Language,
    /// Those that the recipe names, which a bundle may have brought.
    pub shims: BTreeMap<String, Shim>,
    /// The login node's.
    pub cache: PathBuf,
    /// Whether marks stand in the place of its secrets.
    #[serde(default)]
    pub lacks_secrets: bool,
}

/// Where a job file lies.
#[derive(Clone)]
pub struct Place {
    pub folder: PathBuf,
    pub index: usize,
    pub step: Step,
}

impl Place {
    pub fn in_queue(&self) -> (String, usize) {
        (
            self.folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            self.index,
        )
    }

    pub fn file(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.index))
    }

    pub fn withdraw(&self) {
        let _ = std::fs::remove_file(self.file(ENDING));
    }
}

fn number(name: &str) -> Option<u64> {
    variable(name)?.parse().ok().filter(|it| *it > 0)
}

fn unseen(what: &str) -> Error {
    Error::environment(format!(
        "the compute node cannot see {what}, which the login node has"
    ))
    .hint(
        "DCUFORGE_CACHE_DIR and APPTAINER_CACHEDIR must be shared folders, and the toolchain \
         the same on both.",
    )
}

impl JobFile {
    pub fn read(path: &Path) -> Result<Self> {
        cached_json(path).ok_or_else(|| {
            Error::usage(format!("there is no job file at {}", path.display()))
                .hint("`build --slurm` writes them.")
        })
    }

    /// `secrets` gains those that have no name yet.
    pub fn write(&self, path: &Path, secrets: &mut Secrets) -> Result<()> {
        let whole =
            with_secrets_exposed(|| serde_json::to_value(self)).map_err(std::io::Error::from)?;
        let mut stored = secrets.conceal(&whole)?;
        stored["lacks_secrets"] = (stored != whole).into();
        save_json(path, &stored)
    }

    /// For the job, whose environment has the secrets.
    pub fn read_whole(path: &Path) -> Result<Self> {
        let job_file = Self::read(path)?;
        match variable(SECRETS).and_then(|json| serde_json::from_str::<Secrets>(&json).ok()) {
            Some(secrets) => Ok(Self {
                lacks_secrets: false,
                ..secrets.reveal(&job_file)?
            }),
            None => Ok(job_file),
        }
    }

    pub fn rules(&self) -> Result<Rules> {
        let mut rules = Rules::load(self.language)?;
        rules.shims.extend(self.shims.clone());
        Ok(rules)
    }

    /// Not every site confines a job to what it was given.
    fn keep_to_allocation(&mut self) {
        let options = &mut self.task.options;
        let cpus = number("SLURM_CPUS_ON_NODE");
        let per_cpu = number("SLURM_MEM_PER_CPU")
            .zip(cpus)
            .map(|(each, cpus)| each * cpus);
        let fitting = number("SLURM_MEM_PER_NODE")
            .or(per_cpu)
            .map(|it| (it << 20) / crate::compile::MEMORY_PER_JOB);
        options.jobs = cpus
            .into_iter()
            .chain(fitting)
            .min()
            .map(|jobs| jobs.max(1) as u32);
        options.memory = None;
    }

    /// Runs on a compute node, and leaves the cell's record. None if there was nothing to test.
    pub fn run(mut self, rules: &Rules, watcher: &dyn Watcher) -> Result<Option<Record>> {
        self.keep_to_allocation();
        let task = &self.task;
        let mut record = match self.step {
            _ if !self.cache.join("store").is_dir() => Record::of(
                task.failed(
                    Error::environment(format!(
                        "the node cannot see the cache, {}",
                        self.cache.display()
                    ))
                    .hint("set DCUFORGE_CACHE_DIR to a shared folder."),
                ),
            ),
            _ if self.lacks_secrets => Record::of(
                task.failed(
                    Error::environment(
                        "the job's environment lacks the build's secrets, which are in no file",
                    )
                    .hint("let Slurm hand the environment on: drop --export from --sbatch-arg."),
                ),
            ),
            Step::Build => task.build(rules, watcher),
            Step::BuildForTest => task.build_for_later_test(rules, watcher),
            Step::CardTest => match task.slot.read().filter(|record| record.awaits_card) {
                Some(built) => task.test(built, rules, watcher),
                None => return Ok(None),
            },
        };
        if let Some(error) = &mut record.report.error
            && let Some(Cause::NotFetched(what)) = &error.cause
        {
            *error = unseen(what);
        }
        let text = |name| variable(name).unwrap_or_default();
        record.report.job.get_or_insert(SlurmJob {
            id: format!(
                "{}_{}",
                text("SLURM_ARRAY_JOB_ID"),
                text("SLURM_ARRAY_TASK_ID")
            ),
            node: text("SLURMD_NODENAME"),
            restarts: number("SLURM_RESTART_COUNT").unwrap_or(0),
        });
        task.slot.write(&record)?;
        if !record.awaits_card {
            task.drop_held_back();
        }
        Ok(Some(record))
    }
}
