//! The flags of `build --slurm`, and the hidden command that its jobs run.

use super::console::Console;
use super::narrator::{Narrator, Voice};
use crate::cluster::{JobFile, SlurmSettings};
use crate::error::Result;
use crate::pipeline::Options;
use crate::runner::Watcher;
use std::path::Path;

#[derive(clap::Args)]
pub struct Flags {
    /// Fetch here, and build in job arrays. --jobs and --memory are then those of each job
    #[arg(long)]
    slurm: bool,
    /// The partition of the jobs
    #[arg(long, value_name = "NAME", requires = "slurm")]
    partition: Option<String>,
    /// The account that pays for them
    #[arg(long, value_name = "NAME", requires = "slurm")]
    account: Option<String>,
    /// The time limit of each, such as 2:00:00 or 2h
    #[arg(long, value_name = "TIME", requires = "slurm")]
    time: Option<String>,
    /// How a card test asks for a card, such as dcu:1 [default: no card tests]
    #[arg(long, value_name = "GRES", requires = "slurm")]
    gres: Option<String>,
    /// Ask for a card in every job, as some sites require
    #[arg(long, requires = "slurm")]
    gres_for_all: bool,
    /// Another argument for sbatch, such as --qos=low; repeatable
    #[arg(
        long,
        value_name = "ARG",
        allow_hyphen_values = true,
        requires = "slurm"
    )]
    sbatch_arg: Vec<String>,
}

impl Flags {
    /// None without --slurm.
    pub fn settings(&self, options: &Options) -> Option<SlurmSettings> {
        self.slurm.then(|| SlurmSettings {
            partition: self.partition.clone(),
            account: self.account.clone(),
            time: self.time.clone(),
            memory: options.memory.map(|bytes| format!("{}M", bytes >> 20)),
            cpus: options.jobs.and_then(std::num::NonZeroU32::new),
            gres: self.gres.clone(),
            gres_for_all: self.gres_for_all,
            sbatch_args: self.sbatch_arg.clone(),
            card: Default::default(),
        })
    }
}

pub fn run_job_file(path: &Path, console: &Console) -> Result<u8> {
    let job_file = JobFile::read_whole(path)?;
    let rules = &job_file.rules()?;
    let name = job_file.task.name.clone();
    let narrator = Narrator {
        console,
        rules,
        json: false,
        voice: Voice::OneOfMany,
    };
    let Some(record) = job_file.run(rules, &narrator)? else {
        return Ok(0);
    };
    narrator.finished(&name, &record.report);
    Ok(record.has_failed().into())
}
