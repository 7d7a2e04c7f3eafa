//! Chooses the code object to run from one of clang's offload bundles.

use super::reader::Reader;
use super::{Refusal, Result};
use crate::isa::Family;

const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The targets that run, best first, with their numbers in an ELF header.
pub const TARGETS: [(&str, u64, Family); 7] = [
    ("gfx906", 0x2F, Family::Gfx906),
    ("gfx900", 0x2C, Family::Gfx900),
    ("gfx904", 0x2E, Family::Gfx906),
    ("gfx902", 0x2D, Family::Gfx900),
    ("gfx909", 0x31, Family::Gfx900),
    ("gfx90c", 0x32, Family::Gfx900),
    ("gfx908", 0x30, Family::Gfx906),
];

/// Anything that is no bundle is taken for a code object.
pub fn code_object_in(file: Reader) -> Result<Reader> {
    if file.0.starts_with(COMPRESSED_MAGIC) {
        return Err(Refusal::Unsupported(
            "a compressed bundle, as --offload-compress makes".into(),
        ));
    }
    let Some(mut table) = file.0.strip_prefix(MAGIC).map(Reader) else {
        return Ok(file);
    };
    let mut entries = Vec::new();
    for _ in 0..Reader(table.take(8)?).number(0, 8)? {
        let entry = Reader(table.take(24)?);
        let name = String::from_utf8_lossy(table.take(entry.number(16, 8)?)?);
        if let Some(start) = name.find("gfx") {
            entries.push((
                name[start..].to_string(),
                entry.number(0, 8)?,
                entry.number(8, 8)?,
            ));
        }
    }
    let built_for = |target: &str| {
        entries
            .iter()
            .find(|entry| entry.0.split(':').next() == Some(target))
    };
    match TARGETS.iter().find_map(|target| built_for(target.0)) {
        Some((_, offset, size)) => file.part(*offset, *size),
        None if entries.is_empty() => Err(Refusal::Corrupt("its bundle holds no GPU code")),
        None => {
            let targets: Vec<_> = entries.iter().map(|entry| entry.0.as_str()).collect();
            Err(Refusal::Unsupported(format!(
                "the target {}",
                targets.join(" or ")
            )))
        }
    }
}
