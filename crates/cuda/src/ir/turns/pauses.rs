//! The places at which a lane may have to let others run. The code from one of them to the next
//! is a segment, and has no other entry.

use std::collections::BTreeMap;

use crate::ir::flow::{Flow, Loop};
use crate::ir::graph::Nodes;
use crate::ir::marks::{Collective, Mark};
use crate::ir::waits::Wait;

/// That of the lanes that return. It is the first, so that nobody waits for them.
pub const END: usize = 0;

#[derive(Clone, Copy)]
pub enum Reason<'a> {
    /// What comes before it in the kernel runs once, for all lanes.
    Start,
    /// The header of a loop that has a pause.
    Round,
    /// The header of a loop that waits.
    Poll,
    /// Segments come together here, or a loop with a pause is left.
    Join,
    Barrier,
    Meeting(Collective<'a>),
}

pub struct Pause<'a> {
    pub block: usize,
    /// Of the instruction that it comes before.
    pub index: usize,
    pub reason: Reason<'a>,
    /// Its number in the order of the code, where a loop's next round comes after its body.
    pub place: usize,
    /// The headers of the loops around it, the outermost first.
    pub loops: Vec<usize>,
}

impl Pause<'_> {
    /// Whether edges lead to it, and not an instruction.
    pub fn is_at_top(&self) -> bool {
        matches!(self.reason, Reason::Round | Reason::Poll | Reason::Join)
    }

    /// Each edge that does not close a loop leads to a greater one.
    pub fn order(&self, flow: &Flow) -> Vec<usize> {
        let blocks = self.loops.iter().chain([&self.block]);
        let positions = blocks.map(|it| flow.dominators.position(*it));
        positions
            .chain([self.index, usize::from(self.is_site())])
            .collect()
    }

    fn is_site(&self) -> bool {
        matches!(self.reason, Reason::Barrier | Reason::Meeting(_))
    }
}

pub struct Pauses<'a> {
    /// In the order of the function's text, so the start is the first.
    pub all: Vec<Pause<'a>>,
    /// For each block, the index of the pause whose segment it begins in.
    pub segments: Vec<usize>,
}

impl<'a> Pauses<'a> {
    /// `meets_apart` tells whether a collective may pair with one at another place.
    pub fn new(flow: &Flow<'a>, waits: &[Wait], meets_apart: bool) -> Self {
        let sites = Vec::from_iter((0..flow.blocks.len()).map(|it| sites(flow, it, meets_apart)));
        let polls = waits
            .iter()
            .map(|it| it.of.header)
            .chain(side_entries(flow));
        let mut at_tops = BTreeMap::from_iter(polls.map(|it| (it, Reason::Poll)));
        let mut pausing = Nodes::from_iter((0..sites.len()).filter(|it| !sites[*it].is_empty()));
        pausing.extend(at_tops.keys());
        let mut loops = Vec::from_iter(flow.loops().filter(|it| !it.blocks.is_disjoint(&pausing)));
        loops.sort_by_key(|it| flow.dominators.position(it.header));
        for of in &loops {
            at_tops.entry(of.header).or_insert(Reason::Round);
        }
        for exit in loops.iter().flat_map(|it| ways_out(flow, it)) {
            at_tops.entry(exit).or_insert(Reason::Join);
        }
        let origins = origins(flow, &sites, &mut at_tops);

        let (mut all, mut spans) = (Vec::new(), Vec::new());
        for (block, sites) in sites.into_iter().enumerate() {
            let contents = &flow.blocks[block];
            let start = sites
                .first()
                .map_or(contents.instructions.len() - 1, |it| it.0);
            let first = match block {
                0 => Some((start, Reason::Start)),
                _ => at_tops.get(&block).map(|it| (contents.phis().len(), *it)),
            };
            let around = loops.iter().filter(|it| it.blocks.contains(&block));
            let before = all.len();
            all.extend(first.into_iter().chain(sites).map(|(index, reason)| Pause {
                block,
                index,
                reason,
                place: END,
                loops: around.clone().map(|it| it.header).collect(),
            }));
            spans.push(before..all.len());
        }
        number(&mut all, flow);
        let segment = |(block, origin): (usize, usize)| match origin == block {
            true => spans[block].start,
            false => spans[origin].end - 1,
        };
        let segments = origins.into_iter().enumerate().map(segment).collect();
        Self { all, segments }
    }

    /// The pause that an edge leads to. The rounds of a loop without pauses stay in their segment.
    pub fn after_edge(&self, flow: &Flow, from: usize, to: usize) -> Option<&Pause<'a>> {
        let pause = &self.all[self.segments[to]];
        let stays = matches!(pause.reason, Reason::Join) && flow.dominators.leads_back(from, to);
        (pause.block == to && pause.is_at_top() && !stays).then_some(pause)
    }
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

/// A jump into a loop makes a cycle with no header. Its rounds are left to the scheduler.
fn side_entries(flow: &Flow) -> impl Iterator<Item = usize> {
    let order = &flow.dominators;
    (0..flow.blocks.len()).filter(move |&to| {
        let mut sources = flow.predecessors[to].iter();
        sources.any(|&from| order.leads_back(from, to) && !order.dominates(to, from))
    })
}

fn ways_out(flow: &Flow, of: &Loop) -> impl Iterator<Item = usize> {
    let targets = of.blocks.iter().flat_map(|it| &flow.successors[*it]);
    targets.copied().filter(|it| !of.blocks.contains(it))
}

/// For each block, that of the last pause before it. Where there are several, it gets a join.
fn origins<Site>(
    flow: &Flow,
    sites: &[Vec<Site>],
    at_tops: &mut BTreeMap<usize, Reason>,
) -> Vec<usize> {
    let mut origins = Vec::from_iter(0..flow.blocks.len());
    let mut in_order = origins.clone();
    in_order.sort_by_key(|it| flow.dominators.position(*it));
    for block in in_order.into_iter().filter(|it| *it > 0) {
        let sources = flow.predecessors[block].iter();
        let earlier = sources.filter(|it| !flow.dominators.leads_back(**it, block));
        let last = earlier.map(|&it| {
            if sites[it].is_empty() {
                origins[it]
            } else {
                it
            }
        });
        match Vec::from_iter(Nodes::from_iter(last))[..] {
            [only] if !at_tops.contains_key(&block) => origins[block] = only,
            _ => _ = at_tops.entry(block).or_insert(Reason::Join),
        }
    }
    origins
}

fn number(pauses: &mut [Pause], flow: &Flow) {
    let mut in_order = Vec::from_iter(pauses);
    in_order.sort_by_cached_key(|pause| {
        let mut key = pause.order(flow);
        if pause.is_at_top() && pause.loops.last() == Some(&pause.block) {
            key[pause.loops.len()] = usize::MAX;
        }
        key
    });
    for (pause, place) in in_order.into_iter().zip(END + 1..) {
        pause.place = place;
    }
}
