//! Splits a log into lines of bounded length.

use std::io::{self, BufRead, BufReader, Read};

/// Of a longer line, this much of the start and as much of the end are read.
const KEPT_BYTES: usize = 8 << 10;
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Line {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Line {
    fn extend(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail
            .extend_from_slice(&rest[rest.len().saturating_sub(KEPT_BYTES)..]);
        self.tail
            .drain(..self.tail.len().saturating_sub(KEPT_BYTES));
    }

    fn emit(&mut self, number: u64, each: &mut impl FnMut(u64, &str)) {
        self.head.append(&mut self.tail);
        each(number, &String::from_utf8_lossy(&self.head));
        self.head.clear();
    }
}

/// What a carriage return wrote over is handed on too, under the same line number. But in a log
/// that begins with no line feed at all, those returns are the ends of its lines.
pub fn for_each(mut log: impl Read, mut each: impl FnMut(u64, &str)) -> io::Result<()> {
    let mut start = Vec::new();
    log.by_ref()
        .take(BUFFER_BYTES as u64)
        .read_to_end(&mut start)?;
    let counts_returns = memchr::memchr(b'\n', &start).is_none();
    let mut log = BufReader::with_capacity(BUFFER_BYTES, start.as_slice().chain(log));
    let mut line = Line::default();
    let mut number = 1;
    let mut after_return = false;
    loop {
        let buffer = log.fill_buf()?;
        if buffer.is_empty() {
            line.emit(number, &mut each);
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', buffer) {
            line.extend(&buffer[start..end]);
            let is_return = buffer[end] == b'\r';
            if !(line.head.is_empty() && after_return) {
                line.emit(number, &mut each);
            }
            let is_end_of_crlf = !is_return && after_return && end == start;
            let ends_line = if counts_returns {
                !is_end_of_crlf
            } else {
                !is_return
            };
            if ends_line {
                number += 1;
            }
            after_return = is_return;
            start = end + 1;
        }
        line.extend(&buffer[start..]);
        let length = buffer.len();
        log.consume(length);
    }
}
