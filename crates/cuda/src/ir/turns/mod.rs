//! Makes the lanes of a kernel take turns, if its threads can wait for each other in a way that a
//! wavefront's single program counter cannot follow.
//!
//! The kernel becomes one loop around the scheduler of `dcuforge/cuda/scheduler.h`. Each lane keeps
//! its own place, and its values, from one round to the next.

mod kept;
mod pauses;
mod rewrite;

use super::accesses::{self, is_opaque_call};
use super::flow::Flow;
use super::marks::{self, Mark};
use super::module::{Function, Module, Selection};
use super::stage::{Output, TurnTaker};
use super::subject::Subject;
use super::syntax::{Instruction, names, split, value_of};
use super::waits::{self, Wait};
use super::{inlining, meetings, survey};
use crate::Location;
use kept::Kept;

const WAITS: &str = "a thread may wait for another";
const MEET: &str = "threads that are to meet may part";
/// Tells the emulator that barriers are not the only order among the threads. On a card it only
/// wakes the block's sleeping wavefronts.
const HINT: &str = "call void asm sideeffect \"s_wakeup\", \"\"()";

fn may_need_turns(function: &Function) -> bool {
    let has_own_barriers = function.is_users && Mark::may_be_in(function);
    let has_signs =
        has_own_barriers || marks::has_layers_marks(function) || accesses::may_poll(function);
    function.subprogram().is_some()
        && !function.is_schedulers()
        && has_signs
        && !function.has(rewrite::END_OF_ROUND)
}

pub fn ask_for_second_look<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let has_signs = |it: &Function| accesses::may_poll(it) || Mark::may_be_in(it);
    let leading = module.reaching(|it| it.subprogram().is_some() && has_signs(it));
    output.found.needs_second_look |= module.selected(&leading).any(|it| it.is_users);
}

pub fn take<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let meeting = inlining::meeting(module);
    for function in module.functions.iter().filter(|it| may_need_turns(it)) {
        let Some(flow) = Flow::new(function) else {
            continue;
        };
        let subject = Subject::new(module, function, &flow);
        let waits = waits::waits(&subject);
        let parting = (!output.trusts_sync).then(|| meetings::parting_branch(&subject));
        let parting = parting.flatten();
        let mut doubted = waits
            .iter()
            .filter(|it| !it.is_users || !output.trusts_sync);
        let wait = doubted.find(|it| it.holds_lanes_up(&subject));
        let wait = wait.map(|it| (it.at.clone(), WAITS));
        let Some((cause, reason)) = wait.or(parting.clone().map(|it| (it, MEET))) else {
            if !waits.is_empty() && !function.has(HINT) {
                put_hint(&flow, output);
            }
            continue;
        };
        match obstacle(&subject, &meeting, &waits, output.lanes) {
            Some(obstacle) => output.stop(cause, format!("{reason} here, {obstacle}")),
            None => convert(&subject, &waits, parting.is_some(), (cause, reason), output),
        }
    }
}

fn put_hint<'a>(flow: &Flow<'a>, output: &mut Output<'a>) {
    let mut instructions = flow.blocks[0].instructions.iter();
    if let Some(first) = instructions.find(|it| it.opcode != "alloca") {
        let mut code = output.edits.code(first);
        code.run(HINT);
        output.edits.put_before(first, code);
    }
}

/// Why the lanes cannot take turns.
fn obstacle(
    subject: &Subject,
    meeting: &Selection,
    waits: &[Wait],
    lanes: u32,
) -> Option<&'static str> {
    let (module, function) = (subject.module, subject.function);
    let may_meet = |call: &Instruction| match module.index_of(call.callee()) {
        Some(callee) => {
            module.functions[callee].body.is_empty() || module.is_among(call.callee(), meeting)
        }
        None => module.selected(meeting).any(|it| !it.is_kernel()),
    };
    if !function.is_kernel() {
        Some("in a function that is recursive, or is called through a pointer or from another file")
    } else if function
        .instructions()
        .filter(is_opaque_call)
        .any(|it| may_meet(&it))
    {
        Some("and the kernel calls a function that cannot be inlined, in which they may meet too")
    } else if lanes == 64 && !waits.is_empty() && survey::moves_between_lanes(module, function) {
        Some("and the kernel's shuffles count on all 64 lanes to run in step")
    } else {
        None
    }
}

fn convert<'a>(
    subject: &Subject<'_, 'a>,
    waits: &[Wait],
    meets_apart: bool,
    (cause, reason): (Location, &'static str),
    output: &mut Output<'a>,
) {
    let (module, kernel) = (subject.module, subject.function);
    let pauses = pauses::find(subject, waits, meets_apart);
    let kept = Kept::new(subject.flow, &pauses);
    let hint = (!waits.is_empty()).then_some(HINT);
    let body = rewrite::body(subject, &pauses, &kept, hint);
    output.edits.replace(kernel.body, body);
    output.found.needs_second_look = true;
    output.found.turn_takers.push(TurnTaker {
        at: module.place_of(kernel),
        name: module.name_of(kernel),
        cause,
        reason,
        pauses: pauses.len(),
        kept_values: kept.slots.len(),
    });
}

/// Only a list of what must be kept has held its functions in the module.
pub fn remove_scheduler<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    let is_schedulers = |name| {
        let function = module.index_of(name).map(|it| &module.functions[it]);
        function.is_some_and(Function::is_schedulers)
    };
    for function in module.functions.iter().filter(|it| it.is_schedulers()) {
        output.edits.replace(function.text, "");
    }
    for list in &module.lists_of_used {
        let mut words = split(list, b' ').filter(|it| it.starts_with('['));
        let (Some(kind), Some(members)) = (words.next(), words.next()) else {
            continue;
        };
        let members = members.trim_end_matches(',');
        let all = split(members[1..].trim_end_matches(']'), b',');
        let others = all.filter(|it| !names(value_of(it), b'@').any(is_schedulers));
        let others = Vec::from_iter(others);
        if others.is_empty() {
            output.edits.replace(list, "");
        } else {
            let count = kind[1..].split(' ').next().unwrap_or_default();
            output.edits.replace(count, others.len().to_string());
            output
                .edits
                .replace(members, format!("[{}]", others.join(", ")));
        }
    }
}
