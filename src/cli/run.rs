//! `dcuforge run`

use super::console::Console;
use super::narrator::Narrator;
use super::{building, emulation};
use crate::error::Result;
use crate::pipeline::Program;
use crate::request::{Purpose, Run};
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    #[command(flatten)]
    emulation: emulation::Flags,
    /// The program to run, where a build makes several
    #[arg(long, value_name = "NAME")]
    program: Option<String>,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<String>,
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let (mut request, scratch) = (args.building.request(Purpose::Build, language, console)?, Scratch::new()?);
    request.options = request.options.repairing(scratch.path());
    let emulation = args.emulation.emulation();
    let Run { plan, archive } = request.resolve_run(emulation.is_some())?;
    let program =
        Program::Interactive { name: args.program.as_deref(), args: &args.args, starting: &|| console.clear() };
    let narrator = Narrator::aside(console, &plan);
    let ran = Runner::new(&plan, &narrator).run_program(archive.as_deref(), &program, emulation.as_ref())?;
    emulation.inspect(|settings| console.aside(&emulation::account(settings, &ran.faults, console.is_verbose())));
    Ok(ran.exit_code())
}
