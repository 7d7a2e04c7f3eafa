//! The instructions that reach memory, and the checks on them. The emulated card's memory is the host's.

mod atomic;
mod bounds;
mod buffer;
mod flat;
mod format;
mod heap;
mod lds;
mod scalar;
mod scratch;
mod shadow;
mod transfer;

pub use bounds::Recent;
pub use heap::{Allocation, Block, Heap, Origin};
pub use lds::Lds;

use crate::alu;
use crate::isa::{Encoding, Handler, Instruction, bit, bits};
use atomic::Update;

/// What fresh memory is filled with. It reads as NaN, or as -1.
pub const POISON: u8 = 0xFF;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Direction {
    #[default]
    Load,
    Store,
    Atomic(Update),
}

#[derive(Clone, Copy, Default)]
pub struct Access {
    pub direction: Direction,
    /// For each lane and address.
    pub bytes: u8,
    pub is_signed: bool,
    /// The shift of the half of a register that is meant, if only a half is.
    pub half: Option<u8>,
    /// Whether an atomic gives the old value.
    pub returns: bool,
    /// For an LDS instruction with two offsets: the elements that they count in.
    pub stride: u8,
    /// The first of the four registers that describe a buffer.
    pub descriptor: u16,
    pub has_index: bool,
    pub has_offset: bool,
}

impl Access {
    fn verb(&self) -> &'static str {
        if self.direction == Direction::Load {
            "read"
        } else {
            "write"
        }
    }
}

/// The bytes that a word of a mnemonic stands for, and whether they are signed.
fn size_in(word: &str) -> Option<(u8, bool)> {
    Some(match word {
        "byte" | "ubyte" | "b8" | "u8" => (1, false),
        "sbyte" | "i8" => (1, true),
        "short" | "ushort" | "b16" | "u16" => (2, false),
        "sshort" | "i16" => (2, true),
        "dwordx2" | "x2" | "b64" | "u64" | "i64" | "f64" => (8, false),
        "dwordx3" | "b96" => (12, false),
        "dwordx4" | "b128" => (16, false),
        "dwordx8" => (32, false),
        "dwordx16" => (64, false),
        _ => return None,
    })
}

/// What an instruction moves is spelt out in its mnemonic.
fn access_of(mnemonic: &str, descriptor: u16) -> Option<Access> {
    let words: Vec<_> = mnemonic.split('_').collect();
    let has = |word| words.contains(&word);
    let is_other_format = has("format") && (has("store") || has("d16"));
    if is_other_format || ["src2", "addtid", "lds"].into_iter().any(has) {
        return None;
    }
    let (operation, stride) = match words[1] {
        paired if paired.ends_with("2st64") => (paired.trim_end_matches("2st64"), 64),
        paired if paired.ends_with('2') => (paired.trim_end_matches('2'), 1),
        "atomic" => (words[2], 0),
        single => (single, 0),
    };
    let direction = match operation {
        "load" | "read" => Direction::Load,
        "store" | "write" => Direction::Store,
        _ => Direction::Atomic(Update::named(operation, words[words.len() - 1])?),
    };
    let (bytes, is_signed) = words
        .iter()
        .find_map(|word| size_in(word))
        .unwrap_or((4, false));
    let half = has("d16").then_some(if has("hi") { 16 } else { 0 });
    Some(Access {
        direction,
        bytes,
        is_signed,
        half,
        returns: has("rtn"),
        stride,
        descriptor,
        ..Access::default()
    })
}

/// `word` is the instruction's first.
pub fn bind(instruction: &mut Instruction, word: u32) -> Option<Handler> {
    match instruction.mnemonic {
        // There is no cache.
        "ds_nop" | "buffer_wbinvl1" | "buffer_wbinvl1_vol" => return Some(|_, _, _| {}),
        name if name.starts_with("s_dcache") => return Some(|_, _, _| {}),
        "s_memtime" | "s_memrealtime" => {
            return Some(|wave, it, context| wave.set(it.destination, context.clock()));
        }
        "ds_gws_barrier" => {
            return Some(|wave, _, context| context.job.arrive_at_grid_barrier(wave));
        }
        "ds_bpermute_b32" | "ds_permute_b32" | "ds_swizzle_b32" => {
            return alu::bind_shuffle(instruction);
        }
        _ => {}
    }
    instruction.access = access_of(instruction.mnemonic, instruction.access.descriptor)?;
    let access = &mut instruction.access;
    let (is_global_data_share, goes_to_lds) = (bit(word, 16), bit(word, 16));
    match instruction.encoding {
        Encoding::Smem => instruction
            .mnemonic
            .starts_with("s_load")
            .then_some(scalar::load),
        Encoding::Ds if is_global_data_share => None,
        Encoding::Ds => Some(if access.stride == 0 {
            lds::single
        } else {
            lds::paired
        }),
        Encoding::Flat if bit(word, 13) => None,
        Encoding::Flat => {
            access.returns = bit(word, 16);
            [flat::generic, flat::scratch, flat::global]
                .get(bits(word, 15, 14) as usize)
                .copied()
        }
        _ => {
            (access.has_offset, access.has_index, access.returns) =
                (bit(word, 12), bit(word, 13), bit(word, 14));
            let is_one_load = access.direction == Direction::Load && access.bytes <= 4;
            match instruction.mnemonic.strip_prefix("buffer_load_format_") {
                Some(_) if goes_to_lds => None,
                Some(results) => Some(
                    [
                        format::load::<1>,
                        format::load::<2>,
                        format::load::<3>,
                        format::load::<4>,
                    ][results.len() - 1],
                ),
                None if goes_to_lds => is_one_load.then_some(buffer::load_to_lds),
                None => Some(buffer::access),
            }
        }
    }
}
