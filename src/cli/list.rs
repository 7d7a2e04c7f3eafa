//! `dcuforge list`

use super::console::Console;
use crate::error::Result;
use crate::gpu;
use crate::recipe;
use crate::rules;
use crate::toolchain;
use clap::ValueEnum;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(clap::Args)]
pub struct Args {
    /// What to list [default: everything]
    #[arg(ignore_case = true)]
    topic: Option<Topic>,
    /// Print the lists as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Topic {
    Cards,
    Toolchains,
    Recipes,
    Shims,
}

#[derive(Serialize)]
struct Row {
    name: String,
    description: String,
}

fn rows(topic: Topic) -> Result<Vec<Row>> {
    let row = |name, description| Row { name, description };
    Ok(match topic {
        Topic::Cards => {
            let describe =
                |cards: &gpu::Cards| format!("{}, {} lanes", cards.target, cards.wavefront);
            gpu::cards()?
                .iter()
                .flat_map(|cards| {
                    cards
                        .names
                        .iter()
                        .map(|name| row(name.clone(), describe(cards)))
                })
                .collect()
        }
        Topic::Toolchains => toolchain::all()?
            .into_iter()
            .map(|it| row(it.name, it.description))
            .collect(),
        Topic::Recipes => recipe::all()?
            .into_iter()
            .map(|it| row(it.name, it.description))
            .collect(),
        Topic::Shims => rules::shims()?
            .into_iter()
            .map(|(name, shim)| row(name, shim.description))
            .collect(),
    })
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let mut lists = BTreeMap::new();
    for topic in args
        .topic
        .as_ref()
        .map_or(Topic::value_variants(), std::slice::from_ref)
    {
        let name = topic
            .to_possible_value()
            .map(|value| value.get_name().to_string());
        lists.insert(name.unwrap_or_default(), rows(*topic)?);
    }
    if args.json {
        console.json(&lists)?;
        return Ok(0);
    }
    for (topic, rows) in &lists {
        let width = rows
            .iter()
            .map(|row| row.name.chars().count())
            .max()
            .unwrap_or(0);
        let lines: String = rows
            .iter()
            .map(|row| format!("\n  {:width$}  {}", row.name, row.description))
            .collect();
        console.result(&format!("{topic}{lines}"))?;
    }
    Ok(0)
}
