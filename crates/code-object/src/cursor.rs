//! Reads the header of an offload bundle, which may end too soon.

use crate::error::{Error, Result};

pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: u64) -> Result<&'a [u8]> {
        let length = usize::try_from(length).or(Err(Error::TruncatedBundle))?;
        self.rest.split_off(..length).ok_or(Error::TruncatedBundle)
    }

    /// A little-endian number of `WIDTH` bytes.
    pub fn number<const WIDTH: usize>(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(self.take(WIDTH as u64)?);
        Ok(u64::from_le_bytes(bytes))
    }
}
