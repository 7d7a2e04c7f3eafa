//! Tells a loop that only another thread can end from one that gets on by itself.
//!
//! Where that cannot be told, the loop is taken to wait. That costs speed, and never a result.

use std::collections::HashSet;

use super::accesses::{Access, is_opaque_call, is_pause, may_publish};
use super::flow::{Flow, Loop};
use super::graph::{Nodes, reach};
use super::retries;
use super::subject::Subject;
use super::syntax::{Instruction, value_of};

pub fn needs_others<'a>(subject: &Subject<'_, 'a>, of: &Loop) -> bool {
    let round = Round {
        flow: subject.flow,
        of,
    };
    let all = || round.flow.instructions_in(&of.blocks);
    let polls = |it: &Instruction| Access::of(it).is_some_and(|it| it.polls);
    if !all().any(|it| polls(it) || is_pause(it) || is_opaque_call(it)) {
        return false;
    }
    let exits = Nodes::from_iter(round.flow.exits(of).iter().map(|it| it.0));
    let deciding = round.deciding(exits.clone());
    // The compiler reads a plain variable again after a fence.
    let only_pauses = all().any(is_pause) && !all().any(may_publish) && !round.advances(&deciding);
    let as_poll = |it: &Instruction<'a>| {
        Access::of(it).is_some_and(|it| (it.polls || only_pauses) && !round.is_private(&it))
    };
    let mut polls = deciding.iter().filter(|it| as_poll(it));
    let waits = polls.any(|it| !round.changes_by_itself(it))
        || deciding.iter().any(|it| subject.calls.may_poll(it));
    let is_counted = |exit: &usize| {
        let condition = round.flow.condition(*exit);
        !round.sources(condition).iter().any(as_poll)
    };
    let meets_block = |it: &usize| subject.has_barrier(*it) && round.always_runs(*it);
    let is_search = || exits.iter().any(is_counted) && round.works_through_memory();
    let gets_on = || {
        of.blocks.iter().any(meets_block)
            || retries::only_after_lost_race(round.flow, of)
            || is_search()
    };
    waits && !gets_on()
}

/// One round of a loop.
struct Round<'f, 'a> {
    flow: &'f Flow<'a>,
    of: &'f Loop,
}

impl<'a> Round<'_, 'a> {
    fn always_runs(&self, block: usize) -> bool {
        self.flow.runs_in_each_round(self.of, block)
    }

    /// The loop's instructions that these values depend on.
    fn slice(&self, values: impl IntoIterator<Item = &'a str>) -> Vec<Instruction<'a>> {
        let mut found = Vec::new();
        self.flow.slice(values, |value, instruction| {
            let is_inside = self.flow.is_within(self.of, value);
            found.extend(is_inside.then_some(*instruction));
            is_inside
        });
        found
    }

    /// Likewise, without the branches that choose among them.
    fn sources(&self, values: impl IntoIterator<Item = &'a str>) -> Vec<Instruction<'a>> {
        let (mut pending, mut seen, mut found) =
            (Vec::from_iter(values), HashSet::new(), Vec::new());
        while let Some(value) = pending.pop() {
            if self.flow.is_within(self.of, value) && seen.insert(value) {
                found.extend(self.flow.values.get(value).copied());
                pending.extend(found.last().into_iter().flat_map(Instruction::inputs));
            }
        }
        found
    }

    fn conditions_for(&self, mut blocks: Nodes) -> Vec<&'a str> {
        let is_inside = |it| self.of.blocks.contains(&it);
        blocks.extend(self.flow.controlling(blocks.clone(), is_inside));
        Vec::from_iter(blocks.iter().filter_map(|it| self.flow.condition(*it)))
    }

    /// What the exits depend on. One lane may poll, and tell the others through memory.
    fn deciding(&self, exits: Nodes) -> Vec<Instruction<'a>> {
        let mut values = self.conditions_for(exits);
        let direct = self.slice(values.clone());
        let reads = Vec::from_iter(direct.iter().filter_map(Access::of).filter(|it| !it.polls));
        for (block, write) in self.accesses() {
            if write.written.is_some() && reads.iter().any(|it| self.share_object(it, &write)) {
                values.extend(write.written);
                values.extend(self.conditions_for(Nodes::from([block])));
            }
        }
        self.slice(values)
    }

    fn accesses(&self) -> impl Iterator<Item = (usize, Access<'a>)> {
        self.of.blocks.iter().flat_map(|&block| {
            let instructions = self.flow.blocks[block].instructions.iter();
            instructions.filter_map(move |it| Some((block, Access::of(it)?)))
        })
    }

    fn share_object(&self, one: &Access<'a>, other: &Access<'a>) -> bool {
        let values = &self.flow.values;
        values.are_alike(one.object(values), other.object(values))
    }

    fn is_private(&self, access: &Access<'a>) -> bool {
        let values = &self.flow.values;
        let object = values.get(access.object(values));
        object.is_some_and(|it| it.opcode == "alloca")
    }

    /// Whether a poll can give something new in each round, with no other thread's help.
    fn changes_by_itself(&self, instruction: &Instruction<'a>) -> bool {
        let Some(poll) = Access::of(instruction) else {
            return false;
        };
        let is_alike = |it: &Access<'a>| self.flow.values.are_alike(it.address, poll.address);
        let writes = self.accesses().filter(|it| it.1.written.is_some());
        let writes = Vec::from_iter(writes.filter(|it| is_alike(&it.1)));
        let puts_back = |write: &Access<'a>| {
            let sources = self.sources(write.written);
            write.swaps
                && sources
                    .iter()
                    .filter_map(Access::of)
                    .any(|it| is_alike(&it))
        };
        let counts = match &writes[..] {
            // A second write may take the count back, as a semaphore's does.
            [(block, only)] => {
                let is_computed = !only.polls && !self.sources(only.written).is_empty();
                poll.counts || (only.counts || is_computed) && self.always_runs(*block)
            }
            _ => writes.iter().any(|it| puts_back(&it.1)),
        };
        counts || self.looks_further(&poll)
    }

    /// Whether its address is another in each round, and not one of a ring that is gone through
    /// until another thread changes it.
    fn looks_further(&self, poll: &Access<'a>) -> bool {
        let sources = self.sources([poll.address]);
        let wraps = sources
            .iter()
            .any(|it| ["urem", "srem", "and", "select"].contains(&it.opcode))
            && !sources.iter().filter_map(Access::of).any(|it| it.polls);
        let on_object = |it: &Access<'a>| self.share_object(it, poll);
        let claim = self.accesses().map(|it| it.1).filter(on_object);
        let free = claim.filter_map(|it| it.expected).next();
        let frees = |it: Access<'a>| it.expected.is_none() && it.written == free;
        let later = reach([self.of.header], |at| {
            let targets = self.flow.successors[at].iter().copied();
            targets.filter(move |to| !self.flow.dominators.leads_back(at, *to))
        });
        let mut accesses = self.flow.instructions_in(&later).filter_map(Access::of);
        let fills_up = free.is_some() && !accesses.any(frees);
        self.advances(&sources) && (!wraps || fills_up)
    }

    fn advances(&self, sources: &[Instruction<'a>]) -> bool {
        sources.iter().any(|it| {
            let home = it.result.and_then(|it| self.flow.home_of(it));
            let steps = it.opcode == "phi" && home == Some(self.of.header) && !self.may_stay(it);
            steps || Access::of(it).is_some_and(|it| it.counts)
        })
    }

    /// Whether a variable of the loop can have the same value in the next round.
    fn may_stay(&self, phi: &Instruction<'a>) -> bool {
        let (flow, values) = (self.flow, &self.flow.values);
        let is_truth = |value| {
            let cast = values.get(value).and_then(Instruction::cast);
            cast.is_some_and(|it| it.0.ends_with(&format!("i1 {}", values.uncast(value))))
        };
        let (mut pending, mut seen) = (flow.next_values(self.of, phi), HashSet::new());
        while let Some(value) = pending.pop() {
            if Some(value) == phi.result {
                return true;
            }
            let is_new = flow.is_within(self.of, value) && seen.insert(value);
            match values.get(value).filter(|_| is_new) {
                Some(it) if it.opcode == "phi" => pending.extend(it.inputs()),
                Some(it) if it.opcode == "select" => pending.extend([it.value(1), it.value(2)]),
                // As in `at += is_set`.
                Some(it) if it.operands().any(|it| is_truth(value_of(it))) => {
                    pending.extend(it.inputs());
                }
                _ => {}
            }
        }
        false
    }

    /// As a search does, which another thread may end early. A wait with a time limit does not.
    fn works_through_memory(&self) -> bool {
        let mut plain = self.accesses().filter(|it| !it.1.polls);
        plain.any(|(_, it)| self.advances(&self.sources([it.address])))
    }
}
