//! `dcuforge fetch`

use super::console::Console;
use super::narrator::Narrator;
use super::{building, emulation};
use crate::error::Result;
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    #[command(flatten)]
    emulation: emulation::Fetching,
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Fetch, language, console)?;
    let unused = Scratch::new()?;
    request.options.out = unused.path().into();
    request.options.emulation = args.emulation.emulation();
    let plan = request.resolve()?;
    let tell = |recipe: &str, toolchain: &str| {
        console.result(&format!(
            "{recipe} can be built with {toolchain} and --offline"
        ))
    };
    Runner::new(&plan, &Narrator::aside(console, &plan))
        .fetch_all(tell)
        .map(|()| 0)
}
