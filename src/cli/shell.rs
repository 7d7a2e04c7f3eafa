//! `dcuforge shell`

use super::console::Console;
use super::order::{self, Purpose};
use crate::error::{Error, Result};
use crate::rules::Language;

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
    let order = args.order.settle(Purpose::Compile, language, console)?;
    let [recipe] = &order.recipes[..] else {
        let names: Vec<_> = order.recipes.iter().map(|recipe| recipe.name.as_str()).collect();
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
    let code = order.builder(&order.narrator(console, true)).shell(recipe, &args.command, greet)?;
    Ok(code as u8)
}
