//! `dcuforge index`

use super::console::Console;
use crate::error::Result;
use crate::wheelhouse::{Index, write_index};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of wheels; the indexes go to its subfolder `simple`
    #[arg(default_value = "dist")]
    dir: PathBuf,
    /// Take wheels that cannot launch a kernel too
    #[arg(long)]
    allow_compile_only: bool,
    /// Print the indexes as JSON
    #[arg(long)]
    json: bool,
}

pub fn described(index: &Index) -> String {
    let address = url::Url::from_directory_path(&index.path)
        .map(String::from)
        .unwrap_or_default();
    let address = shlex::try_quote(&address).unwrap_or_default();
    let wheels = if index.wheels.len() == 1 {
        "1 wheel".into()
    } else {
        format!("{} wheels", index.wheels.len())
    };
    format!(
        "{} ({wheels})\n  pip install --no-deps --index-url {address} NAME",
        index.name
    )
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let indexes = write_index(&args.dir, args.allow_compile_only)?;
    if args.json {
        console.json(&std::collections::BTreeMap::from([("indexes", &indexes)]))?;
        return Ok(0);
    }
    for index in indexes.iter() {
        console.result(&described(index))?;
    }
    console.result(
        "To share them, serve the folder with any web server, and use http://HOST/simple/INDEX/.",
    )?;
    Ok(0)
}
