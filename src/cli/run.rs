//! `dcuforge run`

use super::console::Console;
use super::narrator::{Narrator, Voice};
use super::{building, emulation, flags};
use crate::commands::{Access, Program, RunOutcome, UserCommand};
use crate::error::Result;
use crate::request::{Purpose, Request, Run};
use crate::rules::Language;
use crate::runner::{OfCell, Runner};
use crate::sandbox::Mount;
use crate::system::scratch::Scratch;

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_args(for_run))]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    #[command(flatten)]
    emulation: emulation::Flags,
    /// The program to run, where a build makes several
    #[arg(long, value_name = "NAME", requires = "what")]
    program: Option<String>,
    /// A wheel, a built archive, or anything that `build` takes, to install for the command;
    /// repeatable
    #[arg(long, value_name = "WHEEL|WHAT", conflicts_with = "what")]
    with: Vec<String>,
    /// Let the command or program read and write this folder too; repeatable
    #[arg(long, value_name = "PATH[:INSIDE][:ro]", value_parser = mount)]
    mount: Vec<Mount>,
    /// Give it a /dev/shm of its own, which goes with it, under Docker and Podman [default: the
    /// host's]
    #[arg(long, value_name = "SIZE", value_parser = flags::size)]
    shm_size: Option<u64>,
    /// The program's arguments; with no WHAT, a command to run in the current folder
    #[arg(last = true)]
    args: Vec<String>,
}

/// A command after `--` takes the place of WHAT.
fn for_run(argument: clap::Arg) -> clap::Arg {
    if argument.get_id() != "what" {
        return argument;
    }
    argument
        .required_unless_present("args")
        .help("A HIP or CUDA file, a folder, a recipe, or an archive that dcuforge built")
}

fn mount(text: &str) -> std::result::Result<Mount, String> {
    let (paths, is_read_only) = text
        .strip_suffix(":ro")
        .map_or((text, false), |paths| (paths, true));
    let (named, inside) = paths
        .split_once(':')
        .map_or((paths, None), |(named, inside)| (named, Some(inside)));
    let on_host = fs_err::canonicalize(named).map_err(|error| error.to_string())?;
    let inside = match inside {
        Some(inside) if !inside.starts_with('/') => {
            return Err("write the path inside from its root, as in data:/data".into());
        }
        Some(inside) => inside.into(),
        None => std::path::absolute(named)
            .map_err(|error| error.to_string())?
            .to_string_lossy()
            .into(),
    };
    Ok(Mount {
        on_host,
        inside,
        is_read_only,
    })
}

impl Args {
    fn access(&self) -> Access<'_> {
        Access {
            mounts: &self.mount,
            shared_memory: self.shm_size,
        }
    }
}

fn run_program(args: &Args, request: &Request, console: &Console) -> Result<RunOutcome> {
    let Run { plan, archive } = request.resolve_run()?;
    let program = Program::Interactive {
        name: args.program.as_deref(),
        args: &args.args,
        access: args.access(),
        starting: &|| console.clear(),
    };
    Runner::new(&plan, &Narrator::aside(console, &plan)).run_program(archive.as_deref(), &program)
}

fn run_command(args: &Args, request: Request, console: &Console) -> Result<RunOutcome> {
    let (plan, recipe) = request.resolve_command(&args.with)?;
    let meanwhile = Narrator {
        voice: Voice::BesideCommand,
        ..Narrator::aside(console, &plan)
    };
    let command = UserCommand {
        argv: &args.args,
        access: args.access(),
        starting: &|| console.clear(),
        observer: &OfCell("", &meanwhile),
    };
    Runner::new(&plan, &Narrator::aside(console, &plan)).run_command(&recipe, &command)
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Build, language, console)?;
    let scratch = Scratch::new()?;
    request.options = request.options.repairing(scratch.path());
    request.emulate(args.emulation.for_programs())?;
    let emulation = request.options.emulation.clone();
    let outcome = if request.sources.what.is_empty() && !args.args.is_empty() {
        run_command(args, request, console)?
    } else {
        run_program(args, &request, console)?
    };
    if let Some(emulation) = &emulation {
        let faults = &outcome.account.faults;
        console.aside(&emulation::account(emulation, faults, console.is_verbose()));
    }
    Ok(outcome.exit_code())
}
