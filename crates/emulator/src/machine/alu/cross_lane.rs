//! Instructions by which a lane sees another, or its own number.

use super::dpp::in_quad;
use crate::isa::Instruction;
use crate::isa::operand::VGPR;
use crate::machine::context::{Context, Handler};
use crate::machine::lanes::{blend, lanes_in, row_of, spread};
use crate::machine::value::Type;
use crate::machine::wave::{LANES, Row, Wave};

/// Adds how many bits of a half of a mask lie below the lane.
fn count_below<const SHIFT: usize>(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let (sources, active) = wave.sources(instruction, [Type::Word, Type::Word, Type::Unused]);
    let mut result = {
        let mask = wave.values::<u32>(sources[0]);
        let start = wave.values::<u32>(sources[1]);
        row_of(|lane| {
            (mask(lane) & (((1u64 << lane) - 1) >> SHIFT) as u32)
                .count_ones()
                .wrapping_add(start(lane))
        })
    };
    wave.write(instruction, Type::Word, &mut result, active);
}

fn read_lane(wave: &mut Wave, instruction: &Instruction, lane: u32) {
    let word = match instruction.sources[0] {
        register @ VGPR.. => wave.row(register)[lane as usize % LANES],
        _ => wave.scalar(instruction, 0),
    };
    wave.set(instruction.destination % 128, word);
}

fn write_lane(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let word = wave.scalar(instruction, 0);
    let lane = wave.scalar::<u32>(instruction, 1);
    wave.vectors[usize::from(instruction.destination)][lane as usize % LANES] = word;
}

fn swap(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let first = usize::from(instruction.destination);
    let second = usize::from(instruction.sources[0] % VGPR);
    let active = wave.exec();
    let rows = [wave.vectors[first], wave.vectors[second]];
    blend(&mut wave.vectors[first], &rows[1], active);
    blend(&mut wave.vectors[second], &rows[0], active);
}

pub fn bind(name: &str) -> Option<Handler> {
    Some(match name {
        "v_nop" => |_, _, _| {},
        "v_mbcnt_lo_u32_b32" => count_below::<0>,
        "v_mbcnt_hi_u32_b32" => count_below::<32>,
        "v_readlane_b32" => {
            |wave, instruction, _| read_lane(wave, instruction, wave.scalar(instruction, 1))
        }
        "v_readfirstlane_b32" => {
            |wave, instruction, _| read_lane(wave, instruction, wave.exec().trailing_zeros())
        }
        "v_writelane_b32" => write_lane,
        "v_swap_b32" => swap,
        _ => return None,
    })
}

/// A lane that is not active gives 0.
#[inline(always)]
fn pull(
    wave: &mut Wave,
    instruction: &Instruction,
    data: usize,
    source: impl Fn(&Row, usize) -> usize,
) {
    let active = wave.exec();
    let addresses = wave.row(instruction.sources[0]);
    let data = wave.row(instruction.sources[data]);
    let is_active = spread(active);
    let offered = row_of(|lane| data[lane] & is_active[lane]);
    let result = row_of(|lane| offered[source(addresses, lane) % LANES]);
    blend(
        &mut wave.vectors[usize::from(instruction.destination)],
        &result,
        active,
    );
}

fn addressed(addresses: &Row, lane: usize, instruction: &Instruction) -> usize {
    addresses[lane].wrapping_add(instruction.offset as u32) as usize / 4 % LANES
}

/// Where several lanes write to one, the highest wins.
fn push(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let active = wave.exec();
    let mut result = [0; LANES];
    for lane in lanes_in(active) {
        result[addressed(wave.row(instruction.sources[0]), lane, instruction)] =
            wave.row(instruction.sources[1])[lane];
    }
    blend(
        &mut wave.vectors[usize::from(instruction.destination)],
        &result,
        active,
    );
}

fn swizzled(pattern: usize, lane: usize) -> usize {
    if pattern & 0x8000 != 0 {
        in_quad(pattern, lane)
    } else {
        lane & 32 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31
    }
}

/// These have the encoding of LDS instructions, and touch no memory.
pub fn bind_shuffle(instruction: &Instruction) -> Option<Handler> {
    Some(match instruction.mnemonic {
        "ds_bpermute_b32" => |wave, it, _| {
            pull(wave, it, 1, |addresses, lane| {
                addressed(addresses, lane, it)
            })
        },
        "ds_permute_b32" => push,
        // Higher patterns are rotations and FFT steps.
        "ds_swizzle_b32" if instruction.offset < 0xC000 => {
            |wave, it, _| pull(wave, it, 0, |_, lane| swizzled(it.offset as usize, lane))
        }
        _ => return None,
    })
}
