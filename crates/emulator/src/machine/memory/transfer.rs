//! Moves data between the registers of a wavefront's lanes and places in the host's memory.

use crate::isa::operand::VGPR;
use crate::isa::{Access, Direction, Instruction, Update};
use crate::machine::lanes::{for_each_lane, lanes_in};
use crate::machine::value::Value;
use crate::machine::wave::{Row, Wave};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// An access, with the numbers of its vector registers.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub access: Access,
    pub destination: usize,
    pub data: usize,
    /// The second operand of an atomic.
    pub second: usize,
}

impl Transfer {
    #[inline]
    pub fn of(instruction: &Instruction) -> Self {
        let access = instruction.access;
        let data = usize::from(instruction.sources[1] - VGPR);
        Self {
            access,
            destination: instruction.destination.into(),
            data,
            second: data + usize::from(access.bytes / 4),
        }
    }

    /// Gives the lanes of a load or an atomic this byte throughout, as if memory held it.
    #[cold]
    pub fn read_constant(&self, wave: &mut Wave, lanes: u64, byte: u8) {
        for lane in lanes_in(lanes) {
            let mut memory = [u64::from_ne_bytes([byte; 8]); 2];
            let place = memory.as_mut_ptr().cast();
            // SAFETY: no lane moves more than 16 bytes.
            unsafe { self.run(wave, 1 << lane, |_| place) }
        }
    }

    /// The quick case: all lanes move one dword each, and those follow each other.
    ///
    /// # Safety
    /// `start` must be valid for a row.
    #[inline]
    pub unsafe fn run_on_row(&self, wave: &mut Wave, start: *mut Row) {
        match self.access.direction {
            Direction::Load => wave.vectors[self.destination] = unsafe { start.read_unaligned() },
            _ => unsafe { start.write_unaligned(wave.vectors[self.data]) },
        }
    }

    pub fn moves_one_dword(&self) -> bool {
        self.access.bytes == 4 && !matches!(self.access.direction, Direction::Atomic(_))
    }

    /// # Safety
    /// Each lane's place must be valid for the access, and aligned if that is atomic.
    #[inline(always)]
    pub unsafe fn run(&self, wave: &mut Wave, lanes: u64, place: impl Fn(usize) -> *mut u8) {
        unsafe {
            match (self.access.direction, self.access.bytes) {
                (Direction::Load, 4) => self.load::<1>(wave, lanes, place),
                (Direction::Load, 8) => self.load::<2>(wave, lanes, place),
                (Direction::Load, 12) => self.load::<3>(wave, lanes, place),
                (Direction::Load, 16) => self.load::<4>(wave, lanes, place),
                (Direction::Load, _) => self.load_part(wave, lanes, place),
                (Direction::Store, 4) => self.store::<1>(wave, lanes, place),
                (Direction::Store, 8) => self.store::<2>(wave, lanes, place),
                (Direction::Store, 12) => self.store::<3>(wave, lanes, place),
                (Direction::Store, 16) => self.store::<4>(wave, lanes, place),
                (Direction::Store, _) => self.store_part(wave, lanes, place),
                (Direction::Atomic(update), _) => self.update(wave, update, lanes, &place),
            }
        }
    }

    unsafe fn load<const WORDS: usize>(
        &self,
        wave: &mut Wave,
        lanes: u64,
        place: impl Fn(usize) -> *mut u8,
    ) {
        let rows = &mut wave.vectors[self.destination..][..WORDS];
        for_each_lane(lanes, |lane| {
            let words = unsafe { place(lane).cast::<[u32; WORDS]>().read_unaligned() };
            for (row, word) in rows.iter_mut().zip(words) {
                row[lane] = word;
            }
        });
    }

    unsafe fn store<const WORDS: usize>(
        &self,
        wave: &Wave,
        lanes: u64,
        place: impl Fn(usize) -> *mut u8,
    ) {
        let rows = &wave.vectors[self.data..][..WORDS];
        for_each_lane(lanes, |lane| {
            let words: [u32; WORDS] = std::array::from_fn(|index| rows[index][lane]);
            unsafe { place(lane).cast::<[u32; WORDS]>().write_unaligned(words) }
        });
    }

    unsafe fn load_part(&self, wave: &mut Wave, lanes: u64, place: impl Fn(usize) -> *mut u8) {
        let Access {
            bytes,
            is_signed,
            half,
            ..
        } = self.access;
        let row = &mut wave.vectors[self.destination];
        let unused = 32 - 8 * bytes;
        let (shift, written) = half.map_or((0, u32::MAX), |shift| (shift, 0xFFFF << shift));
        for_each_lane(lanes, |lane| {
            let value: u32 = match bytes {
                1 => unsafe { place(lane).read() }.into(),
                _ => unsafe { place(lane).cast::<u16>().read_unaligned() }.into(),
            };
            let extended = if is_signed {
                ((value << unused) as i32 >> unused) as u32
            } else {
                value
            };
            row[lane] = extended << shift & written | row[lane] & !written;
        });
    }

    unsafe fn store_part(&self, wave: &Wave, lanes: u64, place: impl Fn(usize) -> *mut u8) {
        let row = &wave.vectors[self.data];
        let shift = self.access.half.unwrap_or(0);
        for_each_lane(lanes, |lane| match self.access.bytes {
            1 => unsafe { place(lane).write((row[lane] >> shift) as u8) },
            _ => unsafe {
                place(lane)
                    .cast::<u16>()
                    .write_unaligned((row[lane] >> shift) as u16)
            },
        });
    }

    unsafe fn update(
        &self,
        wave: &mut Wave,
        update: Update,
        lanes: u64,
        place: &dyn Fn(usize) -> *mut u8,
    ) {
        let is_wide = self.access.bytes == 8;
        for lane in lanes_in(lanes) {
            let operand = |row: usize| {
                u64::get(
                    wave.vectors[row][lane],
                    if is_wide {
                        wave.vectors[row + 1][lane]
                    } else {
                        0
                    },
                )
            };
            let data = operand(self.data);
            let second = operand(self.second);
            let new = |old| update.applied(old, data, second, is_wide);
            let old = match is_wide {
                true => {
                    unsafe { AtomicU64::from_ptr(place(lane).cast()) }.update(SeqCst, SeqCst, new)
                }
                false => {
                    let word = unsafe { AtomicU32::from_ptr(place(lane).cast()) };
                    word.update(SeqCst, SeqCst, |old| new(old.into()) as u32)
                        .into()
                }
            };
            if self.access.returns {
                wave.vectors[self.destination][lane] = old as u32;
                if is_wide {
                    wave.vectors[self.destination + 1][lane] = (old >> 32) as u32;
                }
            }
        }
    }

    /// The bytes that a store takes from a lane, and zeros after them.
    pub fn stored_by(&self, wave: &mut Wave, lane: usize) -> [u8; 16] {
        let mut bytes = [0; 16];
        let place = bytes.as_mut_ptr();
        // SAFETY: no lane moves more than 16 bytes.
        unsafe { self.run(wave, 1 << lane, |_| place) };
        bytes
    }
}
