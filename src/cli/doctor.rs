//! `dcuforge doctor`

use super::console::Console;
use super::emulation;
use super::flags::{Cards, Place};
use super::narrator::{Narrator, Voice};
use crate::doctor::{self, Examination, Health, Item, examine};
use crate::error::Result;
use crate::model::Target;
use crate::pipeline::Options;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[command(
    mut_arg("emulate", |flag| flag.requires("building")),
    group = clap::ArgGroup::new("building")
)]
pub struct Args {
    /// Also build two small programs, and run them on the card
    #[arg(long, group = "building")]
    run: bool,
    /// Build the shims' proofs and a tiny extension, and print a report that is fit for a bug
    /// report
    #[arg(long, group = "building")]
    self_test: bool,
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

fn described(item: &Item, name_width: usize) -> String {
    let result = match item.result {
        Health::Pass => "pass",
        Health::Warn => "warn",
        Health::Fail => "fail",
    };
    let fix = item
        .fix
        .as_ref()
        .map(|fix| format!("\n{:name_width$}       fix: {fix}", ""))
        .unwrap_or_default();
    format!("{result}  {:name_width$} {}{fix}", item.name, item.detail)
}

fn run_programs(
    args: &Args,
    targets: Vec<Target>,
    language: Language,
    console: &Console,
) -> Result<Vec<Item>> {
    let mut request = args.place.request(&args.env_script, language, console)?;
    let scratch = Scratch::new()?;
    request.options = Options {
        targets,
        ..request.options.repairing(scratch.path())
    };
    request.emulate(args.emulation.for_programs())?;
    // An emulated program is run once it is built, so that its last words can be shown.
    request.options.card_test = request.options.emulation.is_none();
    let plan = request.resolve_for_doctor()?;
    Ok(doctor::run_programs(&Runner::new(
        &plan,
        &Narrator::aside(console, &plan),
    )))
}

fn self_test(
    args: &Args,
    targets: Vec<Target>,
    language: Language,
    console: &Console,
) -> Result<Vec<Item>> {
    let mut request = args.place.request(&args.env_script, language, console)?;
    let scratch = Scratch::new()?;
    request.options = Options {
        targets,
        card_test: true,
        ..request.options.repairing(&scratch.join("built"))
    };
    request.emulate(args.emulation.for_programs())?;
    let plan = request.resolve_self_test(&scratch.join("sources"))?;
    // Each proof is meant to fail once.
    let narrator = Narrator {
        voice: Voice::OnlyProgress,
        ..Narrator::aside(console, &plan)
    };
    doctor::self_test(&Runner::new(&plan, &narrator))
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let targets = args.cards.named()?;
    // The other checks name this host's folders and images.
    let mut examination = if args.self_test {
        Examination::default()
    } else {
        examine(args.place.toolchain.engine)?
    };
    if args.self_test {
        examination.checks = self_test(args, targets, language, console)?;
    } else if args.run {
        let items = run_programs(args, targets, language, console)
            .unwrap_or_else(|error| vec![Item::of_error("run", &error)]);
        examination.checks.extend(items);
    }
    let name_width = if args.self_test { 22 } else { 10 };
    let lines: Vec<_> = examination
        .checks
        .iter()
        .map(|item| described(item, name_width))
        .collect();
    match args.json {
        true => console.json(&examination)?,
        false => console.result(&lines.join("\n"))?,
    }
    Ok(u8::from(
        examination
            .checks
            .iter()
            .any(|item| item.result == Health::Fail),
    ))
}
