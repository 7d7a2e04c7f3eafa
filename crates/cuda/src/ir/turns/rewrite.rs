//! Writes a kernel's body anew, as a loop around the scheduler.
//!
//! Each kept value gets a variable, which the optimizer puts back into registers.

use std::collections::{BTreeSet, HashMap};

use super::kept::{Kept, is_dropped};
use super::pauses::{END, Pause, Reason};
use crate::ir::edits::replaced;
use crate::ir::flow::Flow;
use crate::ir::marks::Mark;
use crate::ir::module::SCHEDULER;
use crate::ir::subject::Subject;
use crate::ir::syntax::Instruction;

/// The optimizer may neither copy this nor move an access past it. So all lanes come back to the
/// scheduler in each round.
pub const END_OF_ROUND: &str = "; dcuforge.round";

pub fn body<'a>(
    subject: &Subject<'_, 'a>,
    pauses: &[Pause<'a>],
    kept: &Kept<'a>,
    hint: Option<&str>,
) -> String {
    let flow = subject.flow;
    let entry = flow.blocks[0].terminator();
    let mut writer = Writer {
        flow,
        kept,
        last_places: pauses.iter().map(|it| (it.block, it.place)).collect(),
        text: String::new(),
        named: 0,
        location: subject.function.placed_like(entry).location_suffix(),
    };
    let mut waiting = pauses.iter().peekable();
    for (block, contents) in flow.blocks.iter().enumerate() {
        if !contents.label.is_empty() {
            writer.label(contents.label);
        }
        if block == 0 {
            writer.variables();
            hint.inspect(|it| writer.run(it));
        }
        let phis = contents.phis();
        phis.iter().for_each(|it| writer.phi(it));
        phis.iter().for_each(|it| writer.keep(it));
        for (index, instruction) in contents.instructions.iter().enumerate().skip(phis.len()) {
            if instruction.location().is_some() {
                writer.location = instruction.location_suffix();
            }
            while let Some(pause) = waiting.next_if(|it| (it.block, it.index) == (block, index)) {
                writer.pause(pause);
            }
            if index == contents.instructions.len() - 1 {
                writer.read_for_phis(block);
            }
            writer.instruction(instruction);
        }
    }
    writer.scheduler(pauses);
    writer.text.trim_end().into()
}

struct Writer<'f, 'a> {
    flow: &'f Flow<'a>,
    kept: &'f Kept<'a>,
    /// A block with pauses reaches its successors from the last one.
    last_places: HashMap<usize, usize>,
    text: String,
    named: usize,
    /// A call that is inlined needs one.
    location: String,
}

impl<'a> Writer<'_, 'a> {
    fn label(&mut self, name: &str) {
        self.text += &format!("{name}:\n");
    }

    fn run(&mut self, instruction: impl AsRef<str>) {
        self.text += &format!("  {}{}\n", instruction.as_ref(), self.location);
    }

    fn value(&mut self, instruction: String) -> String {
        self.named += 1;
        let name = format!("%turn.{}", self.named);
        self.run(format!("{name} = {instruction}"));
        name
    }

    fn variables(&mut self) {
        let values = self.kept.values.iter().enumerate();
        let values = values.map(|(at, it)| (format!("value.{at}"), it.kind));
        let slots = self.kept.slots.iter().enumerate();
        let slots = slots.map(|(at, kind)| (format!("slot.{at}"), *kind));
        for (name, kind) in values.chain(slots).chain([("own".into(), "[8 x i64]")]) {
            self.run(format!("%turn.{name} = alloca {kind}, addrspace(5)"));
        }
    }

    fn load(kind: &str, variable: &str) -> String {
        format!("load {kind}, ptr addrspace(5) %turn.{variable}")
    }

    fn store(&mut self, kind: &str, value: &str, variable: &str) {
        self.run(format!(
            "store {kind} {value}, ptr addrspace(5) %turn.{variable}"
        ));
    }

    fn keep(&mut self, definition: &Instruction) {
        if let Some(&at) = definition.result.and_then(|it| self.kept.by_name.get(it)) {
            let value = &self.kept.values[at];
            self.store(value.kind, value.name, &format!("value.{at}"));
        }
    }

    /// The name that a value has here.
    fn read(&mut self, value: &str) -> String {
        match self.kept.by_name.get(value) {
            Some(&at) => self.value(Self::load(
                self.kept.values[at].kind,
                &format!("value.{at}"),
            )),
            None => value.into(),
        }
    }

    fn read_for_phis(&mut self, block: usize) {
        let (flow, kept) = (self.flow, self.kept);
        let phis = flow.successors[block]
            .iter()
            .flat_map(|it| flow.blocks[*it].phis());
        let incoming = phis.flat_map(Instruction::incoming);
        let from_here = incoming.filter(|it| flow.source_named(it.1) == block);
        for at in BTreeSet::from_iter(from_here.filter_map(|it| kept.by_name.get(it.0))) {
            let load = Self::load(kept.values[*at].kind, &format!("value.{at}"));
            self.run(format!("%turn.from.{block}.{at} = {load}"));
        }
    }

    fn phi(&mut self, phi: &Instruction<'a>) {
        let mut changes = Vec::new();
        for (value, label) in phi.incoming() {
            let source = self.flow.source_named(label);
            let (kept, place) = (self.kept.by_name.get(value), self.last_places.get(&source));
            changes.extend(kept.map(|at| (value, format!("%turn.from.{source}.{at}"))));
            changes.extend(place.map(|it| (label, format!("%turn.after.{it}"))));
        }
        self.text += &(replaced(phi.text, changes) + "\n");
    }

    fn call(&mut self, kind: &str, step: &str, arguments: &[&str]) -> String {
        let arguments = arguments
            .iter()
            .map(|it| format!(", i32 {}", self.read(it)));
        let arguments = String::from_iter(arguments);
        format!("call {kind} {SCHEDULER}{step}(ptr %turn.state{arguments}) alwaysinline")
    }

    fn tell(&mut self, step: &str, arguments: &[&str]) {
        let call = self.call("void", step, arguments);
        self.run(call);
    }

    fn ask(&mut self, step: &str, arguments: &[&str]) -> String {
        let call = self.call("i32", step, arguments);
        self.value(call)
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) {
        match Mark::at(instruction) {
            Some(Mark::Collective(collective)) => {
                if let (Some(name), Some(exchange)) = (instruction.result, collective.exchange) {
                    let call = self.call("i32", "result", &[exchange.word, exchange.address]);
                    self.run(format!("{name} = {call}"));
                }
            }
            Some(Mark::Barrier | Mark::Wait) => {}
            None if is_dropped(instruction) => {}
            // What comes before the loop's exit would run only after all other lanes have ended.
            None if instruction.opcode == "ret" => {
                self.tell("yield", &[&END.to_string()]);
                self.run("br label %turn.end");
            }
            None => {
                let inputs = instruction.locals();
                let inputs = inputs.filter(|it| self.kept.by_name.contains_key(it));
                let changes = Vec::from_iter(inputs.map(|it| (it, self.read(it))));
                self.text += &(replaced(instruction.text, changes) + "\n");
            }
        }
        self.keep(instruction);
    }

    /// Tells the scheduler of a pause. Gives its answer, if the lane may not have to pause.
    fn announce(&mut self, pause: &Pause<'a>) -> Option<String> {
        let place = &pause.place.to_string();
        match pause.reason {
            Reason::Start => {
                self.run("%turn.state = addrspacecast ptr addrspace(5) %turn.own to ptr");
                self.tell("begin", &[]);
                self.tell("yield", &[place]);
            }
            Reason::Round => self.tell("yield", &[place]),
            Reason::Poll => self.tell("poll", &[place]),
            Reason::Barrier => self.tell("barrier", &[place]),
            Reason::Join => return Some(self.ask("join", &[place])),
            Reason::Meeting(it) => {
                let (word, address) = it.exchange.map_or(("0", "0"), |it| (it.word, it.address));
                return Some(self.ask("meet", &[place, it.kind, it.mask, word, address]));
            }
        }
        None
    }

    fn pause(&mut self, pause: &Pause<'a>) {
        let (place, kept) = (pause.place, self.kept);
        if let Some(answer) = self.announce(pause) {
            let pauses = self.value(format!("icmp ne i32 {answer}, 0"));
            self.run(format!(
                "br i1 {pauses}, label %turn.pause.{place}, label %turn.after.{place}"
            ));
            self.label(&format!("turn.pause.{place}"));
        }
        let values = kept.at_places.get(&place).into_iter().flatten();
        let homes = values.map(|&at| {
            let value = &kept.values[at];
            (
                value.kind,
                format!("value.{at}"),
                format!("slot.{}", value.slot),
            )
        });
        for (kind, variable, slot) in homes.clone() {
            self.copy(kind, &variable, &slot);
        }
        let is_start = matches!(pause.reason, Reason::Start);
        self.run(format!(
            "br label %turn.{}",
            if is_start { "next" } else { "end" }
        ));
        self.label(&format!("turn.resume.{place}"));
        for (kind, variable, slot) in homes {
            self.copy(kind, &slot, &variable);
        }
        self.run(format!("br label %turn.after.{place}"));
        self.label(&format!("turn.after.{place}"));
    }

    fn copy(&mut self, kind: &str, from: &str, to: &str) {
        let value = self.value(Self::load(kind, from));
        self.store(kind, &value, to);
    }

    fn scheduler(&mut self, pauses: &[Pause]) {
        self.label("turn.next");
        let chosen = self.ask("next", &[]);
        let places = pauses.iter().map(|it| it.place).chain([END]);
        let cases =
            String::from_iter(places.map(|it| format!(" i32 {it}, label %turn.resume.{it}")));
        self.run(format!("switch i32 {chosen}, label %turn.end [{cases} ]"));
        self.label("turn.end");
        self.run(format!(
            "call void asm sideeffect \"{END_OF_ROUND}\", \"~{{memory}}\"() convergent nounwind"
        ));
        self.run("br label %turn.next");
        self.label(&format!("turn.resume.{END}"));
        self.run("ret void");
    }
}
