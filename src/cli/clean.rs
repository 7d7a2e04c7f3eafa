//! `dcuforge clean`

use super::console::Console;
use crate::error::Result;
use crate::sandbox::{Engine, EngineName};
use crate::system::cache::{Part, remove_entry};
use crate::system::scratch::size_of;
use crate::toolchain;
use bytesize::ByteSize;
use clap::ValueEnum;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(clap::Args)]
pub struct Args {
    /// The parts of the cache to remove [default: all, or none with --images]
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
    let Some(images) = engine.images() else { return Ok(Vec::new()) };
    let (mut items, mut counted) = (Vec::new(), BTreeSet::new());
    for image in images.list()? {
        if toolchain::is_own_image(&image.name)? {
            let bytes = if counted.insert(image.id.clone()) { images.size_of(&image) } else { 0 };
            if removed {
                images.remove(&image.name)?;
            }
            items.push(Item { name: format!("image {} ({})", image.name, engine.description()), bytes, removed });
        }
    }
    Ok(items)
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let is_removed =
        |part: &Part| !args.dry_run && (args.parts.contains(part) || args.parts.is_empty() && !args.images);
    // An engine may keep a volume in place of each.
    let mounted = [Part::Compiled, Part::Emulator].into_iter().filter(is_removed);
    let mounted: Vec<_> = mounted.flat_map(|part| [part.entries(), vec![part.folder()]].concat()).collect();
    let mut items = Vec::new();
    for part in Part::value_variants() {
        let name = part.to_possible_value().map(|value| value.get_name().to_string()).unwrap_or_default();
        let entries = part.entries();
        items.push(Item { name, bytes: entries.iter().map(|it| size_of(it)).sum(), removed: is_removed(part) });
        if is_removed(part) {
            entries.iter().try_for_each(|entry| remove_entry(entry))?;
        }
    }
    let engines = match args.engine {
        Some(name) => vec![name.connect()?],
        None => EngineName::WITH_IMAGES.into_iter().flat_map(EngineName::connect).collect(),
    };
    for engine in engines {
        mounted.iter().for_each(|folder| engine.remove_cache(folder));
        items.extend(clean_images(&*engine, args.images && !args.dry_run)?);
    }
    if args.json {
        return console.json(&serde_json::json!({ "items": items })).map(|()| 0);
    }
    let line = |it: &Item| {
        format!("{:7} {:>10}  {}", if it.removed { "removed" } else { "kept" }, ByteSize(it.bytes).to_string(), it.name)
    };
    console.result(&items.iter().map(line).collect::<Vec<_>>().join("\n")).map(|()| 0)
}
