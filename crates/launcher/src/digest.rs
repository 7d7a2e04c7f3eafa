//! Digests of bytes and of values.

use crate::os_text;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use sha2::{Digest, Sha256};
use std::io::{self, Write};

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// 32 digits, for the name of a file or folder.
pub fn key(value: &impl Serialize) -> String {
    let mut json = Vec::new();
    let mut serializer = Serializer::with_formatter(&mut json, SpacedAscii);
    value.serialize(&mut serializer).expect("plain data");
    sha256(json)[..32].into()
}

/// Keys name the folders of source copies and of their objects. Those paths are in a library's
/// debug information and unit ids, so another spelling of the JSON would change the bytes of
/// rebuilds.
struct SpacedAscii;

/// In UTF-16. A byte that was not UTF-8 is a lone surrogate.
fn code_units(character: char) -> Vec<u16> {
    match os_text::escaped_byte(character) {
        Some(byte) => vec![0xDC00 + u16::from(byte)],
        None => character.encode_utf16(&mut [0; 2]).into(),
    }
}

impl Formatter for SpacedAscii {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        if fragment.is_ascii() {
            return out.write_all(fragment.as_bytes());
        }
        for unit in fragment.chars().flat_map(code_units) {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => out.write_all(&[byte])?,
                _ => write!(out, "\\u{unit:04x}")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stays_as_released_libraries_have_it() {
        let spelled = r#"["/tree/\u6838.cu", ["-c", "a\"b"]]"#;
        assert_eq!(key(&("/tree/核.cu", ["-c", "a\"b"])), sha256(spelled)[..32]);
    }
}
