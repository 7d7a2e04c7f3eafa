//! Clang's offload bundles, as its "Offload Bundler" page lays them out.

use crate::compressed;
use crate::cursor::Cursor;
use crate::error::{Error, Result};
use crate::target::target_of;
use std::borrow::Cow;
use std::ops::Range;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

pub struct Bundle<'a> {
    /// In the plain form.
    contents: Cow<'a, [u8]>,
    index: Index,
    /// In the file, where it may be compressed.
    length: usize,
}

/// The device code for one target: a code object, bitcode or SPIR-V.
pub struct Entry<'a> {
    pub target: &'a str,
    pub bytes: &'a [u8],
}

struct Index {
    /// Each target, and where its code lies.
    entries: Vec<(String, Range<usize>)>,
    /// Of the plain bundle.
    end: usize,
}

pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(compressed::MAGIC)
}

/// Each translation unit has its own bundle, and zeros pad them. An error is the last item.
pub fn bundles_in(mut bytes: &[u8]) -> impl Iterator<Item = Result<Bundle<'_>>> {
    std::iter::from_fn(move || {
        let start = bytes.iter().position(|byte| *byte != 0)?;
        let bundle = Bundle::parse(&bytes[start..]);
        bytes = match &bundle {
            Ok(bundle) => &bytes[start + bundle.length..],
            Err(_) => &[],
        };
        Some(bundle)
    })
}

impl<'a> Bundle<'a> {
    /// Other bytes may follow the bundle.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        if bytes.starts_with(compressed::MAGIC) {
            let expanded = compressed::expand(bytes)?;
            return Ok(Self {
                index: Index::parse(&expanded.plain_bundle)?,
                contents: expanded.plain_bundle.into(),
                length: expanded.compressed_length,
            });
        }
        let index = Index::parse(bytes)?;
        Ok(Self {
            contents: bytes.into(),
            length: index.end,
            index,
        })
    }

    /// Without the host's entry, and without empty ones.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.index.entries.iter().map(|(target, place)| Entry {
            target,
            bytes: &self.contents[place.clone()],
        })
    }
}

impl Index {
    fn parse(bundle: &[u8]) -> Result<Self> {
        let rest = bundle.strip_prefix(MAGIC).ok_or(Error::NotABundle)?;
        let mut header = Cursor { rest };
        let mut entries = Vec::new();
        let mut end = 0;
        let mut total_size = 0;
        for _ in 0..header.number::<8>()? {
            let offset = header.number::<8>()?;
            let size = header.number::<8>()?;
            let id_length = header.number::<8>()?;
            let id = String::from_utf8_lossy(header.take(id_length)?);
            let place = match offset.checked_add(size) {
                Some(end) if end <= bundle.len() as u64 => offset as usize..end as usize,
                _ => return Err(Error::TruncatedBundle),
            };
            end = end.max(place.end);
            total_size += place.len();
            // Overlapping entries would let a small file cost any amount of time.
            if total_size > end {
                return Err(Error::OverlappingEntries);
            }
            if let Some(target) = target_of(&id)
                && !place.is_empty()
            {
                entries.push((target.into(), place));
            }
        }
        let header_end = bundle.len() - header.rest.len();
        Ok(Self {
            entries,
            end: end.max(header_end),
        })
    }
}
