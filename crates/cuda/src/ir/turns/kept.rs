//! The values that a lane needs again after a pause, and the slots that keep them meanwhile.

use std::collections::{BTreeMap, HashMap};

use super::pauses::Pause;
use crate::ir::flow::Flow;
use crate::ir::graph::Nodes;
use crate::ir::marks::exchange_at;
use crate::ir::syntax::Instruction;

/// A block, and an instruction's index in it.
type Position = (usize, usize);

pub struct Value<'a> {
    pub name: &'a str,
    pub kind: &'a str,
    slot: usize,
}

impl Value<'_> {
    pub fn slot(&self) -> String {
        slot_named(self.slot)
    }
}

fn slot_named(number: usize) -> String {
    format!("%turn.slot.{number}")
}

pub struct Kept<'a> {
    values: Vec<Value<'a>>,
    /// The type of each. Values that no pause has both of share one, which saves registers.
    pub slots: Vec<&'a str>,
    /// By a pause's place, the indices of its values.
    at_places: HashMap<usize, Vec<usize>>,
    by_name: HashMap<&'a str, usize>,
}

/// Hints, which would keep a value for nothing.
pub fn is_dropped(instruction: &Instruction) -> bool {
    let callee = instruction.callee();
    callee == "@llvm.assume" || callee.starts_with("@llvm.dbg.")
}

/// Each use of each value, with the type that it states. That of a phi is at the end of a source.
fn uses<'a>(flow: &Flow<'a>) -> HashMap<&'a str, (&'a str, Vec<Position>)> {
    let mut found = HashMap::<_, (_, Vec<_>)>::new();
    let mut add = |value: &'a str, user: &Instruction<'a>, at: Position| {
        if flow.home_of(value).is_some() {
            let first = || (user.type_of_input(value), Vec::new());
            found.entry(value).or_insert_with(first).1.push(at);
        }
    };
    for (block, contents) in flow.blocks.iter().enumerate() {
        for (index, user) in contents.instructions.iter().enumerate() {
            if user.opcode == "phi" {
                for (value, label) in user.incoming() {
                    let source = flow.source_named(label);
                    add(
                        value,
                        user,
                        (source, flow.blocks[source].instructions.len() - 1),
                    );
                }
            } else if !is_dropped(user) {
                let replaced = exchange_at(user).map(|it| it.result);
                for value in user.locals().filter(|it| Some(*it) != replaced) {
                    add(value, user, (block, index));
                }
            }
        }
    }
    found
}

/// The places of the pauses between a definition and these uses.
fn places_between(
    flow: &Flow,
    pauses: &BTreeMap<usize, Vec<&Pause>>,
    (home, defined_at): Position,
    mut uses: Vec<Position>,
) -> Nodes {
    let (mut places, mut entered) = (Nodes::new(), Nodes::new());
    while let Some((block, index)) = uses.pop() {
        let first = if block == home { defined_at + 1 } else { 0 };
        let in_block = pauses.get(&block).into_iter().flatten();
        let passed = in_block.filter(|it| (first..=index).contains(&it.index));
        places.extend(passed.map(|it| it.place));
        if block != home && entered.insert(block) {
            uses.extend(flow.predecessors[block].iter().map(|it| (*it, usize::MAX)));
        }
    }
    places
}

impl<'a> Kept<'a> {
    /// The first pause is the start. What is computed before it needs no keeping.
    pub fn new(flow: &Flow<'a>, pauses: &[Pause]) -> Self {
        let mut by_block = BTreeMap::<_, Vec<_>>::new();
        for pause in pauses {
            by_block.entry(pause.block).or_default().push(pause);
        }
        let mut kept = Self {
            values: Vec::new(),
            slots: Vec::new(),
            at_places: HashMap::new(),
            by_name: HashMap::new(),
        };
        let (mut uses, mut taken) = (uses(flow), Vec::new());
        for (block, contents) in flow.blocks.iter().enumerate() {
            let start = if block == 0 { pauses[0].index } else { 0 };
            for (index, instruction) in contents.instructions.iter().enumerate().skip(start) {
                let used = instruction.result.and_then(|it| uses.remove_entry(it));
                let Some((name, (kind, positions))) = used else {
                    continue;
                };
                let places = places_between(flow, &by_block, (block, index), positions);
                if !places.is_empty() {
                    kept.add(name, kind, places, &mut taken);
                }
            }
        }
        kept
    }

    /// `taken` has the places at which each slot is in use.
    fn add(&mut self, name: &'a str, kind: &'a str, places: Nodes, taken: &mut Vec<Nodes>) {
        let is_free = |slot: &usize| self.slots[*slot] == kind && taken[*slot].is_disjoint(&places);
        let slot = (0..taken.len()).find(is_free).unwrap_or_else(|| {
            self.slots.push(kind);
            taken.push(Nodes::new());
            taken.len() - 1
        });
        for place in &places {
            self.at_places
                .entry(*place)
                .or_default()
                .push(self.values.len());
        }
        taken[slot].extend(places);
        self.by_name.insert(name, self.values.len());
        self.values.push(Value { name, kind, slot });
    }

    pub fn named(&self, name: &str) -> Option<&Value<'a>> {
        self.by_name.get(name).map(|it| &self.values[*it])
    }

    pub fn at(&self, pause: &Pause) -> impl Iterator<Item = &Value<'a>> {
        let numbers = self.at_places.get(&pause.place).into_iter().flatten();
        numbers.map(|it| &self.values[*it])
    }

    /// Each with its type.
    pub fn variables(&self) -> impl Iterator<Item = (&'a str, String)> {
        let slots = self.slots.iter().enumerate();
        slots.map(|(number, kind)| (*kind, slot_named(number)))
    }
}
