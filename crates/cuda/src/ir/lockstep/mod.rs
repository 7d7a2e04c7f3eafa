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

use super::edits::Edits;
use super::flow::Flow;
use super::graph::{Nodes, reach};
use super::module::{Function, Module};
use super::stage::Output;
use super::{accesses, marks};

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
        for point in points::find(&flow, |it| effects.of(at, it)) {
            put_barrier(&point, &mut output.edits);
        }
    }
}

/// Lanes may pool their values in global memory too, which a leader clears and reads. The atomic
/// then follows a branch, or a collective has found the leader.
pub fn keep_at_atomics<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let meeting =
        module.reaching(|it| [marks::LANES_MEET, marks::LANES_EXCHANGE].contains(&it.name));
    let atomic = module.reaching(|it| it.subprogram().is_some() && accesses::has_atomics(it));
    for function in module.selected(&atomic).filter(|it| it.is_users) {
        let Some(flow) = Flow::new(function) else {
            continue;
        };
        let has_collectives = module.is_among(function.name, &meeting);
        let is_join = |block: usize| {
            let sources = flow.predecessors[block].iter();
            sources
                .filter(|it| !flow.dominators.leads_back(**it, block))
                .count()
                > 1
        };
        let blocks = (0..flow.blocks.len()).filter(|it| has_collectives || is_join(*it));
        for &before in flow.instructions_in(&blocks.collect()) {
            if module.is_among(before.callee(), &atomic) {
                let rereads = false;
                put_barrier(&Point { before, rereads }, &mut output.edits);
            }
        }
    }
}

fn put_barrier<'a>(point: &Point<'a>, edits: &mut Edits<'a>) {
    // Values may otherwise stay in registers across it, as they do with nvcc.
    let memory = if point.rereads {
        ""
    } else {
        " inaccessiblememonly"
    };
    let mut code = edits.code(&point.before);
    code.run(format!("call {BARRIER}{memory}"));
    edits.put_before(&point.before, code);
    edits.declare(BARRIER);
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
