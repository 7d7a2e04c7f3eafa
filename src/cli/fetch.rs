//! `dcuforge fetch`

use super::console::Console;
use super::order::{Args, Purpose};
use super::plans::plan_of_matrix;
use super::wheelhouse::Teller;
use crate::error::Result;
use crate::rules::{Language, Rules};
use crate::system::scratch::Scratch;
use crate::wheelhouse::{Matrix, Wheelhouse};
use std::collections::HashSet;

fn fetch_matrix(matrix: &Matrix, args: &Args, language: Language, console: &Console) -> Result<u8> {
    let (plan, mut options) = plan_of_matrix(matrix, args, Purpose::Fetch, console)?;
    let (rules, unused) = (&Rules::load(language)?, Scratch::new()?);
    options.out = unused.path().into();
    let teller = Teller { console, rules, json: false };
    let house = Wheelhouse::new(&plan, rules, &options, &teller, &|_| false)?;
    let mut seen = HashSet::new();
    for (index, cell) in plan.cells.iter().enumerate().filter(|(_, cell)| seen.insert((cell.recipe, cell.setup))) {
        house.task(index)?.fetch(rules, &teller)?;
        tell_fetched(&plan.labels[cell.recipe], &plan.setups[cell.setup].name, console)?;
    }
    Ok(0)
}

fn tell_fetched(recipe: &str, toolchain: &str, console: &Console) -> Result<()> {
    console.result(&format!("{recipe} can be built with {toolchain} and --offline"))
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    if let Some(matrix) = args.sources.matrix()? {
        return fetch_matrix(&matrix, args, language, console);
    }
    let order = args.settle(Purpose::Fetch, language, console)?;
    let narrator = order.narrator(console, false);
    for recipe in &order.recipes {
        order.builder(&narrator).fetch(recipe)?;
        tell_fetched(&recipe.name, &order.toolchain.name, console)?;
    }
    Ok(0)
}
