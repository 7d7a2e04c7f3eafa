//! Keeps the optimizer from parting lanes that the source has together.
//!
//! It copies a block into the branches before it, where that saves a test. A lock's release then
//! leaves its loop. It copies no block with a wavefront's barrier, which costs no instruction.

use super::accesses;
use super::edits::Edits;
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

/// At the atomics of a function with collectives. Its lanes often pool their values between two
/// tests for a leader, with no `__syncwarp`.
pub fn at_atomics<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let meeting =
        module.reaching(|it| [marks::LANES_MEET, marks::LANES_EXCHANGE].contains(&it.name));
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
