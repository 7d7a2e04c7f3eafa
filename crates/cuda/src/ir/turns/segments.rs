//! The copy of a kernel's code that can pause. A value passes from one segment to the next in a
//! slot. What comes before the start is shared with the native copy.

use std::collections::{HashMap, HashSet};

use super::gates::{entry, exit};
use super::kept::{Kept, is_dropped};
use super::pauses::{END, Pause, Pauses, Reason};
use super::writer::Writer;
use crate::ir::edits::replaced;
use crate::ir::flow::Flow;
use crate::ir::marks::Mark;
use crate::ir::syntax::Instruction;

/// Where a segment that begins within a block goes on, after its values are loaded.
fn part(pause: &Pause) -> String {
    format!("%turn.part.{}", pause.place)
}

/// The name that a slot's value has in a segment.
fn loaded(pause: &Pause, slot: &str) -> String {
    format!("{slot}.at.{}", pause.place)
}

pub struct Segments<'f, 'a> {
    flow: &'f Flow<'a>,
    pauses: &'f Pauses<'a>,
    kept: &'f Kept<'a>,
    /// The place of the segment that computes a value. The shared ones have none.
    homes: HashMap<&'a str, usize>,
    /// The segment that each block ends in.
    ends: Vec<&'f Pause<'a>>,
}

impl<'f, 'a> Segments<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>, pauses: &'f Pauses<'a>, kept: &'f Kept<'a>) -> Self {
        let (mut homes, mut ends) = (HashMap::new(), Vec::new());
        let mut waiting = pauses.all.iter().peekable();
        for (block, contents) in flow.blocks.iter().enumerate() {
            let mut segment = &pauses.all[pauses.segments[block]];
            let first = if block == 0 { segment.index } else { 0 };
            for (index, instruction) in contents.instructions.iter().enumerate().skip(first) {
                while let Some(pause) = waiting.next_if(|it| (it.block, it.index) == (block, index))
                {
                    segment = pause;
                }
                homes.extend(instruction.result.map(|it| (it, segment.place)));
            }
            ends.push(segment);
        }
        Self {
            flow,
            pauses,
            kept,
            homes,
            ends,
        }
    }

    pub fn write(&self, out: &mut Writer) {
        let mut waiting = self
            .pauses
            .all
            .iter()
            .filter(|it| !it.is_at_top())
            .skip(1)
            .peekable();
        for (block, contents) in self.flow.blocks.iter().enumerate() {
            let mut segment = &self.pauses.all[self.pauses.segments[block]];
            if segment.block == block {
                self.begin(segment, out);
            } else {
                out.label(&self.label_of(block));
            }
            let first = if block == 0 { segment.index } else { 0 };
            for (index, instruction) in contents.instructions.iter().enumerate().skip(first) {
                out.follow(instruction);
                if let Some(pause) = waiting.next_if(|it| (it.block, it.index) == (block, index)) {
                    self.end_at_site(segment, pause, out);
                    self.begin(pause, out);
                    segment = pause;
                }
                match instruction.opcode {
                    "phi" => self.phi(block, instruction, out),
                    _ => self.instruction(segment, block, instruction, out),
                }
            }
            for &target in &self.flow.successors[block] {
                self.end_at_edge(block, target, out);
            }
        }
    }

    fn renamed(name: &str) -> String {
        match name.strip_prefix("%\"") {
            Some(quoted) => format!("%\"turn.copy.{quoted}"),
            None => format!("%turn.copy.{}", &name[1..]),
        }
    }

    fn label_of(&self, block: usize) -> String {
        Self::renamed(&format!("%{}", self.flow.blocks[block].label))
    }

    /// The name that a value has in a segment.
    fn read(&self, segment: &Pause, name: &str) -> String {
        match (self.homes.get(name), self.kept.named(name)) {
            (None, _) => name.into(),
            (Some(home), Some(value)) if *home != segment.place => loaded(segment, &value.slot()),
            _ => Self::renamed(name),
        }
    }

    fn begin(&self, segment: &Pause, out: &mut Writer) {
        out.label(&entry(segment));
        for value in self.kept.at(segment) {
            let (kind, slot) = (value.kind, value.slot());
            let name = loaded(segment, &slot);
            out.run(format!("{name} = load {kind}, ptr addrspace(5) {slot}"));
        }
        let code = match segment.is_at_top() {
            true => self.label_of(segment.block),
            false => part(segment),
        };
        out.jump(&code);
        out.label(&code);
    }

    /// Those of earlier segments are in their slots already.
    fn keep_own(&self, segment: &Pause, next: &Pause, but_for: &HashSet<&str>, out: &mut Writer) {
        for value in self.kept.at(next).filter(|it| !but_for.contains(it.name)) {
            if self.homes.get(value.name) == Some(&segment.place) {
                out.store(value.kind, &Self::renamed(value.name), &value.slot());
            }
        }
    }

    fn end_at_site(&self, segment: &Pause, site: &Pause, out: &mut Writer) {
        let read = |name: &str| self.read(segment, name);
        self.keep_own(segment, site, &HashSet::new(), out);
        let has_to_pause = match site.reason {
            Reason::Meeting(it) => out.ask("has_to_meet", &[&read(it.mask)]),
            _ => out.ask("stays_at_barrier", &[]),
        };
        let [stay, go] = ["stay", "go"].map(|it| format!("%turn.{it}.{}", site.place));
        out.branch(&has_to_pause, &stay, &go);
        out.label(&stay);
        out.announce(site, read);
        out.jump(&exit(segment));
        out.label(&go);
        out.tell("go", &[&site.place.to_string()]);
        out.jump(&exit(segment));
    }

    fn target_label(&self, from: usize, to: usize) -> String {
        match self.pauses.after_edge(self.flow, from, to) {
            Some(_) => format!("%turn.edge.{from}.{to}"),
            None => self.label_of(to),
        }
    }

    fn end_at_edge(&self, from: usize, to: usize, out: &mut Writer) {
        let (flow, segment) = (self.flow, self.ends[from]);
        let Some(next) = self.pauses.after_edge(flow, from, to) else {
            return;
        };
        out.label(&self.target_label(from, to));
        let phis = flow.blocks[to].phis();
        let names = HashSet::from_iter(phis.iter().filter_map(|it| it.result));
        self.keep_own(segment, next, &names, out);
        for phi in phis {
            let given = phi.incoming().find(|it| flow.source_named(it.1) == from);
            let value = phi.result.and_then(|it| self.kept.named(it));
            if let (Some((given, _)), Some(value)) = (given, value) {
                out.store(value.kind, &self.read(segment, given), &value.slot());
            }
        }
        if matches!(next.reason, Reason::Poll) && flow.dominators.leads_back(from, to) {
            out.announce(next, str::to_owned);
        } else {
            out.tell("go", &[&next.place.to_string()]);
        }
        out.jump(&exit(segment));
    }

    /// The edges from other segments give their value in the phi's slot.
    fn phi(&self, block: usize, phi: &Instruction<'a>, out: &mut Writer) {
        let (flow, segment) = (self.flow, &self.pauses.all[self.pauses.segments[block]]);
        let Some(name) = phi.result else { return };
        let sources = phi
            .incoming()
            .map(|(value, label)| (value, flow.source_named(label)));
        let direct = sources.filter(|it| self.pauses.after_edge(flow, it.1, block).is_none());
        let mut pairs = Vec::from_iter(direct.map(|(value, source)| {
            let last = self.ends[source];
            let is_split = last.block == source && !last.is_at_top();
            let label = if is_split {
                part(last)
            } else {
                self.label_of(source)
            };
            format!("[ {}, {label} ]", self.read(last, value))
        }));
        if segment.block == block {
            let value = self.kept.named(name).map(|it| loaded(segment, &it.slot()));
            let value = value.unwrap_or_else(|| "poison".into());
            pairs.push(format!("[ {value}, {} ]", entry(segment)));
        }
        let (name, kind) = (Self::renamed(name), phi.first_type());
        out.run(format!("{name} = phi {kind} {}", pairs.join(", ")));
    }

    fn instruction(
        &self,
        segment: &Pause,
        block: usize,
        instruction: &Instruction<'a>,
        out: &mut Writer,
    ) {
        let read = |name: &str| match self.flow.block_named(name) {
            Some(target) => self.target_label(block, target),
            None => self.read(segment, name),
        };
        match Mark::at(instruction) {
            Some(Mark::Collective(collective)) => {
                if let (Some(name), Some(exchange)) = (instruction.result, collective.exchange) {
                    let result =
                        out.ask("result", &[&read(exchange.word), &read(exchange.address)]);
                    out.run(format!(
                        "{} = bitcast i32 {result} to i32",
                        Self::renamed(name)
                    ));
                }
            }
            Some(Mark::Barrier | Mark::Wait) => {}
            None if is_dropped(instruction) => {}
            // What comes before the loop's exit would run only after all other lanes have ended.
            None if instruction.opcode == "ret" => {
                out.tell("yield", &[&END.to_string()]);
                out.jump(&exit(segment));
            }
            None => {
                let inputs = instruction.locals().map(|it| (it, read(it)));
                let result = instruction.result.map(|it| (it, Self::renamed(it)));
                out.line(&replaced(instruction.text, inputs.chain(result).collect()));
            }
        }
    }
}
