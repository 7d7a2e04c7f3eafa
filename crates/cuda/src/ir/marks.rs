//! The marks of `dcuforge/cuda/marks.h`, and the block's barrier.
//!
//! A mark passes the optimizer as an `asm` statement, which is never merged with another. A call of
//! an unknown function would make the kernel ask for every hidden argument.

use super::module::{Function, Module, Selection};
use super::stage::Output;
use super::syntax::{Instruction, names, value_of};

pub const LANES_MEET: &str = "@dcuforge_lanes_meet";
pub const BLOCK_ARRIVES: &str = "@dcuforge_block_arrives";
pub const USES_MATRICES: &str = "@dcuforge_uses_matrices";
const BARRIER: &str = "@llvm.amdgcn.s.barrier";
const TEMPLATE: &str = "; dcuforge.mark";

/// What threads wait for each other at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meeting<'a> {
    Block,
    /// The beginning of an arrival at a `cuda::barrier`.
    Arrival,
    Lanes {
        kind: &'a str,
        mask: &'a str,
    },
}

impl<'a> Meeting<'a> {
    pub fn at(instruction: &Instruction<'a>) -> Option<Self> {
        if instruction.assembly() != Some(TEMPLATE) {
            return is_barrier(instruction.callee()).then_some(Self::Block);
        }
        let mut arguments = instruction.arguments().map(value_of);
        Some(match (arguments.next(), arguments.next()) {
            (Some(kind), Some(mask)) => Self::Lanes { kind, mask },
            _ => Self::Arrival,
        })
    }

    pub fn may_be_in(function: &Function) -> bool {
        function.has(BARRIER) || function.has(TEMPLATE)
    }
}

/// Newer GPUs split it, as `s.barrier.signal` and `s.barrier.wait`.
fn is_barrier(name: &str) -> bool {
    name.starts_with(BARRIER)
}

/// The barrier itself, and the functions that lead to it.
pub fn barriers(module: &Module) -> Selection {
    module.reaching(|it| is_barrier(it.name))
}

pub fn set<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let is_mark = |it: &&Function| [LANES_MEET, BLOCK_ARRIVES].contains(&it.name);
    for function in module.functions.iter().filter(is_mark) {
        let Some(end) = function.instructions().last() else {
            continue;
        };
        let arguments = Vec::from_iter(names(function.header, b'%').map(|it| format!("i32 {it}")));
        let (constraints, arguments) = (vec!["v"; arguments.len()].join(","), arguments.join(", "));
        let mut code = output.edits.code(&end);
        code.run(format!(
            "call void asm sideeffect \"{TEMPLATE}\", \"{constraints}\"({arguments}) \
             convergent inaccessiblememonly nomerge nounwind willreturn"
        ));
        output.edits.put_before(&end, code);
        output.found.needs_second_look = true;
    }
}

pub fn remove<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let marked = module.functions.iter().filter(|it| it.has(TEMPLATE));
    for instruction in marked.flat_map(Function::instructions) {
        if instruction.assembly() == Some(TEMPLATE) {
            output.edits.replace(instruction.text, "");
        }
    }
}
