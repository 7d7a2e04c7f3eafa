//! The command line: the only code that prints.

mod build;
mod building;
mod bundle;
mod clean;
mod completions;
mod config;
mod console;
mod diagnose;
mod doctor;
mod emulation;
mod explain;
mod fetch;
mod flags;
mod help;
mod index;
mod init;
mod inspect;
mod install;
mod list;
mod markdown;
mod narrator;
mod rebuild;
mod run;
mod shell;
mod slurm;
mod sources;
mod summary;
mod tables;
mod test;

use crate::error::Result;
use crate::redaction;
use crate::rules::Language;
use crate::system::{self, cleanup, variable};
use clap::{CommandFactory, Parser, Subcommand};
use console::Console;
use std::ffi::OsString;
use std::process::ExitCode;

/// Builds PyTorch extensions for Hygon DCUs and AMD GPUs, and repairs the usual compile errors.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Show all that programs print, and the time of each stage
    #[arg(short, long, global = true)]
    verbose: bool,
    /// Show no progress
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// The language of findings and explanations [default: by the locale]
    #[arg(long, global = true, ignore_case = true)]
    lang: Option<Language>,
}

#[derive(Subcommand)]
enum Command {
    /// Build a project's extensions, and install them and its requirements without replacing torch
    Install(Box<install::Args>),
    /// Build a checked wheel or archive, repairing what can be repaired safely
    Build(Box<build::Args>),
    /// Run a program or any command in the toolchain, on the card or on an emulated one
    Run(Box<run::Args>),
    /// Name the cause of a failure in any build log; needs no engine
    Diagnose(diagnose::Args),
    /// Give the cause, check and cure of a kind of failure
    Explain(explain::Args),
    /// Show the GPU code in a wheel or a binary, and whether it suits a card; needs no engine
    Inspect(inspect::Args),
    /// Build a wheel or archive again from the lock inside it, and compare
    Rebuild(rebuild::Args),
    /// Run a wheel's tests, on this machine's card or on an emulated one
    Test(test::Args),
    /// Enter the environment of a build, or of its failure
    Shell(shell::Args),
    /// Show what this host has, what it lacks, and how to mend that
    Doctor(doctor::Args),
    /// Get all that a build needs, so that it runs with --offline
    Fetch(fetch::Args),
    /// Pack all that a build needs into one file, for a machine with no network
    Bundle(bundle::Args),
    /// Write the recipe of a source, with its hash, and a schema for editors
    Init(init::Args),
    /// Write package indexes for a folder of wheels
    Index(index::Args),
    /// Show the cards, toolchains, recipes and shims that can be named
    List(list::Args),
    /// Show the sizes of what dcuforge has stored, and remove it
    Clean(clean::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
    /// Print the man page
    Man,
    /// What a job of `build --slurm` runs
    #[command(hide = true)]
    RunTicket { ticket: std::path::PathBuf },
}

fn parser() -> clap::Command {
    help::arranged(Cli::command())
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    system::use_builtin_name_services();
    let text = |it: OsString| it.to_string_lossy().into_owned();
    redaction::note_environment(std::env::vars_os().map(|(name, value)| (text(name), text(value))));
    let line: Vec<_> = std::env::args_os().collect();
    let given = parser()
        .try_get_matches_from(&line)
        .unwrap_or_else(|error| refuse(&error));
    let cli = match config::with_defaults(line, &given, &Cli::command()) {
        Ok(line) => Cli::try_parse_from(line).unwrap_or_else(|error| refuse(&error)),
        Err(error) => {
            Console::new(false, true).error(&error);
            return ExitCode::from(error.class as u8);
        }
    };
    let console = Console::new(cli.verbose, cli.quiet);
    let code = dispatch(
        cli.command,
        cli.lang.unwrap_or_else(locale_language),
        &console,
    )
    .unwrap_or_else(|error| {
        console.error(&error);
        error.class as u8
    });
    cleanup::halt_if_interrupted();
    console.clear();
    ExitCode::from(code)
}

/// clap quotes the words that it cannot take, and they may hold a secret.
fn refuse(error: &clap::Error) -> ! {
    if !error.use_stderr() {
        error.exit();
    }
    for word in std::env::args_os() {
        redaction::note_malformed(&word.to_string_lossy());
    }
    Console::new(false, true).aside(redaction::redacted(&error.to_string()).trim_end());
    std::process::exit(error.exit_code())
}

fn locale_language() -> Language {
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
        .into_iter()
        .find_map(variable)
        .unwrap_or_default();
    // As in gettext, LANGUAGE counts unless the locale is plain C.
    let preferred = variable("LANGUAGE")
        .filter(|_| !matches!(&*locale, "C" | "POSIX"))
        .unwrap_or(locale);
    if preferred.to_lowercase().starts_with("zh") {
        Language::Zh
    } else {
        Language::En
    }
}

/// Returns the exit code.
fn dispatch(command: Command, language: Language, console: &Console) -> Result<u8> {
    let on_signal = console.clone();
    cleanup::handle_signals(move || on_signal.interrupted())?;
    match command {
        Command::Install(args) => install::run(&args, language, console),
        Command::Build(args) => build::run(&args, language, console),
        Command::Run(args) => run::run(&args, language, console),
        Command::Diagnose(args) => diagnose::run(&args, language, console),
        Command::Explain(args) => explain::run(&args, language, console),
        Command::Inspect(args) => inspect::run(args, console),
        Command::Rebuild(args) => rebuild::run(&args, language, console),
        Command::Test(args) => test::run(&args, language, console),
        Command::Shell(args) => shell::run(&args, language, console),
        Command::Doctor(args) => doctor::run(&args, language, console),
        Command::Fetch(args) => fetch::run(&args, language, console),
        Command::Bundle(args) => bundle::run(args, language, console),
        Command::Clean(args) => clean::run(&args, console),
        Command::Completions(args) => completions::run(&args, parser(), console),
        Command::Man => completions::manual(parser(), console),
        Command::RunTicket { ticket } => slurm::run_job_file(&ticket, console),
        Command::Init(args) => init::run(&args, language, console),
        Command::Index(args) => index::run(&args, console),
        Command::List(args) => list::run(&args, console),
    }
}
