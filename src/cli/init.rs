//! `dcuforge init`

use super::console::Console;
use super::flags;
use super::sources::Sources;
use crate::error::{Error, Result};
use crate::recipe::{SCHEMA, SCHEMA_NAME, as_text};
use crate::source::Fetcher;
use crate::system::scratch::publish;
use crate::toolchain;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// A fork or a local copy, in place of the recipe's source
    #[arg(long, value_name = "URL@REF|DIR")]
    source: Option<String>,
    /// A variable for the steps; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = flags::assignment)]
    env: Vec<(String, String)>,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
    /// Where NAME.toml and the schema go
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

pub fn run(args: &Args, console: &Console) -> Result<u8> {
    let fetcher = Fetcher::without_toolchain(false, None, console);
    let (recipes, _) = args.sources.recipes(args.source.as_deref(), &fetcher)?;
    fs_err::create_dir_all(&args.out)?;
    let folder = fs_err::canonicalize(&args.out)?;
    let mut files = Vec::new();
    for mut recipe in recipes {
        let path = folder.join(format!("{}.toml", recipe.name));
        if path.exists() {
            return Err(
                Error::usage(format!("{} exists already", path.display())).hint("move it, or name another --out.")
            );
        }
        recipe.source = fetcher.pinned(&recipe.source)?;
        recipe.env.extend(args.env.iter().cloned());
        recipe.scripts.extend(args.env_script.iter().map(|text| toolchain::script(text)));
        files.push((path, as_text(&recipe, &folder)));
    }
    for (path, text) in files.into_iter().chain([(folder.join(SCHEMA_NAME), SCHEMA.into())]) {
        publish(&path, |part| fs_err::write(part, text))?;
        console.result(&format!("wrote {}", path.display()))?;
    }
    Ok(0)
}
