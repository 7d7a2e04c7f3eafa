//! Makes a kernel trap at a meeting, if lanes that it needs have taken another side of a branch.

use std::collections::{BTreeMap, BTreeSet};

use super::edits::{Code, Edits};
use super::flow::Flow;
use super::syntax::Instruction;

/// A branch's block, and one of its successors.
type Edge = (usize, usize);
/// A block, and an instruction's index in it.
type Position = (usize, usize);

/// A mask names the lanes of the warp that are needed. Without one, the whole wavefront is.
#[derive(Default)]
pub struct Checks<'a>(BTreeSet<(Position, Edge, Option<&'a str>)>);

impl<'a> Checks<'a> {
    /// The branch must dominate the meeting.
    pub fn add(&mut self, edge: Edge, meeting: Position, mask: Option<&'a str>) {
        self.0.insert((meeting, edge, mask));
    }

    pub fn insert(self, flow: &Flow<'a>, edits: &mut Edits<'a>) {
        let (mut votes, mut last_labels) = (BTreeMap::new(), BTreeMap::new());
        for ((block, index), edge, mask) in self.0 {
            let absent = votes
                .entry(edge)
                .or_insert_with(|| lanes_elsewhere(flow, edge, edits));
            let mut code = edits.code(flow.blocks[edge.0].terminator());
            let misses_some = misses_some(&mut code, absent, mask);
            let (trap, rest) = (code.name(), code.name());
            code.run(format!("br i1 {misses_some}, label {trap}, label {rest}"));
            code.label(&trap);
            code.run("call void @llvm.trap()");
            code.run(format!("br label {rest}"));
            code.label(&rest);
            edits.put_before(&flow.blocks[block].instructions[index], code);
            edits.declare("void @llvm.trap()");
            edits.declare("i32 @llvm.amdgcn.mbcnt.lo(i32, i32)");
            last_labels.insert(block, rest);
        }
        for (block, label) in last_labels {
            rename_in_phis(flow, block, &label, edits);
        }
    }
}

/// Takes a vote before the branch.
fn lanes_elsewhere<'a>(flow: &Flow<'a>, (block, side): Edge, edits: &mut Edits<'a>) -> String {
    let branch = flow.blocks[block].terminator();
    let mut code = edits.code(branch);
    let leaves = |label| flow.block_named(label) != Some(side);
    let goes_elsewhere = choice(&mut code, branch, leaves);
    let lanes = code.value(format!(
        "call i64 @llvm.amdgcn.ballot.i64(i1 {goes_elsewhere})"
    ));
    edits.declare("i64 @llvm.amdgcn.ballot.i64(i1)");
    edits.put_before(branch, code);
    lanes
}

/// Computes what `of_label` says of the label that a branch takes.
fn choice<'a>(
    code: &mut Code,
    branch: &Instruction<'a>,
    of_label: impl Fn(&'a str) -> bool,
) -> String {
    let mut targets = branch.targets().map(&of_label);
    let (kind, value) = (branch.type_of(0), branch.value(0));
    let first = targets.next().unwrap_or_default();
    if branch.opcode == "br" {
        return code.value(format!("icmp eq i1 {value}, {first}"));
    }
    let mut chosen = first.to_string();
    for (case, label) in branch.cases() {
        let is_hit = code.value(format!("icmp eq {kind} {value}, {case}"));
        chosen = code.value(format!(
            "select i1 {is_hit}, i1 {}, i1 {chosen}",
            of_label(label)
        ));
    }
    chosen
}

fn misses_some(code: &mut Code, absent: &str, mask: Option<&str>) -> String {
    let Some(mask) = mask else {
        return code.value(format!("icmp ne i64 {absent}, 0"));
    };
    // This count stops at 32, so it tells the wavefront's half.
    let below = code.value("call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)".into());
    let half = code.value(format!("and i32 {below}, 32"));
    let count = code.value(format!("zext i32 {half} to i64"));
    let moved = code.value(format!("lshr i64 {absent}, {count}"));
    let of_warp = code.value(format!("trunc i64 {moved} to i32"));
    let needed = code.value(format!("and i32 {of_warp}, {mask}"));
    code.value(format!("icmp ne i32 {needed}, 0"))
}

/// A block that was split reaches its successors from its last part.
fn rename_in_phis<'a>(flow: &Flow<'a>, block: usize, label: &str, edits: &mut Edits<'a>) {
    let instructions = flow.successors[block]
        .iter()
        .flat_map(|it| &flow.blocks[*it].instructions);
    for phi in instructions.filter(|it| it.opcode == "phi") {
        for (_, source) in phi
            .incoming()
            .filter(|it| flow.block_named(it.1) == Some(block))
        {
            edits.replace(source, label);
        }
    }
}
