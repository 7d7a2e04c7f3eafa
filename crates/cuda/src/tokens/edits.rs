//! Changes to tokens, after which each line has the number that it had.

use super::source::{Source, Span};

#[derive(Default)]
pub struct Edits(Vec<Edit>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    start: usize,
    end: usize,
    /// One line.
    text: String,
}

impl Edits {
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push(Edit {
            start: span.start,
            end: span.end,
            text: text.into(),
        });
    }

    pub fn insert_before(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    pub fn remove(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Of two edits that overlap, the first in the text is made.
    pub fn applied(mut self, source: &Source) -> Option<Vec<u8>> {
        if self.0.is_empty() {
            return None;
        }
        self.0.sort();
        self.0.dedup();
        let (mut text, mut copied, mut next) = (Vec::with_capacity(source.text.len()), 0, 0);
        for edit in &self.0 {
            if edit.start < next {
                continue;
            }
            let start = source.bytes(edit.start..edit.start + 1).start;
            text.extend(&source.text[copied..start]);
            text.extend(edit.text.as_bytes());
            copied = start;
            // What stands between the tokens stays: it may be a line marker.
            for token in (edit.start..edit.end).map(|at| source.bytes(at..at + 1)) {
                let gap = &source.text[copied..token.start];
                if gap.contains(&b'\n') {
                    text.extend(gap);
                }
                text.extend(
                    source.text[token.clone()]
                        .iter()
                        .filter(|&&byte| byte == b'\n'),
                );
                copied = token.end;
            }
            next = edit.end;
        }
        text.extend(&source.text[copied..]);
        Some(text)
    }
}
