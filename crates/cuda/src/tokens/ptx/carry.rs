//! The instructions that set or read the carry flag, which is the variable `ptx_carry`.

use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, Item};
use super::types::Type;

fn reads_carry(instruction: &Instruction) -> bool {
    matches!(instruction.root.as_str(), "addc" | "subc" | "madc")
}

pub fn uses_carry(instruction: &Instruction) -> bool {
    instruction.has("cc") || reads_carry(instruction)
}

/// Whether a statement may read the flag that an earlier one has left.
pub fn is_read_before_set(items: &[Item]) -> bool {
    for item in items {
        match item {
            Item::Instruction(it) if it.root == "bra" => return items.iter().any(is_reader),
            Item::Instruction(it) if uses_carry(it) => {
                return reads_carry(it) || it.predicate.is_some();
            }
            _ => {}
        }
    }
    false
}

fn is_reader(item: &Item) -> bool {
    matches!(item, Item::Instruction(it) if reads_carry(it))
}

pub fn translate(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([own], ([result], sources)) = (instruction.types()?, instruction.leading()?);
    let (unsigned, half) = (
        Type::unsigned(own.bits),
        instruction.take_any(&["hi", "lo"]),
    );
    let read = |operand: &String| registers.read(operand, unsigned);
    let operation = instruction.root.trim_end_matches('c');
    let (left, right) = match (operation, half, &sources[..]) {
        ("add", None, [left, right]) => (read(left)?, read(right)?),
        ("sub", None, [left, right]) => (read(left)?, format!("~{}", read(right)?)),
        ("mad", Some(half), [left, right, addend]) => {
            let product = if half == "hi" {
                "high_product"
            } else {
                "whole_product"
            };
            let factors = registers.read_all(&[left, right], own)?.join(", ");
            (format!("ptx::{product}({factors})"), read(addend)?)
        }
        _ => return Err(instruction.malformed()),
    };
    let carry_in = match reads_carry(instruction) {
        true => "ptx_carry".to_owned(),
        false => (operation == "sub").to_string(),
    };
    let (cpp, carry_out) = (
        unsigned.cpp()?,
        if instruction.take("cc") {
            ", ptx_carry"
        } else {
            ""
        },
    );
    let value = format!("ptx::with_carry<{cpp}>({left}, {right}, {carry_in}{carry_out})");
    registers.write(&result, &value)
}
