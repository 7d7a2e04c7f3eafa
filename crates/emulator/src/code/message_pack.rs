//! MessagePack, as far as a code object's metadata uses it.

use super::reader::Reader;
use super::{Refusal, Result};

const DEEPEST: usize = 32;

pub enum Item<'a> {
    Number(u64),
    Text(&'a [u8]),
    /// A map's keys and values take turns.
    List(Vec<Item<'a>>),
    Other,
}

impl<'a> Item<'a> {
    pub fn parse(mut bytes: Reader<'a>) -> Result<Self> {
        Self::take(&mut bytes, 0)
    }

    fn take(bytes: &mut Reader<'a>, depth: usize) -> Result<Self> {
        if depth > DEEPEST {
            return Err(Refusal::Corrupt("its metadata is nested over 32 deep"));
        }
        let list = |bytes: &mut Reader<'a>, count: u64| {
            (0..count)
                .map(|_| Self::take(bytes, depth + 1))
                .collect::<Result<_>>()
                .map(Self::List)
        };
        match bytes.take_big_endian(1)? {
            number @ ..0x80 => Ok(Self::Number(number)),
            tag @ 0x80..0x90 => list(bytes, 2 * (tag & 15)),
            tag @ 0x90..0xA0 => list(bytes, tag & 15),
            tag @ 0xA0..0xC0 => bytes.take(tag & 31).map(Self::Text),
            0xC0 | 0xC2 | 0xC3 | 0xE0.. => Ok(Self::Other),
            tag @ 0xCC..=0xD3 => bytes.take_big_endian(1 << (tag & 3)).map(Self::Number),
            tag @ 0xD9..=0xDB => bytes
                .take_big_endian(1 << (tag - 0xD9))
                .and_then(|size| bytes.take(size))
                .map(Self::Text),
            tag @ 0xDC..=0xDF => {
                let count = bytes.take_big_endian(2 << (tag & 1))?;
                list(bytes, if tag >= 0xDE { 2 * count } else { count })
            }
            _ => Err(Refusal::Corrupt("its metadata is not MessagePack")),
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn get(&self, key: &str) -> &Self {
        let pair = self
            .items()
            .chunks_exact(2)
            .find(|pair| matches!(pair[0], Self::Text(text) if text == key.as_bytes()));
        pair.map_or(&Self::Other, |pair| &pair[1])
    }

    pub fn number(&self, key: &str) -> Result<u32> {
        let number = if let Self::Number(number) = self.get(key) {
            u32::try_from(*number).ok()
        } else {
            None
        };
        number.ok_or(Refusal::Corrupt("a kernel's metadata lacks a number"))
    }

    pub fn text(&self, key: &str) -> Result<&'a [u8]> {
        if let Self::Text(text) = self.get(key) {
            Ok(text)
        } else {
            Err(Refusal::Corrupt("a kernel's metadata lacks a name"))
        }
    }
}
