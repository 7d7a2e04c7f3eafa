//! `dcuforge build`

use super::console::Console;
use super::order::{self, Purpose};
use super::wheelhouse::{self, Teller};
use super::{narrator, plans, slurm, summary};
use crate::error::{Error, Result};
use crate::model::Report;
use crate::pipeline::{Built, Options, checkout_of};
use crate::recipe::Others;
use crate::rules::{Language, Rules};
use crate::wheelhouse::Matrix;
use clap::value_parser;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    order: order::Args,
    /// Where wheels and archives go
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Give up after this many runs of the recipe
    #[arg(long, value_name = "N", default_value_t = crate::pipeline::MAX_ATTEMPTS, value_parser = value_parser!(u32).range(1..=100))]
    max_attempts: u32,
    /// Name the cause of a failure, and neither try nor recall a fix
    #[arg(long)]
    no_repair: bool,
    /// Do not run the recipe's card test, though this host has a card
    #[arg(long)]
    no_card_test: bool,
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

#[derive(serde::Serialize)]
struct Answer<'a> {
    builds: &'a [Report],
    #[serde(skip_serializing_if = "Option::is_none")]
    requirements: Option<&'a Others>,
}

impl Args {
    fn add_to(&self, options: &mut Options) {
        (options.out, options.max_attempts) = (self.out.clone(), self.max_attempts);
        (options.repair, options.card_test) = (!self.no_repair, !self.no_card_test);
        (options.inplace, options.emits_assembly) = (self.inplace, self.emit.contains(&Emit::Asm));
    }
}

pub fn run(args: Args, language: Language, console: &Console) -> Result<u8> {
    match args.order.sources.matrix()? {
        None if !args.slurm.slurm && !args.dry_run => build_in_turn(&args, language, console),
        matrix => build_wheelhouse(&args, matrix, language, console),
    }
}

fn build_wheelhouse(args: &Args, matrix: Option<Matrix>, language: Language, console: &Console) -> Result<u8> {
    let purpose = if args.slurm.slurm { Purpose::CompileOnNodes } else { Purpose::Compile };
    let (plan, mut options, rules) = match &matrix {
        Some(_) if args.inplace => {
            return Err(Error::usage("--inplace takes one build of a folder, not a matrix").hint("drop it."));
        }
        Some(matrix) => {
            let (plan, options) = plans::plan_of_matrix(matrix, &args.order, purpose, console)?;
            (plan, options, Rules::load(language)?)
        }
        None => {
            let order = args.order.settle(purpose, language, console)?;
            order.others.iter().for_each(|it| narrator::tell(console, args.json, &summary::other_requirements(it)));
            plans::plan_of_order(order, args.order.place.choice())?
        }
    };
    args.add_to(&mut options);
    let slurm = args.slurm.settings(matrix.map(|it| it.slurm()).transpose()?.unwrap_or_default(), &options);
    let teller = Teller { console, rules: &rules, json: args.json };
    wheelhouse::Run { plan: &plan, options: &options, slurm, teller, is_dry: args.dry_run }.run()
}

fn build_in_turn(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut order = args.order.settle(Purpose::Compile, language, console)?;
    args.add_to(&mut order.options);
    order
        .recipes
        .iter()
        .filter(|recipe| args.inplace && !recipe.is_only_needed)
        .try_for_each(|recipe| checkout_of(recipe).map(drop))?;
    let pip = summary::pip(args.order.place.python()?.as_deref());
    let narrator = order.narrator(console, args.json);
    let (mut reports, mut built) = (Vec::new(), Built::default());
    for recipe in &order.recipes {
        let report = order.builder(&narrator).build(recipe, &built);
        built.add(&report);
        match &report.error {
            None => narrator.tell(&summary::built(&report, &pip)),
            Some(error) => {
                summary::ports(&report).for_each(|text| narrator.tell(&text));
                console.error(error);
            }
        }
        reports.push(report);
    }
    if reports.len() > 1 {
        narrator.tell(&summary::tally(&reports));
    }
    order.others.iter().for_each(|others| narrator.tell(&summary::other_requirements(others)));
    if args.json {
        console.json(&Answer { builds: &reports, requirements: order.others.as_ref() })?;
    }
    Ok(reports.iter().filter_map(|report| Some(report.error.as_ref()?.class as u8)).max().unwrap_or(0))
}
