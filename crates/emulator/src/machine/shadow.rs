//! Who has touched each part of LDS since the last barrier, and whether anything ever wrote it.
//!
//! Two wavefronts race if they touch a byte between the same barriers, one of them writes, and not
//! both are atomic. A read beside a compare-and-swap is none: such a loop begins with one, and an
//! atomic load is a plain instruction. In a block whose wavefronts also wait for each other through
//! memory, barriers do not tell the order, and nothing counts as a race.

use crate::isa::{Access, Direction, Update};
use crate::machine::lanes::{for_each_lane, lanes_where};
use crate::machine::wave::Row;

/// A cell has three sets of a block's 16 wavefronts. These are their shifts.
const READERS: usize = 0;
const WRITERS: usize = 16;
const UPDATERS: usize = 32;
const UNWRITTEN: u64 = 1 << 48;
const SWAPPED: u64 = 1 << 49;

#[derive(Clone, Copy, PartialEq)]
pub enum Hazard {
    Race {
        other: u32,
        past_access: &'static str,
    },
    Unwritten,
}

pub struct Shadow {
    cells: Vec<u64>,
    /// A cell stands for a dword, until a kernel touches less than one.
    has_cell_for_each_byte: bool,
    is_touched: bool,
    /// The bits of a cell that can be a hazard in this block.
    checked: u64,
}

/// The bit that an access sets in a cell, and those that make it a hazard.
#[inline]
fn marks(wave: usize, direction: Direction) -> (u64, u64) {
    let others = 0xFFFF & !(1 << wave);
    match direction {
        Direction::Load => (
            1 << (READERS + wave),
            others << WRITERS | others << UPDATERS | UNWRITTEN,
        ),
        Direction::Store => (
            1 << (WRITERS + wave),
            others << READERS | others << WRITERS | others << UPDATERS,
        ),
        Direction::Atomic(Update::CompareAndStore | Update::CompareAndSwap) => (
            1 << (UPDATERS + wave) | SWAPPED,
            others << WRITERS | UNWRITTEN,
        ),
        Direction::Atomic(_) => (
            1 << (UPDATERS + wave),
            others << READERS | others << WRITERS | UNWRITTEN,
        ),
    }
}

impl Shadow {
    pub fn new(bytes: usize) -> Self {
        Self {
            cells: vec![UNWRITTEN; bytes / 4],
            has_cell_for_each_byte: false,
            is_touched: false,
            checked: u64::MAX,
        }
    }

    pub fn forget_all(&mut self) {
        self.cells.fill(UNWRITTEN);
        self.checked = u64::MAX;
    }

    pub fn ignore_races(&mut self) {
        self.checked = UNWRITTEN;
    }

    pub fn pass_barrier(&mut self) {
        if std::mem::take(&mut self.is_touched) {
            let changed = 0xFFFF << WRITERS | 0xFFFF << UPDATERS;
            for cell in &mut self.cells {
                *cell = if *cell & changed == 0 {
                    *cell & UNWRITTEN
                } else {
                    0
                };
            }
        }
    }

    /// Returns whether some lane may have met a hazard. All of them must be within the memory.
    #[inline]
    pub fn record(&mut self, wave: usize, access: &Access, offsets: &Row, lanes: u64) -> bool {
        if !self.has_cell_for_each_byte
            && (access.bytes < 4
                || lanes & lanes_where(|lane| !offsets[lane].is_multiple_of(4)) != 0)
        {
            self.cells = self.cells.iter().flat_map(|cell| [*cell; 4]).collect();
            self.has_cell_for_each_byte = true;
        }
        self.is_touched = true;
        let (own, hazards) = marks(wave, access.direction);
        // Many lanes read what their neighbour does.
        let repeating = lanes
            & lanes << 1
            & lanes_where(|lane| offsets[lane] == offsets[lane.saturating_sub(1)]);
        let lanes = lanes & !repeating;
        let shift = if self.has_cell_for_each_byte { 0 } else { 2 };
        let seen = match usize::from(access.bytes) >> shift {
            1 => self.mark(own, offsets, lanes, shift, 1),
            2 => self.mark(own, offsets, lanes, shift, 2),
            4 => self.mark(own, offsets, lanes, shift, 4),
            count => self.mark(own, offsets, lanes, shift, count),
        };
        seen & hazards & self.checked != 0
    }

    /// Returns all the bits that count in the cells.
    #[inline(always)]
    fn mark(&mut self, own: u64, offsets: &Row, lanes: u64, shift: u32, count: usize) -> u64 {
        // An atomic leaves the bit for the report. A barrier takes it away.
        let kept = if own >> WRITERS & 0xFFFF == 0 {
            u64::MAX
        } else {
            !UNWRITTEN
        };
        let cells = &mut self.cells[..];
        let mut seen = 0;
        for_each_lane(lanes, |lane| {
            for cell in &mut cells[(offsets[lane] >> shift) as usize..][..count] {
                seen |= *cell;
                *cell = *cell & kept | own;
            }
        });
        seen
    }

    pub fn hazard(&self, wave: usize, access: &Access, offset: usize) -> Option<Hazard> {
        let cell = self.cells[if self.has_cell_for_each_byte {
            offset
        } else {
            offset / 4
        }];
        let is_excused = cell & SWAPPED != 0 && access.direction != Direction::Store;
        let excused = if is_excused {
            0xFFFF << READERS | 0xFFFF << UPDATERS
        } else {
            0
        };
        let conflicts = cell & marks(wave, access.direction).1 & self.checked & !excused;
        for (shift, past_access) in [(WRITERS, "wrote"), (UPDATERS, "updated"), (READERS, "read")] {
            let others = (conflicts >> shift) as u16;
            if others != 0 {
                return Some(Hazard::Race {
                    other: others.trailing_zeros(),
                    past_access,
                });
            }
        }
        (conflicts != 0).then_some(Hazard::Unwritten)
    }
}
