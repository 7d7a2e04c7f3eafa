//! A green compile is not success: the wheel must install, load, and pass its card test.

use super::Job;
use super::packages::Packages;
use super::report::Report;
use crate::artifact::{Check, Inspection, Verdict};
use crate::compile::prepend;
use crate::diagnose::{Finding, diagnose};
use crate::error::{Error, Result};
use crate::gpu::Devices;
use crate::rules::OTHER;
use crate::sandbox::{Command, Needs};
use crate::source::Tree;
use crate::system::folders;
use crate::toolchain::Workspace;
use std::path::Path;

const NO_CARD: &str = "not run on a card";

pub struct Checker<'a> {
    pub(super) job: &'a Job<'a>,
    pub inspection: &'a Inspection,
    pub packed: &'a Path,
    pub packages: &'a Packages,
    /// Only scripts and card tests need it.
    pub tree: Option<&'a Tree>,
    /// Whether it is an error that the card test cannot run.
    pub demands_card: bool,
    pub report: &'a mut Report,
}

/// Why a check failed.
struct Failure {
    detail: String,
    findings: Vec<Finding>,
    hint: String,
}

/// What was seen, or why it failed.
type Outcome = std::result::Result<String, Failure>;

impl Checker<'_> {
    /// Stops at the first check that fails.
    pub fn run(mut self) -> Result<()> {
        let workspace = self.installed(None)?;
        let outcome = self.libraries_load(&workspace)?;
        self.record("load", outcome)?;
        let imports = &self.job.recipe.imports;
        if !imports.is_empty() {
            let statement = format!("import torch, {}", imports.join(", "));
            let outcome =
                self.in_sandbox(&workspace, "import", Command::new(["python", "-c", &statement]), statement)?;
            self.record("import", outcome)?;
        }
        drop(workspace);
        self.card_test()
    }

    fn record(&mut self, name: &'static str, outcome: Outcome) -> Result<()> {
        let Failure { detail, findings, hint } = match outcome {
            Ok(detail) => {
                self.report.checks.push(Check { name: name.into(), result: Verdict::Pass, detail });
                return Ok(());
            }
            Err(failure) => failure,
        };
        let number = self.report.attempts.len();
        if let Some(attempt) = self.report.attempts.last_mut() {
            attempt.add_findings(&findings);
            self.job.builder.observer.attempt_failed(number, attempt);
        }
        let blame = findings.first().and_then(|it| self.job.builder.rules.kind(&it.kind)).map(|kind| kind.blame);
        let outcome = if self.demands_card { "" } else { ", so no wheel was written" };
        let message = format!("the check `{name}` failed{outcome}\n  {detail}");
        self.report.checks.push(Check { name: name.into(), result: Verdict::Fail, detail });
        Err(Error::new(blame.unwrap_or_default(), message).hint(hint))
    }

    /// A fresh sandbox with the wheel installed.
    fn installed(&mut self, devices: Option<&Devices>) -> Result<Workspace> {
        let mut workspace = self.job.workspace(Needs { devices, ..self.job.needs() })?;
        let needs_tree = devices.is_some() || !self.job.recipe.scripts.is_empty();
        self.job.prepare(&mut workspace, self.packages, self.tree.filter(|_| needs_tree))?;
        let name = Path::new("wheel").join(self.packed.file_name().unwrap_or_default());
        workspace.sandbox.put_with(&mut |tarball| tarball.add_path(&name, self.packed))?;
        let install = workspace.program("install_wheels.sh").args(["wheel", "installed"]);
        let outcome = self.in_sandbox(&workspace, "install", install, "by pip, in a fresh sandbox".into())?;
        if devices.is_none() || outcome.is_err() {
            self.record("install", outcome)?;
        }
        Ok(workspace)
    }

    fn libraries_load(&self, workspace: &Workspace) -> Result<Outcome> {
        let binaries = self.inspection.libraries.iter().filter(|it| !it.needed.is_empty()).map(|it| it.path.as_str());
        let is_library = |member: &&str| member.ends_with(".so") || member.contains(".so.");
        let installed = |member: &str| {
            let moved = member.split_once(".data/platlib/").or_else(|| member.split_once(".data/purelib/"));
            workspace.sandbox.path(&format!("installed/{}", moved.map_or(member, |(_, rest)| rest)))
        };
        let libraries: Vec<_> = binaries.filter(is_library).map(installed).collect();
        if libraries.is_empty() {
            return Ok(Ok("the wheel has no library".into()));
        }
        let detail = format!("{0} of {0} libraries, after `import torch`", libraries.len());
        self.in_sandbox(workspace, "load", workspace.program("load_libraries.py").args(libraries), detail)
    }

    fn card_test(&mut self) -> Result<()> {
        let steps = &self.job.recipe.card_test;
        let unknown = |detail: String| Check { name: "card".into(), result: Verdict::Unknown, detail };
        let devices = match Devices::find(&folders::host_root()) {
            _ if !self.job.builder.engine.is_local() => Err("the engine is on another machine"),
            None => Err("this host has none"),
            Some(_) if !self.job.builder.options.card_test => Err("--no-card-test"),
            Some(_) if steps.is_empty() => Err("the recipe has no card test"),
            Some(devices) => Ok(devices),
        };
        let devices = match devices {
            Ok(devices) => devices,
            Err(why) => {
                self.report.checks.push(unknown(format!("{NO_CARD}: {why}")));
                let hint = "run it where the card is. `dcuforge doctor` tells what this host lacks.";
                let error = Error::environment(format!("the wheel was {NO_CARD}: {why}")).hint(hint);
                return if self.demands_card { Err(error) } else { Ok(()) };
            }
        };
        self.job.builder.observer.stage("running the card test");
        let workspace = self.installed(Some(&devices))?;
        let script = Command::new(["bash", "-e", "-o", "pipefail", "-c", &steps.join("\n")]);
        match self.in_sandbox(&workspace, "card", script, "the card test passed".into())? {
            failed @ Err(_) if self.demands_card => self.record("card", failed),
            Err(failure) if self.report.compile_only => {
                let why = format!("a compile-only toolchain cannot launch a kernel ({})", failure.detail);
                self.report.checks.push(unknown(format!("{NO_CARD}: {why}")));
                Ok(())
            }
            Err(failure) => {
                let hint = format!("--no-card-test writes the wheel without this test. {}", failure.hint);
                self.record("card", Err(Failure { hint, ..failure }))
            }
            passed => self.record("card", passed),
        }
    }

    /// A known failure in the output counts even if the command exits 0, as a refused kernel launch does.
    fn in_sandbox(&self, workspace: &Workspace, name: &str, command: Command, if_passed: String) -> Result<Outcome> {
        let mut env = workspace.survey.env.clone();
        env.extend(self.job.env());
        env.insert("DCUFORGE_SOURCE".into(), workspace.sandbox.path("source"));
        prepend(&mut env, "PYTHONPATH", &["installed", "packages"].map(|folder| workspace.sandbox.path(folder)));
        let mut log = self.job.logs.open(name)?;
        let outcome = workspace.run(&command.in_env(&env), |line| {
            self.job.builder.observer.output(line);
            log.write(line)
        })?;
        let findings = diagnose(self.job.builder.rules, fs_err::File::open(&log.path)?)?;
        if outcome.code == 0 && (name != "card" || findings.iter().all(|finding| finding.kind == OTHER)) {
            return Ok(Ok(if_passed));
        }
        let detail = findings.first().map_or_else(|| format!("exit code {}", outcome.code), |it| it.message.clone());
        Ok(Err(Failure { detail, findings, hint: format!("The whole log is {}", log.path.display()) }))
    }
}
