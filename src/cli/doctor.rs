//! `dcuforge doctor`

use super::console::Console;
use super::emulation;
use super::flags::{Cards, Place};
use super::narrator::Narrator;
use crate::doctor::{self, Health, Item, examine};
use crate::error::Result;
use crate::model::Target;
use crate::pipeline::Options;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[command(mut_arg("emulate", |flag| flag.requires("run")))]
pub struct Args {
    /// Also build two small programs, and run them on the card
    #[arg(long)]
    run: bool,
    #[command(flatten)]
    emulation: emulation::Flags,
    /// Print the cards and the checks as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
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

fn run_programs(args: &Args, targets: Vec<Target>, language: Language, console: &Console) -> Result<Vec<Item>> {
    let (mut request, scratch) = (args.place.request(&args.env_script, language, console)?, Scratch::new()?);
    request.options = Options { targets, ..request.options.repairing(scratch.path()) };
    request.emulate(args.emulation.for_programs())?;
    // An emulated program is run once it is built, so that its last words can be shown.
    request.options.card_test = request.options.emulation.is_none();
    let plan = request.resolve_for_doctor()?;
    Ok(doctor::run_programs(&Runner::new(&plan, &Narrator::aside(console, &plan))))
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let targets = args.cards.named()?;
    let mut examination = examine(args.place.toolchain.engine)?;
    if args.run {
        let items =
            run_programs(args, targets, language, console).unwrap_or_else(|error| vec![Item::of_error("run", &error)]);
        examination.checks.extend(items);
    }
    match args.json {
        true => console.json(&examination)?,
        false => console.result(&examination.checks.iter().map(described).collect::<Vec<_>>().join("\n"))?,
    }
    Ok(u8::from(examination.checks.iter().any(|item| item.result == Health::Fail)))
}
