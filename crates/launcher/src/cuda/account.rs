//! What the CUDA layer tells dcuforge of a compile.

use super::dialect::Dialect;
use super::originals::shown;
use crate::cache::disk::Snapshot;
use crate::command_line::CommandLine;
use crate::compilation::Outcome;
use crate::os_text::os;
use crate::paths;
use bstr::ByteSlice;
use cuda::Location;
use cuda::ir::TurnTaker;
use protocol::{Env, Place, Plan, Ported, WIDTH_REASON, Width};
use std::collections::BTreeSet;

const MAX_QUOTED_CHARACTERS: usize = 100;

/// Each line once, with its text.
pub fn places_of(locations: &BTreeSet<Location>) -> Vec<Place> {
    let mut places = Vec::new();
    for of_file in Vec::from_iter(locations).chunk_by(|one, other| one.file == other.file) {
        let text = std::fs::read(os(&of_file[0].file)).unwrap_or_default();
        let (file, lines) = (shown(&of_file[0].file), Vec::from_iter(text.lines()));
        for line in BTreeSet::from_iter(of_file.iter().map(|at| at.line)) {
            let text = lines.get(line.wrapping_sub(1)).copied().unwrap_or_default();
            let text = text
                .trim_ascii()
                .chars()
                .take(MAX_QUOTED_CHARACTERS)
                .collect();
            let file = file.clone();
            places.push(Place { file, line, text });
        }
    }
    places
}

/// At the kernel's line: why it takes turns, and what that costs.
pub fn described(kernel: &TurnTaker) -> Place {
    let (name, reason, cause) = (&kernel.name, kernel.reason, &kernel.cause);
    let text = format!(
        "{name}: {reason} at {}:{}; {} places to pause, {} values to keep",
        paths::name(&cause.file),
        cause.line,
        kernel.pauses,
        kernel.kept_values
    );
    let (file, line) = (shown(&kernel.at.file), kernel.at.line);
    Place { file, line, text }
}

/// None unless the stages had a part in it.
pub fn account_of(
    command: &CommandLine,
    dialect: Dialect,
    outcome: &Outcome,
    env: &Env,
    plan: &Plan,
) -> Option<Ported> {
    let layer = plan.cuda_layer.as_ref().filter(|_| command.is_hip())?;
    let width = dialect.lanes(layer)?;
    let reason = match (layer.lanes, env.get(WIDTH_REASON)) {
        (Some(_), _) => "--lanes says so",
        (None, Some(reason)) if dialect != Dialect::Cuda => reason,
        (None, _) => "the source was written for CUDA",
    };
    let (findings, reason) = (outcome.findings.clone(), reason.into());
    let (disk, headers) = (Snapshot::take(plan), outcome.headers.iter());
    let headers = headers.map(String::as_str).filter(|it| disk.is_users(it));
    let files = BTreeSet::from_iter(command.sources().into_iter().chain(headers));
    // The IR has a plain number in its place.
    let names_width =
        |file: &&str| std::fs::read(os(file)).is_ok_and(|text| text.contains_str("warpSize"));
    let uses_lanes = findings.uses_lanes || files.iter().any(names_width);
    Some(Ported {
        lanes: uses_lanes.then_some(Width { width, reason }),
        files: files.into_iter().map(shown).collect(),
        ptx: findings.ptx,
        matrices: findings.matrices,
        turn_takers: findings.turn_takers,
    })
}
