//! Finds collectives and barriers that threads reach from both sides of a divergent branch.
//!
//! CUDA lets a shuffle in one branch pair with one in the other. A wavefront runs one side after
//! the other, and has a single barrier for the whole block. Where the threads' indices show that
//! the branch parts such threads, the build stops. Where only a run can tell, the kernel checks.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::Checks;
use super::divergence::{Divergence, Spread, WARP};
use super::flow::Flow;
use super::graph::Nodes;
use super::marks::{self, Meeting};
use super::module::{Function, Module, Selection};
use super::sides::{Side, sides_of};
use super::stage::Output;
use super::syntax::{Instruction, integer};
use super::threads::WAVEFRONT;
use crate::Location;

const PART_OF_BLOCK: &str =
    "this branch lets only some threads arrive, and the GPU has no barrier for a part of a block";

pub fn ask_for_second_look<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let barriers = marks::barriers(module);
    output.found.needs_second_look |= module.selected(&barriers).any(|it| it.is_users);
}

pub fn judge<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let in_calls = meetings_in_calls(module);
    let meeting = module.reaching(Meeting::may_be_in);
    for function in module
        .selected(&meeting)
        .filter(|it| it.subprogram().is_some())
    {
        let Some(flow) = Flow::new(function) else {
            continue;
        };
        let judge = Judge {
            module,
            function,
            divergence: Divergence::new(function, &flow),
            sites: sites_in(module, &flow, &in_calls),
            flow: &flow,
        };
        let mut checks = Checks::default();
        for branch in flow.controlling(judge.sites.keys().copied(), |_| true) {
            judge.branch(branch, &mut checks, output);
        }
        checks.insert(&flow, &mut output.edits);
        judge.arrivals(output);
    }
}

/// Each meeting that means the same in a caller, with the functions that lead to it.
fn meetings_in_calls<'a>(module: &Module<'a>) -> Vec<(Meeting<'a>, Selection)> {
    let mut homes = BTreeMap::<Meeting, BTreeSet<&str>>::new();
    let called = module.functions.iter().filter(|it| !it.callers.is_empty());
    for function in called.filter(|it| Meeting::may_be_in(it)) {
        for meeting in function.instructions().filter_map(|it| Meeting::at(&it)) {
            if !matches!(meeting, Meeting::Lanes { mask, .. } if integer(mask).is_none()) {
                homes.entry(meeting).or_default().insert(function.name);
            }
        }
    }
    let leading_to = |names: BTreeSet<&str>| module.reaching(|it| names.contains(it.name));
    homes
        .into_iter()
        .map(|(meeting, names)| (meeting, leading_to(names)))
        .collect()
}

struct Site<'a> {
    block: usize,
    /// Within the block.
    index: usize,
    instruction: Instruction<'a>,
    meeting: Meeting<'a>,
}

/// By block. Of equal meetings in one block, the first stands for all.
fn sites_in<'a>(
    module: &Module,
    flow: &Flow<'a>,
    in_calls: &[(Meeting<'a>, Selection)],
) -> BTreeMap<usize, Vec<Site<'a>>> {
    let mut sites = BTreeMap::<_, Vec<_>>::new();
    for (block, contents) in flow.blocks.iter().enumerate() {
        let mut seen = BTreeSet::new();
        for (index, &instruction) in contents.instructions.iter().enumerate() {
            let called = in_calls
                .iter()
                .filter(|it| module.is_among(instruction.callee(), &it.1));
            let meetings = called.map(|it| it.0).chain(Meeting::at(&instruction));
            for meeting in meetings.filter(|it| seen.insert(*it)) {
                sites.entry(block).or_default().push(Site {
                    block,
                    index,
                    instruction,
                    meeting,
                });
            }
        }
    }
    sites
}

/// A meeting that only one side of a branch leads to, and its like on another side.
struct Pair<'s, 'a> {
    side: Side,
    site: &'s Site<'a>,
    /// The other side, if only that leads to the other meeting.
    other_side: Option<Side>,
    later_line: usize,
}

struct Judge<'f, 'a> {
    module: &'f Module<'a>,
    function: &'f Function<'a>,
    flow: &'f Flow<'a>,
    divergence: Divergence<'f, 'a>,
    sites: BTreeMap<usize, Vec<Site<'a>>>,
}

impl<'a> Judge<'_, 'a> {
    fn branch(&self, branch: usize, checks: &mut Checks<'a>, output: &mut Output<'a>) {
        let pairs = self.pairs(branch);
        if pairs.is_empty() {
            return;
        }
        let (spread, ways) = (
            self.divergence.of_branch(branch),
            self.divergence.ways(branch),
        );
        for pair in pairs {
            let (who, mask, harmless) = match pair.site.meeting {
                Meeting::Lanes { mask, .. } => ("a warp's lanes", Some(mask), Spread::ByWarp),
                _ => ("a block's threads", None, Spread::None),
            };
            if ways.as_ref().is_some_and(|it| are_parted(it, &pair, mask)) {
                let reason = format!(
                    "{who} are to meet at line {} from both sides of this branch, \
                     and a wavefront runs one side after the other",
                    pair.later_line
                );
                return output.stop(self.place_of(branch, pair.site), reason);
            }
            if spread > harmless && self.flow.dominators.dominates(branch, pair.site.block) {
                checks.add(
                    (branch, pair.side.successor),
                    (pair.site.block, pair.site.index),
                    mask,
                );
            }
        }
    }

    fn pairs(&self, branch: usize) -> Vec<Pair<'_, 'a>> {
        let (flow, sides) = (self.flow, sides_of(self.flow, branch));
        if sides.len() < 2 {
            return Vec::new();
        }
        // Each block with a meeting, and the side that leads there if only one does.
        let mut owners = BTreeMap::new();
        for &side in &sides {
            let blocks = flow.ahead(side.start, side.end).into_iter();
            for block in blocks.filter(|it| self.sites.contains_key(it)) {
                owners
                    .entry(block)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(side));
            }
        }
        let mut pairs = Vec::new();
        for (block, side) in owners
            .iter()
            .filter_map(|(block, side)| Some((*block, (*side)?)))
        {
            let mut others = owners.iter().filter(|it| *it.1 != Some(side)).peekable();
            let later = others
                .peek()
                .map_or_else(Nodes::new, |_| flow.ahead(block, side.end));
            let others = others.filter(|it| !later.contains(it.0));
            for site in &self.sites[&block] {
                pairs.extend(others.clone().find_map(|(block, &other_side)| {
                    let later_line = self.sites[block]
                        .iter()
                        .find_map(|it| self.line_of(site, it))?;
                    Some(Pair {
                        side,
                        site,
                        other_side,
                        later_line,
                    })
                }));
            }
        }
        pairs
    }

    /// The later one's line, if the two can pair and the user wrote the function that has both.
    fn line_of(&self, one: &Site, other: &Site) -> Option<usize> {
        let can_pair = match (one.meeting, other.meeting) {
            (
                Meeting::Lanes { kind, mask },
                Meeting::Lanes {
                    kind: like,
                    mask: alike,
                },
            ) => kind == like && integer(mask) == integer(alike),
            meetings => meetings == (Meeting::Block, Meeting::Block),
        };
        let locations = [one, other].map(|it| it.instruction.location());
        let (_, [one, other]) = can_pair.then(|| self.module.places.parting(locations))??;
        one.is_users
            .then(|| one.location().line.max(other.location().line))
    }

    fn arrivals(&self, output: &mut Output<'a>) {
        for site in self
            .sites
            .values()
            .flatten()
            .filter(|it| it.meeting == Meeting::Arrival)
        {
            for branch in self.flow.controlling([site.block], |_| true) {
                let ways = self.divergence.ways(branch).unwrap_or_default();
                let location = self.flow.blocks[branch].terminator().location();
                let is_users = self
                    .module
                    .places
                    .frames(location)
                    .next()
                    .is_some_and(|it| it.is_users);
                if is_users && ways.iter().any(|it| *it != ways[0]) {
                    output.stop(self.place_of(branch, site), PART_OF_BLOCK);
                }
            }
        }
    }

    fn place_of(&self, branch: usize, site: &Site) -> Location {
        let candidates = [self.flow.blocks[branch].terminator(), &site.instruction];
        let line = candidates
            .iter()
            .find_map(|it| self.module.places.users_line(it.location()));
        line.unwrap_or_else(|| self.module.place_of(self.function))
    }
}

/// Whether threads that are to meet take the pair's two sides. A block may have no more threads
/// than the first wavefront.
fn are_parted(ways: &[usize], pair: &Pair, mask: Option<&str>) -> bool {
    let (size, members) = match mask {
        Some(mask) => (WARP, integer(mask).unwrap_or(0)),
        None => (WAVEFRONT, u64::MAX),
    };
    ways[..WAVEFRONT].chunks(size).any(|group| {
        let takes = |side: Side| {
            (0..size).any(|lane| members >> lane & 1 == 1 && group[lane] == side.successor)
        };
        takes(pair.side) && pair.other_side.is_some_and(takes)
    })
}
