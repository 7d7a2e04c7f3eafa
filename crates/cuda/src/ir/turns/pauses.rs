//! The places at which a lane may have to let others run.

use std::collections::BTreeMap;

use crate::ir::divergence::Spread;
use crate::ir::flow::{Flow, Loop};
use crate::ir::graph::{Nodes, reach};
use crate::ir::marks::{Collective, Mark};
use crate::ir::subject::Subject;
use crate::ir::waits::Wait;

/// That of the lanes that return. It is the first, so that nobody waits for them.
pub const END: usize = 0;

#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// What comes before it in the kernel runs once, for all lanes.
    Start,
    /// A loop with a pause would have a second entry, so each of its rounds is the scheduler's.
    Round,
    /// A round of a loop that waits.
    Poll,
    /// Lanes rejoin here, after some may have paused.
    Join,
    Barrier,
    Meeting(Collective<'a>),
}

pub struct Pause<'a> {
    pub block: usize,
    /// Of the instruction that it comes before.
    pub index: usize,
    pub reason: Reason<'a>,
    /// Its number in the order of the code.
    pub place: usize,
}

/// In the order of the function's text. `meets_apart` tells whether a collective may pair with
/// one at another place.
pub fn find<'a>(subject: &Subject<'_, 'a>, waits: &[Wait], meets_apart: bool) -> Vec<Pause<'a>> {
    let flow = subject.flow;
    let sites = Vec::from_iter((0..flow.blocks.len()).map(|it| sites(flow, it, meets_apart)));
    let mut at_tops = BTreeMap::from_iter(waits.iter().map(|it| (it.of.header, Reason::Poll)));
    // A jump into a loop makes a cycle with no header.
    for (from, targets) in flow.successors.iter().enumerate() {
        let order = &flow.dominators;
        let is_irreducible =
            |to: &&usize| order.leads_back(from, **to) && !order.dominates(**to, from);
        at_tops.extend(
            targets
                .iter()
                .filter(is_irreducible)
                .map(|it| (*it, Reason::Poll)),
        );
    }
    let mut pausing = Nodes::from_iter((0..sites.len()).filter(|it| !sites[*it].is_empty()));
    pausing.extend(at_tops.keys());
    let loops = Vec::from_iter(flow.loops().filter(|it| !it.blocks.is_disjoint(&pausing)));
    for of in &loops {
        at_tops.entry(of.header).or_insert(Reason::Round);
        pausing.insert(of.header);
    }
    for join in joins(subject, &loops, pausing) {
        at_tops.entry(join).or_insert(Reason::Join);
    }

    let mut pauses = Vec::new();
    for (block, sites) in sites.into_iter().enumerate() {
        let instructions = &flow.blocks[block].instructions;
        let first = if block == 0 {
            Some((
                sites.first().map_or(instructions.len() - 1, |it| it.0),
                Reason::Start,
            ))
        } else {
            at_tops
                .get(&block)
                .map(|it| (flow.blocks[block].phis().len(), *it))
        };
        pauses.extend(first.into_iter().chain(sites).map(|(index, reason)| Pause {
            block,
            index,
            reason,
            place: END,
        }));
    }
    number(&mut pauses, flow, &loops);
    pauses
}

fn sites<'a>(flow: &Flow<'a>, block: usize, meets_apart: bool) -> Vec<(usize, Reason<'a>)> {
    let (mut found, mut present) = (Vec::new(), None);
    for (index, instruction) in flow.blocks[block].instructions.iter().enumerate() {
        match Mark::at(instruction) {
            Some(Mark::Barrier) => {
                present = None;
                found.push((index, Reason::Barrier));
            }
            // The lanes of the last collective are still together.
            Some(Mark::Collective(it)) if present == Some(it.mask) => {}
            Some(Mark::Collective(it)) => {
                let is_one_place = !meets_apart || !it.pairs_across_branches();
                present = (is_one_place && it.has_mask()).then_some(it.mask);
                found.push((index, Reason::Meeting(it)));
            }
            Some(Mark::Wait) | None => {}
        }
    }
    found
}

/// Where the lanes that paused within a branch or a loop would have met the others again.
fn joins(subject: &Subject, loops: &[Loop], mut pausing: Nodes) -> Nodes {
    let flow = subject.flow;
    let may_part = |branch: usize| subject.divergence.of_branch(branch) > Spread::ByWavefront;
    let mut found = Nodes::new();
    for of in loops {
        let deciding = flow.controlling([of.header], |it| of.blocks.contains(&it));
        if deciding.into_iter().any(may_part) {
            found.extend(flow.exits(of).iter().map(|it| it.1));
        }
    }
    pausing.extend(&found);
    let mut merges =
        Vec::from_iter((0..flow.blocks.len()).filter(|it| flow.predecessors[*it].len() > 1));
    merges.sort_by_key(|it| flow.dominators.position(*it));
    for merge in merges {
        let top = flow.dominators.parent(merge);
        let earlier = |at: usize| {
            let sources = flow.predecessors[at].iter().copied();
            sources.filter(move |it| Some(*it) != top && !flow.dominators.leads_back(*it, at))
        };
        let between = reach(earlier(merge), earlier);
        if !between.is_disjoint(&pausing) && between.into_iter().chain(top).any(may_part) {
            found.insert(merge);
            pausing.insert(merge);
        }
    }
    let only_returns = |it: usize| flow.blocks[it].instructions[0].opcode == "ret";
    found.retain(|it| !only_returns(*it));
    found
}

/// A loop's places come before those after it, and its next round comes after its body.
fn number(pauses: &mut [Pause], flow: &Flow, loops: &[Loop]) {
    let position = |block| flow.dominators.position(block);
    let key = |pause: &Pause| {
        let around = loops.iter().filter(|it| it.blocks.contains(&pause.block));
        let mut key = Vec::from_iter(around.map(|it| position(it.header)));
        key.sort_unstable();
        match pause.reason {
            Reason::Round | Reason::Poll if key.last() == Some(&position(pause.block)) => {
                key.push(usize::MAX)
            }
            _ => key.extend([position(pause.block), pause.index]),
        }
        key
    };
    let mut in_order = Vec::from_iter(pauses);
    in_order.sort_by_cached_key(|it| key(it));
    for (pause, place) in in_order.into_iter().zip(END + 1..) {
        pause.place = place;
    }
}
