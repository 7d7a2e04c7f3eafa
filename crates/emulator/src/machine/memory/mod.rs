//! The instructions that access memory, and the checks on them. Device memory is the host's.

mod atomic;
mod bounds;
mod buffer;
mod flat;
mod format;
mod lds;
mod scalar;
mod scratch;
mod transfer;

use crate::isa::{Direction, Instruction, MemoryPath};
use crate::machine::alu;
use crate::machine::context::Handler;

pub fn bind(instruction: &Instruction) -> Option<Handler> {
    match instruction.mnemonic {
        // There is no cache.
        "buffer_wbinvl1" | "buffer_wbinvl1_vol" => Some(|wave, _, _| wave.is_after_pause = true),
        name if name == "ds_nop" || name.starts_with("s_dcache") => Some(|_, _, _| {}),
        "s_memtime" | "s_memrealtime" => {
            Some(|wave, it, context| wave.set(it.destination, context.clock()))
        }
        "ds_gws_barrier" => Some(|wave, _, context| context.dispatch.arrive_at_grid_barrier(wave)),
        "ds_bpermute_b32" | "ds_permute_b32" | "ds_swizzle_b32" => alu::bind_shuffle(instruction),
        _ => bind_access(instruction),
    }
}

fn bind_access(instruction: &Instruction) -> Option<Handler> {
    let access = &instruction.access;
    let is_one_load = access.direction == Direction::Load && access.bytes <= 4;
    let components = instruction.mnemonic.strip_prefix("buffer_load_format_");
    Some(match (instruction.path?, components) {
        (MemoryPath::Scalar, _) if instruction.mnemonic.starts_with("s_load") => scalar::load,
        (MemoryPath::Lds, _) if access.stride == 0 => lds::single,
        (MemoryPath::Lds, _) => lds::paired,
        (MemoryPath::Flat, _) => flat::generic,
        (MemoryPath::Scratch, _) => flat::scratch,
        (MemoryPath::Global, _) => flat::global,
        (MemoryPath::Buffer, None) => buffer::access,
        (MemoryPath::Buffer, Some("x")) => format::load::<1>,
        (MemoryPath::Buffer, Some("xy")) => format::load::<2>,
        (MemoryPath::Buffer, Some("xyz")) => format::load::<3>,
        (MemoryPath::Buffer, Some("xyzw")) => format::load::<4>,
        (MemoryPath::BufferToLds, None) if is_one_load => buffer::load_to_lds,
        _ => return None,
    })
}
