//! `dcuforge build`

use super::console::Console;
use super::narrator::{Narrator, Voice};
use super::{building, emulation, slurm, summary, tables};
use crate::cluster;
use crate::error::Result;
use crate::model::Report;
use crate::progress::Progress;
use crate::recipe::Others;
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::{Action, Plan, Record, Runner};
use crate::wheelhouse::{self, Index, Pages};
use clap::value_parser;
use serde::Serialize;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    /// Where wheels and archives go
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Give up after this many runs of the recipe
    #[arg(
        long,
        value_name = "N",
        default_value_t = crate::pipeline::MAX_ATTEMPTS,
        value_parser = value_parser!(u32).range(1..=100)
    )]
    max_attempts: u32,
    /// Name the cause of a failure, and neither try nor recall a fix
    #[arg(long)]
    no_repair: bool,
    /// Do not run the recipe's card test, though this host has a card
    #[arg(long)]
    no_card_test: bool,
    /// A card test in place of the recipe's: a line of bash, run in the source's folder
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
    #[command(flatten)]
    emulation: emulation::Flags,
    /// Also copy the libraries and generated modules into the source's folder
    #[arg(long, conflicts_with = "slurm")]
    inplace: bool,
    /// Also save this beside the artifact
    #[arg(long, value_name = "WHAT", ignore_case = true, value_delimiter = ',')]
    emit: Vec<Emit>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Show what would be built, and build nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    slurm: slurm::Flags,
}

#[derive(Clone, PartialEq, clap::ValueEnum)]
enum Emit {
    /// The device assembly of each HIP file, for each target
    Asm,
}

#[derive(Serialize)]
struct Answer<'a, Body> {
    #[serde(flatten)]
    body: Body,
    #[serde(skip_serializing_if = "Option::is_none")]
    requirements: Option<&'a Others>,
}

#[derive(Serialize)]
struct Builds<'a> {
    builds: Vec<&'a Report>,
    /// These two are a wheelhouse's.
    #[serde(skip_serializing_if = "Option::is_none")]
    indexes: Option<&'a [Index]>,
    #[serde(flatten)]
    pages: Option<&'a Pages>,
}

#[derive(Serialize)]
pub struct Planned<'a> {
    recipe: &'a str,
    toolchain: &'a str,
    targets: Vec<&'a str>,
    action: Action,
    needs: &'a [usize],
}

pub fn planned<'a>(plan: &'a Plan, actions: &[Action]) -> Vec<Planned<'a>> {
    let planned = plan
        .cells
        .iter()
        .zip(actions)
        .map(|(cell, action)| Planned {
            recipe: &plan.recipes[cell.recipe].name,
            toolchain: &plan.setups[cell.setup].name,
            targets: plan
                .targets(cell)
                .iter()
                .map(|target| target.id.as_str())
                .collect(),
            action: *action,
            needs: &cell.needs,
        });
    planned.collect()
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Build, language, console)?;
    let options = &mut request.options;
    options.out = args.out.clone();
    options.max_attempts = args.max_attempts;
    // --no-card-test may come from the config file, and is about the real card.
    let emulation = args.emulation.for_tests();
    options.repair = !args.no_repair;
    options.card_test = !args.no_card_test || emulation.is_some();
    options.inplace = args.inplace;
    options.emits_assembly = args.emit.contains(&Emit::Asm);
    request.slurm = args.slurm.settings(options);
    request.is_dry = args.dry_run;
    request.sources.test = args.test.clone();
    request.emulate(emulation)?;
    let plan = request.resolve()?;
    plan.refuse_name_collisions()?;

    let pip = summary::pip(args.building.place.toolchain.python()?.as_deref());
    let voice = if plan.is_wheelhouse() {
        Voice::OneOfMany
    } else {
        Voice::Whole
    };
    let narrator = Narrator {
        console,
        rules: &plan.rules,
        json: args.json,
        voice,
    };
    let runner = Runner::new(&plan, &narrator);
    let end = End {
        plan: &plan,
        narrator: &narrator,
    };
    match (&request.slurm, args.dry_run) {
        (None, true) => end.dry_run(&runner.status()?, None),
        (Some(settings), true) => {
            cluster::status(&runner, settings).and_then(|it| end.dry_run(&it.0, Some(&it.1)))
        }
        (None, false) if !plan.is_wheelhouse() => end.builds(&runner.run(), &pip),
        (None, false) => end.wheelhouse(&runner.run()),
        (Some(settings), false) => {
            let console = console.clone();
            end.wheelhouse(&cluster::build(&runner, settings, move |text| {
                console.note(&text)
            })?)
        }
    }
}

/// The last words of the command. Each way returns the exit code.
struct End<'a> {
    plan: &'a Plan,
    narrator: &'a Narrator<'a>,
}

impl End<'_> {
    fn tell_of_requirements(&self) {
        let Some(others) = &self.plan.others else {
            return;
        };
        for text in summary::other_requirements(others).iter() {
            self.narrator.tell(text);
        }
        if !others.to_install.lines.is_empty() {
            self.narrator.tell(
                "pip may replace the vendor's torch for those. `dcuforge install -r FILE` keeps \
                 it.",
            );
        }
        if self.plan.cells.is_empty() {
            self.narrator.tell("Nothing here needs building.");
        }
    }

    fn answer(&self, body: impl Serialize) -> Result<()> {
        let requirements = self.plan.others.as_ref();
        if self.narrator.json {
            self.narrator.console.json(&Answer { body, requirements })
        } else {
            Ok(())
        }
    }

    fn builds(&self, records: &[Record], pip: &str) -> Result<u8> {
        let builds: Vec<_> = records.iter().map(|record| &record.report).collect();
        self.tell_of_requirements();
        if builds.len() > 1 {
            self.narrator.tell(&summary::tally(&builds));
        }
        for line in summary::commands(&builds, pip).iter() {
            self.narrator.tell(line);
        }
        let highest_code = builds
            .iter()
            .filter_map(|report| Some(report.error.as_ref()?.class as u8))
            .max();
        self.answer(Builds {
            builds,
            indexes: None,
            pages: None,
        })?;
        Ok(highest_code.unwrap_or(0))
    }

    fn wheelhouse(&self, records: &[Record]) -> Result<u8> {
        self.narrator.tell(&tables::results(self.plan, records));
        let pages = Pages::write(self.plan, records)?;
        // The results are told even if a stranger's wheel in the folder keeps the indexes from
        // being written.
        let indexes = wheelhouse::write_indexes(self.plan, records);
        for index in indexes.iter().flatten() {
            self.narrator.tell(&super::index::described(index));
        }
        self.narrator
            .tell(&format!("report: {}", pages.report.display()));
        self.tell_of_requirements();
        let builds = records.iter().map(|record| &record.report).collect();
        self.answer(Builds {
            builds,
            indexes: Some(indexes.as_deref().unwrap_or_default()),
            pages: Some(&pages),
        })?;
        indexes.map(|_| records.iter().any(Record::has_failed).into())
    }

    fn dry_run(&self, actions: &[Action], arrays: Option<&[cluster::Array]>) -> Result<u8> {
        let plan = self.plan;
        if !self.narrator.json {
            self.narrator.console.result(&tables::actions(
                plan,
                actions,
                arrays.unwrap_or_default(),
            ))?;
        }
        self.tell_of_requirements();
        self.answer(serde_json::json!({"plan": planned(plan, actions), "arrays": arrays}))
            .map(|()| 0)
    }
}
