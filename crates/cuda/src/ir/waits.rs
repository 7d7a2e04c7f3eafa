//! Finds spin locks and spin-waits: loops in which a thread waits for another.
//!
//! While a lane of a wavefront is in a loop, the lanes that have left or skipped it stand still.
//! If the awaited thread is one of those, the loop never ends. That cannot be if the loop itself
//! releases the lock, or if those lanes have no work before the block's next barrier.

use std::collections::HashSet;

use super::accesses::{self, Access, is_opaque_call, is_pause, may_publish};
use super::divergence::{Divergence, Spread};
use super::flow::{Flow, Loop};
use super::graph::{Nodes, reach};
use super::marks;
use super::module::{Function, Module, Selection};
use super::places::Frame;
use super::stage::Output;
use super::syntax::{Instruction, integer, number_after};
use crate::Location;

const REASON: &str =
    "a thread waits here for another, which may be in its own wavefront and then cannot run";
/// A loop whose end depends on one of these is bounded by time, or counts.
const ADVANCING: [&str; 6] = [
    "@llvm.amdgcn.s.memtime",
    "@llvm.amdgcn.s.memrealtime",
    "@llvm.readcyclecounter",
    "@llvm.readsteadycounter",
    "@llvm.amdgcn.atomic.",
    "@llvm.amdgcn.s.sendmsg.rtn",
];

fn may_wait(function: &Function) -> bool {
    function.subprogram().is_some() && accesses::may_poll(function)
}

pub fn ask_for_second_look<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let polling = module.reaching(may_wait);
    output.found.needs_second_look |= module.selected(&polling).any(|it| it.is_users);
}

pub fn judge<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let barriers = marks::barriers(module);
    for function in module.functions.iter().filter(|it| may_wait(it)) {
        let Some(flow) = Flow::new(function) else {
            continue;
        };
        let divergence = Divergence::new(function, &flow);
        let judge = Judge {
            module,
            barriers: &barriers,
            flow: &flow,
            divergence,
        };
        for candidate in flow.loops() {
            if let Some(place) = judge.users_line(&candidate)
                && judge.waits(&candidate)
                && !judge.is_before_barrier(&candidate)
            {
                output.stop(place, REASON);
            }
        }
    }
}

struct Judge<'f, 'a> {
    module: &'f Module<'a>,
    barriers: &'f Selection,
    flow: &'f Flow<'a>,
    divergence: Divergence<'f, 'a>,
}

impl<'a> Judge<'_, 'a> {
    /// If the user wrote the loop.
    fn users_line(&self, of: &Loop) -> Option<Location> {
        let places = &self.module.places;
        let ends = || {
            of.latches
                .iter()
                .map(|it| self.flow.blocks[*it].terminator())
        };
        let start =
            ends().find_map(|it| places.start_of_loop(number_after(it.rest, "!llvm.loop !")?));
        // Without a start, it belongs to the innermost function that has all of it.
        // A device library's loop has none: all of it is at the line of the call.
        let frame = start.or_else(|| {
            let mut locations = self
                .flow
                .instructions_in(&of.blocks)
                .filter_map(|it| it.location());
            let first = locations.next();
            let partings = locations.filter_map(|it| places.parting([first, Some(it)]));
            let (_, frames) = partings.min_by_key(|it| it.0)?;
            frames.into_iter().max_by_key(Frame::is_users_line)
        })?;
        frame.is_users.then(|| frame.location())
    }

    fn is_barrier(&self, instruction: &Instruction) -> bool {
        self.module.is_among(instruction.callee(), self.barriers)
    }

    /// The instructions of a loop that these values depend on.
    fn slice(&self, of: &Loop, values: impl IntoIterator<Item = &'a str>) -> Vec<Instruction<'a>> {
        let mut found = Vec::new();
        self.flow.slice(values, |value, instruction| {
            let is_inside = self
                .flow
                .home_of(value)
                .is_some_and(|it| of.blocks.contains(&it));
            found.extend(is_inside.then_some(*instruction));
            is_inside
        });
        found
    }

    /// Whether only another thread can end the loop.
    fn waits(&self, of: &Loop) -> bool {
        let flow = self.flow;
        let all = || flow.instructions_in(&of.blocks);
        if all().any(|it| self.is_barrier(it)) {
            return false;
        }
        let mut branches: Nodes = flow.exits(of).iter().map(|it| it.0).collect();
        branches.extend(flow.controlling(branches.clone(), |it| of.blocks.contains(&it)));
        let deciding = self.slice(of, branches.iter().filter_map(|it| flow.condition(*it)));
        let only_pauses = all().any(is_pause) && !all().any(may_publish);
        let reads: Vec<Access> = deciding.iter().filter_map(Access::of).collect();
        let polls: Vec<&Access> = reads.iter().filter(|it| it.polls || only_pauses).collect();
        if polls.is_empty() || deciding.iter().any(|it| self.advances(of, it)) {
            return false;
        }
        let decides: HashSet<_> = deciding.iter().map(|it| it.result).collect();
        let others = all().filter(|it| !decides.contains(&it.result));
        let writes: Vec<Access> = others
            .filter_map(Access::of)
            .filter(|it| it.written.is_some())
            .collect();
        let changes = |write: &Access<'a>, read: &Access<'a>| {
            (write.counts || !write.writes_constant()) && self.share_object(write, read)
        };
        let releases = |write: &Access<'a>, poll: &Access<'a>| {
            flow.values.are_alike(write.address, poll.address)
        };
        !reads
            .iter()
            .any(|read| writes.iter().any(|it| changes(it, read)))
            && !polls
                .iter()
                .all(|poll| writes.iter().any(|it| releases(it, poll)))
    }

    fn share_object(&self, one: &Access<'a>, other: &Access<'a>) -> bool {
        let values = &self.flow.values;
        values.are_alike(one.object(values), other.object(values))
    }

    /// Whether an instruction makes one round differ from the last, with no other thread's help.
    fn advances(&self, of: &Loop, instruction: &Instruction<'a>) -> bool {
        if instruction.opcode == "phi" {
            let home = instruction.result.and_then(|it| self.flow.home_of(it));
            return home == Some(of.header) && !self.is_flag(of, instruction);
        }
        let Some(access) = Access::of(instruction).filter(|it| it.polls) else {
            let callee = instruction.callee();
            return is_opaque_call(instruction)
                || ADVANCING.iter().any(|it| callee.starts_with(it))
                || instruction.assembly().is_some_and(|it| it.contains("time"));
        };
        // As in a loop of compare-and-swap, which tries again with what it has just read.
        let mut sources = self
            .slice(of, instruction.inputs())
            .into_iter()
            .filter_map(|it| Access::of(&it));
        access.counts || sources.any(|it| it.polls || self.share_object(&it, &access))
    }

    /// Whether the loop sets a variable only to constants.
    fn is_flag(&self, of: &Loop, phi: &Instruction<'a>) -> bool {
        let is_inside = |label| {
            self.flow
                .block_named(label)
                .is_some_and(|it| of.blocks.contains(&it))
        };
        let mut pending: Vec<_> = phi
            .incoming()
            .filter(|it| is_inside(it.1))
            .map(|it| it.0)
            .collect();
        let mut seen = HashSet::from([phi.result.unwrap_or_default()]);
        while let Some(value) = pending.pop() {
            if integer(value).is_some() || !seen.insert(value) {
                continue;
            }
            match self.flow.values.get(value) {
                Some(it) if it.opcode == "phi" => pending.extend(it.incoming().map(|it| it.0)),
                Some(it) if it.opcode == "select" => pending.extend([it.value(1), it.value(2)]),
                Some(it) if it.opcode == "icmp" => {}
                _ => return false,
            }
        }
        true
    }

    /// Whether the loop keeps no lane from work before the block's next barrier.
    fn is_before_barrier(&self, of: &Loop) -> bool {
        let flow = self.flow;
        let guards = flow.controlling([of.header], |it| !of.blocks.contains(&it));
        let lone_sides: Vec<usize> = guards
            .iter()
            .filter_map(|it| self.lone_side(*it, of))
            .collect();
        let is_alone = |block| {
            lone_sides
                .iter()
                .any(|it| flow.dominators.dominates(*it, block))
        };
        let after = self.until_barrier(flow.exits(of).iter().map(|it| it.1));
        let returns =
            |at: usize| !self.has_barrier(at) && flow.blocks[at].terminator().opcode == "ret";
        if after
            .iter()
            .any(|&it| returns(it) || self.has_work(it) && !is_alone(it))
        {
            return false;
        }
        let back = |at: usize| {
            flow.predecessors[at]
                .iter()
                .copied()
                .filter(move |_| !self.has_barrier(at))
        };
        let before = reach([of.header], back);
        let leads_to_loop = |at: &usize| before.contains(at) && !self.has_barrier(*at);
        let parting = guards
            .intersection(&before)
            .filter(|it| self.divergence.of_branch(**it) > Spread::None);
        let others = parting
            .flat_map(|it| &flow.successors[*it])
            .copied()
            .filter(|it| !leads_to_loop(it));
        !self
            .until_barrier(others)
            .iter()
            .any(|it| self.has_work(*it))
    }

    /// The side of a branch that a single thread takes, if each way to the loop is through it.
    fn lone_side(&self, branch: usize, of: &Loop) -> Option<usize> {
        let dominates = |upper, lower| self.flow.dominators.dominates(upper, lower);
        self.flow.successors[branch].iter().copied().find(|&side| {
            dominates(side, of.header)
                && self.flow.predecessors[side]
                    .iter()
                    .all(|&it| it == branch || dominates(side, it))
                && self.divergence.admits_one(branch, side)
        })
    }

    fn has_barrier(&self, block: usize) -> bool {
        self.flow.blocks[block]
            .instructions
            .iter()
            .any(|it| self.is_barrier(it))
    }

    /// Before its first barrier.
    fn has_work(&self, block: usize) -> bool {
        let instructions = self.flow.blocks[block].instructions.iter();
        instructions
            .take_while(|it| !self.is_barrier(it))
            .any(may_publish)
    }

    /// Without the ways that end in a trap.
    fn until_barrier(&self, starts: impl Iterator<Item = usize>) -> Nodes {
        let next = |at: usize| match self.has_barrier(at) {
            true => Vec::new(),
            false => self.flow.successors[at].clone(),
        };
        let mut found = reach(starts, next);
        found.retain(|it| self.flow.post_dominators.has(*it));
        found
    }
}
