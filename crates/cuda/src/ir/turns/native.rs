//! The kernel as it was, which the lanes run for as long as they need no turns.
//!
//! Most branches that may part a meeting never do, and most waits are short. So this copy only
//! checks, and the lanes that find others missing go on in the copy that can pause.

use std::collections::HashMap;

use super::kept::Kept;
use super::pauses::{Pause, Reason};
use super::writer::Writer;
use crate::ir::edits::replaced;
use crate::ir::flow::Flow;
use crate::ir::syntax::Instruction;

/// When the lanes leave this copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaving {
    /// At a meeting that lanes are absent from, or in a long wait.
    OnceApart,
    /// At the start, if the block's rows are not whole warps. Otherwise they need no check.
    InOddRows,
}

/// The pauses at which the lanes are checked.
fn checked<'p, 'a>(pauses: &'p [Pause<'a>], leaving: Leaving) -> Vec<&'p Pause<'a>> {
    let mut found = Vec::<&Pause>::new();
    for pause in pauses {
        // No lane leaves within a block.
        let mut earlier = found.iter().rev().take_while(|it| it.block == pause.block);
        let is_known = earlier.any(|it| match (it.reason, pause.reason) {
            (Reason::Meeting(one), Reason::Meeting(other)) => one.mask == other.mask,
            (reason, _) => matches!(reason, Reason::Barrier),
        });
        let needs_check = match pause.reason {
            Reason::Start => leaving == Leaving::InOddRows,
            Reason::Round | Reason::Join => false,
            _ => leaving == Leaving::OnceApart && !is_known,
        };
        found.extend(needs_check.then_some(pause));
    }
    found
}

fn tries(pause: &Pause) -> String {
    format!("%turn.tries.{}", pause.place)
}

fn passed(pause: &Pause) -> String {
    format!("%turn.passed.{}", pause.place)
}

pub struct Native<'f, 'a> {
    pub flow: &'f Flow<'a>,
    pub pauses: &'f [Pause<'a>],
    pub kept: &'f Kept<'a>,
    pub leaving: Leaving,
}

impl<'a> Native<'_, 'a> {
    /// It begins with the entry's instructions, after its label.
    pub fn write(&self, out: &mut Writer) {
        let checked = checked(self.pauses, self.leaving);
        let last_labels = checked.iter().map(|it| (it.block, passed(it))).collect();
        let polls = checked
            .iter()
            .filter(|it| matches!(it.reason, Reason::Poll));
        let polls: HashMap<_, _> = polls.map(|it| (it.block, tries(it))).collect();
        let mut waiting = checked.iter().peekable();
        for pause in checked
            .iter()
            .filter(|it| matches!(it.reason, Reason::Poll))
        {
            out.declare("i32", &tries(pause));
        }
        for (block, contents) in self.flow.blocks.iter().enumerate() {
            if block > 0 {
                out.label(contents.label);
            }
            for (index, instruction) in contents.instructions.iter().enumerate() {
                out.follow(instruction);
                if (block, index) == (0, self.pauses[0].index) {
                    out.run("%turn.state = addrspacecast ptr addrspace(5) %turn.own to ptr");
                    out.tell("begin", &[]);
                }
                while let Some(pause) = waiting.next_if(|it| (it.block, it.index) == (block, index))
                {
                    self.check(pause, out);
                }
                if index == contents.instructions.len() - 1 {
                    self.reset_tries(block, &polls, out);
                }
                self.instruction(instruction, &last_labels, out);
            }
        }
        if self.leaving == Leaving::OnceApart {
            // The lanes that return must have done their work before the others wait for it.
            out.label("turn.left");
            out.gather();
            let has_paused = out.ask("has_paused", &[]);
            out.branch(&has_paused, "%turn.next", "%turn.return");
        }
    }

    /// Before a loop that waits.
    fn reset_tries(&self, block: usize, polls: &HashMap<usize, String>, out: &mut Writer) {
        let targets = self.flow.successors[block].iter();
        let entered = targets.filter(|it| !self.flow.dominators.leads_back(block, **it));
        for variable in entered.filter_map(|it| polls.get(it)) {
            out.store("i32", "0", variable);
        }
    }

    fn check(&self, pause: &Pause<'a>, out: &mut Writer) {
        let leaves = match pause.reason {
            Reason::Start => out.ask("has_odd_rows", &[]),
            Reason::Meeting(it) => out.ask("misses_lanes", &[it.mask]),
            Reason::Poll => {
                let before = out.load("i32", &tries(pause));
                let count = out.value(format!("add i32 {before}, 1"));
                out.store("i32", &count, &tries(pause));
                out.ask("stalls", &[&count])
            }
            _ => out.ask("is_parted", &[]),
        };
        let leaving = format!("%turn.leave.{}", pause.place);
        out.branch(&leaves, &leaving, &passed(pause));
        out.label(&leaving);
        out.announce(pause, str::to_owned);
        for value in self.kept.at(pause) {
            out.store(value.kind, value.name, &value.slot());
        }
        out.jump(match self.leaving {
            Leaving::OnceApart => "%turn.left",
            Leaving::InOddRows => "%turn.next",
        });
        out.label(&passed(pause));
    }

    /// A block with checks reaches its successors from the last one.
    fn instruction(
        &self,
        it: &Instruction<'a>,
        last_labels: &HashMap<usize, String>,
        out: &mut Writer,
    ) {
        match it.opcode {
            "ret" if self.leaving == Leaving::OnceApart => out.jump("%turn.left"),
            "phi" => {
                let changes = it.incoming().filter_map(|(_, label)| {
                    Some((
                        label,
                        last_labels.get(&self.flow.source_named(label))?.clone(),
                    ))
                });
                out.line(&replaced(it.text, changes.collect()));
            }
            _ => out.line(it.text),
        }
    }
}
