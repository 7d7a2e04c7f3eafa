//! Data-parallel primitives: an instruction's first source comes from another lane.

use crate::isa::Dpp;
use crate::machine::lanes::{gather, row_of, spread};
use crate::machine::wave::{ALL_LANES, LANES, Row};
use std::sync::LazyLock;

const CONTROLS: u16 = 0x144;

/// What a control does, worked out once.
struct Movement {
    sources: [u8; LANES],
    with_source: u64,
}

static MOVEMENTS: LazyLock<Vec<Movement>> = LazyLock::new(|| {
    let movement = |control| Movement {
        sources: std::array::from_fn(|lane| source(control, lane).unwrap_or(0) as u8),
        with_source: (0..LANES)
            .filter(|lane| source(control, *lane).is_some())
            .map(|lane| 1 << lane)
            .sum(),
    };
    (0..CONTROLS).map(movement).collect()
});

pub fn is_control(control: u16) -> bool {
    let is_quad_permute = control <= 0xFF;
    let is_row_shift = matches!(control, 0x101..=0x10F | 0x111..=0x11F | 0x121..=0x12F);
    let is_wave_shift = matches!(control, 0x130 | 0x134 | 0x138 | 0x13C);
    let is_mirror_or_broadcast = matches!(control, 0x140..CONTROLS);
    is_quad_permute || is_row_shift || is_wave_shift || is_mirror_or_broadcast
}

pub fn in_quad(selectors: usize, lane: usize) -> usize {
    lane & !3 | selectors >> (2 * (lane & 3)) & 3
}

/// The lane that `lane` reads from. A row here is 16 lanes.
fn source(control: u16, lane: usize) -> Option<usize> {
    let row = lane & !15;
    let place = lane & 15;
    let count = usize::from(control & 15);
    match control {
        ..0x100 => Some(in_quad(control.into(), lane)),
        0x100..0x110 => (place + count < 16).then_some(lane + count),
        0x110..0x120 => place.checked_sub(count).map(|place| row + place),
        0x120..0x130 => Some(row + (place + 16 - count) % 16),
        0x130 => (lane + 1 < LANES).then_some(lane + 1),
        0x134 => Some((lane + 1) % LANES),
        0x138 => lane.checked_sub(1),
        0x13C => Some((lane + LANES - 1) % LANES),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        _ => (lane >= 32).then_some(31),
    }
}

/// Returns the lanes that are still to be written. A lane that is not active is no source.
pub fn move_lanes(row: &mut Row, dpp: Dpp, exec: u64) -> u64 {
    let movement = &MOVEMENTS[usize::from(dpp.control)];
    let moved = |row: &Row| row_of(|lane| row[usize::from(movement.sources[lane]) % LANES]);
    let with_active_source = if exec == ALL_LANES {
        ALL_LANES
    } else {
        gather(&moved(&spread(exec)))
    };
    let with_source = movement.with_source & with_active_source;
    let (words, kept) = (moved(row), spread(with_source));
    *row = row_of(|lane| words[lane] & kept[lane]);
    if dpp.reads_zero {
        dpp.lanes
    } else {
        dpp.lanes & with_source
    }
}
