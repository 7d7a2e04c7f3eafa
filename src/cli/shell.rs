//! `dcuforge shell`

use super::building;
use super::console::Console;
use super::narrator::Narrator;
use crate::error::Result;
use crate::redaction::redacted;
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    /// A command to run in place of the shell
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Build, language, console)?;
    let scratch = Scratch::new()?;
    request.options = request.options.repairing(scratch.path());
    let plan = request.resolve_without_matrix()?;
    let greet = |recipe: &str, fixes: &[String], failed: Option<String>| {
        console.clear();
        if !args.command.is_empty() {
            return;
        }
        let fixes = if fixes.is_empty() {
            "no fixes".into()
        } else {
            fixes.join(", ")
        };
        console.aside(&format!(
            "This is a copy of {recipe}, with {fixes}. It is removed when you leave."
        ));
        console.aside("  dcuforge-steps   runs the recipe's steps");
        failed.inspect(|command| {
            console.aside(&format!(
                "  dcuforge-failed  runs the command that failed: {}",
                redacted(command)
            ))
        });
    };
    let code = Runner::new(&plan, &Narrator::aside(console, &plan)).shell(&args.command, greet)?;
    Ok(code as u8)
}
