//! The loop around the scheduler. Each round passes a gate for each segment, in the code's order.
//!
//! The code generator needs branches that nest. It takes minutes to make them of a switch that
//! jumps into the middle of a kernel, and no time for these.

use std::ops::RangeInclusive;

use super::pauses::{END, Pause, Reason};
use super::writer::Writer;
use crate::ir::flow::Flow;

/// Where the lanes begin a segment.
pub fn entry(pause: &Pause) -> String {
    format!("%turn.entry.{}", pause.place)
}

/// Where they come when they have left it.
pub fn exit(pause: &Pause) -> String {
    format!("%turn.exit.{}", pause.place)
}

/// It begins at `%turn.next`, and ends at `%turn.return`.
pub fn write(flow: &Flow, pauses: &[Pause], out: &mut Writer) {
    let mut in_order = Vec::from_iter(pauses);
    in_order.sort_by_cached_key(|it| it.order(flow));
    out.label("turn.next");
    out.tell("next", &[]);
    let has_ended = is_within(END..=END, out);
    out.branch(&has_ended, "%turn.return", "%turn.round");
    out.label("turn.round");
    write_within(&in_order, 0, out);
    out.gather();
    out.jump("%turn.next");
    out.label("turn.return");
    out.run("ret void");
}

fn is_within(places: RangeInclusive<usize>, out: &mut Writer) -> String {
    out.gather();
    out.ask(
        "is_within",
        &[&places.start().to_string(), &places.end().to_string()],
    )
}

/// `depth` loops are around all of the pauses.
fn write_within(pauses: &[&Pause], depth: usize, out: &mut Writer) {
    let share_loop = |one: &&Pause, other: &&Pause| {
        one.loops.len() > depth && one.loops.get(depth) == other.loops.get(depth)
    };
    for group in pauses.chunk_by(share_loop) {
        match group[0].loops.len() > depth {
            true => write_loop(group, depth + 1, out),
            false => write_gate(group[0], out),
        }
    }
}

/// The lanes that have not paused go round without the scheduler.
fn write_loop(pauses: &[&Pause], depth: usize, out: &mut Writer) {
    let last = pauses[0].place;
    let [again, after] = ["loop", "after"].map(|it| format!("%turn.{it}.{last}"));
    let is_inside = is_within(last + 1 - pauses.len()..=last, out);
    out.branch(&is_inside, &again, &after);
    out.label(&again);
    write_within(pauses, depth, out);
    if matches!(pauses[0].reason, Reason::Round) {
        let goes_round = is_within(last..=last, out);
        out.branch(&goes_round, &again, &after);
    } else {
        out.jump(&after);
    }
    out.label(&after);
}

fn write_gate(pause: &Pause, out: &mut Writer) {
    let place = pause.place;
    let is_here = is_within(place..=place, out);
    if matches!(pause.reason, Reason::Round | Reason::Join) {
        let [here, stay] = ["here", "stay"].map(|it| format!("%turn.{it}.{place}"));
        out.branch(&is_here, &here, &exit(pause));
        out.label(&here);
        let has_to_join = out.ask("has_to_join", &[&place.to_string()]);
        out.branch(&has_to_join, &stay, &entry(pause));
        out.label(&stay);
        out.announce(pause, str::to_owned);
        out.jump(&exit(pause));
    } else {
        out.branch(&is_here, &entry(pause), &exit(pause));
    }
    out.label(&exit(pause));
}
