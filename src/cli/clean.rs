//! `dcuforge clean`

use super::console::Console;
use crate::error::Result;
use crate::progress::Progress;
use crate::sandbox::{Engine, EngineName};
use crate::system::cache::{Part, remove_entry};
use crate::system::home::{empty_environment, old_home_in};
use crate::system::scratch::size_of;
use crate::toolchain;
use bytesize::ByteSize;
use clap::ValueEnum;
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// What to remove [default: all but the homes, or none with --images]
    #[arg(ignore_case = true)]
    parts: Vec<Part>,
    /// Remove the images that dcuforge made; one that it pulled stays
    #[arg(long)]
    images: bool,
    /// Look at this engine alone
    #[arg(long, ignore_case = true)]
    engine: Option<EngineName>,
    /// Show the sizes, and remove nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Item {
    name: String,
    bytes: u64,
    removed: bool,
}

fn clean_images(engine: &dyn Engine, removed: bool) -> Result<Vec<Item>> {
    let Some(images) = engine.images() else {
        return Ok(Vec::new());
    };
    let mut items = Vec::new();
    let mut counted = BTreeSet::new();
    for image in images.list()? {
        if toolchain::is_own_image(&image.name)? {
            let bytes = if counted.insert(image.id.clone()) {
                images.size_of(&image)
            } else {
                0
            };
            if removed {
                images.remove(&image.name)?;
            }
            items.push(Item {
                name: format!("image {} ({})", image.name, engine.description()),
                bytes,
                removed,
            });
        }
    }
    Ok(items)
}

/// Those that still lie in an environment.
fn old_homes() -> Vec<PathBuf> {
    Part::Environments
        .entries()
        .iter()
        .filter_map(|it| old_home_in(it))
        .collect()
}

fn bytes_of(part: Part) -> u64 {
    let sum = |paths: Vec<PathBuf>| paths.iter().map(|it| size_of(it)).sum::<u64>();
    match part {
        Part::Environments => sum(part.entries()).saturating_sub(sum(old_homes())),
        Part::Homes => sum(part.entries()) + sum(old_homes()),
        _ => sum(part.entries()),
    }
}

fn remove(part: Part, console: &Console) -> Result<()> {
    if part == Part::Homes {
        for home in old_homes().iter() {
            remove_entry(home)?;
        }
    }
    for entry in part.entries() {
        if part == Part::Environments {
            empty_environment(&entry, console)?;
        }
        remove_entry(&entry)?;
    }
    Ok(())
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let is_default = |part: &Part| args.parts.is_empty() && !args.images && part.is_cache();
    let is_removed = |part: &Part| !args.dry_run && (args.parts.contains(part) || is_default(part));
    // An engine may keep a volume in place of each.
    let mounted = [Part::Compiled, Part::Emulator]
        .into_iter()
        .filter(is_removed);
    let mounted: Vec<_> = mounted
        .flat_map(|part| [part.entries(), vec![part.folder()]].concat())
        .collect();
    let item = |part: &Part| {
        let name = part
            .to_possible_value()
            .map(|value| value.get_name().to_string())
            .unwrap_or_default();
        Item {
            name,
            bytes: bytes_of(*part),
            removed: is_removed(part),
        }
    };
    let mut items: Vec<_> = Part::value_variants().iter().map(item).collect();
    // Emptying an environment may need the room that the others take, and adds to the homes.
    let mut removed: Vec<_> = Part::value_variants()
        .iter()
        .copied()
        .filter(is_removed)
        .collect();
    removed.sort_by_key(|part| *part == Part::Environments);
    for part in removed {
        remove(part, console)?;
    }
    if !is_removed(&Part::Homes) && !Part::Homes.entries().is_empty() {
        let folder = Part::Homes.folder();
        console.note(&format!(
            "the homes are in {}. Only `clean homes` removes them",
            folder.display()
        ));
    }
    let engines = match args.engine {
        Some(name) => vec![name.connect()?],
        None => EngineName::WITH_IMAGES
            .into_iter()
            .flat_map(EngineName::connect)
            .collect(),
    };
    for engine in engines {
        for folder in mounted.iter() {
            engine.remove_cache(folder);
        }
        items.extend(clean_images(&*engine, args.images && !args.dry_run)?);
    }
    if args.json {
        return console
            .json(&serde_json::json!({ "items": items }))
            .map(|()| 0);
    }
    let line = |it: &Item| {
        format!(
            "{:7} {:>10}  {}",
            if it.removed { "removed" } else { "kept" },
            ByteSize(it.bytes).to_string(),
            it.name
        )
    };
    console
        .result(&items.iter().map(line).collect::<Vec<_>>().join("\n"))
        .map(|()| 0)
}
