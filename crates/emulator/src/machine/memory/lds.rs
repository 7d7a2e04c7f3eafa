//! Accesses to LDS, and the checks on them.

use super::transfer::Transfer;
use crate::heap::PADDING;
use crate::isa::operand::VGPR;
use crate::isa::{Direction, Instruction};
use crate::machine::context::Context;
use crate::machine::lanes::{lanes_in, lanes_where, row_of};
use crate::machine::lds::GRANULE;
use crate::machine::shadow::Hazard;
use crate::machine::wave::{ALL_LANES, Row, Wave};
use crate::report::Kind;

/// The lanes whose access ends after so many bytes.
#[inline]
fn lanes_past(size: u32, offsets: &Row, bytes: u8) -> u64 {
    size.checked_sub(bytes.into())
        .map_or(ALL_LANES, |last| lanes_where(|lane| offsets[lane] > last))
}

impl Context<'_> {
    #[inline]
    pub(super) fn access_lds(
        &mut self,
        wave: &mut Wave,
        transfer: &Transfer,
        offsets: &Row,
        active: u64,
    ) {
        let outside = active & lanes_past(self.block.lds.size, offsets, transfer.access.bytes);
        let mut refused = 0;
        if outside != 0 {
            refused = self.report_outside_lds(wave, transfer, offsets, outside);
        }
        if matches!(transfer.access.direction, Direction::Atomic(_)) {
            refused |= self.misaligned(wave, &transfer.access, offsets, active);
        }
        let inside = active & !outside & !refused;
        if let Some(shadow) = &mut self.block.lds.shadow
            && shadow.record(wave.number, &transfer.access, offsets, inside)
        {
            self.report_hazard(wave, transfer, offsets, inside);
        }
        let base = self.block.lds.words.as_mut_ptr().cast::<u8>();
        let is_row = || row_of(|lane| offsets[0] + 4 * lane as u32) == *offsets;
        // SAFETY: the lanes that are left are within the words, and aligned if need be.
        unsafe {
            match inside == ALL_LANES && transfer.moves_one_dword() && is_row() {
                true => transfer.run_on_row(wave, base.add(offsets[0] as usize).cast()),
                false => transfer.run(wave, active & !refused, |lane| {
                    base.add(offsets[lane] as usize)
                }),
            }
        }
        if refused != 0 {
            transfer.read_constant(wave, refused, 0);
        }
    }

    /// Returns the lanes that are beyond what a card would have granted. There a read gives 0, and
    /// a write is dropped.
    #[cold]
    fn report_outside_lds(
        &mut self,
        wave: &Wave,
        transfer: &Transfer,
        offsets: &Row,
        outside: u64,
    ) -> u64 {
        let (access, size) = (&transfer.access, self.block.lds.size);
        let padding = if access.direction == Direction::Load {
            PADDING as u32
        } else {
            0
        };
        let (kind, lanes) = match outside & lanes_past(size + padding, offsets, access.bytes) {
            0 => (Kind::ReadInPadding, outside),
            far => (Kind::OutOfBounds, far),
        };
        let lane = lanes.trailing_zeros() as usize;
        if self.block.lds.shadow.is_some() {
            let verb = access.verb();
            let bytes = access.bytes;
            let offset = offsets[lane] as i32;
            self.report(wave, Some(lane), kind, || {
                format!("a {verb} of {bytes} bytes at offset {offset} of {size} bytes of LDS")
            });
        }
        outside & lanes_past(size.next_multiple_of(GRANULE), offsets, access.bytes)
    }

    #[cold]
    fn report_hazard(&mut self, wave: &mut Wave, transfer: &Transfer, offsets: &Row, lanes: u64) {
        let (Some(shadow), access) = (&self.block.lds.shadow, &transfer.access) else {
            return;
        };
        for lane in lanes_in(lanes) {
            let start = offsets[lane] as usize;
            let stored =
                (access.direction == Direction::Store).then(|| transfer.stored_by(wave, lane));
            // A write of the value that is there already changes nothing, whoever comes first.
            let matters = |at: &usize| {
                stored.is_none_or(|bytes| bytes[at - start] != self.block.lds.byte(*at))
            };
            let bytes = start..start + usize::from(access.bytes);
            let mut hazards = bytes
                .clone()
                .filter(matters)
                .filter_map(|at| Some((at, shadow.hazard(wave.number, access, at)?)));
            if let Some((at, Hazard::Race { other, past_access })) =
                hazards.clone().find(|it| it.1 != Hazard::Unwritten)
            {
                let (own, verb) = (wave.number, access.verb());
                let detail = || {
                    format!(
                        "wavefront {own} {verb}s byte {at} of LDS, which wavefront {other} \
                         {past_access} since the last barrier"
                    )
                };
                return self.report(wave, Some(lane), Kind::LdsRace, detail);
            }
            // A read that is partly written is that of a structure with holes, or one that the
            // compiler has widened.
            if hazards.nth(bytes.len() - 1).is_some() {
                let detail = || {
                    format!(
                        "a read of {} bytes at offset {start} of LDS, which nothing has written",
                        access.bytes
                    )
                };
                return self.report(wave, Some(lane), Kind::UnwrittenLds, detail);
            }
        }
    }
}

fn transfer_of(instruction: &Instruction) -> Transfer {
    Transfer {
        second: usize::from(instruction.sources[2] - VGPR),
        ..Transfer::of(instruction)
    }
}

#[inline(always)]
fn offsets_of(wave: &Wave, instruction: &Instruction, added: u32) -> Row {
    let bases = wave.row(instruction.sources[0]);
    row_of(|lane| bases[lane].wrapping_add(added))
}

pub fn single(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let offsets = offsets_of(wave, instruction, instruction.offset as u32);
    context.access_lds(wave, &transfer_of(instruction), &offsets, wave.exec());
}

pub fn paired(wave: &mut Wave, instruction: &Instruction, context: &mut Context) {
    let first = transfer_of(instruction);
    let bytes = instruction.access.bytes;
    let second = Transfer {
        destination: first.destination + usize::from(bytes / 4),
        data: first.second,
        ..first
    };
    let unit = u32::from(bytes) * u32::from(instruction.access.stride);
    let counts = instruction.offset as u32;
    // Both are taken first, since the first load may overwrite the address.
    let offsets = [
        offsets_of(wave, instruction, (counts & 0xFF) * unit),
        offsets_of(wave, instruction, (counts >> 8) * unit),
    ];
    context.access_lds(wave, &first, &offsets[0], wave.exec());
    context.access_lds(wave, &second, &offsets[1], wave.exec());
}
