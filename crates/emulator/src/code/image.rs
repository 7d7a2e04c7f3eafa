//! A code object's segments in memory, relocated.

use super::error::{LoadError, Result, corrupt};
use crate::heap::Block;
use code_object::{Elf, Relocation, RelocationValue};

const MAX_IMAGE_BYTES: u64 = 4 << 30;

pub fn load(elf: &Elf) -> Result<Block> {
    let segments = elf.loadable_segments()?;
    let ends = segments
        .iter()
        .map(|segment| segment.address.saturating_add(segment.size));
    let mut image = ends
        .max()
        .filter(|size| (1..=MAX_IMAGE_BYTES).contains(size))
        .and_then(Block::new)
        .ok_or_else(|| corrupt("its segments are empty, or take over 4 GiB"))?;
    for segment in segments {
        let place = &mut image.bytes_mut()[segment.address as usize..];
        place[..segment.contents.len()].copy_from_slice(segment.contents);
    }
    for relocation in elf.dynamic_relocations()? {
        relocate(&mut image, relocation)?;
    }
    Ok(image)
}

fn relocate(image: &mut Block, relocation: Relocation) -> Result<()> {
    let value = match relocation.value {
        RelocationValue::FromBase(offset) => image.start().wrapping_add(offset),
        RelocationValue::Unknown(kind) => {
            return Err(LoadError::Unsupported(format!("the relocation {kind}")));
        }
    };
    let place = image
        .bytes_mut()
        .get_mut(relocation.address as usize..)
        .and_then(|rest| rest.first_chunk_mut())
        .ok_or_else(|| corrupt("a relocation lies outside its segments"))?;
    *place = value.to_le_bytes();
    Ok(())
}
