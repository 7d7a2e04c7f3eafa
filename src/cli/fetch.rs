//! `dcuforge fetch`

use super::console::Console;
use super::order::{Args, Purpose};
use crate::error::Result;
use crate::rules::Language;

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let order = args.settle(Purpose::Fetch, language, console)?;
    let narrator = order.narrator(console, false);
    for recipe in &order.recipes {
        order.builder(&narrator).fetch(recipe)?;
        console.result(&format!("{} can be built with {} and --offline", recipe.name, order.toolchain.name))?;
    }
    Ok(0)
}
