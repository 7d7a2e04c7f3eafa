//! Clang's offload bundles, plain and compressed.

use super::Parsed;
use std::io::Read;

const PLAIN_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const MAX_EXPANDED_BYTES: u64 = 4 << 30;
/// Real code shrinks to a few per cent at best.
const MAX_RATIO: u64 = 1000;
const ALWAYS_ALLOWED_BYTES: u64 = 16 << 20;
const CUT_OFF: &str = "an offload bundle is cut off";

/// Takes an entry's target, as in `gfx906:sramecc+:xnack-`, and its bytes.
pub type EachEntry<'a> = &'a mut dyn FnMut(&str, &[u8]) -> Parsed<()>;

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: u64) -> Parsed<&'a [u8]> {
        let (taken, rest) = usize::try_from(length)
            .ok()
            .and_then(|it| self.0.split_at_checked(it))
            .ok_or(CUT_OFF)?;
        self.0 = rest;
        Ok(taken)
    }

    /// A little-endian number of `width` bytes.
    fn number(&mut self, width: u64) -> Parsed<u64> {
        Ok(self
            .take(width)?
            .iter()
            .rev()
            .fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }
}

pub fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(PLAIN_MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// The target in `[kind-]arch-vendor-os-[environment]-target`. The host's entry has none.
pub fn target_of(id: &str) -> Option<&str> {
    let after_triple = id
        .split_once("-amdhsa-")
        .map(|(_, rest)| rest)
        .filter(|_| !id.starts_with("host-"))?;
    let target = after_triple
        .strip_prefix("unknown-")
        .unwrap_or(after_triple)
        .trim_start_matches('-');
    Some(target).filter(|target| !target.is_empty())
}

/// Each translation unit has its own bundle, and zeros pad them.
pub fn walk(mut bundles: &[u8], each: EachEntry) -> Parsed<()> {
    while let Some(start) = bundles.iter().position(|byte| *byte != 0) {
        bundles = &bundles[start..];
        let length = if bundles.starts_with(COMPRESSED_MAGIC) {
            let (expanded, length) = expand(bundles)?;
            read_plain(&expanded, each)?;
            length
        } else {
            read_plain(bundles, each)?
        };
        bundles = &bundles[length..];
    }
    Ok(())
}

/// Returns the bundle's length.
fn read_plain(bundle: &[u8], each: EachEntry) -> Parsed<usize> {
    let mut cursor = Cursor(
        bundle
            .strip_prefix(PLAIN_MAGIC)
            .ok_or("something that is no offload bundle stands among them")?,
    );
    let (mut end, mut total) = (0, 0);
    for _ in 0..cursor.number(8)? {
        let (offset, size, id_length) = (cursor.number(8)?, cursor.number(8)?, cursor.number(8)?);
        let id = String::from_utf8_lossy(cursor.take(id_length)?);
        let mut contents = Cursor(bundle);
        let bytes = contents.take(offset).and(contents.take(size))?;
        end = end.max(bundle.len() - contents.0.len());
        total += bytes.len();
        // Overlapping entries would let a small file cost any amount of time.
        if total > end {
            return Err("the entries of an offload bundle overlap".into());
        }
        if let Some(target) = target_of(&id).filter(|_| size > 0) {
            each(target, bytes)?;
        }
    }
    Ok(end.max(bundle.len() - cursor.0.len()))
}

/// Returns the plain bundle, and the compressed one's length.
fn expand(bundle: &[u8]) -> Parsed<(Vec<u8>, usize)> {
    let mut cursor = Cursor(&bundle[COMPRESSED_MAGIC.len()..]);
    let (version, method) = (cursor.number(2)?, cursor.number(2)?);
    let (total, expanded_size) = match version {
        1 => (None, cursor.number(4)?),
        2 => (Some(cursor.number(4)?), cursor.number(4)?),
        3 => (Some(cursor.number(8)?), cursor.number(8)?),
        _ => {
            return Err(format!(
                "compressed bundles of version {version} are not known"
            ));
        }
    };
    let _hash = cursor.take(8)?;
    let header = (bundle.len() - cursor.0.len()) as u64;
    let mut stream = match total {
        Some(total) => cursor.take(total.checked_sub(header).ok_or(CUT_OFF)?)?,
        None => cursor.0,
    };
    if expanded_size
        > MAX_EXPANDED_BYTES.min((stream.len() as u64 * MAX_RATIO).max(ALWAYS_ALLOWED_BYTES))
    {
        return Err(format!(
            "a bundle expands past the limit ({} GiB, or {MAX_RATIO} times its size)",
            MAX_EXPANDED_BYTES >> 30
        ));
    }
    let damaged =
        |error: &dyn std::fmt::Display| format!("a compressed bundle is damaged: {error}");
    let decoder: Box<dyn Read> = match method {
        0 => Box::new(flate2::bufread::ZlibDecoder::new(&mut stream)),
        1 => Box::new(
            ruzstd::decoding::StreamingDecoder::new_with_max_window_size(
                &mut stream,
                MAX_EXPANDED_BYTES,
            )
            .map_err(|error| damaged(&error))?,
        ),
        _ => return Err(format!("compression method {method} is not known")),
    };
    let mut expanded = Vec::new();
    decoder
        .take(expanded_size + 1)
        .read_to_end(&mut expanded)
        .map_err(|error| damaged(&error))?;
    if expanded.len() as u64 != expanded_size {
        return Err(CUT_OFF.into());
    }
    // Version 1 states no total, so the stream's own end tells where the next bundle begins.
    Ok((
        expanded,
        total.map_or(bundle.len() - stream.len(), |total| total as usize),
    ))
}
