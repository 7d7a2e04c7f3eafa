//! `dcuforge bundle`

use super::console::Console;
use super::narrator::Narrator;
use super::{building, emulation};
use crate::error::Result;
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::Runner;
use bytesize::ByteSize;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    #[command(flatten)]
    emulation: emulation::Fetching,
    /// Pack the toolchain's image too
    #[arg(long)]
    with_image: bool,
    /// The file to write [default: NAME.bundle]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Fetch, language, console)?;
    request.options.emulation = args.emulation.emulation();
    let plan = request.resolve_without_matrix()?;
    let path =
        Runner::new(&plan, &Narrator::aside(console, &plan)).bundle(args.out, args.with_image)?;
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
