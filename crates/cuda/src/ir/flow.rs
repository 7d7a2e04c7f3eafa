//! A function's blocks, its loops, and which branches decide whether a block runs.

use std::collections::{HashMap, HashSet};

use super::graph::{Dominators, Nodes, reach, reversed};
use super::module::Function;
use super::syntax::{self, Instruction, Line};
use super::values::Values;

pub struct Block<'a> {
    /// Without its `%`.
    pub label: &'a str,
    /// Never empty.
    pub instructions: Vec<Instruction<'a>>,
}

/// A natural loop.
pub struct Loop {
    pub header: usize,
    pub latches: Vec<usize>,
    pub blocks: Nodes,
}

pub struct Flow<'a> {
    pub blocks: Vec<Block<'a>>,
    pub values: Values<'a>,
    pub successors: Vec<Vec<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    pub dominators: Dominators,
    /// Paths that end in a trap do not count, so an assertion decides nothing.
    pub post_dominators: Dominators,
    /// For each block, the branches on which it is control dependent.
    controllers: Vec<Vec<usize>>,
    labels: HashMap<&'a str, usize>,
    homes: HashMap<&'a str, usize>,
}

fn blocks_of<'a>(function: &Function<'a>) -> Vec<Block<'a>> {
    let (mut blocks, mut label) = (Vec::<Block>::new(), Some(""));
    for line in syntax::lines(function.body) {
        match line {
            Line::Label(name) => label = Some(name),
            Line::Instruction(instruction) => {
                blocks.extend(label.take().map(|label| Block {
                    label,
                    instructions: Vec::new(),
                }));
                blocks
                    .last_mut()
                    .expect("the entry is there")
                    .instructions
                    .push(instruction);
            }
        }
    }
    blocks
}

impl<'a> Block<'a> {
    pub fn terminator(&self) -> &Instruction<'a> {
        &self.instructions[self.instructions.len() - 1]
    }

    pub fn phis(&self) -> &[Instruction<'a>] {
        let count = self.instructions.iter().take_while(|it| it.opcode == "phi");
        &self.instructions[..count.count()]
    }
}

impl<'a> Flow<'a> {
    pub fn new(function: &Function<'a>) -> Option<Self> {
        let blocks = Some(blocks_of(function)).filter(|it| !it.is_empty())?;
        let labels: HashMap<_, _> = blocks.iter().map(|it| it.label).zip(0..).collect();
        let successors_of = |block: &Block| {
            let targets = block
                .terminator()
                .targets()
                .filter_map(|it| labels.get(&it[1..]));
            Vec::from_iter(targets.copied().collect::<Nodes>())
        };
        let successors: Vec<_> = blocks.iter().map(successors_of).collect();
        let mut homes = HashMap::new();
        for (at, block) in blocks.iter().enumerate() {
            homes.extend(
                block
                    .instructions
                    .iter()
                    .filter_map(|it| Some((it.result?, at))),
            );
        }
        let dominators = Dominators::new(&successors, 0);
        let post_dominators = post_dominators(&blocks, &successors, &dominators);
        Some(Self {
            values: Values::new(blocks.iter().flat_map(|it| &it.instructions).copied()),
            predecessors: reversed(&successors),
            controllers: controllers(&successors, &post_dominators),
            blocks,
            successors,
            dominators,
            post_dominators,
            labels,
            homes,
        })
    }

    /// `label` has its `%`.
    pub fn block_named(&self, label: &str) -> Option<usize> {
        self.labels.get(label.strip_prefix('%')?).copied()
    }

    /// Of a label in a phi. The entry's may stand nowhere else.
    pub fn source_named(&self, label: &str) -> usize {
        self.block_named(label).unwrap_or(0)
    }

    /// The block in which a value is defined.
    pub fn home_of(&self, value: &str) -> Option<usize> {
        self.homes.get(value).copied()
    }

    pub fn instructions_in(&self, blocks: &Nodes) -> impl Iterator<Item = &Instruction<'a>> {
        blocks.iter().flat_map(|it| &self.blocks[*it].instructions)
    }

    /// What a block's terminator chooses by.
    pub fn condition(&self, block: usize) -> Option<&'a str> {
        (self.successors[block].len() > 1).then(|| self.blocks[block].terminator().value(0))
    }

    /// The successor that a block goes to when its condition has this value.
    pub fn target(&self, block: usize, value: u64) -> Option<usize> {
        let branch = self.blocks[block].terminator();
        let label = match branch.opcode {
            "switch" => {
                let mask = syntax::mask_of(branch.type_of(0))?;
                let is_hit =
                    |case: &str| syntax::integer(case).is_some_and(|it| it & mask == value);
                let case = branch.cases().find(|it| is_hit(it.0));
                case.map(|it| it.1).or(branch.targets().next())
            }
            _ => branch.targets().nth(usize::from(value == 0)),
        };
        self.block_named(label?)
    }

    /// Where a thread that took this side of `branch` goes at `again`, if that tests the same.
    pub fn same_way(&self, branch: usize, side: usize, again: usize) -> Option<usize> {
        if again == branch {
            return Some(side);
        }
        let is_two_way = |it: usize| self.blocks[it].terminator().opcode == "br";
        let is_same = self.condition(again)? == self.condition(branch)?;
        let truth = self.target(branch, 1) == Some(side);
        (is_same && is_two_way(branch) && is_two_way(again))
            .then(|| self.target(again, truth.into()))?
    }

    /// The branches that decide whether these blocks run, as far out as `is_within` allows.
    pub fn controlling(
        &self,
        blocks: impl IntoIterator<Item = usize>,
        is_within: impl Fn(usize) -> bool,
    ) -> Nodes {
        let next = |at: usize| {
            self.controllers[at]
                .iter()
                .copied()
                .filter(|it| is_within(*it))
        };
        reach(blocks.into_iter().flat_map(next), next)
    }

    /// The branches that decide from where a block is entered.
    fn choosing_entry(&self, block: usize) -> Nodes {
        let top = self.dominators.parent(block).unwrap_or(block);
        let sources = self.predecessors[block].iter().copied();
        let mut found = self.controlling(sources.clone(), |it| self.dominators.dominates(top, it));
        found.extend(sources);
        found
    }

    /// The values that these depend on, themselves too. A phi depends on conditions as well.
    /// `goes_on` says whether to look behind an instruction.
    pub fn slice(
        &self,
        values: impl IntoIterator<Item = &'a str>,
        mut goes_on: impl FnMut(&'a str, &Instruction<'a>) -> bool,
    ) -> HashSet<&'a str> {
        let (mut pending, mut found) = (Vec::from_iter(values), HashSet::new());
        let mut joins = Nodes::new();
        while let Some(value) = pending.pop() {
            let definition = self.values.get(value);
            let Some(instruction) = definition.filter(|_| !found.contains(value)) else {
                found.insert(value);
                continue;
            };
            found.insert(value);
            if !goes_on(value, instruction) {
                continue;
            }
            pending.extend(instruction.inputs());
            let join = self.home_of(value).filter(|_| instruction.opcode == "phi");
            if let Some(join) = join.filter(|it| joins.insert(*it)) {
                let branches = self.choosing_entry(join).into_iter();
                pending.extend(branches.filter_map(|it| self.condition(it)));
            }
        }
        found
    }

    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        (0..self.blocks.len()).filter_map(move |header| {
            let is_inside = move |it: &usize| self.dominators.dominates(header, *it);
            let sources = |at: usize| self.predecessors[at].iter().copied().filter(is_inside);
            let latches: Vec<usize> = sources(header).collect();
            let blocks = reach(latches.iter().copied(), sources);
            (!latches.is_empty()).then_some(Loop {
                header,
                latches,
                blocks,
            })
        })
    }

    /// Whether the loop computes the value.
    pub fn is_within(&self, of: &Loop, value: &str) -> bool {
        let home = self.home_of(value);
        home.is_some_and(|it| of.blocks.contains(&it))
    }

    pub fn runs_in_each_round(&self, of: &Loop, block: usize) -> bool {
        let mut latches = of.latches.iter();
        latches.all(|it| self.dominators.dominates(block, *it))
    }

    /// What a phi can get from within the loop.
    pub fn next_values(&self, of: &Loop, phi: &Instruction<'a>) -> Vec<&'a str> {
        let incoming = phi.incoming();
        let inner = incoming.filter(|it| of.blocks.contains(&self.source_named(it.1)));
        inner.map(|it| it.0).collect()
    }

    /// The edges that leave a loop, but for those towards a trap.
    pub fn exits(&self, of: &Loop) -> Vec<(usize, usize)> {
        let edges_of = |&from: &usize| self.successors[from].iter().map(move |&to| (from, to));
        let leaves = |to: &usize| !of.blocks.contains(to) && self.post_dominators.has(*to);
        of.blocks
            .iter()
            .flat_map(edges_of)
            .filter(|it| leaves(&it.1))
            .collect()
    }
}

/// The root is a node after the last block. A function that never returns ends at its latches.
fn post_dominators(blocks: &[Block], successors: &[Vec<usize>], order: &Dominators) -> Dominators {
    let all = || 0..blocks.len();
    let mut ends: Vec<_> = all()
        .filter(|it| blocks[*it].terminator().opcode == "ret")
        .collect();
    if ends.is_empty() {
        ends.extend(all().filter(|&at| successors[at].iter().any(|to| order.leads_back(at, *to))));
    }
    let mut edges = reversed(successors);
    edges.push(ends);
    Dominators::new(&edges, blocks.len())
}

fn controllers(successors: &[Vec<usize>], after: &Dominators) -> Vec<Vec<usize>> {
    let mut found = vec![Vec::new(); successors.len() + 1];
    for (branch, sides) in successors.iter().enumerate().filter(|it| it.1.len() > 1) {
        for &side in sides.iter().filter(|it| after.has(**it)) {
            let upwards = std::iter::successors(Some(side), |it| after.parent(*it));
            for block in upwards.take_while(|it| Some(*it) != after.parent(branch)) {
                found[block].push(branch);
            }
        }
    }
    found
}
