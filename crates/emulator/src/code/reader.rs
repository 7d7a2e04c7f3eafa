//! Reads from bytes that may end too soon.

use super::{Refusal, Result};

const TRUNCATED: Refusal = Refusal::Corrupt("it ends too soon, or an offset in it leads outside");

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn from(self, offset: u64) -> Result<Self> {
        self.0.get(offset as usize..).map(Self).ok_or(TRUNCATED)
    }

    pub fn part(self, offset: u64, size: u64) -> Result<Self> {
        self.from(offset)?.take(size).map(Self)
    }

    pub fn take(&mut self, size: u64) -> Result<&'a [u8]> {
        self.0.split_off(..size as usize).ok_or(TRUNCATED)
    }

    /// A little-endian number of so many bytes.
    pub fn number(self, offset: u64, size: u64) -> Result<u64> {
        Ok(self
            .part(offset, size)?
            .0
            .iter()
            .rev()
            .fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    pub fn take_big_endian(&mut self, size: u64) -> Result<u64> {
        Ok(self
            .take(size)?
            .iter()
            .fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }

    /// The text before the next NUL.
    pub fn name(self, offset: u64) -> Result<&'a [u8]> {
        std::ffi::CStr::from_bytes_until_nul(self.from(offset)?.0)
            .map(|name| name.to_bytes())
            .map_err(|_| TRUNCATED)
    }

    pub fn records(self, size: usize) -> impl Iterator<Item = Self> + Clone {
        self.0.chunks_exact(size).map(Self)
    }
}
