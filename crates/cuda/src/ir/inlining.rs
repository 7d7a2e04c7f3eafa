//! Has the optimizer inline the functions in which threads meet or poll, `__noinline__` or not.
//! A kernel can then be judged as a whole.

use std::collections::HashSet;

use super::accesses::{self, Access};
use super::marks::Mark;
use super::module::{Function, Module, Selection};
use super::stage::Output;
use super::syntax::Instruction;

/// The functions with a barrier, a collective or a wait of the layer's, and those that lead to one.
pub fn meeting(module: &Module) -> Selection {
    module.reaching(|it| !it.is_kernel() && !it.is_schedulers() && Mark::may_be_in(it))
}

fn uses_a_poll(function: &Function) -> bool {
    let is_poll = |it: &Instruction| Access::of(it).is_some_and(|it| it.polls);
    let polls = function.instructions().filter(is_poll);
    let results: HashSet<_> = polls.filter_map(|it| it.result).collect();
    let mut inputs = function.instructions().flat_map(|it| it.locals());
    inputs.any(|it| results.contains(it))
}

/// Those with a poll of the user's, and those that lead to one.
pub fn polling(module: &Module) -> Selection {
    module
        .reaching(|it| !it.is_kernel() && it.is_users && accesses::may_poll(it) && uses_a_poll(it))
}

pub fn force<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let (meeting, polling) = (meeting(module), polling(module));
    let is_wanted = |name| module.is_among(name, &meeting) || module.is_among(name, &polling);
    let calls_one = |caller: &&Function| {
        let mut callees = caller.callees.iter();
        callees.any(|it| is_wanted(module.functions[*it].name))
    };
    let callers = module.functions.iter().filter(calls_one);
    for call in callers.flat_map(Function::instructions) {
        // A call that is still there with the attribute is recursive.
        let is_settled = || {
            module
                .attributes_in(call.rest)
                .is_some_and(|it| it.contains("inline"))
        };
        if let Some(end) = call.end_of_arguments()
            && is_wanted(call.callee())
            && !is_settled()
        {
            output.edits.replace(end, " alwaysinline");
            output.found.needs_second_look = true;
        }
    }
}
