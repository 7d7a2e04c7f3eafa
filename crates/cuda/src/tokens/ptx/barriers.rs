//! The instructions in which warps wait for each other: named barriers, and those in memory.

use super::memory::take_space;
use super::refusal::Result;
use super::registers::Registers;
use super::syntax::Instruction;
use super::types::{PRED, U32, U64};

/// `bar` and `barrier`.
pub fn named(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.take("cta");
    instruction.take("aligned");
    if instruction.take("warp") {
        instruction.require(&["sync"])?;
        let [mask] = instruction.operands()?;
        return Ok(format!("ptx::sync_lanes({});", registers.read(&mask, U32)?));
    }
    let way = instruction.take_any(&["sync", "arrive", "red"]);
    let barrier = |operands| barrier_for(operands, registers);
    let operands = instruction.operands.clone();
    match (way, &operands[..]) {
        (Some(way @ "sync"), [_] | [_, _]) | (Some(way @ "arrive"), [_, _]) => {
            Ok(format!("{}.{way}();", barrier(&operands)?))
        }
        (Some("red"), [result, which @ .., truth]) if matches!(which.len(), 1 | 2) => {
            let (barrier, truth) = (barrier(which)?, registers.read(truth, PRED)?);
            let value = match instruction.take_any(&["popc", "and", "or"]) {
                Some("popc") => format!("{barrier}.count({truth})"),
                Some("and") => format!("{barrier}.count(!{truth}) == 0"),
                Some(_) => format!("{barrier}.count({truth}) != 0"),
                None => return Err(instruction.unknown()),
            };
            registers.write(result, &value)
        }
        (Some(_), _) => Err(instruction.malformed()),
        (None, _) => Err(instruction.unknown()),
    }
}

/// From its id, and perhaps a count of threads.
/// A kernel that names a `NamedBarrier` gets its counters, even where it needs none.
fn barrier_for(operands: &[String], registers: &Registers) -> Result<String> {
    let arguments = registers.read_all(operands, U32)?.join(", ");
    Ok(match operands {
        [id] if id == "0" => "ptx::BlockBarrier{}".to_owned(),
        [_, threads] if threads == "32" => "ptx::LaneBarrier{}".to_owned(),
        _ => format!("ptx::NamedBarrier{{{arguments}}}"),
    })
}

/// `mbarrier`. Each access is ordered, whatever order it names.
pub fn in_memory(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.take_any(&["acquire", "release", "relaxed"]);
    // An arrival may have `expect_tx` too, so it comes first.
    let operations = [
        "arrive",
        "arrive_drop",
        "test_wait",
        "try_wait",
        "pending_count",
        "init",
        "inval",
        "expect_tx",
        "complete_tx",
    ];
    match instruction.take_any(&operations) {
        Some("arrive") => arrive(instruction, registers, "arrival"),
        Some("arrive_drop") => arrive(instruction, registers, "last_arrival"),
        Some("test_wait" | "try_wait") => test(instruction, registers),
        Some("pending_count") => {
            let [result, token] = instruction.operands()?;
            let token = registers.read(&token, U64)?;
            registers.write(&result, &format!("ptx::Mbarrier::pending_count({token})"))
        }
        Some("inval") => {
            let [barrier] = instruction.operands()?;
            address(instruction, registers, &barrier).map(|_| String::new())
        }
        Some(operation) => {
            let [barrier, count] = instruction.operands()?;
            let barrier = address(instruction, registers, &barrier)?;
            let count = registers.read(&count, U32)?;
            Ok(match operation {
                "init" => format!("ptx::init_mbarrier({barrier}, {count});"),
                "expect_tx" => taken(&barrier, &[("expected_bytes", &count)]) + ";",
                _ => taken(&barrier, &[("completed_bytes", &count)]) + ";",
            })
        }
        None => Err(instruction.unknown()),
    }
}

/// `cp.async.mbarrier.arrive`. Without `.noinc`, it adds the arrival that it then makes.
pub fn after_copies(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["async", "mbarrier", "arrive"])?;
    let [barrier] = instruction.operands()?;
    let barrier = address(instruction, registers, &barrier)?;
    Ok(if instruction.take("noinc") {
        taken(&barrier, &[("arrival", "1")]) + ";"
    } else {
        "ptx::publish_copies();".to_owned()
    })
}

fn arrive(instruction: &mut Instruction, registers: &Registers, step: &str) -> Result<String> {
    instruction.take("noComplete");
    let ([token, barrier], rest) = instruction.leading()?;
    let barrier = address(instruction, registers, &barrier)?;
    let rest = registers.read_all(&rest, U32)?;
    let value = match (instruction.take("expect_tx"), &rest[..]) {
        (false, []) => taken(&barrier, &[(step, "1")]),
        (false, [count]) => taken(&barrier, &[(step, count)]),
        (true, [bytes]) => taken(&barrier, &[("expected_bytes", bytes), (step, "1")]),
        _ => return Err(instruction.malformed()),
    };
    registers.write(&token, &value)
}

/// `try_wait` may give up at any time, so it is a test too, and its time limit is not read.
fn test(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([result, barrier, phase], _limit) = instruction.leading()?;
    let barrier = address(instruction, registers, &barrier)?;
    let parity = if instruction.take("parity") {
        format!("{} & 1", registers.read(&phase, U32)?)
    } else {
        format!("ptx::Mbarrier::parity_of({})", registers.read(&phase, U64)?)
    };
    let value = format!("ptx::Mbarrier::has_completed({barrier}, {parity})");
    registers.write(&result, &value)
}

fn address(instruction: &mut Instruction, registers: &Registers, operand: &str) -> Result<String> {
    registers.address(operand, take_space(instruction))
}

/// The token from taking these steps of dcuforge/cuda/phases.h at once.
fn taken(barrier: &str, steps: &[(&str, &str)]) -> String {
    let steps = steps
        .iter()
        .map(|(step, count)| format!("ptx::Mbarrier::{step}({count})"));
    let sum = Vec::from_iter(steps).join(" + ");
    format!("ptx::Mbarrier::take({barrier}, {sum})")
}
