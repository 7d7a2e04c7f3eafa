//! Each lane's stack. A wavefront's lanes are interleaved in it, a dword each.

use super::transfer::Transfer;
use crate::heap::POISON;
use crate::isa::Direction;
use crate::machine::context::Context;
use crate::machine::lanes::{blend, lanes_in, lanes_where};
use crate::machine::wave::{Row, Wave};
use crate::report::Kind;

impl Context<'_> {
    pub(super) fn reach_scratch(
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
        match wave
            .stack
            .get_mut(first as usize / 4)
            .filter(|_| is_uniform && is_aligned_dword)
        {
            Some(slot) if transfer.access.direction == Direction::Load => {
                blend(&mut wave.vectors[transfer.destination], slot, active)
            }
            Some(slot) => blend(slot, &wave.vectors[transfer.data], active),
            None => lanes_in(active).for_each(|lane| {
                self.reach_one_stack(wave, transfer, offsets[lane] as usize, lane)
            }),
        }
    }

    fn reach_one_stack(
        &mut self,
        wave: &mut Wave,
        transfer: &Transfer,
        offset: usize,
        lane: usize,
    ) {
        let (bytes, size) = (usize::from(transfer.access.bytes), 4 * wave.stack.len());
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
        let (rows, mut words) = (offset / 4..(offset + bytes).div_ceil(4), [0; 5]);
        words
            .iter_mut()
            .zip(&wave.stack[rows.clone()])
            .for_each(|(word, row)| *word = row[lane]);
        let place = words.as_mut_ptr().cast::<u8>().wrapping_add(offset % 4);
        // SAFETY: no lane moves more than 16 bytes.
        unsafe { transfer.run(wave, 1 << lane, |_| place) };
        wave.stack[rows]
            .iter_mut()
            .zip(words)
            .for_each(|(row, word)| row[lane] = word);
    }
}
