//! Gives shifts by the full width or more the results of an NVIDIA card.
//!
//! It takes the count's low 32 bits, and moves all bits out. LLVM's result is poison, and an AMD
//! GPU takes the count's lowest bits. The optimizer drops the test where it knows the range.

use std::collections::HashSet;

use super::edits::Edits;
use super::module::{Function, Module};
use super::stage::Output;
use super::syntax::{Instruction, Type, integer};
use super::values::Values;

pub fn clamp<'a>(module: &Module<'a>, output: &mut Output<'a>) {
    for function in module.functions.iter().filter(|it| it.is_users) {
        if !function.has(" shl ") && !function.has("shr ") {
            continue;
        }
        let shifts: Vec<Shift> = function.instructions().filter_map(Shift::open).collect();
        let rotating = if shifts.len() > 1 {
            rotating(function)
        } else {
            HashSet::new()
        };
        for shift in shifts {
            shift.rewrite(rotating.contains(shift.result), &mut output.edits);
        }
    }
}

struct Shift<'a> {
    instruction: Instruction<'a>,
    result: &'a str,
    kind: Type<'a>,
    bits: u32,
    /// With its type.
    operand: &'a str,
    count: &'a str,
}

impl<'a> Shift<'a> {
    /// If the instruction is a shift whose count may be too large.
    fn open(instruction: Instruction<'a>) -> Option<Self> {
        if !["shl", "lshr", "ashr"].contains(&instruction.opcode) {
            return None;
        }
        let mut operands = instruction.operands();
        let (flagged, count) = (operands.next()?, operands.next()?);
        let name = instruction.type_of(0);
        let kind = Type::new(name)?;
        let bits = kind.bits()?;
        let is_in_range = integer(count).is_some_and(|it| it < bits.into());
        let is_refused = flagged.ends_with(" poison") || count == "poison";
        let (result, operand) = (instruction.result?, &flagged[flagged.find(name)?..]);
        (!is_in_range && !is_refused).then_some(Self {
            instruction,
            result,
            kind,
            bits,
            operand,
            count,
        })
    }

    fn rewrite(&self, rotates: bool, edits: &mut Edits<'a>) {
        let Self {
            result,
            kind,
            bits,
            operand,
            ..
        } = *self;
        let (opcode, test, last) = (
            self.instruction.opcode,
            kind.of("i1"),
            kind.filled(bits - 1),
        );
        let mut code = edits.code(&self.instruction);
        let mut count = self.count.to_owned();
        if rotates {
            count = code.value(format!("and {kind} {count}, {last}"));
            code.set(result, format!("{opcode} {operand}, {count}"));
            return edits.put_for(&self.instruction, code);
        }
        if bits > 32 {
            count = code.value(format!("and {kind} {count}, {}", kind.filled(u32::MAX)));
        }
        let is_over = code.value(format!("icmp ugt {kind} {count}, {last}"));
        if opcode == "ashr" {
            count = code.value(format!(
                "select {test} {is_over}, {kind} {last}, {kind} {count}"
            ));
            code.set(result, format!("ashr {operand}, {count}"));
        } else {
            let moved = code.value(format!("{opcode} {operand}, {count}"));
            let choice = format!("select {test} {is_over}, {kind} zeroinitializer, {kind} {moved}");
            code.set(result, choice);
        }
        edits.put_for(&self.instruction, code);
    }
}

/// The shifts in `x << n | x >> (32 - n)`. nvcc makes a rotation of that, for any count.
fn rotating<'a>(function: &Function<'a>) -> HashSet<&'a str> {
    let values = Values::new(function.instructions());
    let is_rest_of = |one: &Shift<'a>, other: &Shift<'a>| {
        values.get(values.uncast(one.count)).is_some_and(|it| {
            it.opcode == "sub"
                && integer(it.value(0)) == Some(one.bits.into())
                && values.are_alike(values.uncast(it.value(1)), values.uncast(other.count))
        })
    };
    let halves = |or: Instruction<'a>| {
        let half = |index| Shift::open(*values.get(or.value(index))?);
        let (one, other) = (half(0)?, half(1)?);
        let opcodes = (one.instruction.opcode, other.instruction.opcode);
        let rotates = matches!(opcodes, ("shl", "lshr") | ("lshr", "shl"))
            && values.are_alike(one.instruction.value(0), other.instruction.value(0))
            && (is_rest_of(&one, &other) || is_rest_of(&other, &one));
        rotates.then_some([one.result, other.result])
    };
    let ors = function.instructions().filter(|it| it.opcode == "or");
    ors.filter_map(halves).flatten().collect()
}
