//! The program that dcuforge puts inside a toolchain. It is static, so it needs nothing of the image.

use anyhow::{Result, bail};
use launcher::{steps, work};
use std::process::ExitCode;

/// As a shell's, for a command that could not be run.
const EXIT_NOT_RUN: u8 = 127;

fn run() -> Result<u8> {
    let mut words = Vec::new();
    for word in std::env::args_os() {
        match word.into_string() {
            Ok(word) => words.push(word),
            Err(word) => bail!("the argument {word:?} is not UTF-8: rename it, or save it so"),
        }
    }
    let [program, subcommand, args @ ..] = &words[..] else {
        bail!("this program is dcuforge's own, and needs a subcommand");
    };
    work::locate(program)?;
    steps::run(subcommand, args)
}

fn main() -> ExitCode {
    ExitCode::from(run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        EXIT_NOT_RUN
    }))
}
