//! The flags of the emulated card, and how its reports are shown.

use super::flags;
use crate::emulation::{Emulation, Fault, MOST_CARDS, Severity, TARGET};
use clap::value_parser;
use std::time::Duration;

const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Flags {
    /// Run on an emulated gfx906, which needs no card and checks each kernel
    #[arg(long)]
    emulate: bool,
    /// Turn the emulator's checks off
    #[arg(long, requires = "emulate")]
    no_sanitize: bool,
    /// Stop an emulated kernel that takes longer
    #[arg(
        long,
        value_name = "TIME",
        value_parser = flags::duration,
        default_value = "5m",
        requires = "emulate"
    )]
    kernel_timeout: Duration,
    /// Threads that run blocks; with 1, a run repeats bit for bit [default: one for each core]
    #[arg(
        long,
        value_name = "N",
        value_parser = value_parser!(u32).range(1..=1024),
        requires = "emulate"
    )]
    emulator_threads: Option<u32>,
    /// How many emulated cards there are [default: 2 for a wheel's tests, otherwise 1]
    #[arg(
        long,
        value_name = "N",
        value_parser = value_parser!(u32).range(1..=i64::from(MOST_CARDS)),
        requires = "emulate"
    )]
    emulator_cards: Option<u32>,
}

impl Flags {
    fn with_cards(&self, usual: u32) -> Option<Emulation> {
        let Self {
            no_sanitize,
            kernel_timeout,
            emulator_threads: threads,
            emulator_cards: cards,
            ..
        } = *self;
        self.emulate.then(|| Emulation {
            sanitizes: !no_sanitize,
            threads,
            kernel_timeout,
            cards: cards.unwrap_or(usual),
        })
    }

    pub fn for_programs(&self) -> Option<Emulation> {
        self.with_cards(1)
    }

    /// With one card, a suite would skip its cases for several.
    pub fn for_tests(&self) -> Option<Emulation> {
        self.with_cards(2)
    }
}

/// `--emulate` as `fetch` and `bundle` have it.
#[derive(clap::Args)]
pub struct Fetching {
    /// Also get the libraries that a run on the emulated card may need
    #[arg(long)]
    emulate: bool,
}

impl Fetching {
    /// No kernel is run, so the settings do not matter.
    pub fn emulation(&self) -> Option<Emulation> {
        self.emulate.then(Emulation::default)
    }
}

fn described(fault: &Fault) -> String {
    let mut lines = vec![match fault.severity {
        Severity::Unsupported => format!("error: the emulator lacks {}", fault.detail),
        Severity::Fault => format!("fault: {}: {}", fault.kind, fault.detail),
        Severity::Warning => format!("warning: {}: {}", fault.kind, fault.detail),
    }];
    lines.extend(
        Some(fault.place())
            .filter(|place| !place.is_empty())
            .map(|place| format!("  {place}")),
    );
    lines.extend(fault.known.iter().map(|why| format!("  known: {why}")));
    if fault.severity == Severity::Unsupported {
        lines.push(
            "hint: run it on a card. docs/reference/emulator.md lists what the emulator has."
                .into(),
        );
    }
    lines.join("\n")
}

pub fn listed(faults: &[Fault], is_whole: bool) -> Vec<String> {
    let shown = if is_whole {
        faults
    } else {
        &faults[..faults.len().min(MOST_SHOWN)]
    };
    let more = (shown.len() < faults.len())
        .then(|| format!("and {} more, which -v shows", faults.len() - shown.len()));
    shown.iter().map(described).chain(more).collect()
}

/// Ends with a line that says that the run was emulated.
pub fn account(emulation: &Emulation, faults: &[Fault], is_whole: bool) -> String {
    let mut lines = listed(faults, is_whole);
    let counted = |severity, noun: &str| match faults
        .iter()
        .filter(|fault| fault.severity == severity)
        .count()
    {
        0 => format!("no {noun}"),
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    };
    let outcome = match faults.first().map(|fault| fault.severity) {
        Some(Severity::Unsupported) => "it could not run to its end".into(),
        None if !emulation.sanitizes => "the checks were off".into(),
        _ => format!(
            "{}, {}",
            counted(Severity::Fault, "fault"),
            counted(Severity::Warning, "warning")
        ),
    };
    lines.push(format!(
        "emulated on a {TARGET}, not run on a card: {outcome}"
    ));
    lines.join("\n")
}
