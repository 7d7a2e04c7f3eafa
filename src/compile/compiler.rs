//! Runs attempts and trials in a sandbox, through its launcher.

use super::call::{self, Call};
use super::plan::Planner;
use super::request::Request;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::model::{Env, Files, Finding, Fix, FlagChange, Shim, Warning};
use crate::progress::Progress;
use crate::sandbox::{Command, Visit};
use crate::source::unpack;
use crate::toolchain::Workspace;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

pub struct Compiler<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) planner: Planner<'a>,
    /// They go with the first plan, since each upload takes a tenth of a second.
    unsent: Mutex<Files>,
    /// From then on each trial begins by taking the edits back.
    has_edited: AtomicBool,
}

fn files_for_steps(settings: &Settings) -> Result<Files> {
    let mut files = Files::from([("steps.sh".into(), settings.steps.clone().into())]);
    if !settings.ages.is_empty() {
        let ages = serde_json::to_vec(&settings.ages).map_err(io::Error::from)?;
        files.insert("ages.json".into(), ages);
    }
    if settings.image.is_some() {
        files.insert("has-image".into(), Vec::new());
    }
    Ok(files)
}

fn has_patterns(change: &FlagChange) -> bool {
    !(change.drop.is_empty() && change.drop_with_value.is_empty() && change.replace.is_empty())
}

impl<'a> Compiler<'a> {
    /// The source must be in the sandbox's folder `source`.
    pub fn install(workspace: &'a Workspace, settings: Settings<'a>) -> Result<Self> {
        let planner = Planner::new(workspace, settings)?;
        let files = files_for_steps(&planner.settings)?;
        Ok(Self {
            workspace,
            planner,
            unsent: Mutex::new(files),
            has_edited: false.into(),
        })
    }

    /// For a user's command. No file that it has from the host counts as the toolchain's.
    pub fn visiting(mut self, visit: &Visit) -> Self {
        let mounted = visit.mounts.iter().map(|mount| mount.inside.clone());
        self.planner.base.mounted = mounted.collect();
        self
    }

    /// The shims among the fixes, and those that they require.
    pub fn shims_of(&self, fixes: &BTreeSet<Fix>) -> BTreeMap<&String, &Shim> {
        self.planner.shims_of(fixes)
    }

    /// Uploads the plan, and returns the environment of the steps.
    pub fn put_plan(&self, fixes: &BTreeSet<Fix>) -> Result<Env> {
        let (plan, env) = self.planner.plan(fixes, &self.planner.settings.lanes)?;
        if fixes.iter().any(Fix::changes_files) {
            self.has_edited.store(true, Ordering::Relaxed);
        }
        let json = serde_json::to_vec(&plan).map_err(io::Error::from)?;
        let mut unsent = self.unsent.lock().unwrap_or_else(PoisonError::into_inner);
        let mut files = std::mem::take(&mut *unsent);
        files.insert("plan.json".into(), json);
        self.workspace.sandbox.put_files(&files)?;
        Ok(env)
    }

    fn attempt_command(&self, fixes: &BTreeSet<Fix>) -> Result<Command> {
        let env = self.put_plan(fixes)?;
        let command = self.workspace.program("attempt.sh");
        Ok(command.args([self.workspace.sandbox.root()]).in_env(&env))
    }

    /// Runs the steps in a clean tree, and returns their exit code.
    pub fn attempt(
        &self,
        fixes: &BTreeSet<Fix>,
        each_line: impl FnMut(&str) -> Result<()>,
    ) -> Result<i32> {
        let command = self.attempt_command(fixes)?;
        Ok(self.workspace.run(&command, each_line)?.code)
    }

    /// Leaves a clean tree with the fixes' edits, as an attempt begins with.
    pub fn make_tree(&self, fixes: &BTreeSet<Fix>) -> Result<()> {
        let command = self.attempt_command(fixes)?.args(["--no-steps"]);
        self.workspace.run(&command, |_| Ok(())).map(drop)
    }

    /// The compiler calls of the last attempt, in the order of the build.
    pub fn calls(&self) -> Result<Vec<Call>> {
        call::read_all(&*self.workspace.sandbox, &self.workspace.survey.facade)
    }

    /// What the hook could not attach to in the last attempt.
    pub fn unhooked(&self) -> Vec<Warning> {
        if self.planner.settings.is_archive {
            return Vec::new();
        }
        let workspace = self.workspace;
        let read = Command::script("[ ! -f unhooked ] || sort -u unhooked");
        let outcome = workspace.run(&read.in_env(&workspace.survey.env), |_| Ok(()));
        let notes = outcome.map(|outcome| outcome.tail).unwrap_or_default();
        let warning = |note| Warning {
            kind: "unhooked".into(),
            message: format!("{note}. The fault is dcuforge's, and not the source's"),
            places: Vec::new(),
        };
        notes.lines().map(warning).collect()
    }

    fn apply_edits(&self) -> Result<()> {
        let command = self.workspace.launcher("apply-edits");
        let outcome = self.workspace.run(&command, |_| Ok(()))?;
        if outcome.code == 0 {
            return Ok(());
        }
        let said = outcome.tail;
        let message = format!("dcuforge could not edit its copy of the source\n{said}");
        Err(Error::environment(message)
            .hint("--no-repair names the failure that it was for.")
            .unless_disk_full())
    }

    /// Runs one call of the last attempt again, with other fixes.
    pub fn trial(&self, call: &Call, fixes: &BTreeSet<Fix>) -> Result<Call> {
        self.put_plan(fixes)?;
        if self.has_edited.load(Ordering::Relaxed) {
            self.apply_edits()?;
        }
        let command = self.workspace.launcher("replay").args([&call.record]);
        let record = self.workspace.ask(&command, "try a fix")?;
        let facade = &self.workspace.survey.facade;
        Ok(Call::of(record, call.record.clone(), facade))
    }

    /// Why one of the fix's regular expressions is refused.
    pub fn flaw_of(&self, fix: &Fix) -> Result<Option<String>> {
        let (subcommand, json) = match fix {
            Fix::Edit(edit) => ("check-edit", serde_json::to_string(edit)),
            Fix::Flags(change) if has_patterns(change) => {
                ("check-flags", serde_json::to_string(change))
            }
            _ => return Ok(None),
        };
        let command = self.workspace.launcher(subcommand);
        let command = command.args([json.map_err(io::Error::from)?]);
        self.workspace.ask(&command, "check a fix")
    }

    /// The compiler names hipify's files, and the user knows only the originals. If the launcher
    /// does not answer, the compiler's words stand.
    pub fn as_users(&self, findings: &mut [&mut Finding]) {
        let mut texts = Vec::new();
        for finding in findings
            .iter_mut()
            .filter(|it| !it.include_chain.is_empty())
        {
            texts.extend(&mut finding.include_chain);
            texts.push(&mut finding.message);
        }
        if texts.is_empty() || self.planner.settings.is_archive {
            return;
        }
        let words = texts.iter().map(|text| text.as_str());
        let command = self.workspace.launcher("as-users").args(words);
        let answers: Result<Vec<String>> = self.workspace.ask(&command, "name the user's files");
        for (text, answer) in texts.into_iter().zip(answers.unwrap_or_default()) {
            *text = answer;
        }
    }

    /// Runs `argv`, or else a shell, in the tree and in the environment of the steps.
    pub fn shell(
        &self,
        fixes: &BTreeSet<Fix>,
        failed: Option<&Call>,
        folder: &str,
        argv: &[String],
    ) -> Result<Command> {
        let mut env = self.put_plan(fixes)?;
        if let Some(terminal) = crate::system::variable("TERM") {
            env.insert("TERM".into(), terminal);
        }
        if let Some(call) = failed {
            env.insert("DCUFORGE_FAILED_COMMAND".into(), call.command_line());
        }
        let record = failed.map_or("", |call| &call.record);
        let command = self.workspace.program("shell.sh").args([record, folder]);
        Ok(command.args(argv).in_env(&env))
    }

    /// Writes the device assembly of the last attempt's HIP files to a folder's `listings`.
    pub fn write_listings(&self, folder: &Path, progress: &dyn Progress) -> Result<()> {
        progress.stage("writing the device assembly");
        let (workspace, tar) = (self.workspace, folder.join("listings.tar"));
        workspace.must(
            &workspace.launcher("listings"),
            "write the assembly",
            progress,
        )?;
        workspace.sandbox.get("listings", &tar)?;
        unpack(&tar, folder, &"the assembly")
    }

    /// Makes what another sandbox has asked for, in this one's cache. False if the headers do not
    /// compile.
    pub fn fill(&self, request: &Request, env: &Env) -> Result<bool> {
        let json = serde_json::to_string(request).map_err(io::Error::from)?;
        self.planner.put_overlays_named_in(&json)?;
        let command = self.workspace.launcher("fill").args([json]);
        let outcome = self.workspace.run(&command.in_env(env), |line| {
            tracing::debug!("{line}");
            Ok(())
        })?;
        Ok(outcome.code != i32::from(protocol::EXIT_NOT_COMPILING))
    }
}

/// Brings the sandbox's cache within its limit, and returns its size. It follows an attempt, which
/// has left a plan.
pub fn trim_cache(workspace: &Workspace) -> Option<u64> {
    let command = workspace.launcher("trim");
    workspace.ask(&command, "trim the cache").ok()
}
