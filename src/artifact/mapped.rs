//! A file as a slice of bytes.

use crate::error::Result;
use std::path::Path;

pub fn mapped(path: &Path) -> Result<memmap2::Mmap> {
    // SAFETY: the map is only read. Libraries can be larger than memory should be.
    Ok(unsafe { memmap2::Mmap::map(fs_err::File::open(path)?.file()) }?)
}
