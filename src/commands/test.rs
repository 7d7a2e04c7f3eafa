//! Runs the checks of a finished wheel or archive, the card test among them.

use crate::error::Result;
use crate::model::{Attempt, Recipe, Report};
use crate::pipeline::check::{Candidate, CheckLog, CleanSandboxes, check};
use crate::pipeline::prepare::{Downloader, Environment, fetch_source};
use crate::pipeline::{Builder, Built};
use crate::sandbox::Needs;

#[derive(Clone, Copy)]
pub struct TestOptions {
    pub needs_source: bool,
    /// Whether it is an error that the card test cannot run.
    pub demands_card: bool,
}

impl TestOptions {
    /// The checks as a build on this machine would run them.
    pub const AS_IN_A_BUILD: Self = Self {
        needs_source: true,
        demands_card: false,
    };
}

/// What the checks' output shows is listed under one attempt, which compiled nothing.
pub fn test(
    builder: &Builder,
    recipe: &Recipe,
    built: &Built,
    candidate: Candidate,
    how: TestOptions,
) -> Report {
    let mut report = Report::new(recipe, &builder.toolchain.name, &builder.options.targets);
    report.version = candidate.inspection.field("Version");
    report.compile_only = candidate.inspection.is_compile_only();
    report.attempts.push(Attempt::default());
    let outcome = run_checks(builder, recipe, built, candidate, how, &mut report);
    report.finish(outcome);
    report
}

fn run_checks(
    builder: &Builder,
    recipe: &Recipe,
    built: &Built,
    candidate: Candidate,
    how: TestOptions,
    report: &mut Report,
) -> Result<()> {
    let options = builder.options;
    let environment = Environment::new(recipe, built, options)?;
    let (sandboxes, log) = builder.start(recipe)?;
    let mut tree = None;
    if how.needs_source {
        tree = Some(fetch_source(recipe, &sandboxes, options, &log)?);
    }
    let downloader = Downloader::new(&sandboxes, options, &log);
    let request =
        downloader.request_of(recipe, &sandboxes.open(Needs::default())?, tree.as_ref())?;
    let packages = downloader.fetch(&request)?;
    builder
        .observer
        .stage(&format!("checking the {}", recipe.artifact));
    let clean = CleanSandboxes {
        sandboxes: &sandboxes,
        environment: &environment,
        packages: &packages,
        tree: tree.as_ref(),
    };
    let mut checks = CheckLog::of_build(builder.rules, &log, report, recipe.artifact)
        .demanding_card(how.demands_card);
    check(candidate, clean, None, options, &mut checks)
}
