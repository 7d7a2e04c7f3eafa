//! What a build did: the source of both the summary and `--json`.

use super::{Check, ChosenRoute, Finding, Place, Recipe, Resolution, Target, Verdict, Warning};
use crate::error::Error;
use protocol::Width;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub recipe: String,
    /// Where its setup.py states another name than the recipe has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    pub version: Option<String>,
    pub toolchain: String,
    pub targets: Vec<String>,
    pub status: Status,
    /// The wheel cannot launch a kernel.
    pub compile_only: bool,
    pub seconds: f64,
    pub times: Times,
    pub objects: Objects,
    /// Those that the wheel was built with.
    pub fixes: Vec<String>,
    pub attempts: Vec<Attempt>,
    pub artifacts: Vec<Artifact>,
    pub inplace: Option<InPlace>,
    pub checks: Vec<Check>,
    /// The recipe's suite could not be had, so the next build must try again.
    #[serde(skip)]
    pub lacks_suite: bool,
    /// Those of its packages.
    #[serde(skip)]
    pub resolutions: Vec<Resolution>,
    /// None if the build ended before it was chosen, or has no GPU code.
    #[serde(default)]
    pub route: Option<ChosenRoute>,
    /// Set if the build script's branch for ROCm failed with no GPU code compiled.
    #[serde(skip)]
    pub may_leave_hip_route: bool,
    /// Whether the last attempt called the GPU's compiler.
    #[serde(skip)]
    pub has_compiled_for_gpu: bool,
    /// The width of a warp, if the source has a use for one.
    pub lanes: Option<Width>,
    /// The statements of inline PTX that were translated.
    #[serde(default)]
    pub ptx: Vec<Place>,
    pub warnings: Vec<Warning>,
    /// The variables that put an archive to use, each with its folder in the archive.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub exports: BTreeMap<String, String>,
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<SlurmJob>,
    #[serde(skip, default = "Instant::now")]
    started: Instant,
}

#[derive(Serialize, Deserialize)]
pub struct SlurmJob {
    pub id: String,
    pub node: String,
    pub restarts: u64,
}

/// Where the seconds went.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Times {
    /// Pulling or making it.
    pub image: f64,
    /// Starting the sandbox, probing, fetching and installing.
    pub prepare: f64,
    /// All attempts and trials.
    pub compile: f64,
    /// Packing, and the checks in a fresh sandbox.
    pub check: f64,
}

/// Those of the last attempt.
#[derive(Default, Serialize, Deserialize)]
pub struct Objects {
    pub reused: usize,
    pub compiled: usize,
    /// Of the compiled ones.
    pub with_precompiled_headers: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Built,
    Cached,
    Failed,
}

impl std::fmt::Display for Status {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(match self {
            Self::Built => "built",
            Self::Cached => "cached",
            Self::Failed => "failed",
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Attempt {
    /// Its own, then those that the trials after it brought to light.
    pub findings: Vec<Finding>,
    /// Those that it ran with.
    pub fixes: Vec<String>,
    /// The fixes that were tried after it.
    pub trials: Vec<Trial>,
    pub seconds: f64,
    pub log: String,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub kind: String,
    pub fix: String,
    pub kept: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Artifact {
    pub path: String,
    pub sha256: String,
}

impl Artifact {
    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct InPlace {
    pub copied: Vec<PathBuf>,
    /// The build made these too, and they were not overwritten.
    pub kept: Vec<PathBuf>,
    /// Where in the checkout each top-level package and module of the wheel is.
    #[serde(skip)]
    pub places: BTreeMap<String, PathBuf>,
}

impl Report {
    pub fn new(recipe: &Recipe, toolchain: &str, targets: &[Target]) -> Self {
        Self {
            recipe: recipe.name.clone(),
            package: recipe
                .package
                .clone()
                .filter(|package| *package != recipe.name),
            version: recipe.version.clone(),
            toolchain: toolchain.into(),
            targets: targets.iter().map(|target| target.id.clone()).collect(),
            status: Status::Built,
            compile_only: false,
            seconds: 0.0,
            times: Times::default(),
            objects: Objects::default(),
            started: Instant::now(),
            fixes: Vec::new(),
            attempts: Vec::new(),
            artifacts: Vec::new(),
            inplace: None,
            checks: Vec::new(),
            lacks_suite: false,
            resolutions: Vec::new(),
            route: None,
            may_leave_hip_route: false,
            has_compiled_for_gpu: false,
            lanes: None,
            ptx: Vec::new(),
            warnings: Vec::new(),
            exports: BTreeMap::new(),
            error: None,
            job: None,
        }
    }

    /// For a build that could not even begin.
    pub fn failed(recipe: &Recipe, toolchain: &str, targets: &[Target], error: Error) -> Self {
        let mut report = Self::new(recipe, toolchain, targets);
        report.fail(error);
        report
    }

    pub fn fail(&mut self, error: Error) {
        self.status = Status::Failed;
        self.error = Some(error);
        self.artifacts.clear();
    }

    /// The finding that a failed build ended on.
    pub fn cause(&self) -> Option<&Finding> {
        let attempt = self.attempts.last().filter(|_| self.error.is_some())?;
        let is_mended = |it: &&Finding| {
            attempt
                .trials
                .iter()
                .any(|trial| trial.kept && trial.kind == it.kind)
        };
        attempt
            .findings
            .iter()
            .find(|it| !is_mended(it))
            .or(attempt.findings.first())
    }

    pub fn ran_on_card(&self) -> bool {
        self.checks
            .iter()
            .any(|check| check.name == "card" && check.result != Verdict::Unknown)
    }

    /// Adds what a later test of the artifact showed, and returns its error.
    pub fn take_in(&mut self, test: Self) -> crate::error::Result<()> {
        self.checks
            .retain(|own| !test.checks.iter().any(|later| later.name == own.name));
        self.checks.extend(test.checks);
        let attempts = test.attempts.into_iter();
        self.attempts
            .extend(attempts.filter(|it| !it.findings.is_empty()));
        self.seconds += test.seconds;
        test.error.map_or(Ok(()), Err)
    }

    /// Counts the time since the last lap towards one part of the build.
    pub fn lap(&mut self, part: fn(&mut Times) -> &mut f64) {
        let before = std::mem::replace(&mut self.seconds, seconds_since(self.started));
        *part(&mut self.times) += ((self.seconds - before) * 100.0).round() / 100.0;
    }

    pub fn finish(&mut self, outcome: crate::error::Result<()>) {
        self.seconds = seconds_since(self.started);
        if let Err(error) = outcome {
            self.status = Status::Failed;
            self.error = Some(error);
        }
    }
}

impl Attempt {
    /// Adds the findings of kinds that it does not have yet.
    pub fn add_findings(&mut self, findings: &[Finding]) {
        for finding in findings {
            if !self.findings.iter().any(|known| known.kind == finding.kind) {
                self.findings.push(finding.clone());
            }
        }
    }
}

pub fn seconds_since(start: Instant) -> f64 {
    (start.elapsed().as_secs_f64() * 100.0).round() / 100.0
}
