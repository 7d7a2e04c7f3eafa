//! The instructions that take a whole address from each lane.

use super::bounds::Addresses;
use super::transfer::Transfer;
use crate::isa::{Direction, Instruction};
use crate::machine::context::Context;
use crate::machine::lanes::{lanes_in, lanes_where, row_of};
use crate::machine::wave::{LANES, PRIVATE_APERTURE, SHARED_APERTURE, State, Wave};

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

/// A wavefront that spins gives up its turn, as if it slept. Its first lane stands for all.
#[inline(always)]
fn note_access(
    wave: &mut Wave,
    context: &mut Context,
    transfer: &Transfer,
    addresses: &Addresses,
    lanes: u64,
) {
    let Some(lane) = lanes_in(lanes).next() else {
        return;
    };
    let is_after_pause = std::mem::take(&mut wave.is_after_pause);
    let is_poll = match transfer.access.direction {
        Direction::Load => transfer.access.returns || is_after_pause,
        Direction::Atomic(_) => transfer.access.returns,
        Direction::Store => false,
    };
    let (polls, address) = (&mut context.block.polls, addresses.of(lane));
    if !is_poll || context.dispatch.hostcall_queue.contains(&address) {
        polls.note_work();
    } else if polls.note(address, wave.vectors[transfer.destination][lane]) {
        wave.state = State::Sleeping;
    }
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
    let transfer = Transfer::of(instruction);
    context.access_global(wave, &transfer, &addresses, wave.exec());
    note_access(wave, context, &transfer, &addresses, wave.exec());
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
    let global = active & !shared & !private;
    context.access_global(wave, &transfer, &addresses, global);
    note_access(wave, context, &transfer, &addresses, global);
}
