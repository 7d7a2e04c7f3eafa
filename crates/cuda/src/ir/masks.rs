//! Finds the vote that a collective's mask comes from.

use super::flow::Flow;
use super::marks::{Exchange, exchange_at};
use super::syntax::value_of;

const MOST_STEPS: usize = 16;

/// Only the lanes that took part in it can be in the mask.
pub struct Vote<'a> {
    pub block: usize,
    /// What they voted on, if it has a mark.
    truth: Option<&'a str>,
}

pub fn vote_behind<'a>(flow: &Flow<'a>, mask: &'a str) -> Option<Vote<'a>> {
    let mut pending = vec![mask];
    for _ in 0..MOST_STEPS {
        let value = pending.pop()?;
        let Some(it) = flow.values.get(value) else {
            continue;
        };
        let marked = exchange_at(it).filter(Exchange::is_vote);
        if marked.is_some() || it.callee().starts_with("@llvm.amdgcn.icmp") {
            let truth = marked.map(|it| flow.values.uncast(it.word));
            return flow.home_of(value).map(|block| Vote { block, truth });
        }
        match it.opcode {
            "and" => pending.extend([it.value(0), it.value(1)]),
            // A warp's half of the wavefront's vote.
            "trunc" => pending.push(value_of(it.cast()?.0)),
            "lshr" if it.type_of(0) == "i64" => pending.push(it.value(0)),
            _ => {}
        }
    }
    None
}

impl Vote<'_> {
    /// Whether it is on the branch's own condition, or is taken after the branch.
    pub fn has_only_side(&self, flow: &Flow, branch: usize, side: usize) -> bool {
        let is_on_condition = self.truth.is_some() && self.truth == flow.condition(branch);
        let is_after =
            flow.predecessors[side] == [branch] && flow.dominators.dominates(side, self.block);
        is_after || is_on_condition && flow.target(branch, 1) == Some(side)
    }
}
