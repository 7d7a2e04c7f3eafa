//! The instructions in which threads exchange values, or wait for each other.

use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, results_of};
use super::types::{PRED, U32};

const WAYS: [&str; 4] = ["up", "down", "bfly", "idx"];

/// Tells the IR stage which lanes a collective waits for. Its mask is the last operand.
pub fn meeting(instruction: &Instruction, registers: &Registers) -> Result<String> {
    let kind = match instruction.root.as_str() {
        "shfl" => WAYS.into_iter().find(|it| instruction.has(it)),
        "vote" | "elect" => Some("vote"),
        "match" => Some("match"),
        "redux" => Some("reduce"),
        "bar" if instruction.has("warp") => Some("sync"),
        _ => None,
    };
    match (kind, instruction.operands.last()) {
        (Some(kind), Some(mask)) if instruction.has("sync") => Ok(format!(
            "ptx::meet(ptx::Collective::{kind}, {}); ",
            registers.read(mask, U32)?
        )),
        _ => Ok(String::new()),
    }
}

pub fn shuffle(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.take("sync");
    let way = instruction.take_any(&WAYS);
    let way = way.ok_or_else(|| instruction.unknown())?;
    let ([results, value, operand, bounds], _mask) = instruction.leading()?;
    let (value, choice) = (
        registers.read(&value, U32)?,
        registers.read_all(&[operand, bounds], U32)?,
    );
    let source = format!("ptx::source_of(ptx::Shuffle::{way}, {})", choice.join(", "));
    let moved = format!("ptx::from_wave_lane({value}, ptx_source.wave_lane)");
    let values = [moved, "ptx_source.is_in_range".to_owned()];
    let written = registers.write_first(&results_of(&results), &values)?;
    Ok(format!("{{ const auto ptx_source = {source}; {written} }}"))
}

pub fn match_all(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["all", "sync"])?;
    let ([own], [results, value, mask]) = (instruction.types()?, instruction.operands()?);
    let (mask, value) = (registers.read(&mask, U32)?, registers.read(&value, own)?);
    let values = [format!("ptx_all ? {mask} : 0u"), "ptx_all".to_owned()];
    let written = registers.write_first(&results_of(&results), &values)?;
    Ok(format!(
        "{{ const bool ptx_all = ptx::all_match({mask}, {value}); {written} }}"
    ))
}

pub fn elect(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["sync"])?;
    let [results, mask] = instruction.operands()?;
    let mask = registers.read(&mask, U32)?;
    let leader = format!("unsigned(__builtin_ctz({mask} & ptx::active_lanes()))");
    let is_leader = format!("{leader} == ptx::lane()");
    registers.write_all(&results_of(&results), &[leader, is_leader])
}

/// The GPU has one barrier, for the whole block.
/// One for 32 threads is for a warp, whose lanes run in step.
pub fn barrier(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.take("cta");
    instruction.take("aligned");
    let reduction = instruction.take_from(&[("popc", "count"), ("and", "and"), ("or", "or")]);
    let (way, is_for_warp) = (
        instruction.take_any(&["sync", "red"]),
        instruction.take("warp"),
    );
    match (way, reduction, &instruction.operands[..]) {
        (Some("red"), Some(reduction), [result, _name, truth]) => {
            let truth = registers.read(truth, PRED)?;
            registers.write(result, &format!("::__syncthreads_{reduction}({truth})"))
        }
        (Some("sync"), None, [_name]) if !is_for_warp => Ok("::__syncthreads();".to_owned()),
        (Some("sync"), None, operands)
            if is_for_warp || operands.get(1).is_some_and(|it| it == "32") =>
        {
            Ok("ptx::sync_lanes();".to_owned())
        }
        _ => Err(instruction.refusal(
            "is a named or split barrier, and the GPU has no barrier for a part of a block",
        )),
    }
}
