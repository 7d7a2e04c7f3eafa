//! Each lane's stack. A wavefront's lanes are interleaved in it, a dword each.

use super::transfer::Transfer;
use crate::heap::POISON;
use crate::isa::Direction;
use crate::machine::context::Context;
use crate::machine::lanes::{blend, lanes_in, lanes_where};
use crate::machine::wave::{Row, Wave};
use crate::report::Kind;

impl Context<'_> {
    pub(super) fn access_scratch(
        &mut self,
        wave: &mut Wave,
        transfer: &Transfer,
        offsets: &Row,
        active: u64,
    ) {
        let Some(first) = lanes_in(active).next().map(|lane| offsets[lane]) else {
            return;
        };
        let is_uniform = active & lanes_where(|lane| offsets[lane] != first) == 0;
        let is_aligned_dword = transfer.moves_one_dword() && first.is_multiple_of(4);
        let slot = wave.stack.get_mut(first as usize / 4);
        match slot.filter(|_| is_uniform && is_aligned_dword) {
            Some(slot) if transfer.access.direction == Direction::Load => {
                blend(&mut wave.vectors[transfer.destination], slot, active)
            }
            Some(slot) => blend(slot, &wave.vectors[transfer.data], active),
            None => {
                for lane in lanes_in(active) {
                    self.access_one_stack(wave, transfer, offsets[lane] as usize, lane);
                }
            }
        }
    }

    fn access_one_stack(
        &mut self,
        wave: &mut Wave,
        transfer: &Transfer,
        offset: usize,
        lane: usize,
    ) {
        let bytes = usize::from(transfer.access.bytes);
        let size = 4 * wave.stack.len();
        if offset + bytes > size {
            let verb = transfer.access.verb();
            let detail = || {
                format!(
                    "a {verb} of {bytes} bytes at offset {} of a stack of {size} bytes",
                    offset as i32
                )
            };
            self.report(wave, Some(lane), Kind::OutOfBounds, detail);
            return transfer.read_constant(wave, 1 << lane, POISON);
        }
        if matches!(transfer.access.direction, Direction::Atomic(_)) {
            return self.lacks(wave, "an atomic instruction on the stack".into());
        }
        let rows = offset / 4..(offset + bytes).div_ceil(4);
        let mut words = [0; 5];
        for (word, row) in words.iter_mut().zip(&wave.stack[rows.clone()]) {
            *word = row[lane];
        }
        let place = words.as_mut_ptr().cast::<u8>().wrapping_add(offset % 4);
        // SAFETY: no lane moves more than 16 bytes.
        unsafe { transfer.run(wave, 1 << lane, |_| place) };
        for (row, word) in wave.stack[rows].iter_mut().zip(words) {
            row[lane] = word;
        }
    }
}
