//! The program that dcuforge puts inside a toolchain. It is static, and needs nothing of the image.

use std::io::Write;
use std::process::ExitCode;

#[cfg(target_feature = "crt-static")]
mod no_clone3;

/// As a shell's, for a command that could not be run.
const EXIT_NOT_RUN: u8 = 127;

fn main() -> ExitCode {
    ExitCode::from(launcher::run(std::env::args_os()).unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        EXIT_NOT_RUN
    }))
}
