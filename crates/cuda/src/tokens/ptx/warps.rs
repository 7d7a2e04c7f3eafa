//! The instructions in which a warp's lanes exchange values.

use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, results_of};
use super::types::U32;

const WAYS: [&str; 4] = ["up", "down", "bfly", "idx"];

pub fn shuffle(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.take("sync");
    let way = instruction.take_any(&WAYS);
    let way = way.ok_or_else(|| instruction.unknown())?;
    let ([results, value, operand, bounds], mask) = instruction.leading()?;
    let (value, choice) = (
        registers.read(&value, U32)?,
        registers.read_all(&[operand, bounds], U32)?,
    );
    let source = format!(
        "ptx::source_of(ptx::Collective::{way}, {})",
        choice.join(", ")
    );
    let (kind, mask) = match mask.first() {
        Some(mask) => (way, registers.read(mask, U32)?),
        None => ("unmasked", "~0u".to_owned()),
    };
    let moved =
        format!("ptx::exchanged(ptx::Collective::{kind}, {mask}, {value}, ptx_source.wave_lane)");
    let values = [moved, "ptx_source.is_in_range".to_owned()];
    let written = registers.write_first(&results_of(&results), &values)?;
    Ok(format!("{{ const auto ptx_source = {source}; {written} }}"))
}

pub fn match_all(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["all", "sync"])?;
    let ([own], [results, value, mask]) = (instruction.types()?, instruction.operands()?);
    let (mask, value) = (registers.read(&mask, U32)?, registers.read(&value, own)?);
    let values = ["ptx_all", "ptx_all != 0"].map(String::from);
    let written = registers.write_first(&results_of(&results), &values)?;
    Ok(format!(
        "{{ const unsigned ptx_all = ptx::all_matching({mask}, {value}); {written} }}"
    ))
}

pub fn elect(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["sync"])?;
    let [results, mask] = instruction.operands()?;
    let mask = registers.read(&mask, U32)?;
    let values = ["ptx_leader", "ptx_leader == ptx::lane()"].map(String::from);
    let written = registers.write_all(&results_of(&results), &values)?;
    Ok(format!(
        "{{ const unsigned ptx_leader = __builtin_ctz(ptx::voted({mask}, true)); {written} }}"
    ))
}
