//! The compressed form of an offload bundle, as `--offload-compress` makes it.

use crate::cursor::Cursor;
use crate::error::{Error, Result};
use flate2::bufread::ZlibDecoder;
use ruzstd::decoding::StreamingDecoder;
use std::io::Read;

pub const MAGIC: &[u8] = b"CCOB";
const HASH_BYTES: u64 = 8;
const ZLIB: u64 = 0;
const ZSTD: u64 = 1;

const MAX_EXPANDED_BYTES: u64 = 4 << 30;
/// Real code shrinks to a few per cent at best.
const MAX_RATIO: u64 = 1000;
const ALWAYS_ALLOWED_BYTES: u64 = 16 << 20;

pub struct Expanded {
    pub plain_bundle: Vec<u8>,
    pub compressed_length: usize,
}

/// Other bytes may follow the bundle.
pub fn expand(bundle: &[u8]) -> Result<Expanded> {
    let mut header = Cursor { rest: bundle };
    header.take(MAGIC.len() as u64)?;
    let version = header.number::<2>()?;
    let method = header.number::<2>()?;
    let (total_size, expanded_size) = match version {
        1 => (None, header.number::<4>()?),
        2 => (Some(header.number::<4>()?), header.number::<4>()?),
        3 => (Some(header.number::<8>()?), header.number::<8>()?),
        _ => return Err(Error::UnknownBundleVersion(version)),
    };
    header.take(HASH_BYTES)?;

    let header_size = (bundle.len() - header.rest.len()) as u64;
    let mut stream = match total_size {
        Some(total) => header.take(
            total
                .checked_sub(header_size)
                .ok_or(Error::TruncatedBundle)?,
        )?,
        None => header.rest,
    };
    let allowed = (stream.len() as u64).saturating_mul(MAX_RATIO);
    if expanded_size > allowed.clamp(ALWAYS_ALLOWED_BYTES, MAX_EXPANDED_BYTES) {
        return Err(Error::ExpandsPastLimit {
            max_bytes: MAX_EXPANDED_BYTES,
            max_ratio: MAX_RATIO,
        });
    }

    let plain_bundle = decompress(&mut stream, method, expanded_size)?;
    // Version 1 states no total, so the stream's own end tells where the next bundle begins.
    let compressed_length = match total_size {
        Some(total) => total as usize,
        None => bundle.len() - stream.len(),
    };
    Ok(Expanded {
        plain_bundle,
        compressed_length,
    })
}

/// Leaves in `stream` what follows the compressed data.
fn decompress(stream: &mut &[u8], method: u64, size: u64) -> Result<Vec<u8>> {
    let decoder: Box<dyn Read> = match method {
        ZLIB => Box::new(ZlibDecoder::new(stream)),
        ZSTD => Box::new(
            StreamingDecoder::new_with_max_window_size(stream, MAX_EXPANDED_BYTES)
                .map_err(damaged)?,
        ),
        _ => return Err(Error::UnknownCompression(method)),
    };
    let mut expanded = Vec::new();
    decoder
        .take(size + 1)
        .read_to_end(&mut expanded)
        .map_err(damaged)?;
    if expanded.len() as u64 != size {
        return Err(Error::TruncatedBundle);
    }
    Ok(expanded)
}

fn damaged(error: impl ToString) -> Error {
    Error::DamagedCompression(error.to_string())
}
