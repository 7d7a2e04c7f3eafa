//! Keeps the optimizer from parting lanes that the source has together.
//!
//! It copies a block into the branches before it, where that saves a test. A lock's release then
//! leaves its loop. It copies no block with a wavefront's barrier, which costs no instruction.

use std::collections::HashSet;

use super::accesses::{self, Access};
use super::edits::Edits;
use super::flow::{Flow, Loop};
use super::marks;
use super::module::{Function, Module};
use super::stage::Output;
use super::syntax::Instruction;

fn join_before<'a>(instruction: &Instruction<'a>, edits: &mut Edits<'a>) {
    let mut code = edits.code(instruction);
    code.run("call void @llvm.amdgcn.wave.barrier()");
    edits.put_before(instruction, code);
    edits.declare("void @llvm.amdgcn.wave.barrier()");
}

fn has_users_loops(function: &&Function) -> bool {
    function.is_users && function.has("!llvm.loop")
}

/// At the end of each round of a loop that may try a lock.
pub fn after_tries<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let swapping = module.reaching(|it| it.subprogram().is_some() && accesses::has_swaps(it));
    for flow in module
        .selected(&swapping)
        .filter(has_users_loops)
        .filter_map(Flow::new)
    {
        let all = flow.blocks.iter().flat_map(|it| &it.instructions);
        let used: HashSet<&str> = all.flat_map(Instruction::inputs).collect();
        let tries = |it: &Instruction| {
            let swaps = it.opcode == "cmpxchg"
                || it.has_flag("xchg")
                || module.is_among(it.callee(), &swapping);
            swaps && it.result.is_some_and(|it| used.contains(it))
        };
        for found in flow
            .loops()
            .filter(|it| flow.instructions_in(&it.blocks).any(tries))
        {
            for latch in found.latches {
                join_before(flow.blocks[latch].terminator(), &mut output.edits);
            }
        }
    }
}

/// At the branches that lead to a wait, which must stay behind what other lanes do earlier.
pub fn before_waits<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let barriers = marks::barriers(module);
    let polling = module.reaching(|it| it.subprogram().is_some() && accesses::may_poll(it));
    let polls = |it: &Instruction| {
        let gives_poll = it.result.is_some() && module.is_among(it.callee(), &polling);
        gives_poll || Access::of(it).is_some_and(|it| it.polls)
    };
    let functions = module.selected(&barriers).filter(has_users_loops);
    for flow in functions.filter_map(Flow::new) {
        let may_wait = |found: &Loop| {
            let conditions = flow
                .exits(found)
                .into_iter()
                .filter_map(|it| flow.condition(it.0));
            let slice = flow.slice(conditions, |_, _| true);
            let is_barrier = |it: &Instruction| module.is_among(it.callee(), &barriers);
            slice.iter().filter_map(|it| flow.values.get(it)).any(polls)
                && !flow.instructions_in(&found.blocks).any(is_barrier)
        };
        let headers = flow.loops().filter(may_wait).map(|it| it.header);
        for branch in flow.controlling(headers, |_| true) {
            join_before(flow.blocks[branch].terminator(), &mut output.edits);
        }
    }
}

/// At the atomics of a function with collectives. Its lanes often pool their values between two
/// tests for a leader, with no `__syncwarp`.
pub fn at_atomics<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let meeting = module.reaching(|it| it.name == marks::LANES_MEET);
    let atomic = module.reaching(|it| it.subprogram().is_some() && accesses::has_atomics(it));
    let both = module
        .selected(&meeting)
        .filter(|it| it.is_users && module.is_among(it.name, &atomic));
    for call in both.flat_map(Function::instructions) {
        if module.is_among(call.callee(), &atomic) {
            join_before(&call, &mut output.edits);
        }
    }
}
