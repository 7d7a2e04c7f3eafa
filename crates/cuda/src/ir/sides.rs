//! The parts of a function that a branch chooses between.

use super::flow::Flow;
use super::syntax::integer;

#[derive(Clone, Copy, PartialEq)]
pub struct Side {
    /// Of the branch.
    pub successor: usize,
    pub start: usize,
    /// Where the lanes are together again.
    pub end: Option<usize>,
}

/// Those that are not empty. `if (x) a; if (!x) b;` counts as one branch.
pub fn sides_of(flow: &Flow, branch: usize) -> Vec<Side> {
    let end = flow.post_dominators.parent(branch);
    let side = |&successor: &usize| match Some(successor) == end {
        true => opposite_side(flow, branch, successor),
        false => Some(Side {
            successor,
            start: successor,
            end,
        }),
    };
    let forwards = flow.successors[branch]
        .iter()
        .filter(|it| !flow.dominators.leads_back(branch, **it));
    forwards.filter_map(side).collect()
}

/// What the lanes that went straight to `join` do there, if it tests the same again.
fn opposite_side(flow: &Flow, branch: usize, join: usize) -> Option<Side> {
    let ((test, if_true), (again, if_true_again)) = (test_of(flow, branch)?, test_of(flow, join)?);
    let is_true = if_true == join;
    let start = *flow.successors[join]
        .iter()
        .find(|it| (**it == if_true_again) == is_true)?;
    let end = flow.post_dominators.parent(join);
    (test == again && Some(start) != end).then_some(Side {
        successor: join,
        start,
        end,
    })
}

#[derive(PartialEq)]
enum Test<'a> {
    Value(&'a str),
    Comparison(&'a str, &'a str, u64),
}

/// In one form for a comparison and its opposite, with the successor for which it holds.
fn test_of<'a>(flow: &Flow<'a>, block: usize) -> Option<(Test<'a>, usize)> {
    let condition = flow
        .condition(block)
        .filter(|_| flow.blocks[block].terminator().opcode == "br")?;
    let comparison = flow.values.get(condition).filter(|it| it.opcode == "icmp");
    let parts =
        comparison.and_then(|it| Some((it.predicate(), it.value(0), integer(it.value(1))?)));
    let (test, holds) = match parts {
        Some(("ugt", value, limit)) => (Test::Comparison("ult", value, limit.wrapping_add(1)), 0),
        Some(("sgt", value, limit)) => (Test::Comparison("slt", value, limit.wrapping_add(1)), 0),
        Some(("ne", value, other)) => (Test::Comparison("eq", value, other), 0),
        Some((predicate, value, other)) => (Test::Comparison(predicate, value, other), 1),
        None => (Test::Value(condition), 1),
    };
    Some((test, flow.target(block, holds)?))
}
