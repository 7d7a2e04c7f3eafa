//! Finds spin locks and spin-waits: loops in which a thread may wait for another.
//!
//! While a lane of a wavefront is in a loop, the lanes that have left or skipped it stand still.
//! If the awaited thread is one of those, the loop never ends. That cannot be if they have no work
//! before the block's next barrier.

use super::divergence::Spread;
use super::flow::Loop;
use super::marks::Mark;
use super::places::Frame;
use super::progress;
use super::subject::Subject;
use super::syntax::number_after;
use crate::Location;

pub struct Wait {
    pub of: Loop,
    pub at: Location,
    /// If not, it is one of the layer's own.
    pub is_users: bool,
}

pub fn waits(subject: &Subject) -> Vec<Wait> {
    let flow = subject.flow;
    let loops = Vec::from_iter(flow.loops());
    let marks = (0..flow.blocks.len()).filter_map(|block| {
        let mut instructions = flow.blocks[block].instructions.iter();
        let mark = instructions.find(|it| matches!(Mark::at(it), Some(Mark::Wait)))?;
        let around = loops.iter().filter(|it| it.blocks.contains(&block));
        Some((around.min_by_key(|it| it.blocks.len())?.header, mark))
    });
    let marks = Vec::from_iter(marks);
    let as_wait = |of: Loop| {
        let (at, is_users) = match marks.iter().find(|it| it.0 == of.header) {
            Some((_, mark)) => (subject.place_of([*mark]), false),
            None => {
                let at = users_line(subject, &of)?;
                (progress::needs_others(subject, &of).then_some(at)?, true)
            }
        };
        Some(Wait { of, at, is_users })
    };
    loops.into_iter().filter_map(as_wait).collect()
}

/// If the user wrote the loop.
fn users_line(subject: &Subject, of: &Loop) -> Option<Location> {
    let (places, flow) = (&subject.module.places, subject.flow);
    let mut ends = of.latches.iter().map(|it| flow.blocks[*it].terminator());
    let start = ends.find_map(|it| places.start_of_loop(number_after(it.rest, "!llvm.loop !")?));
    // Without a start, it belongs to the innermost function that has all of it.
    // A device library's loop has none: all of it is at the line of the call.
    let frame = start.or_else(|| {
        let mut locations = flow
            .instructions_in(&of.blocks)
            .filter_map(|it| it.location());
        let first = locations.next();
        let partings = locations.filter_map(|it| places.parting([first, Some(it)]));
        let (_, frames) = partings.min_by_key(|it| it.0)?;
        frames.into_iter().max_by_key(Frame::is_users_line)
    })?;
    frame.is_users.then(|| frame.location())
}

impl Wait {
    /// Whether lanes that have left or skipped the loop are kept from work.
    pub fn holds_lanes_up(&self, subject: &Subject) -> bool {
        let (flow, of) = (subject.flow, &self.of);
        let may_part = |branch: &usize| subject.divergence.of_branch(*branch) > Spread::None;
        let has_work = |(branch, side)| {
            let onward = subject.onward(branch, side);
            onward.iter().any(|it| subject.has_work(*it))
        };
        let deciding = flow.controlling([of.header], |_| true);
        let (inner, guards): (Vec<_>, Vec<_>) =
            deciding.into_iter().partition(|it| of.blocks.contains(it));
        let sides_of = |guard: usize| flow.successors[guard].iter().map(move |it| (guard, *it));
        let mut skipping = guards.into_iter().filter(may_part).flat_map(sides_of);
        let is_certain = |side| flow.post_dominators.dominates(of.header, side);
        let enters = |side| is_certain(side) || flow.dominators.dominates(side, of.header);
        // A caller may have such lanes too.
        !subject.function.is_kernel()
            || inner.iter().any(may_part) && flow.exits(of).into_iter().any(has_work)
            || skipping.any(|(guard, side)| {
                let is_only_entry = flow.predecessors[side] == [guard] && enters(side);
                !is_only_entry && side != of.header && has_work((guard, side))
            })
    }
}
