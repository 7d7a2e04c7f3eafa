//! Knows the loop of compare-and-swap, which goes round only if another thread was faster.

use std::collections::HashSet;

use super::accesses::Access;
use super::flow::{Flow, Loop};
use super::graph::reach;
use super::syntax::{Instruction, integer, value_of};

const CASTS: [&str; 6] = ["bitcast", "zext", "sext", "trunc", "ptrtoint", "inttoptr"];
const DEEPEST: usize = 16;

pub fn only_after_lost_race(flow: &Flow, of: &Loop) -> bool {
    let blocks = of.blocks.iter().copied();
    let mut always = blocks.filter(|it| flow.runs_in_each_round(of, *it));
    always.any(|block| {
        flow.blocks[block].instructions.iter().any(|instruction| {
            let access = Access::of(instruction);
            let swap = access.and_then(|it| {
                Some(Swap {
                    flow,
                    of,
                    result: instruction.result?,
                    address: it.address,
                    expected: it.expected?,
                })
            });
            swap.is_some_and(|swap| {
                let stores_one_value = !flow.is_within(of, swap.uncast(instruction.value(2)));
                swap.expects_what_was_read() && (stores_one_value || swap.leaves_on_success(block))
            })
        })
    })
}

struct Swap<'f, 'a> {
    flow: &'f Flow<'a>,
    of: &'f Loop,
    result: &'a str,
    address: &'a str,
    expected: &'a str,
}

impl<'a> Swap<'_, 'a> {
    fn uncast(&self, value: &'a str) -> &'a str {
        let source = |value: &&'a str| match self.flow.values.get(value)? {
            cast if CASTS.contains(&cast.opcode) => Some(value_of(cast.cast()?.0)),
            copy if copy.opcode == "freeze" => Some(copy.value(0)),
            _ => None,
        };
        let chain = std::iter::successors(Some(value), source);
        chain.take(DEEPEST).last().unwrap_or(value)
    }

    /// A lock's expects a constant, or a value that is computed.
    fn expects_what_was_read(&self) -> bool {
        let values = &self.flow.values;
        let (mut pending, mut seen, mut is_read) = (vec![self.expected], HashSet::new(), false);
        while let Some(value) = pending.pop().map(|it| self.uncast(it)) {
            let Some(source) = values
                .get(value)
                .filter(|_| self.flow.is_within(self.of, value))
            else {
                return false;
            };
            match source.opcode {
                _ if !seen.insert(value) => {}
                "phi" => pending.extend(self.flow.next_values(self.of, source)),
                "select" => pending.extend([source.value(1), source.value(2)]),
                "extractvalue" => pending.push(source.value(0)),
                _ if Access::of(source)
                    .is_some_and(|it| values.are_alike(it.address, self.address)) =>
                {
                    is_read = true
                }
                _ => return false,
            }
        }
        is_read
    }

    fn leaves_on_success(&self, block: usize) -> bool {
        let flow = self.flow;
        let next = |at: usize| {
            let truth = flow.condition(at).and_then(|it| self.holds(it, DEEPEST));
            let only = truth.and_then(|it| flow.target(at, it.into()));
            let ways = flow.successors[at].iter().copied();
            ways.filter(move |it| {
                only.is_none_or(|only| only == *it) && self.of.blocks.contains(it)
            })
        };
        !reach(next(block), next).contains(&self.of.header)
    }

    /// Which of the swap's two results an instruction takes.
    fn part_in(&self, instruction: &Instruction<'a>) -> Option<u64> {
        let is_part = instruction.opcode == "extractvalue" && instruction.value(0) == self.result;
        integer(instruction.value(1)).filter(|_| is_part)
    }

    /// After a success.
    fn is_expected(&self, value: &'a str) -> bool {
        let value = self.uncast(value);
        let definition = self.flow.values.get(value);
        value == self.uncast(self.expected) || definition.and_then(|it| self.part_in(it)) == Some(0)
    }

    /// A condition's value after a success, if that settles it.
    fn holds(&self, condition: &'a str, depth: usize) -> Option<bool> {
        let Some(test) = self.flow.values.get(condition) else {
            return integer(condition).map(|it| it != 0);
        };
        let depth = depth.checked_sub(1)?;
        let operand = |index| self.holds(test.value(index), depth);
        let either_is = |truth| (0..2).any(|it| operand(it) == Some(truth)).then_some(truth);
        match test.opcode {
            "extractvalue" => (self.part_in(test)? == 1).then_some(true),
            "icmp" | "fcmp" if (0..2).all(|it| self.is_expected(test.value(it))) => {
                let mut words = test.rest.split(' ');
                words.find_map(|it| match it {
                    "eq" | "oeq" | "ueq" => Some(true),
                    "ne" | "one" | "une" => Some(false),
                    _ => None,
                })
            }
            "xor" => Some(operand(0)? != operand(1)?),
            "and" => either_is(false),
            "or" => either_is(true),
            "select" => match operand(0) {
                Some(truth) => operand(if truth { 1 } else { 2 }),
                None => operand(1).filter(|it| operand(2) == Some(*it)),
            },
            _ => None,
        }
    }
}
