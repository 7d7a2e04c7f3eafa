//! `dcuforge init`

use super::console::Console;
use super::flags;
use super::sources::SourceArgs;
use crate::error::Result;
use crate::rules::Language;
use crate::toolchain;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: SourceArgs,
    #[command(flatten)]
    toolchain: flags::Toolchain,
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

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.toolchain.request(language, console)?;
    request.sources = args.what.sources(args.source.clone());
    request.options.env = args.env.iter().cloned().collect();
    request.options.out = args.out.clone();
    let scripts: Vec<_> = args
        .env_script
        .iter()
        .map(|text| toolchain::script(text))
        .collect();
    for path in request.init(&scripts)? {
        console.result(&format!("wrote {}", path.display()))?;
    }
    Ok(0)
}
