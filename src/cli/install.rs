//! `dcuforge install`

use super::build::planned;
use super::console::Console;
use super::narrator::{Narrator, Voice};
use super::{building, summary, tables};
use crate::error::Result;
use crate::install::{Arguments, Change, Installation, Installed};
use crate::request::Purpose;
use crate::rules::Language;
use crate::runner::Runner;
use crate::system::scratch::Scratch;
use clap::Arg;
use clap::builder::Resettable;
use serde_json::json;

#[derive(clap::Args)]
#[group(skip)]
#[command(mut_args(for_install))]
pub struct Args {
    #[command(flatten)]
    building: building::Args,
    /// Install a folder so that changes to its Python files count at once; repeatable
    #[arg(short, long, value_name = "DIR")]
    editable: Vec<String>,
    /// Install only what is named, and none of its requirements
    #[arg(long)]
    no_deps: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Show what would be built and installed, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The environment is of the host even where a container builds for it.
fn for_install(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "what" => argument.required_unless_present("editable").help(
            "A project's folder, a wheel, a file of requirements, a requirement, or any package \
             that `build` takes",
        ),
        "requirement" => argument.help(
            "A requirements.txt, environment.yml or pyproject.toml; repeatable [default: the \
             folder's]",
        ),
        "python" => argument
            .conflicts_with(Resettable::Reset)
            .help("The Python to install for [default: the active one]"),
        "module" | "dtk_root" => argument.conflicts_with(Resettable::Reset),
        "toolchain" => argument.help(
            "Build in one of `dcuforge list toolchains` [default: in the environment itself]",
        ),
        _ => argument,
    }
}

fn described(change: &Change) -> String {
    let Change {
        name,
        version,
        replaced,
    } = change;
    match replaced {
        Some(old) => format!("  {name} {version}, in place of {old}"),
        None => format!("  {name} {version}"),
    }
}

fn dry_run(args: &Args, mut installation: Installation, console: &Console) -> Result<()> {
    let Some(plan) = installation.next_plan()? else {
        return Ok(());
    };
    let actions = Runner::new(&plan, &Narrator::aside(console, &plan)).status()?;
    installation.settle_expected();
    let python = installation.python();
    let pinned = installation.pinned();
    let others = &installation.others;
    let mut lines = vec![tables::actions(&plan, &actions, &[])];
    lines.extend(
        installation
            .wheel_names()
            .map(|name| format!("wheel  {name}")),
    );
    lines.extend(summary::other_requirements(others));
    lines.push(format!(
        "It would all go into {python}, which keeps {}.",
        pinned.join(", ")
    ));
    console.tell(&lines.join("\n"), args.json);
    if args.json {
        console.json(&json!({
            "python": python,
            "pinned": pinned,
            "plan": planned(&plan, &actions),
            "requirements": others,
        }))?;
    }
    Ok(())
}

fn carry_out(args: &Args, installation: &mut Installation, console: &Console) -> Result<Installed> {
    while let Some(plan) = installation.next_plan()? {
        let narrator = Narrator {
            console,
            rules: &plan.rules,
            json: args.json,
            voice: Voice::Whole,
        };
        let records = Runner::new(&plan, &narrator).run();
        installation.add_built(&plan, records)?;
    }
    installation.settle_expected();
    installation.finish()
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.building.request(Purpose::Build, language, console)?;
    let scratch = Scratch::new()?;
    request.options = request.options.repairing(scratch.path());
    request.is_dry = args.dry_run;
    let arguments = Arguments {
        editable: &args.editable,
        skips_requirements: args.no_deps,
    };
    let on_signal = console.clone();
    let mut installation =
        Installation::begin(request, &arguments, move |words| on_signal.aside(&words))?;
    if args.dry_run {
        return dry_run(args, installation, console).map(|()| 0);
    }
    let outcome =
        carry_out(args, &mut installation, console).map_err(|error| installation.take_back(error));
    let python = installation.python();
    let pinned = installation.pinned();
    let mut lines = summary::other_requirements(&installation.others);
    match &outcome {
        Ok(Installed { changes, .. }) if changes.is_empty() => {
            lines.push(format!("{python} has all that is asked for."))
        }
        Ok(Installed { changes, checks }) => {
            lines.push(format!("installed into {python}:"));
            lines.extend(
                changes
                    .iter()
                    .map(described)
                    .chain(summary::check_lines(checks)),
            );
            lines.push(format!("It has kept {}.", pinned.join(", ")));
        }
        Err(_) => {}
    }
    for line in lines.iter() {
        console.tell(line, args.json);
    }
    if args.json {
        let installed = outcome.as_ref().ok();
        console.json(&json!({
            "python": python,
            "pinned": pinned,
            "builds": installation.reports,
            "requirements": installation.others,
            "installed": installed.map_or(&[][..], |it| &it.changes),
            "checks": installed.map_or(&[][..], |it| &it.checks),
            "error": outcome.as_ref().err(),
        }))?;
    }
    outcome.map(|_| 0)
}
