//! What each job asks Slurm for.

use super::job_file::Step;
use crate::error::{Error, Result};
use crate::model::Target;
use crate::runner::{Cell, Plan};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::num::NonZeroU32;

/// The `[slurm]` table of a matrix file, format 1. Flags give one too.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct SlurmSettings {
    pub partition: Option<String>,
    pub account: Option<String>,
    pub time: Option<String>,
    pub memory: Option<String>,
    pub cpus: Option<NonZeroU32>,
    pub gres: Option<String>,
    pub gres_for_all: bool,
    pub sbatch_args: Vec<String>,
    /// Once the file is read, by target.
    pub card: BTreeMap<String, Resources>,
}

/// Where the jobs that need one kind of card run.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Resources {
    pub partition: Option<String>,
    pub gres: Option<String>,
}

/// Slurm's own forms pass as they are; `2h` and `90m` become minutes.
fn time_limit(text: &str) -> String {
    let is_slurms = text
        .chars()
        .all(|it| it.is_ascii_digit() || ":-".contains(it));
    let parsed = humantime::parse_duration(text).ok().filter(|_| !is_slurms);
    parsed.map_or_else(
        || text.into(),
        |time| time.as_secs().div_ceil(60).to_string(),
    )
}

impl SlurmSettings {
    pub(super) fn check(&self) -> Result<()> {
        if self.gres_for_all
            && self.gres.is_none()
            && self.card.values().all(|it| it.gres.is_none())
        {
            return Err(
                Error::usage("every job is to ask for a card, and no gres says how")
                    .hint("add --gres dcu:1."),
            );
        }
        Ok(())
    }

    fn of_card(&self, targets: &[Target]) -> (Option<&String>, Option<&String>) {
        let own = targets.iter().find_map(|target| self.card.get(&target.id));
        let partition = own
            .and_then(|it| it.partition.as_ref())
            .or(self.partition.as_ref());
        (
            partition,
            own.and_then(|it| it.gres.as_ref()).or(self.gres.as_ref()),
        )
    }

    /// These win over the file's.
    pub fn over(self, file: Self) -> Self {
        Self {
            partition: self.partition.or(file.partition),
            account: self.account.or(file.account),
            time: self.time.or(file.time),
            memory: self.memory.or(file.memory),
            cpus: self.cpus.or(file.cpus),
            gres: self.gres.or(file.gres),
            gres_for_all: self.gres_for_all || file.gres_for_all,
            sbatch_args: [file.sbatch_args, self.sbatch_args].concat(),
            card: file.card,
        }
    }

    /// Whether the cell has a card test, and a job can ask for its card.
    pub(super) fn tests_on_card(&self, plan: &Plan, cell: &Cell) -> bool {
        let has_test = plan.options.card_test && plan.recipes[cell.recipe].has_card_test();
        has_test && self.of_card(plan.targets(cell)).1.is_some()
    }

    /// Arguments for sbatch.
    pub(super) fn request(&self, step: Step, targets: &[Target]) -> Vec<String> {
        let needs_card = step == Step::CardTest || self.gres_for_all;
        let (partition, gres) = if needs_card {
            self.of_card(targets)
        } else {
            (self.partition.as_ref(), None)
        };
        let flags = [
            ("partition", partition.cloned()),
            ("account", self.account.clone()),
            ("time", self.time.as_deref().map(time_limit)),
            ("mem", self.memory.clone()),
            (
                "cpus-per-task",
                self.cpus
                    .filter(|_| step != Step::CardTest)
                    .map(|it| it.to_string()),
            ),
            ("gres", gres.cloned()),
        ];
        let flags = flags
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value?)));
        flags.chain(self.sbatch_args.clone()).collect()
    }
}
