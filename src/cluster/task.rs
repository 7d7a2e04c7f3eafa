//! One cell's build, with all that it takes to run it on another machine.

use crate::artifact;
use crate::commands::{self, TestOptions};
use crate::error::{Error, Result};
use crate::model::{Artifact, Recipe, Report};
use crate::pipeline::check::{Candidate, card_targets};
use crate::pipeline::publish::{Staged, publish};
use crate::pipeline::{Builder, Built, Options};
use crate::rules::Rules;
use crate::runner::{OfCell, Record, Runner, Site, Slot, Watcher};
use crate::sandbox::EngineName;
use crate::system::scratch::remove_tree;
use crate::toolchain::Toolchain;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// How a job finds the engine, and the toolchain that is ready on it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Address {
    engine: EngineName,
    name: String,
    image: Option<String>,
    scripts: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    pub name: String,
    pub slot: Slot,
    pub needs: Vec<Slot>,
    pub site: Address,
    pub recipe: Recipe,
    pub options: Options,
}

impl Task {
    /// Pulls or makes the toolchain's image, if need be.
    pub fn of(runner: &Runner, index: usize) -> Result<Self> {
        let cell = &runner.plan.cells[index];
        let Site { engine, toolchain } = runner.site(cell)?;
        Ok(Self {
            name: cell.name.clone(),
            slot: runner.slot(index)?,
            needs: cell
                .needs
                .iter()
                .map(|need| runner.slot(*need))
                .collect::<Result<_>>()?,
            site: Address {
                engine: engine.name(),
                name: toolchain.name.clone(),
                image: engine.images().map(|_| toolchain.image_name()),
                scripts: toolchain.scripts.clone(),
            },
            recipe: runner.plan.recipes[cell.recipe].clone(),
            options: runner.plan.options_of(cell),
        })
    }

    fn with_builder<T>(
        &self,
        rules: &Rules,
        watcher: &dyn Watcher,
        work: impl FnOnce(&Builder) -> Result<T>,
    ) -> Result<T> {
        let Address {
            engine,
            name,
            image,
            scripts,
        } = self.site.clone();
        let site = Site {
            engine: engine.connect()?,
            toolchain: Toolchain::ready(name, image, scripts),
        };
        work(&site.builder(rules, &self.options, &OfCell(&self.name, watcher)))
    }

    /// What the cells that it needs have left, and whether that is all.
    fn needed(&self) -> (Built, bool) {
        let records: Vec<_> = self
            .needs
            .iter()
            .filter_map(Slot::read)
            .filter(|it| !it.has_failed() && !it.awaits_card)
            .collect();
        let mut built = Built::default();
        for record in records.iter() {
            built.add(&record.report);
        }
        (built, records.len() == self.needs.len())
    }

    pub fn failed(&self, error: Error) -> Report {
        Report::failed(&self.recipe, &self.site.name, &self.options.targets, error)
    }

    pub fn build(&self, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let (built, has_all) = self.needed();
        watcher.started(
            &self.name,
            &self.recipe,
            &self.site.name,
            &self.options.targets,
        );
        let record = self.with_builder(rules, watcher, |builder| {
            Ok(Record::of_build(builder, &self.recipe, &built))
        });
        Record {
            was_blocked: !has_all,
            ..record.unwrap_or_else(|error| Record::of(self.failed(error)))
        }
    }

    /// Where the artifact waits for its card test.
    fn held_back(&self) -> PathBuf {
        self.slot.path.with_added_extension("untested")
    }

    pub fn build_for_later_test(&self, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let options = Options {
            out: self.held_back(),
            card_test: false,
            ..self.options.clone()
        };
        let record = Self {
            options,
            ..self.clone()
        }
        .build(rules, watcher);
        Record {
            awaits_card: !record.has_failed(),
            ..record
        }
    }

    /// Runs the card test of what was held back, and publishes it unless that fails.
    pub fn test(&self, mut record: Record, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let report = &mut record.report;
        let outcome = self.with_builder(rules, watcher, |builder| {
            record.met_cards = card_targets(&self.recipe, builder.engine, builder.options);
            let path = PathBuf::from(&report.artifacts[0].path);
            let inspection = artifact::inspect(&path)?;
            let candidate = Candidate {
                file: &path,
                inspection: &inspection,
            };
            let (built, _) = self.needed();
            let how = TestOptions::AS_IN_A_BUILD;
            report.take_in(commands::test(
                builder,
                &self.recipe,
                &built,
                candidate,
                how,
            ))?;
            let staged = |artifact: &Artifact| {
                let file = PathBuf::from(&artifact.path);
                let path = file
                    .strip_prefix(self.held_back())
                    .unwrap_or(&file)
                    .display()
                    .to_string();
                Staged {
                    file,
                    artifact: Artifact {
                        path,
                        ..artifact.clone()
                    },
                }
            };
            let staged: Vec<_> = report.artifacts.iter().map(staged).collect();
            report.artifacts = publish(&staged, &self.options, builder.observer)?;
            Ok(())
        });
        if let Err(error) = outcome {
            record.report.fail(error);
        }
        Record {
            awaits_card: false,
            ..record
        }
    }

    pub fn drop_held_back(&self) {
        let _ = remove_tree(&self.held_back());
    }
}
