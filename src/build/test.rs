//! Runs the checks of a finished wheel or archive, the card test among them.

use super::checks::Checker;
use super::packages::{Downloader, Request};
use super::report::{Attempt, Report};
use super::{Builder, Built};
use crate::artifact::Inspection;
use crate::error::Result;
use crate::recipe::Recipe;
use crate::sandbox::Needs;
use std::path::Path;

impl Builder<'_> {
    /// What the checks' output shows is listed under one attempt, which compiled nothing.
    pub fn test(
        &self,
        recipe: &Recipe,
        built: &Built,
        needs_source: bool,
        wheel: &Path,
        inspection: &Inspection,
    ) -> Report {
        let mut report = Report::new(recipe, &self.toolchain.name, &self.options.targets);
        (report.version, report.compile_only) = (inspection.field("Version"), inspection.is_compile_only());
        report.attempts.push(Attempt::default());
        let run = |report: &mut Report| -> Result<()> {
            let job = &self.job(recipe, built.needed_by(recipe)?)?;
            let tree = needs_source.then(|| job.tree()).transpose()?;
            let request = Request::of_recipe(job, &job.workspace(Needs::default())?, tree.as_ref())?;
            let packages = &Downloader::new(job).fetch(&request)?;
            self.observer.stage(&format!("checking the {}", recipe.artifact));
            Checker { job, inspection, packed: wheel, packages, tree: tree.as_ref(), demands_card: true, report }.run()
        };
        let outcome = run(&mut report);
        report.finish(outcome);
        report
    }
}
