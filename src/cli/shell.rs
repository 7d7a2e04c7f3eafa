//! `dcuforge shell`

use super::console::Console;
use super::order::{self, Purpose};
use crate::error::{Error, Result};
use crate::pipeline::Built;
use crate::rules::Language;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    order: order::Args,
    /// A command to run in place of the shell
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut order = args.order.settle(Purpose::Compile, language, console)?;
    let scratch = Scratch::new()?;
    order.options = order.options.repairing(scratch.path());
    let (needs, named): (Vec<_>, Vec<_>) = order.recipes.iter().partition(|recipe| recipe.is_only_needed);
    let [recipe] = named[..] else {
        let names: Vec<_> = named.iter().map(|recipe| recipe.name.as_str()).collect();
        return Err(Error::usage(format!("a shell enters one build, and these are several: {}", names.join(", ")))
            .hint("name one, as in FOLDER#subdirectory=DIR. A command goes after `--`."));
    };
    let greet = |fixes: &[String], failed: Option<String>| {
        console.clear();
        if !args.command.is_empty() {
            return;
        }
        let fixes = if fixes.is_empty() { "no fixes".into() } else { fixes.join(", ") };
        console.aside(&format!("This is a copy of {}, with {fixes}. It is removed when you leave.", recipe.name));
        console.aside("  dcuforge-steps   runs the recipe's steps");
        failed.inspect(|command| console.aside(&format!("  dcuforge-failed  runs the command that failed: {command}")));
    };
    let (narrator, mut built) = (order.narrator(console, true), Built::default());
    for need in needs {
        let report = order.builder(&narrator).build(need, &built);
        built.add(&report);
        report.error.map_or(Ok(()), Err)?;
    }
    let code = order.builder(&narrator).shell(recipe, &built, &args.command, greet)?;
    Ok(code as u8)
}
