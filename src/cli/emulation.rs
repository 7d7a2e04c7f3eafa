//! The flags of the emulated card, and how its reports are shown.

use super::flags;
use crate::emulation::{Emulation, Fault, Severity, TARGET};
use clap::value_parser;
use std::time::Duration;

const MOST_SHOWN: usize = 20;
const LONGEST_NAME: usize = 200;

#[derive(clap::Args)]
pub struct Flags {
    /// Run on an emulated gfx906, which needs no card and checks each kernel
    #[arg(long)]
    emulate: bool,
    /// Turn the emulator's checks off
    #[arg(long, requires = "emulate")]
    no_sanitize: bool,
    /// Stop an emulated kernel that takes longer
    #[arg(long, value_name = "TIME", value_parser = flags::duration, default_value = "5m", requires = "emulate")]
    kernel_timeout: Duration,
    /// Threads that run blocks; with 1, a run repeats bit for bit [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024), requires = "emulate")]
    emulator_threads: Option<u32>,
}

impl Flags {
    pub fn emulation(&self) -> Option<Emulation> {
        let Self { no_sanitize, kernel_timeout, emulator_threads: threads, .. } = *self;
        self.emulate.then_some(Emulation { sanitizes: !no_sanitize, threads, kernel_timeout })
    }
}

fn described(fault: &Fault) -> String {
    let mut lines = vec![match fault.severity {
        Severity::Unsupported => format!("error: the emulator lacks {}", fault.detail),
        Severity::Fault => format!("fault: {}: {}", fault.kind, fault.detail),
        Severity::Warning => format!("warning: {}: {}", fault.kind, fault.detail),
    }];
    let kernel = fault.kernel.iter().map(|name| match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("in {}...", &name[..end]),
        None => format!("in {name}"),
    });
    let place: Vec<_> =
        fault.line.iter().map(|line| format!("at {line}")).chain(kernel).chain(fault.thread.clone()).collect();
    lines.extend((!place.is_empty()).then(|| format!("  {}", place.join(", "))));
    lines.extend(fault.known.iter().map(|why| format!("  known: {why}")));
    if fault.severity == Severity::Unsupported {
        lines.push("hint: run it on a card. docs/emulator.md lists what the emulator has.".into());
    }
    lines.join("\n")
}

/// Ends with a line that says that the run was emulated.
pub fn account(emulation: &Emulation, faults: &[Fault], is_whole: bool) -> String {
    let shown = if is_whole { faults } else { &faults[..faults.len().min(MOST_SHOWN)] };
    let mut lines: Vec<_> = shown.iter().map(described).collect();
    lines.extend(
        (shown.len() < faults.len()).then(|| format!("and {} more, which -v shows", faults.len() - shown.len())),
    );
    let counted = |severity, noun: &str| match faults.iter().filter(|fault| fault.severity == severity).count() {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    };
    let outcome = match faults.first().map(|fault| fault.severity) {
        Some(Severity::Unsupported) => "it could not run to its end".into(),
        None if !emulation.sanitizes => "the checks were off".into(),
        _ => format!("{}, {}", counted(Severity::Fault, "fault"), counted(Severity::Warning, "warning")),
    };
    lines.push(format!("emulated on a {TARGET}, not run on a card: {outcome}"));
    lines.join("\n")
}
