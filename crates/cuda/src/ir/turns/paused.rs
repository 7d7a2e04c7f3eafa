//! The copy of a kernel that can pause: a loop around the scheduler.
//!
//! It shares what comes before the start with the native copy. Each kept value gets a variable.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::kept::{Kept, is_dropped};
use super::pauses::{END, Pause, Reason};
use super::writer::Writer;
use crate::ir::edits::replaced;
use crate::ir::flow::Flow;
use crate::ir::marks::Mark;
use crate::ir::syntax::Instruction;

fn after(place: usize) -> String {
    format!("%turn.after.{place}")
}

fn resume(place: usize) -> String {
    format!("%turn.resume.{place}")
}

pub struct Paused<'f, 'a> {
    flow: &'f Flow<'a>,
    pauses: &'f [Pause<'a>],
    kept: &'f Kept<'a>,
    shared: HashSet<&'a str>,
    /// A block with pauses reaches its successors from the last one.
    last_places: HashMap<usize, usize>,
}

impl<'f, 'a> Paused<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>, pauses: &'f [Pause<'a>], kept: &'f Kept<'a>) -> Self {
        let before_start = flow.blocks[0].instructions[..pauses[0].index].iter();
        Self {
            flow,
            pauses,
            kept,
            shared: before_start.filter_map(|it| it.result).collect(),
            last_places: pauses.iter().map(|it| (it.block, it.place)).collect(),
        }
    }

    /// It begins at `%turn.next`, and ends at `%turn.return`.
    pub fn write(&self, out: &mut Writer) {
        let mut waiting = self.pauses.iter().peekable();
        for (block, contents) in self.flow.blocks.iter().enumerate() {
            let phis = contents.phis();
            if block > 0 {
                out.label(&self.renamed(&format!("%{}", contents.label)));
            }
            phis.iter().for_each(|it| self.phi(it, out));
            phis.iter().for_each(|it| self.keep(it, out));
            let first = if block == 0 {
                self.pauses[0].index
            } else {
                phis.len()
            };
            for (index, instruction) in contents.instructions.iter().enumerate().skip(first) {
                out.follow(instruction);
                while let Some(pause) = waiting.next_if(|it| (it.block, it.index) == (block, index))
                {
                    self.pause(pause, out);
                }
                if index == contents.instructions.len() - 1 {
                    self.read_for_phis(block, out);
                }
                self.instruction(instruction, out);
            }
        }
        self.scheduler(out);
    }

    /// Of a value or a label.
    fn renamed(&self, name: &str) -> String {
        let is_value = self.flow.home_of(name).is_some() && !self.shared.contains(name);
        match name.strip_prefix("%\"") {
            _ if !is_value && self.flow.block_named(name).is_none() => name.into(),
            Some(quoted) => format!("%\"turn.copy.{quoted}"),
            None => format!("%turn.copy.{}", &name[1..]),
        }
    }

    fn read(&self, out: &mut Writer, name: &str) -> String {
        match self.kept.named(name) {
            Some(value) => out.load(value.kind, &value.variable()),
            None => self.renamed(name),
        }
    }

    fn keep(&self, definition: &Instruction, out: &mut Writer) {
        if let Some(value) = definition.result.and_then(|it| self.kept.named(it)) {
            out.store(value.kind, &self.renamed(value.name), &value.variable());
        }
    }

    fn read_for_phis(&self, block: usize, out: &mut Writer) {
        let flow = self.flow;
        let phis = flow.successors[block]
            .iter()
            .flat_map(|it| flow.blocks[*it].phis());
        let incoming = phis.flat_map(Instruction::incoming);
        let from_here = incoming.filter(|it| flow.source_named(it.1) == block);
        let names = BTreeSet::from_iter(from_here.map(|it| it.0));
        for value in names.into_iter().filter_map(|it| self.kept.named(it)) {
            let (kind, variable) = (value.kind, value.variable());
            out.run(format!(
                "{variable}.{block} = load {kind}, ptr addrspace(5) {variable}"
            ));
        }
    }

    fn copy(
        &self,
        instruction: &Instruction<'a>,
        mut changes: Vec<(&'a str, String)>,
        out: &mut Writer,
    ) {
        changes.extend(instruction.result.map(|it| (it, self.renamed(it))));
        out.line(&replaced(instruction.text, changes));
    }

    fn phi(&self, phi: &Instruction<'a>, out: &mut Writer) {
        let changes = phi.incoming().flat_map(|(name, label)| {
            let source = self.flow.source_named(label);
            let loaded = self
                .kept
                .named(name)
                .map(|it| format!("{}.{source}", it.variable()));
            let last_part = self.last_places.get(&source).map(|it| after(*it));
            [(name, loaded), (label, last_part)]
                .map(|(old, new)| (old, new.unwrap_or_else(|| self.renamed(old))))
        });
        self.copy(phi, changes.collect(), out);
    }

    fn instruction(&self, instruction: &Instruction<'a>, out: &mut Writer) {
        match Mark::at(instruction) {
            Some(Mark::Collective(collective)) => {
                if let (Some(name), Some(exchange)) = (instruction.result, collective.exchange) {
                    let [word, address] =
                        &[exchange.word, exchange.address].map(|it| self.read(out, it));
                    let result = out.ask("result", &[word, address]);
                    out.run(format!(
                        "{} = bitcast i32 {result} to i32",
                        self.renamed(name)
                    ));
                }
            }
            Some(Mark::Barrier | Mark::Wait) => {}
            None if is_dropped(instruction) => {}
            // What comes before the loop's exit would run only after all other lanes have ended.
            None if instruction.opcode == "ret" => {
                out.tell("yield", &[&END.to_string()]);
                out.jump("%turn.end");
            }
            None => {
                let changes = instruction.locals().map(|it| (it, self.read(out, it)));
                self.copy(instruction, changes.collect(), out);
            }
        }
        self.keep(instruction, out);
    }

    fn pause(&self, pause: &Pause<'a>, out: &mut Writer) {
        let has_to = match pause.reason {
            Reason::Start | Reason::Round | Reason::Poll => None,
            Reason::Join => Some(out.ask("has_to_join", &[])),
            Reason::Barrier => Some(out.ask("stays_at_barrier", &[])),
            Reason::Meeting(it) => {
                let mask = self.read(out, it.mask);
                Some(out.ask("has_to_meet", &[&mask]))
            }
        };
        if let Some(answer) = has_to {
            let pausing = format!("%turn.pause.{}", pause.place);
            out.branch(&answer, &pausing, &after(pause.place));
            out.label(&pausing);
        }
        // Only the native copy comes to the start.
        if !matches!(pause.reason, Reason::Start) {
            out.park(pause, self.kept, |out, name| self.read(out, name));
            out.jump("%turn.end");
        }
        out.label(&resume(pause.place));
        for value in self.kept.at(pause) {
            let saved = out.load(value.kind, &value.slot());
            out.store(value.kind, &saved, &value.variable());
        }
        out.jump(&after(pause.place));
        out.label(&after(pause.place));
    }

    fn scheduler(&self, out: &mut Writer) {
        out.label("turn.next");
        let chosen = out.ask("next", &[]);
        let places = self.pauses.iter().map(|it| it.place);
        let cases = String::from_iter(places.map(|it| format!(" i32 {it}, label {}", resume(it))));
        out.run(format!(
            "switch i32 {chosen}, label %turn.end [ i32 {END}, label %turn.return{cases} ]"
        ));
        out.label("turn.end");
        out.gather();
        out.jump("%turn.next");
        out.label("turn.return");
        out.run("ret void");
    }
}
