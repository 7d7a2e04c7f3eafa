//! `dcuforge doctor`

use super::console::Console;
use super::flags::{Cards, Place};
use super::order::Order;
use crate::doctor::{Health, Item, examine};
use crate::error::{Error, Result};
use crate::model::{Report, Verdict};
use crate::pipeline::{Built, Options};
use crate::rules::{Language, Rules};
use crate::system::scratch::Scratch;
use crate::{recipe, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// Also build two small programs, and run them on the card
    #[arg(long)]
    run: bool,
    /// Print the cards and the checks as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten, next_help_heading = "With --run, as for `build`; --engine also without it")]
    cards: Cards,
    #[command(flatten)]
    place: Place,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
}

fn described(item: &Item) -> String {
    let result = match item.result {
        Health::Pass => "pass",
        Health::Warn => "warn",
        Health::Fail => "fail",
    };
    let fix = item.fix.as_ref().map(|fix| format!("\n{:17}fix: {fix}", "")).unwrap_or_default();
    format!("{result}  {:10} {}{fix}", item.name, item.detail)
}

fn failed(name: &str, error: &Error) -> Item {
    Item::fail(name, &error.message, error.hint.as_deref().unwrap_or(""))
}

/// Only a run on a card says that the set-up works.
fn item_of(report: &Report) -> Item {
    match (&report.error, report.checks.iter().find(|check| check.name == "card")) {
        (Some(error), _) => failed(&report.recipe, error),
        (None, Some(card)) if card.result == Verdict::Pass => Item::pass(&report.recipe, &card.detail),
        (None, card) => Item::fail(
            &report.recipe,
            format!("built, and {}", card.map_or("not run on a card", |check| &check.detail)),
            "run this where the card is, with a DTK or ROCm toolchain",
        ),
    }
}

fn run_programs(args: &Args, language: Language, console: &Console) -> Result<Vec<Item>> {
    let scratch = Scratch::new()?;
    let targets = Some(args.cards.named()?).filter(|named| !named.is_empty()).map_or_else(Cards::detected, Ok)?;
    let options = args.place.options(args.env_script.iter().map(|text| toolchain::script(text)).collect())?;
    let options = Options { targets, card_test: true, ..options.repairing(scratch.path()) };
    let recipes = recipe::in_build_order(recipe::all()?.into_iter().filter(|recipe| recipe.is_for_doctor).collect())?;
    let (engine, toolchain) = toolchain::choose(&args.place.choice())?;
    let order = Order { recipes, others: None, options, rules: Rules::load(language)?, toolchain, engine };
    let (narrator, mut built, mut items) = (order.narrator(console, true), Built::default(), Vec::new());
    for recipe in &order.recipes {
        let report = order.builder(&narrator).build(recipe, &built);
        built.add(&report);
        items.extend((recipe.is_for_doctor || report.error.is_some()).then(|| item_of(&report)));
    }
    Ok(items)
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    args.cards.named()?;
    let mut examination = examine(args.place.engine)?;
    if args.run {
        let items = run_programs(args, language, console).unwrap_or_else(|error| vec![failed("run", &error)]);
        examination.checks.extend(items);
    }
    match args.json {
        true => console.json(&examination)?,
        false => console.result(&examination.checks.iter().map(described).collect::<Vec<_>>().join("\n"))?,
    }
    Ok(u8::from(examination.checks.iter().any(|item| item.result == Health::Fail)))
}
