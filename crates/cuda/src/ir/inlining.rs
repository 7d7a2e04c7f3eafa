//! Has the optimizer inline the functions in which threads meet or poll, `__noinline__` or not.
//! A kernel can then be judged as a whole.

use std::collections::HashSet;

use super::accesses::{self, Access, is_opaque_call};
use super::marks::Mark;
use super::module::{Function, Module, Selection};
use super::refusals::is_refused;
use super::stage::Output;
use super::syntax::Instruction;

fn uses_a_poll(function: &Function) -> bool {
    let is_poll = |it: &Instruction| Access::of(it).is_some_and(|it| it.polls);
    let polls = function.instructions().filter(is_poll);
    let results: HashSet<_> = polls.filter_map(|it| it.result).collect();
    let mut inputs = function.instructions().flat_map(|it| it.locals());
    inputs.any(|it| results.contains(it))
}

/// What the calls that are left may do.
pub struct Calls<'m, 'a> {
    module: &'m Module<'a>,
    /// The functions with a barrier, a collective or a wait of the layer's, and their callers.
    meeting: Selection,
    /// Those with a poll of the user's, and their callers.
    polling: Selection,
}

impl<'m, 'a> Calls<'m, 'a> {
    pub fn new(module: &'m Module<'a>) -> Self {
        let is_called = |it: &Function| !it.is_kernel() && !it.is_schedulers();
        let polls = |it: &Function| it.is_users && accesses::may_poll(it) && uses_a_poll(it);
        Self {
            module,
            meeting: module.reaching(|it| is_called(it) && Mark::may_be_in(it)),
            polling: module.reaching(|it| is_called(it) && polls(it)),
        }
    }

    pub fn any_may_meet(&self) -> bool {
        self.module.selected(&self.meeting).next().is_some()
    }

    pub fn may_meet(&self, call: &Instruction) -> bool {
        is_opaque_call(call)
            && match call.callee() {
                "" => self.any_may_meet(),
                name => self.module.is_among(name, &self.meeting),
            }
    }

    pub fn may_poll(&self, call: &Instruction) -> bool {
        self.module.is_among(call.callee(), &self.polling)
    }

    /// With `-rdc`.
    pub fn is_of_another_file(&self, call: &Instruction) -> bool {
        let module = self.module;
        let callee = module
            .index_of(call.callee())
            .map(|it| &module.functions[it]);
        is_opaque_call(call)
            && callee.is_some_and(|it| it.body.is_empty() && !is_refused(module, it))
    }
}

pub fn force<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let Calls {
        meeting, polling, ..
    } = Calls::new(module);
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
