//! Turns a user's file into text, or says why it is no log.

use crate::error::{Error, Result};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Cursor, Read};

const SNIFFED_BYTES: u64 = 8 << 10;
const ARCHIVES: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "zcat"),
    (b"BZh91AY", "bzcat"),
    (b"\xfd7zXZ", "xzcat"),
    (b"\x28\xb5\x2f\xfd", "zstdcat"),
    (b"PK\x03\x04", "unzip -p"),
    (b"7z\xbc\xaf", "7z x -so"),
];

pub struct Text<'a> {
    decoded: Box<dyn Read + 'a>,
    /// Whether some bytes were not of the encoding.
    pub has_replacements: bool,
}

/// The first bytes of a stream, and the whole stream again.
fn peek<'a>(mut stream: impl Read + 'a) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    stream
        .by_ref()
        .take(SNIFFED_BYTES)
        .read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// A byte-order mark wins over `encoding`.
pub fn decode<'a>(
    log: impl Read + 'a,
    encoding: &'static Encoding,
    label: &str,
) -> Result<Text<'a>> {
    let unreadable = |error: io::Error| {
        Error::usage(format!("cannot read {label}: {error}")).hint("name a log file.")
    };
    let (start, log) = peek(log).map_err(unreadable)?;
    if let Some((_, program)) = ARCHIVES.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Error::usage(format!("{label} is compressed"))
            .hint(format!("run `{program} FILE | dcuforge diagnose -`.")));
    }
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding))
        .bom_override(true)
        .strip_bom(true)
        .build(log);
    let (start, decoded) = peek(decoder).map_err(unreadable)?;
    if start.trim_ascii().is_empty() && (start.len() as u64) < SNIFFED_BYTES {
        return Err(Error::usage(format!("{label} is empty"))
            .hint("errors go to stderr: save a log with `COMMAND > build.log 2>&1`."));
    }
    let controls = start
        .iter()
        .filter(|byte| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f))
        .count();
    if controls > 16 && controls * 25 > start.len() {
        let hint = "give the text that the build printed. For UTF-16 with no byte-order mark, add \
                    --encoding utf-16le.";
        return Err(Error::usage(format!("{label} is a binary file, not a log")).hint(hint));
    }
    Ok(Text {
        decoded,
        has_replacements: false,
    })
}

impl Read for Text<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.decoded.read(buffer)?;
        self.has_replacements |=
            memchr::memmem::find(&buffer[..length], "\u{fffd}".as_bytes()).is_some();
        Ok(length)
    }
}
