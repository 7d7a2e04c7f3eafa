//! Tells which threads may go different ways at a branch, and which surely do.

use std::collections::HashSet;

use super::flow::Flow;
use super::module::Function;
use super::syntax::{Instruction, names};
use super::threads::{Table, Tables, WAVEFRONT};

pub const WARP: usize = 32;
/// The intrinsics of the GPU whose result all lanes share.
const UNIFORM: [&str; 7] = [
    "workgroup.id",
    "dispatch.ptr",
    "implicitarg.ptr",
    "ballot",
    "icmp",
    "readfirstlane",
    "readlane",
];

/// How far a value may differ within a wavefront.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    None,
    /// As `threadIdx.x / 32`.
    ByWarp,
    ByLane,
}

pub struct Divergence<'f, 'a> {
    flow: &'f Flow<'a>,
    tables: Tables<'f, 'a>,
    /// Those of a kernel are the same for all threads.
    varying_parameters: HashSet<&'a str>,
}

impl<'f, 'a> Divergence<'f, 'a> {
    pub fn new(function: &Function<'a>, flow: &'f Flow<'a>) -> Self {
        let parameters = names(function.header, b'%').filter(|_| !function.is_kernel());
        Self {
            flow,
            tables: Tables::new(&flow.values),
            varying_parameters: parameters.collect(),
        }
    }

    pub fn of_branch(&self, block: usize) -> Spread {
        self.flow
            .condition(block)
            .map_or(Spread::None, |it| self.of_value(it))
    }

    fn of_value(&self, value: &'a str) -> Spread {
        let mut widest = Spread::None;
        let slice = self.flow.slice([value], |name, instruction| {
            let table = self.tables.of(name).filter(|it| it.holds_in_all_rows);
            let own = table
                .map(|it| spread_in(&it))
                .or_else(|| spread_from(instruction));
            widest = widest.max(own.unwrap_or(Spread::None));
            own.is_none() && widest < Spread::ByLane
        });
        match slice.is_disjoint(&self.varying_parameters) {
            true => widest,
            false => Spread::ByLane,
        }
    }

    /// The successor that each thread of a block's first row goes to, if its index settles that.
    pub fn ways(&self, block: usize) -> Option<Vec<usize>> {
        let table = self.tables.of(self.flow.condition(block)?)?;
        table
            .values
            .iter()
            .map(|it| self.flow.target(block, *it))
            .collect()
    }

    /// Whether at most one thread of a row takes this edge.
    pub fn admits_one(&self, block: usize, side: usize) -> bool {
        if let Some(ways) = self.ways(block) {
            return ways.iter().filter(|it| **it == side).count() <= 1;
        }
        let is_two_way = self.flow.blocks[block].terminator().opcode == "br";
        let needed = self.flow.target(block, 1) == Some(side);
        let mut pending = Vec::from_iter(self.flow.condition(block).filter(|_| is_two_way));
        // Of the parts of a conjunction, one is enough.
        let mut seen = HashSet::new();
        while let Some(part) = pending.pop() {
            if self.holds_for_one(part, needed) {
                return true;
            }
            let definition = self.flow.values.get(part).filter(|_| seen.insert(part));
            pending.extend(
                definition
                    .and_then(|it| conjuncts(it, needed))
                    .into_iter()
                    .flatten(),
            );
        }
        false
    }

    fn holds_for_one(&self, test: &'a str, needed: bool) -> bool {
        if let Some(table) = self.tables.of(test) {
            return table
                .values
                .iter()
                .filter(|it| (**it != 0) == needed)
                .count()
                <= 1;
        }
        let is_index = |value| {
            self.tables
                .of(value)
                .is_some_and(|it| it.values.is_sorted_by(u64::lt))
        };
        let picks = |index, pick| is_index(index) && self.of_value(pick) == Spread::None;
        self.flow.values.get(test).is_some_and(|it| {
            let (left, right) = (it.value(0), it.value(1));
            it.opcode == "icmp"
                && it.predicate() == if needed { "eq" } else { "ne" }
                && (picks(left, right) || picks(right, left))
        })
    }
}

/// The operands that must both be `needed` for the result to be.
fn conjuncts<'a>(test: &Instruction<'a>, needed: bool) -> Option<[&'a str; 2]> {
    let operands = [0, 1, 2].map(|it| test.value(it));
    match (test.opcode, needed, operands) {
        ("and", true, [one, other, _])
        | ("or", false, [one, other, _])
        | ("select", true, [one, other, "false"])
        | ("select", false, [one, "true", other]) => Some([one, other]),
        _ => None,
    }
}

fn spread_in(table: &Table) -> Spread {
    if table.is_same_within(WAVEFRONT) {
        Spread::None
    } else if table.is_same_within(WARP) {
        Spread::ByWarp
    } else {
        Spread::ByLane
    }
}

/// `None` where the operands settle it. So a load differs as its address does.
fn spread_from(instruction: &Instruction) -> Option<Spread> {
    let callee = instruction.callee();
    match (instruction.opcode, callee.strip_prefix("@llvm.amdgcn.")) {
        (_, Some(name)) if UNIFORM.iter().any(|it| name.starts_with(it)) => Some(Spread::None),
        (_, None) if callee.starts_with("@llvm.") => None,
        ("call" | "alloca" | "atomicrmw" | "cmpxchg", _) => Some(Spread::ByLane),
        _ => None,
    }
}
