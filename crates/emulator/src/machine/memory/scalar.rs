//! Loads into scalar registers.

use crate::isa::Instruction;
use crate::machine::context::Context;
use crate::machine::wave::Wave;

pub fn load(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let access = &instruction.access;
    let added = wave.scalar::<u32>(instruction, 1);
    let base = wave.pair(instruction.sources[0]).wrapping_add(added.into());
    let address = base.wrapping_add_signed(instruction.offset.into()) & !3;
    let is_readable = context.is_allocated(wave, address, access.bytes.into())
        || context.report_invalid_access(wave, None, access, address);
    let registers =
        &mut wave.scalars[instruction.destination.into()..][..usize::from(access.bytes / 4)];
    for (index, register) in registers.iter_mut().enumerate() {
        // SAFETY: the memory is the card's, or the user has turned the checks off. Another thread
        // may write to it.
        *register = if is_readable {
            unsafe { (address as *const u32).add(index).read_volatile() }
        } else {
            u32::MAX
        };
    }
}
