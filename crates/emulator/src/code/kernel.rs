//! What a code object says of a kernel: its metadata, and its descriptor as LLVM's AMDGPUUsage lays it out.

use super::message_pack::Item;
use super::reader::Reader;
use super::{Refusal, Result};
use std::collections::HashMap;
use std::ops::Range;

const LARGEST_ARGUMENTS: u32 = 1 << 20;
/// A card's own limit for one lane.
const LARGEST_STACK: u64 = 128 << 10;

pub struct Argument {
    pub bytes: Range<usize>,
    /// Its kind after `hidden_`, for one that the runtime gives.
    pub hidden: Option<String>,
}

pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    pub argument_bytes: u32,
    /// Its launch bound.
    pub most_threads: u32,
    /// These two are offsets in the image.
    pub descriptor: u64,
    pub entry: u64,
    pub lds_bytes: u32,
    pub stack_bytes: u32,
    /// COMPUTE_PGM_RSRC1 and 2.
    pub resources: [u32; 2],
    /// A bit for each value that it wants in its first scalar registers, and other flags.
    pub properties: u32,
}

impl Kernel {
    pub(super) fn read(
        metadata: &Item,
        image: Reader,
        symbols: &HashMap<Vec<u8>, Range<u64>>,
    ) -> Result<Self> {
        let offset = symbols
            .get(metadata.text(".symbol")?)
            .ok_or(Refusal::Corrupt("a kernel has no descriptor"))?
            .start;
        let descriptor = image.part(offset, 64)?;
        let arguments: Vec<_> = metadata
            .get(".args")
            .items()
            .iter()
            .map(Argument::read)
            .collect::<Result<_>>()?;
        // Kernels that were written in assembly may state too little.
        let declared = metadata.number(".kernarg_segment_size")? as usize;
        let argument_bytes = arguments
            .iter()
            .map(|argument| argument.bytes.end)
            .fold(declared, usize::max);
        if argument_bytes > LARGEST_ARGUMENTS as usize || descriptor.number(4, 4)? > LARGEST_STACK {
            return Err(Refusal::Corrupt(
                "a kernel has over 1 MiB of arguments, or over 128 KiB of stack",
            ));
        }
        let word = |offset| descriptor.number(offset, 4).map(|word| word as u32);
        Ok(Self {
            name: String::from_utf8_lossy(metadata.text(".name")?).into(),
            arguments,
            argument_bytes: argument_bytes as u32,
            most_threads: metadata.number(".max_flat_workgroup_size")?,
            descriptor: offset,
            entry: offset.wrapping_add(descriptor.number(16, 8)?),
            lds_bytes: word(0)?,
            stack_bytes: word(4)?,
            resources: [word(48)?, word(52)?],
            properties: word(56)?,
        })
    }

    pub fn vector_registers(&self) -> u32 {
        4 * ((self.resources[0] & 0x3F) + 1)
    }
}

impl Argument {
    fn read(metadata: &Item) -> Result<Self> {
        let (offset, size) = (
            metadata.number(".offset")? as usize,
            metadata.number(".size")? as usize,
        );
        let hidden = metadata.text(".value_kind")?.strip_prefix(b"hidden_");
        Ok(Self {
            bytes: offset..offset + size,
            hidden: hidden.map(|kind| String::from_utf8_lossy(kind).into()),
        })
    }
}
