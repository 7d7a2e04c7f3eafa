//! What commands other than `build` do with a plan: fetch, bundle, enter, run, test.

use super::{Cell, OfCell, Record, Runner};
use crate::artifact::Inspection;
use crate::commands::{self, Fetched, Program, RunOutcome, TestOptions, UserCommand};
use crate::error::{Error, Result};
use crate::model::{Recipe, Report};
use crate::offline;
use crate::pipeline::check::Candidate;
use crate::pipeline::{Builder, Built};
use crate::toolchain::Facts;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

impl Runner<'_> {
    /// Gets all that the cell's build needs, whatever the card.
    pub fn fetch(&self, cell: &Cell) -> Result<Fetched> {
        self.with_builder(cell, |builder, recipe| {
            let mut options = builder.options.clone();
            // torch may not import on a login node, so a wheelhouse's targets are not probed.
            if self.plan.is_wheelhouse() {
                options.targets.clear();
            }
            commands::fetch(
                &Builder {
                    options: &options,
                    ..*builder
                },
                recipe,
            )
        })
    }

    /// `done` is told each recipe and toolchain.
    pub fn fetch_all(&self, done: impl Fn(&str, &str) -> Result<()>) -> Result<()> {
        let plan = self.plan;
        let mut seen = HashSet::new();
        for cell in &plan.cells {
            if seen.insert((cell.recipe, cell.setup)) {
                self.fetch(cell)?;
                done(&plan.labels[cell.recipe], &plan.setups[cell.setup].name)?;
            }
        }
        Ok(())
    }

    /// Returns the bundle's path. Without `out`, it is named after the first recipe that no other
    /// needs.
    pub fn bundle(&self, out: Option<PathBuf>, with_image: bool) -> Result<PathBuf> {
        let plan = self.plan;
        let needed: HashSet<_> = plan
            .recipes
            .iter()
            .flat_map(|recipe| &recipe.needs)
            .collect();
        let name = plan
            .recipes
            .iter()
            .find(|it| !needed.contains(&it.name))
            .map_or("empty", |recipe| &recipe.name);
        let path = std::path::absolute(out.unwrap_or_else(|| format!("{name}.bundle").into()))?;
        let site = plan.setups[0].site(&plan.options, self.watcher)?;
        let observer = OfCell(name, self.watcher);
        let builder = site.builder(&plan.rules, &plan.options, &observer);
        offline::write(&builder, &plan.recipes, with_image, &path)?;
        Ok(path)
    }

    /// Builds what the plan's one recipe needs, and enters its build. Returns the exit code of
    /// `argv`, or of the shell. `greet` is given the recipe's name, the fixes in force and the
    /// failed command.
    pub fn shell(
        &self,
        argv: &[String],
        greet: impl Fn(&str, &[String], Option<String>),
    ) -> Result<i32> {
        let named: Vec<_> = self
            .plan
            .recipes
            .iter()
            .filter(|it| !it.is_only_needed)
            .map(|it| &*it.name)
            .collect();
        let ([name], Some((own, needs))) = (&named[..], self.plan.cells.split_last()) else {
            return Err(Error::usage(format!(
                "a shell enters one build, and these are several: {}",
                named.join(", ")
            ))
            .hint("name one, as in FOLDER#subdirectory=DIR. A command goes after `--`."));
        };
        let built = self.all_built(&self.build_here(needs.iter().map(|_| None).collect()))?;
        self.with_builder(own, |builder, recipe| {
            commands::shell(builder, recipe, &built, argv, |fixes, failed| {
                greet(name, fixes, failed)
            })
        })
    }

    /// The first failure among the records is the error.
    fn all_built(&self, records: &[Record]) -> Result<Built> {
        if let Some(error) = records
            .iter()
            .find_map(|record| record.report.error.clone())
        {
            return Err(error);
        }
        Ok(self.artifacts_of(records))
    }

    fn artifacts_of(&self, records: &[Record]) -> Built {
        let mut built = self.plan.given.clone();
        for record in records {
            built.add(&record.report);
        }
        built
    }

    /// Runs a program of the plan's last recipe. Unless its archive is given, the plan is built
    /// first.
    pub fn run_program(&self, archive: Option<&Path>, program: &Program) -> Result<RunOutcome> {
        let own = self.plan.cells.last().expect("a run has a recipe");
        self.with_builder(own, |builder, recipe| {
            commands::devices_for_run(builder.engine, builder.options)?;
            let records = if archive.is_some() {
                Vec::new()
            } else {
                self.run()
            };
            let built = self.all_built(&records)?;
            let archive = archive
                .unwrap_or_else(|| records[records.len() - 1].report.artifacts[0].path.as_ref());
            commands::run_program(builder, recipe, &built, archive, program)
        })
    }

    /// Builds the plan, and runs the command with what that gave. `recipe` names what the command
    /// is to have.
    pub fn run_command(&self, recipe: &Recipe, command: &UserCommand) -> Result<RunOutcome> {
        let plan = self.plan;
        let built = self.all_built(&self.run())?;
        let site = plan.setups[0].site(&plan.options, self.watcher)?;
        let observer = OfCell(&recipe.name, self.watcher);
        let builder = site.builder(&plan.rules, &plan.options, &observer);
        commands::run_command(&builder, recipe, &built, command)
    }

    /// Runs the card test of a cell that has been built. `records` are those of the whole plan.
    pub fn emulate_card_test(&self, cell: usize, records: &[Record]) -> Result<RunOutcome> {
        self.all_built(&records[cell..=cell])?;
        let archive = &records[cell].report.artifacts[0].path;
        let built = self.artifacts_of(records);
        self.with_builder(&self.plan.cells[cell], |builder, recipe| {
            commands::run_program(
                builder,
                recipe,
                &built,
                archive.as_ref(),
                &Program::CardTest,
            )
        })
    }

    /// The engine's description, and what the toolchain of the plan's last cell holds.
    pub fn toolchain_facts(&self) -> Result<(String, Facts)> {
        let cell = self.plan.cells.last().expect("a recipe");
        self.with_builder(cell, |builder, recipe| {
            Ok((builder.engine.description(), builder.facts(recipe)?))
        })
    }

    /// Runs the tests of the plan's one recipe on an artifact that is there already.
    pub fn test(
        &self,
        artifact: &Path,
        inspection: &Inspection,
        needs_source: bool,
    ) -> Result<Report> {
        let candidate = Candidate {
            file: artifact,
            inspection,
        };
        let how = TestOptions {
            needs_source,
            demands_card: true,
        };
        self.with_builder(&self.plan.cells[0], |builder, recipe| {
            Ok(commands::test(
                builder,
                recipe,
                &self.plan.given,
                candidate,
                how,
            ))
        })
    }
}
