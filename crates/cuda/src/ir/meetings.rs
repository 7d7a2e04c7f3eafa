//! Finds a branch that may part threads which are to meet, at a barrier or a collective.
//!
//! On CUDA those that come first wait for the others, which may come by another way, to another
//! statement, or in another round of a loop. A wavefront runs one side of the branch to its end.

use std::collections::BTreeMap;

use super::accesses::Access;
use super::divergence::{Spread, WARP};
use super::graph::{Nodes, reach};
use super::marks::{Collective, Mark};
use super::masks::vote_behind;
use super::subject::Subject;
use super::syntax::Instruction;
use crate::Location;

/// Among the branches that differ at least so far.
pub fn parting_branch(subject: &Subject, least: Spread) -> Option<Location> {
    let flow = subject.flow;
    let mut sites = BTreeMap::<_, Vec<_>>::new();
    for (at, block) in flow.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            // A call that was not inlined counts as the strictest kind of meeting.
            let in_call = || subject.calls.may_meet(instruction).then_some(Mark::Barrier);
            match Mark::at(instruction).or_else(in_call) {
                Some(Mark::Collective(it)) if !it.pairs_across_branches() => {}
                Some(Mark::Wait) | None => {}
                Some(mark) => sites.entry(at).or_default().push((instruction, mark)),
            }
        }
    }
    let judge = Judge { subject, sites };
    let branches = flow.controlling(judge.sites.keys().copied(), |_| true);
    let mut parting = branches
        .into_iter()
        .filter(|it| subject.divergence.of_branch(*it) >= least);
    parting.find_map(|it| judge.branch(it))
}

struct Judge<'f, 'a> {
    subject: &'f Subject<'f, 'a>,
    /// By block.
    sites: BTreeMap<usize, Vec<(&'f Instruction<'a>, Mark<'a>)>>,
}

/// The threads that take another side of a branch than the one with the meeting.
struct Absent {
    side: usize,
    /// What they run before the sides join.
    apart: Nodes,
    onward: Nodes,
}

impl<'a> Judge<'_, 'a> {
    fn branch(&self, branch: usize) -> Option<Location> {
        let (subject, flow) = (self.subject, self.subject.flow);
        let spread = subject.divergence.of_branch(branch);
        let (sides, end) = (&flow.successors[branch], flow.blocks[branch].terminator());
        for &other in sides {
            let absent = Absent {
                side: other,
                apart: self.until_join(branch, other),
                onward: subject.onward(branch, other),
            };
            for &side in sides.iter().filter(|it| **it != other) {
                let blocks = self.until_join(branch, side);
                let sites = blocks.iter().filter_map(|it| self.sites.get(it)).flatten();
                for (site, mark) in sites.filter(|it| !self.is_librarys(end, it.0)) {
                    let is_parted = match mark {
                        Mark::Collective(collective) => {
                            spread == Spread::ByLane
                                && self.may_split(branch, [side, other], collective.mask)
                                && self.are_awaited(&absent, collective)
                        }
                        _ => self.are_awaited_by_block(&absent),
                    };
                    if is_parted {
                        return Some(subject.place_of([end, *site]));
                    }
                }
            }
        }
        None
    }

    fn until_join(&self, branch: usize, side: usize) -> Nodes {
        let flow = self.subject.flow;
        let is_apart = |it: &usize| Some(*it) != flow.post_dominators.parent(branch);
        let next = |at: usize| flow.successors[at].iter().copied().filter(is_apart);
        reach(Some(side).filter(is_apart), next)
    }

    /// A library is taken to know which of its threads come to its own meetings.
    fn is_librarys(&self, branch: &Instruction, site: &Instruction) -> bool {
        let places = &self.subject.module.places;
        let parting = places.parting([branch.location(), site.location()]);
        !parting.map_or(self.subject.function.is_users, |it| it.1[0].is_users)
    }

    /// Threads that only return are not waited for.
    fn are_awaited_by_block(&self, absent: &Absent) -> bool {
        let subject = self.subject;
        let has_work = |block| subject.function.is_kernel() && subject.has_work(block);
        let mut blocks = absent.onward.iter();
        blocks.any(|&it| subject.has_barrier(it) || has_work(it))
    }

    /// Whether a thread on the first side may have one on the second in its mask.
    fn may_split(&self, branch: usize, [side, other]: [usize; 2], mask: &'a str) -> bool {
        let (divergence, flow) = (&self.subject.divergence, self.subject.flow);
        if vote_behind(flow, mask).is_some_and(|it| it.has_only_side(flow, branch, side)) {
            return false;
        }
        let (Some(ways), Some(masks)) = (divergence.ways(branch), divergence.table(mask)) else {
            return true;
        };
        let mut warps = ways.chunks(WARP).zip(masks.values.chunks(WARP));
        warps.any(|(ways, masks)| {
            let taking = |way| (0..WARP).filter(move |it| ways[*it] == way);
            let absent: u64 = taking(other).map(|it| 1 << it).sum();
            taking(side).any(|it| masks[it] & absent != 0)
        })
    }

    fn are_awaited(&self, absent: &Absent, own: &Collective<'a>) -> bool {
        let subject = self.subject;
        absent.onward.iter().any(|&block| {
            let is_apart = absent.apart.contains(&block);
            let mut instructions = subject.before_barrier(block).iter();
            instructions.any(|instruction| match Mark::at(instruction) {
                Some(Mark::Collective(like)) => {
                    like.kind == own.kind && self.may_be_equal([own.mask, like.mask], absent, block)
                }
                _ => is_apart && own.orders_memory() && Access::writes_shared(instruction),
            })
        })
    }

    /// Whether the absent lanes can come to a block with a mask that those who wait have too.
    fn may_be_equal(&self, [own, like]: [&'a str; 2], absent: &Absent, block: usize) -> bool {
        let (subject, flow) = (self.subject, self.subject.flow);
        if let [Some(one), Some(other)] = [own, like].map(|it| subject.divergence.table(it)) {
            return one.values.iter().any(|it| other.values.contains(it));
        }
        // A vote that they take on the way has none of the others.
        let Some(vote) = vote_behind(flow, like) else {
            return true;
        };
        let is_before_vote = |it: &usize| *it != vote.block && absent.onward.contains(it);
        let next = |at: usize| flow.successors[at].iter().copied().filter(is_before_vote);
        reach(Some(absent.side).filter(is_before_vote), next).contains(&block)
    }
}
