//! The local data share: the memory that the wavefronts of a block have in common.

use super::shadow::Shadow;
use crate::heap::POISON;

/// A card gives a block a multiple of this.
pub(super) const GRANULE: u32 = 512;

pub struct Lds {
    /// Wide words, for the alignment of atomics.
    pub(super) words: Vec<u64>,
    pub(super) size: u32,
    pub(super) shadow: Option<Shadow>,
}

impl Lds {
    pub fn new(size: u32, is_checked: bool) -> Self {
        let granted = size.next_multiple_of(GRANULE) as usize;
        Self {
            words: vec![0; granted / 8],
            size,
            shadow: is_checked.then(|| Shadow::new(granted)),
        }
    }

    pub fn begin_block(&mut self) {
        if let Some(shadow) = &mut self.shadow {
            shadow.forget_all();
            self.words.fill(u64::from_ne_bytes([POISON; 8]));
        }
    }

    pub fn pass_barrier(&mut self) {
        if let Some(shadow) = &mut self.shadow {
            shadow.pass_barrier();
        }
    }

    /// Until the block ends.
    pub(super) fn ignore_races(&mut self) {
        if let Some(shadow) = &mut self.shadow {
            shadow.ignore_races();
        }
    }

    pub(super) fn byte(&self, offset: usize) -> u8 {
        self.words[offset / 8].to_le_bytes()[offset % 8]
    }
}
