//! The stages of a build, in their order. Each is a span in `-v`, and has a file of its own beside this one.
//!
//! ```text
//! image ─ recall ─ fetch ─ prepare ─ compile ─ audit ─ pack ─ test ─ publish
//!                                    │     ▲
//!                                diagnose ─ repair
//! ```

use super::caches::trim;
use super::checks::Checker;
use super::job::{Job, Prepared};
use super::memory::Memory;
use super::publish::{publish, staged};
use super::results::{Results, source_key};
use super::{Builder, Built};
use crate::error::Result;
use crate::model::{Recipe, Report};
use crate::progress::Progress;
use crate::source::Tree;
use crate::system::{Beside, digest};
use tracing::info_span;

impl Builder<'_> {
    /// `Builder::build` calls it once, but for the case of unforeseen.rs.
    pub(super) fn build_as_planned(&self, recipe: &Recipe, built: &Built) -> Report {
        let _stage = info_span!("build", recipe = recipe.name).entered();
        let mut report = Report::new(recipe, &self.toolchain.name, &self.options.targets);
        let outcome = recipe
            .must_be_buildable()
            .and_then(|()| built.needed_by(recipe))
            .and_then(|needed| {
                // Image: it is pulled or made, unless the engine has it (toolchain/image.rs).
                let job = self.job(recipe, needed)?;
                report.lap(|times| &mut times.image);
                let tree = job.run(&mut report)?;
                if self.options.inplace && !recipe.is_only_needed || recipe.asked.is_editable {
                    report.inplace =
                        Some(job.copy_in_place(report.artifacts[0].path.as_ref(), &tree)?);
                }
                Ok(())
            });
        report.finish(outcome);
        report
    }
}

impl Job<'_> {
    /// Returns the copy of the source that the artifact was made from.
    fn run(&self, report: &mut Report) -> Result<Tree> {
        let options = self.builder.options;

        // Recall: if no input has changed, the last result is this one's too (results.rs).
        // Only an image can be known to be unchanged without a look inside.
        let (results, mut tree) = (Results::of(self)?, None);
        if self.image.is_some()
            && let Some(stored) = results.of_same_source(self, &mut tree)?
            && results.restore(stored, self, report)?
            && let Some(tree) = tree.take()
        {
            report.lap(|times| &mut times.prepare);
            return Ok(tree);
        }

        // Fetch and prepare: a sandbox with the source and the recipe's packages in it (job.rs).
        let prepared = self
            .prepared(None, None, tree)
            .map_err(|error| self.log.named_in(error))?;
        let is_compile_only = prepared.facts.fingerprint.compile_only.is_some();
        report.compile_only = is_compile_only && self.recipe.is_for_a_card();
        report.lap(|times| &mut times.prepare);

        // Compile and audit: attempts and repairs, until the steps leave the GPU code that is expected (compiling.rs).
        let memory = Memory::of(self, &prepared.workspace);
        let compile = || self.compile(&prepared, &memory, report);
        let (compiled, early) =
            self.with_early_sandbox(&prepared.packages, &prepared.tree, compile);
        let objects = self
            .objects_of_package()
            .inspect(|folder| self.make_room_beside(folder));
        objects
            .iter()
            .filter(|_| compiled.is_err())
            .for_each(|folder| trim(&prepared.workspace, folder));
        report.lap(|times| &mut times.compile);
        let mut compiled =
            compiled.map_err(|error| self.with_missing_kernels(error, &prepared.tree))?;
        report.compile_only |= is_compile_only && compiled.inspection.uses_hip();

        // Pack: with the lock, which names every input (lock.rs), and with no trace of time or order.
        let Prepared {
            workspace,
            facts,
            tree,
            packages,
        } = prepared;
        let lock = self.lock(&workspace, &facts, &tree, &compiled)?;
        let _leaving =
            Beside::start(move || objects.iter().for_each(|folder| trim(&workspace, folder)));
        self.log
            .stage(&format!("checking the {}", self.recipe.artifact));
        let packed = info_span!("pack").in_scope(|| compiled.output.pack(&lock))?;
        let sha256 = digest::of_file(&packed)?;
        // On the host, the same bytes are what shows that nothing has changed. They have passed their checks.
        if self.image.is_none()
            && let Some(stored) = results.of_same_bytes(&sha256)
            && results.restore(stored, self, report)?
        {
            return Ok(tree);
        }
        report.version = lock
            .archive
            .as_ref()
            .map(|it| it.full_version())
            .or(compiled.inspection.field("Version"));
        report.warnings.extend(super::audit::warnings(
            &mut compiled.inspection,
            &facts,
            &compiled.fixes,
        ));
        super::rocblas::report_kernels(&compiled.inspection, &options.targets, report);

        // Test: in a fresh sandbox, it must install, load and pass the recipe's tests (checks.rs).
        let (inspection, packages) = (&compiled.inspection, &packages);
        Checker {
            job: self,
            inspection,
            packed: &packed,
            packages,
            tree: Some(&tree),
            demands_card: false,
            report,
        }
        .run(early)?;

        // Publish: to the caches that make the next build quick, and to the user's folder (publish.rs).
        let _stage = info_span!("publish").entered();
        compiled
            .remembered
            .iter()
            .try_for_each(|remembered| memory.save(remembered))?;
        let staged = staged(&packed, sha256, compiled.listings.as_ref())?;
        if let Err(error) = results.save(
            source_key(&lock.source, &tree.ages(self.recipe)?),
            &staged,
            report,
        ) {
            self.log
                .note(&format!("the result was not cached: {}", error.message));
        }
        report.artifacts = publish(&staged, options, &self.log)?;
        report.lap(|times| &mut times.check);
        Ok(tree)
    }
}
