//! Branches, calls, barriers and the hardware registers.

use crate::isa::operand::{M0, VCC};
use crate::isa::{Instruction, bits};
use crate::machine::context::{Context, Handler};
use crate::machine::wave::{PRIVATE_APERTURE, SHARED_APERTURE, State, Wave};
use crate::report::Kind;

/// The numbers of hardware registers.
const MODE: u32 = 1;
const HARDWARE_ID: u32 = 4;
const MEMORY_BASES: u32 = 15;

/// The parts of M0 that relative addressing of vector registers uses.
const INDEX: u32 = 0xFF;
const INDEXED_OPERANDS: u32 = 0xF000;

fn branch_if(wave: &mut Wave, instruction: &Instruction, is_taken: bool) {
    if is_taken {
        wave.pc = wave
            .pc
            .wrapping_add_signed(4 * i64::from(instruction.offset));
    }
}

fn call(wave: &mut Wave, instruction: &Instruction, target: u64) {
    wave.set(instruction.destination, wave.pc);
    wave.pc = target;
}

/// The register's number, and the start and the mask of the bits in it that are meant.
fn hardware_field(instruction: &Instruction) -> (u32, u32, u32) {
    let layout = instruction.offset as u32;
    (
        bits(layout, 5, 0),
        bits(layout, 10, 6),
        u32::MAX >> (31 - bits(layout, 15, 11)),
    )
}

fn get_register(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let (register, start, mask) = hardware_field(instruction);
    let value = match register {
        MODE => wave.mode.0,
        // Every wavefront is on the first compute unit.
        HARDWARE_ID => 0,
        MEMORY_BASES => SHARED_APERTURE | PRIVATE_APERTURE >> 16,
        other => return context.lacks(wave, format!("the hardware register {other}")),
    };
    wave.set(instruction.destination, value >> start & mask);
}

fn set_register(wave: &mut Wave, instruction: &Instruction, context: &mut Context, value: u32) {
    match hardware_field(instruction) {
        (MODE, start, mask) => {
            wave.mode.0 = wave.mode.0 & !(mask << start) | (value & mask) << start
        }
        (other, ..) => context.lacks(wave, format!("a write to the hardware register {other}")),
    }
}

fn set_part_of_m0(wave: &mut Wave, part: u32, value: u32) {
    let m0 = &mut wave.scalars[usize::from(M0)];
    *m0 = *m0 & !part | value << part.trailing_zeros() & part;
}

fn start_indexing(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    set_part_of_m0(wave, INDEX, wave.scalar(instruction, 0));
    set_part_of_m0(wave, INDEXED_OPERANDS, instruction.sources[1].into());
    wave.is_indexing = true;
}

/// A sleep of no length is a hint, that the block's barriers pair across branches.
fn sleep(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    if instruction.offset == 0 {
        context.block.may_meet_at_any_barrier = true;
    } else {
        wave.state = State::Sleeping;
        wave.is_after_pause = true;
    }
}

fn trap(wave: &mut Wave, _: &Instruction, context: &mut Context) {
    let lane = wave.first_active_lane();
    context.abort(
        wave,
        lane,
        Kind::Trap,
        "an assertion failed, or the kernel aborted".into(),
    );
}

pub fn bind(name: &str) -> Option<Handler> {
    Some(match name {
        "s_branch" => |wave, it, _| branch_if(wave, it, true),
        "s_cbranch_scc0" => |wave, it, _| branch_if(wave, it, !wave.scc),
        "s_cbranch_scc1" => |wave, it, _| branch_if(wave, it, wave.scc),
        "s_cbranch_vccz" => |wave, it, _| branch_if(wave, it, wave.pair(VCC) == 0),
        "s_cbranch_vccnz" => |wave, it, _| branch_if(wave, it, wave.pair(VCC) != 0),
        "s_cbranch_execz" => |wave, it, _| branch_if(wave, it, wave.exec() == 0),
        "s_cbranch_execnz" => |wave, it, _| branch_if(wave, it, wave.exec() != 0),
        "s_getpc_b64" => |wave, it, _| wave.set(it.destination, wave.pc),
        "s_setpc_b64" => |wave, it, _| wave.pc = wave.scalar(it, 0),
        "s_swappc_b64" => |wave, it, _| call(wave, it, wave.scalar(it, 0)),
        "s_call_b64" => |wave, it, _| {
            call(
                wave,
                it,
                wave.pc.wrapping_add_signed(4 * i64::from(it.offset)),
            )
        },
        "s_endpgm" => |wave, _, _| wave.state = State::Ended,
        "s_barrier" => |wave, _, _| wave.state = State::AtBarrier,
        "s_sleep" => sleep,
        // Only a kernel whose wavefronts wait for each other through memory has one to wake.
        "s_wakeup" => |_, _, context| context.block.lds.ignore_races(),
        "s_trap" => trap,
        "s_getreg_b32" => get_register,
        "s_setreg_b32" => |wave, it, context| set_register(wave, it, context, wave.scalar(it, 0)),
        "s_setreg_imm32_b32" => |wave, it, context| set_register(wave, it, context, it.literal),
        "s_set_gpr_idx_on" => start_indexing,
        "s_set_gpr_idx_off" => |wave, _, _| wave.is_indexing = false,
        "s_set_gpr_idx_idx" => |wave, it, _| set_part_of_m0(wave, INDEX, wave.scalar(it, 0)),
        "s_set_gpr_idx_mode" => {
            |wave, it, _| set_part_of_m0(wave, INDEXED_OPERANDS, it.offset as u32)
        }
        // Every access is over when its instruction is, and the host is asked for nothing but
        // through memory.
        "s_nop" | "s_waitcnt" | "s_setprio" | "s_icache_inv" | "s_sendmsg" => |_, _, _| {},
        _ => return None,
    })
}
