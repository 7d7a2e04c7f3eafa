//! The instructions that take a whole address from each lane.

use super::bounds::Addresses;
use super::transfer::Transfer;
use crate::isa::Instruction;
use crate::machine::context::Context;
use crate::machine::lanes::{lanes_where, row_of};
use crate::machine::wave::{LANES, PRIVATE_APERTURE, SHARED_APERTURE, Wave};

/// In place of a scalar base.
const OFF: u16 = 0x7F;

#[inline(always)]
fn whole_addresses(wave: &Wave, instruction: &Instruction) -> Addresses {
    let register = instruction.sources[0];
    Addresses::sum(
        i64::from(instruction.offset) as u64,
        wave.row(register),
        wave.row(register + 1),
    )
}

pub fn global(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let addresses = match instruction.sources[2] {
        OFF => whole_addresses(wave, instruction),
        base => {
            let base = wave
                .pair(base)
                .wrapping_add_signed(instruction.offset.into());
            Addresses::sum(base, wave.row(instruction.sources[0]), &[0; LANES])
        }
    };
    context.access_global(wave, &Transfer::of(instruction), &addresses, wave.exec());
}

pub fn scratch(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let bases = match instruction.sources[2] {
        OFF => *wave.row(instruction.sources[0]),
        base => [wave.scalars[usize::from(base)]; LANES],
    };
    let offsets = row_of(|lane| bases[lane].wrapping_add_signed(instruction.offset));
    context.access_scratch(wave, &Transfer::of(instruction), &offsets, wave.exec());
}

/// Each lane's address says which memory it means.
pub fn generic(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let transfer = Transfer::of(instruction);
    let addresses = whole_addresses(wave, instruction);
    let active = wave.exec();
    let [shared, private] = [SHARED_APERTURE, PRIVATE_APERTURE]
        .map(|it| active & lanes_where(|lane| addresses.high[lane] == it));
    if shared != 0 {
        context.access_lds(wave, &transfer, &addresses.low, shared);
    }
    if private != 0 {
        context.access_scratch(wave, &transfer, &addresses.low, private);
    }
    context.access_global(wave, &transfer, &addresses, active & !shared & !private);
}
