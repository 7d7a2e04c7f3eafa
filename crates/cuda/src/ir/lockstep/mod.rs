//! Keeps a warp's lanes together where they may pass values through memory, with no `__syncwarp`.
//!
//! The optimizer copies a block into the branches before it, where that saves a test. The copies
//! then run one after the other, in any order. It copies no block with a wavefront's barrier, and
//! the scheduler moves no access across one. The barrier itself is no instruction.

mod effects;
mod pointers;
mod points;

use effects::Effects;
use points::Point;

use super::flow::Flow;
use super::graph::{Nodes, reach};
use super::module::{Function, Module};
use super::stage::Output;

const BARRIER: &str = "void @llvm.amdgcn.wave.barrier()";

pub fn keep<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let functions = near_shared_memory(module);
    let effects = Effects::new(module, &functions);
    for at in functions {
        let function = &module.functions[at];
        if !function.is_users || effects.of_function(at).writes == 0 {
            continue;
        }
        let Some(flow) = Flow::new(function) else {
            continue;
        };
        for Point { before, rereads } in points::find(&flow, |it| effects.of(at, it)) {
            // Values may otherwise stay in registers across it, as they do with nvcc.
            let memory = if rereads { "" } else { " inaccessiblememonly" };
            let mut code = output.edits.code(&before);
            code.run(format!("call {BARRIER}{memory}"));
            output.edits.put_before(&before, code);
            output.edits.declare(BARRIER);
        }
    }
}

/// The functions that run in a kernel with shared or volatile memory, but no device library's.
fn near_shared_memory(module: &Module) -> Nodes {
    let has_source = |at: &usize| module.functions[*at].subprogram().is_some();
    let names_it = |it: &Function| {
        it.subprogram().is_some() && it.has(" addrspace(3)") || it.is_users && it.has(" volatile ")
    };
    let callers = module.reaching(names_it);
    let starts = module
        .selected(&callers)
        .filter_map(|it| module.index_of(it.name));
    reach(starts, |at| {
        let callees = module.functions[at].callees.iter();
        callees.copied().filter(has_source)
    })
}
