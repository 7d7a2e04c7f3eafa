//! `dcuforge build`

use super::console::Console;
use super::order::{self, Purpose};
use super::summary;
use crate::error::Result;
use crate::rules::Language;
use clap::value_parser;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    order: order::Args,
    /// Where wheels go
    #[arg(long, value_name = "DIR", default_value = "dist")]
    out: PathBuf,
    /// Give up after this many runs of the recipe
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=100))]
    max_attempts: u32,
    /// Name the cause of a failure, and neither try nor recall a fix
    #[arg(long)]
    no_repair: bool,
    /// Do not run the recipe's card test, though this host has a card
    #[arg(long)]
    no_card_test: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, language: Language, console: &Console) -> Result<u8> {
    let mut order = args.order.settle(Purpose::Compile, language, console)?;
    let options = &mut order.options;
    (options.out, options.max_attempts) = (args.out, args.max_attempts);
    (options.repair, options.card_test) = (!args.no_repair, !args.no_card_test);
    let narrator = order.narrator(console, args.json);
    let mut reports = Vec::new();
    for recipe in &order.recipes {
        let report = order.builder(&narrator).build(recipe);
        match &report.error {
            None => narrator.tell(&summary::built(&report)),
            Some(error) => console.error(error),
        }
        reports.push(report);
    }
    if args.json {
        console.json(&std::collections::BTreeMap::from([("builds", &reports)]))?;
    }
    Ok(reports.iter().filter_map(|report| Some(report.error.as_ref()?.class as u8)).max().unwrap_or(0))
}
