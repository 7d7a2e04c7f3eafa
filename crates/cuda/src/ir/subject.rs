//! A function that is judged, and what the judges of waits and of meetings both ask about it.

use super::accesses::may_publish;
use super::divergence::Divergence;
use super::flow::Flow;
use super::graph::{Nodes, reach};
use super::inlining::Calls;
use super::marks::is_barrier;
use super::module::{Function, Module};
use super::syntax::Instruction;
use crate::Location;

pub struct Subject<'f, 'a> {
    pub module: &'f Module<'a>,
    pub calls: &'f Calls<'f, 'a>,
    pub function: &'f Function<'a>,
    pub flow: &'f Flow<'a>,
    pub divergence: Divergence<'f, 'a>,
    /// The index of each block's first barrier.
    barriers: Vec<Option<usize>>,
}

impl<'f, 'a> Subject<'f, 'a> {
    pub fn new(
        module: &'f Module<'a>,
        calls: &'f Calls<'f, 'a>,
        function: &'f Function<'a>,
        flow: &'f Flow<'a>,
    ) -> Self {
        let blocks = flow.blocks.iter();
        Self {
            module,
            calls,
            function,
            flow,
            divergence: Divergence::new(flow),
            barriers: Vec::from_iter(blocks.map(|it| it.instructions.iter().position(is_barrier))),
        }
    }

    /// As it is in a block whose rows are whole warps.
    pub fn in_whole_rows(&self) -> Self {
        Self {
            divergence: Divergence::in_whole_rows(self.flow),
            ..Self::new(self.module, self.calls, self.function, self.flow)
        }
    }

    pub fn has_barrier(&self, block: usize) -> bool {
        self.barriers[block].is_some()
    }

    pub fn before_barrier(&self, block: usize) -> &'f [Instruction<'a>] {
        let all = &self.flow.blocks[block].instructions;
        &all[..self.barriers[block].unwrap_or(all.len())]
    }

    /// Whether another thread may wait for something in it.
    pub fn has_work(&self, block: usize) -> bool {
        self.before_barrier(block).iter().any(may_publish)
    }

    /// What the threads that take this side of a branch can run, up to the block's next barrier.
    /// The ways that end in a trap are left out.
    pub fn onward(&self, branch: usize, side: usize) -> Nodes {
        let flow = self.flow;
        let walk = |keeps_condition: bool| {
            let next = |at: usize| match keeps_condition.then(|| flow.same_way(branch, side, at)) {
                _ if self.has_barrier(at) => Vec::new(),
                Some(Some(way)) => vec![way],
                _ => flow.successors[at].clone(),
            };
            let mut found = reach([side], next);
            found.retain(|it| flow.post_dominators.has(*it));
            found
        };
        let all = walk(false);
        match flow.condition(branch) {
            Some(condition) if !self.is_computed_in(condition, &all) => walk(true),
            _ => all,
        }
    }

    fn is_computed_in(&self, value: &str, blocks: &Nodes) -> bool {
        let home = self.flow.home_of(value);
        home.is_some_and(|it| blocks.contains(&it))
    }

    /// The first of the user's lines among these, or else the function's.
    pub fn place_of<'i>(&self, some: impl IntoIterator<Item = &'i Instruction<'i>>) -> Location {
        let mut lines = some.into_iter().map(Instruction::location);
        let line = lines.find_map(|it| self.module.places.users_line(it));
        line.unwrap_or_else(|| self.module.place_of(self.function))
    }
}
