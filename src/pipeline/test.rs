//! Runs the checks of a finished wheel or archive, the card test among them.

use super::checks::Checker;
use super::packages::{Downloader, request_of_recipe};
use super::{Builder, Built};
use crate::artifact::Inspection;
use crate::error::Result;
use crate::model::{Attempt, Recipe, Report};
use crate::sandbox::Needs;
use std::path::Path;

struct Demands {
    source: bool,
    card: bool,
}

impl Builder<'_> {
    /// It is an error if the card test cannot run.
    pub fn test(
        &self,
        recipe: &Recipe,
        built: &Built,
        needs_source: bool,
        wheel: &Path,
        inspection: &Inspection,
    ) -> Report {
        self.run_checks(
            recipe,
            built,
            Demands {
                source: needs_source,
                card: true,
            },
            wheel,
            inspection,
        )
    }

    /// The checks as a build on this machine would run them.
    pub fn test_before_release(
        &self,
        recipe: &Recipe,
        built: &Built,
        wheel: &Path,
        inspection: &Inspection,
    ) -> Report {
        self.run_checks(
            recipe,
            built,
            Demands {
                source: true,
                card: false,
            },
            wheel,
            inspection,
        )
    }

    /// What the checks' output shows is listed under one attempt, which compiled nothing.
    fn run_checks(
        &self,
        recipe: &Recipe,
        built: &Built,
        demands: Demands,
        wheel: &Path,
        inspection: &Inspection,
    ) -> Report {
        let mut report = Report::new(recipe, &self.toolchain.name, &self.options.targets);
        (report.version, report.compile_only) =
            (inspection.field("Version"), inspection.is_compile_only());
        report.attempts.push(Attempt::default());
        let run = |report: &mut Report| -> Result<()> {
            let job = &self.job(recipe, built.needed_by(recipe)?)?;
            let tree = demands.source.then(|| job.tree()).transpose()?;
            let request = request_of_recipe(job, &job.workspace(Needs::default())?, tree.as_ref())?;
            let packages = &Downloader::new(job).fetch(&request)?;
            self.observer
                .stage(&format!("checking the {}", recipe.artifact));
            Checker {
                job,
                inspection,
                packed: wheel,
                packages,
                tree: tree.as_ref(),
                demands_card: demands.card,
                report,
            }
            .run(None)
        };
        let outcome = run(&mut report);
        report.finish(outcome);
        report
    }
}
