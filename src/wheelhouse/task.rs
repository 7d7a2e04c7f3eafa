//! One cell's build, with all that it takes to run it here or on another machine.

use super::{OfCell, Record, Slot, Watcher};
use crate::artifact;
use crate::error::{Error, Result};
use crate::model::{Recipe, Report};
use crate::pipeline::{Builder, Built, Fetched, Options};
use crate::rules::Rules;
use crate::sandbox::{Engine, EngineName};
use crate::system::scratch::{publish_copy, remove_tree};
use crate::toolchain::Toolchain;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// An engine and a toolchain that is ready on it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Site {
    pub engine: EngineName,
    pub is_local: bool,
    name: String,
    image: Option<String>,
    scripts: Vec<String>,
}

impl Site {
    pub(super) fn of(name: &str, engine: &dyn Engine, toolchain: &Toolchain) -> Self {
        let image = engine.images().map(|_| toolchain.image_name());
        Self {
            engine: engine.name(),
            is_local: engine.is_local(),
            name: name.into(),
            image,
            scripts: toolchain.scripts.clone(),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    pub name: String,
    pub slot: Slot,
    pub needs: Vec<Slot>,
    pub site: Site,
    pub recipe: Recipe,
    pub options: Options,
}

impl Task {
    /// Gets all that the build needs, whatever the card: torch may not import on a login node, so nothing is probed.
    pub fn fetch(&self, rules: &Rules, watcher: &dyn Watcher) -> Result<Fetched> {
        let task = Self { options: Options { targets: Vec::new(), ..self.options.clone() }, ..self.clone() };
        task.with_builder(rules, watcher, |builder| builder.fetch(&self.recipe))
    }

    fn with_builder<T>(
        &self,
        rules: &Rules,
        watcher: &dyn Watcher,
        work: impl FnOnce(&Builder) -> Result<T>,
    ) -> Result<T> {
        let Site { engine, name, image, scripts, .. } = self.site.clone();
        let (engine, toolchain) = (engine.connect()?, &Toolchain::ready(name, image, scripts));
        work(&Builder {
            engine: &*engine,
            toolchain,
            rules,
            options: &self.options,
            observer: &OfCell(&self.name, watcher),
        })
    }

    /// What the cells that it needs have left, and whether that is all.
    fn needed(&self) -> (Built, bool) {
        let records: Vec<_> =
            self.needs.iter().filter_map(Slot::read).filter(|it| !it.has_failed() && !it.awaits_card).collect();
        let mut built = Built::default();
        records.iter().for_each(|record| built.add(&record.report));
        (built, records.len() == self.needs.len())
    }

    pub fn failed(&self, error: Error) -> Report {
        Report::failed(&self.recipe, &self.site.name, &self.options.targets, error)
    }

    pub fn build(&self, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let (built, has_all) = self.needed();
        let report = self.with_builder(rules, watcher, |builder| Ok(builder.build(&self.recipe, &built)));
        Record { was_blocked: !has_all, ..Record::of(report.unwrap_or_else(|error| self.failed(error))) }
    }

    /// Where the artifact waits for its card test.
    fn held_back(&self) -> PathBuf {
        self.slot.path.with_added_extension("untested")
    }

    pub fn build_for_later_test(&self, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let options = Options { out: self.held_back(), card_test: false, ..self.options.clone() };
        let record = Self { options, ..self.clone() }.build(rules, watcher);
        Record { awaits_card: !record.has_failed(), ..record }
    }

    /// Runs the card test of what was held back, and publishes it unless that fails.
    pub fn test(&self, mut record: Record, rules: &Rules, watcher: &dyn Watcher) -> Record {
        let report = &mut record.report;
        let outcome = self.with_builder(rules, watcher, |builder| {
            let path = PathBuf::from(&report.artifacts[0].path);
            let inspection = artifact::inspect(&path)?;
            report.take_in(builder.test_before_release(&self.recipe, &self.needed().0, &path, &inspection))?;
            // The artifact comes last, so that it is there only if all is.
            report.artifacts.iter_mut().rev().try_for_each(|artifact| {
                let held = Path::new(&artifact.path);
                let target = self.options.out.join(held.strip_prefix(self.held_back()).unwrap_or(held));
                publish_copy(held, &target)?;
                artifact.path = target.display().to_string();
                Ok(())
            })
        });
        if let Err(error) = outcome {
            record.report.fail(error);
        }
        Record { met_card: true, awaits_card: false, ..record }
    }

    pub fn drop_held_back(&self) {
        let _ = remove_tree(&self.held_back());
    }
}
