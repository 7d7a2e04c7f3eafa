//! `dcuforge doctor`

use super::console::Console;
use crate::doctor::{Health, Item, examine};
use crate::error::Result;
use crate::sandbox::EngineName;

#[derive(clap::Args)]
pub struct Args {
    /// Look at this engine alone
    #[arg(long, ignore_case = true)]
    engine: Option<EngineName>,
    /// Print the cards and the checks as JSON
    #[arg(long)]
    json: bool,
}

fn described(item: &Item) -> String {
    let result = match item.result {
        Health::Pass => "pass",
        Health::Warn => "warn",
        Health::Fail => "fail",
    };
    let fix = item.fix.as_ref().map(|fix| format!("\n{:16}fix: {fix}", "")).unwrap_or_default();
    format!("{result}  {:9} {}{fix}", item.name, item.detail)
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let examination = examine(args.engine)?;
    match args.json {
        true => console.json(&examination)?,
        false => console.result(&examination.checks.iter().map(described).collect::<Vec<_>>().join("\n"))?,
    }
    Ok(u8::from(examination.checks.iter().any(|item| item.result == Health::Fail)))
}
