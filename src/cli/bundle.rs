//! `dcuforge bundle`

use super::console::Console;
use super::order::{self, Purpose};
use crate::error::{Error, Result};
use crate::offline;
use crate::rules::Language;
use bytesize::ByteSize;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    order: order::Args,
    /// Pack the toolchain's image too
    #[arg(long)]
    with_image: bool,
    /// The file to write [default: NAME.bundle]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, language: Language, console: &Console) -> Result<u8> {
    let order = args.order.settle(Purpose::Fetch, language, console)?;
    let name = order.recipes.first().map_or("empty", |recipe| &recipe.name);
    let path = std::path::absolute(args.out.unwrap_or_else(|| format!("{name}.bundle").into()))?;
    if path.exists() && !offline::is_bundle(&path) {
        return Err(
            Error::usage(format!("{} exists, and is no bundle", path.display())).hint("name another file with --out.")
        );
    }
    offline::write(&order.builder(&order.narrator(console, false)), &order.recipes, args.with_image, &path)?;
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    console.result(&format!(
        "wrote {} ({}, {} the image)\nOn the other machine: dcuforge build {}",
        path.display(),
        ByteSize(fs_err::metadata(&path)?.len()),
        if args.with_image { "with" } else { "without" },
        shlex::try_quote(&file_name).unwrap_or_default()
    ))?;
    Ok(0)
}
