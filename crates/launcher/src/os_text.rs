//! Holds any argument, variable or path in a `String`, and gives its bytes back. A folder that was
//! zipped on Windows may have a name in GBK.
//!
//! As under Python's `surrogateescape`, a byte that is not UTF-8 becomes a character of its own.
//! These are the last 128 of the private use area.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

const ESCAPES: u32 = 0x10FF00;

/// The byte that the character stands for, if it is an escape.
pub fn escaped_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(ESCAPES)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

fn escape(byte: &u8) -> Option<char> {
    char::from_u32(ESCAPES + u32::from(*byte))
}

pub fn of_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        if chunk.valid().is_ascii() {
            text += chunk.valid();
        } else {
            for character in chunk.valid().chars() {
                match escaped_byte(character) {
                    Some(_) => {
                        text.extend(character.to_string().as_bytes().iter().map_while(escape))
                    }
                    None => text.push(character),
                }
            }
        }
        text.extend(chunk.invalid().iter().map_while(escape));
    }
    text
}

pub fn of(name: impl AsRef<OsStr>) -> String {
    of_bytes(name.as_ref().as_bytes())
}

pub fn bytes(text: &str) -> Vec<u8> {
    if text.is_ascii() {
        return text.into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

/// As the system knows it.
pub fn os(text: impl AsRef<str>) -> PathBuf {
    std::ffi::OsString::from_vec(bytes(text.as_ref())).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_and_utf8_reads_as_it_is() {
        let like_an_escape = "\u{10FFD6}".as_bytes();
        for name in [b"\xd6\xd0/a.h", &b"\xe4\xb8"[..], like_an_escape, b""] {
            assert_eq!(bytes(&of_bytes(name)), name);
        }
        assert_eq!(of("中文/a.h"), "中文/a.h");
    }
}
