//! What became of a cell. It outlives the build, its log and its job; one that cannot be read is
//! made again.

use crate::artifact::{self, Inspection};
use crate::error::Result;
use crate::model::{Attempt, Recipe, Report, Resolution, Status};
use crate::pipeline::check::card_targets;
use crate::pipeline::{self, Builder, Built};
use crate::system::digest;
use crate::system::scratch::{cached_json, save_json};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, VecDeque};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
/// Wavefronts for each SIMD, at which it has little to run while one waits for memory.
const LOW_OCCUPANCY: u64 = 2;
const KEPT_KERNELS: usize = 20;
const KEPT_LINES: usize = 30;
const KEPT_LINE_CHARS: usize = 400;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub report: Report,
    #[serde(default)]
    pub resolutions: Vec<Resolution>,
    /// The targets of the cards on which the card test had its turn.
    pub met_cards: BTreeSet<String>,
    /// The artifact is held back until its card test has run.
    pub awaits_card: bool,
    /// It did not run, for want of what it needs.
    pub was_blocked: bool,
    /// Parts of the logs of failed attempts, by attempt.
    pub excerpts: Vec<String>,
    /// The worst of the kernels that spill or have low occupancy, and the number of all such.
    pub kernels: Vec<SlowKernel>,
    pub slow_kernels: usize,
}

#[derive(Serialize, Deserialize)]
pub struct SlowKernel {
    name: String,
    target: String,
    vgprs: u64,
    lds_bytes: u64,
    spills: u64,
    occupancy: Option<u64>,
}

/// Where a cell's record lies, and what it must be of.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub path: PathBuf,
    pub key: String,
    /// Where the artifacts go. A record moves with that folder.
    pub out: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Stored<R> {
    format: u32,
    key: String,
    out: PathBuf,
    record: R,
}

impl Slot {
    pub fn read(&self) -> Option<Record> {
        let Stored {
            format,
            key,
            out,
            mut record,
        } = cached_json::<Stored<Record>>(&self.path)?;
        for artifact in &mut record.report.artifacts {
            if let Ok(inside) = Path::new(&artifact.path).strip_prefix(&out) {
                artifact.path = self.out.join(inside).display().to_string();
            }
        }
        (format == FORMAT && key == self.key).then_some(record)
    }

    pub fn write(&self, record: &Record) -> Result<()> {
        save_json(
            &self.path,
            &Stored {
                format: FORMAT,
                key: self.key.clone(),
                out: self.out.clone(),
                record,
            },
        )
    }
}

impl Record {
    pub fn of(report: Report) -> Self {
        Self {
            resolutions: report.resolutions.clone(),
            report,
            met_cards: BTreeSet::new(),
            awaits_card: false,
            was_blocked: false,
            excerpts: Vec::new(),
            kernels: Vec::new(),
            slow_kernels: 0,
        }
    }

    /// Builds, here or in a job. Only a wheelhouse has pages, which show logs and kernels.
    pub fn of_build(builder: &Builder, recipe: &Recipe, built: &Built) -> Self {
        let record = Self::of(pipeline::build(builder, recipe, built));
        if builder.options.wheelhouse.is_none() {
            return record;
        }
        let report = &record.report;
        let inspection = report
            .artifacts
            .first()
            .and_then(|it| artifact::inspect(it.path.as_ref()).ok());
        let mut kernels = inspection.as_ref().map(slow_kernels).unwrap_or_default();
        let slow_kernels = kernels.len();
        kernels.truncate(KEPT_KERNELS);
        let has_compiled =
            report.error.is_none() || report.checks.iter().any(|it| it.name == "install");
        let last = report.attempts.len().saturating_sub(has_compiled.into());
        let excerpts = report.attempts[..last].iter().map(excerpt).collect();
        Self {
            met_cards: card_targets(recipe, builder.engine, builder.options),
            excerpts,
            kernels,
            slow_kernels,
            ..record
        }
    }

    pub fn has_failed(&self) -> bool {
        self.report.status == Status::Failed
    }

    pub(super) fn is_whole(&self) -> bool {
        let mut artifacts = self.report.artifacts.iter();
        !self.has_failed()
            && !self.awaits_card
            && artifacts
                .all(|it| digest::of_file(it.path.as_ref()).is_ok_and(|sha256| sha256 == it.sha256))
    }

    /// It keeps what its build found, for the report.
    pub(super) fn kept(mut self) -> Self {
        self.report.status = Status::Cached;
        self
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(KEPT_LINE_CHARS).collect()
}

fn slow_kernels(inspection: &Inspection) -> Vec<SlowKernel> {
    let objects = inspection
        .libraries
        .iter()
        .flat_map(|library| &library.code_objects);
    let all = objects.flat_map(|object| {
        object.kernels.iter().map(|kernel| SlowKernel {
            name: shortened(&kernel.name),
            target: object.target.clone(),
            vgprs: kernel.vgprs,
            lds_bytes: kernel.lds_bytes,
            spills: kernel.vgpr_spills.saturating_add(kernel.sgpr_spills),
            occupancy: kernel.occupancy,
        })
    });
    let mut slow: Vec<_> = all
        .filter(|it| it.spills > 0 || it.occupancy.is_some_and(|it| it <= LOW_OCCUPANCY))
        .collect();
    slow.sort_by_key(|kernel| (std::cmp::Reverse(kernel.spills), kernel.occupancy));
    slow
}

/// The lines around the first finding, or else the last ones.
fn excerpt(attempt: &Attempt) -> String {
    let end = attempt.findings.first().map_or(usize::MAX, |finding| {
        finding.line as usize + KEPT_LINES * 2 / 3
    });
    lines_before(attempt.log.as_ref(), end)
}

pub fn lines_before(log: &Path, end: usize) -> String {
    let mut kept = VecDeque::new();
    let lines = std::fs::File::open(log)
        .into_iter()
        .flat_map(|file| BufReader::new(file).split(b'\n'));
    for line in lines.map_while(std::io::Result::ok).take(end) {
        kept.push_back(line);
        kept.drain(..kept.len().saturating_sub(KEPT_LINES));
    }
    kept.iter()
        .map(|line| shortened(&String::from_utf8_lossy(line)))
        .collect::<Vec<_>>()
        .join("\n")
}
