//! Reads what clang prints under `-E -dD -dI`: the lines of the project's own files that are
//! compiled, their includes and their macros.

use super::signs::{Pattern, any_of};
use bstr::ByteSlice;
use std::collections::HashMap;
use std::sync::LazyLock;

static MARKER: Pattern = LazyLock::new(|| any_of(&[r#"^# (\d+) "(.*)"((?: \d)*)$"#]));
static ESCAPE: Pattern = LazyLock::new(|| any_of(&[r"\\(?:([0-3][0-7]{2})|(.))"]));
static DEFINE: Pattern = LazyLock::new(|| any_of(&[r"^#define (\w+)(.*)"]));
static INCLUDE: Pattern = LazyLock::new(|| any_of(&[r#"^#include\w* [<"]([^>"]*)"#]));

/// A line of a file, whose name is as the line markers spell it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot<'a> {
    pub file: &'a [u8],
    pub line: usize,
}

pub struct Line<'a> {
    pub at: Spot<'a>,
    pub text: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Compiler,
    Flag,
    File(Spot<'a>),
}

pub struct Macro<'a> {
    pub origin: Origin<'a>,
    /// With its parameters, if it has any.
    pub body: &'a [u8],
}

#[derive(Default)]
pub struct Listing<'a> {
    /// With their macros expanded.
    pub code: Vec<Line<'a>>,
    /// Each has the header's name.
    pub includes: Vec<Line<'a>>,
    /// A name may be defined more than once.
    pub macros: HashMap<&'a [u8], Vec<Macro<'a>>>,
}

impl Spot<'_> {
    pub fn path(&self) -> Vec<u8> {
        let unescaped = ESCAPE.replace_all(self.file, |escape: &regex::bytes::Captures| {
            let octal = |digits: &[u8]| digits.iter().fold(0, |sum, it| sum * 8 + (it - b'0'));
            match (escape.get(1), escape.get(2).map(|it| it.as_bytes())) {
                (Some(digits), _) => [octal(digits.as_bytes())],
                (_, Some(b"t")) => [b'\t'],
                (_, Some(b"n")) => [b'\n'],
                _ => [escape[2][0]],
            }
        });
        unescaped.into()
    }
}

impl<'a> Listing<'a> {
    pub fn of(output: &'a [u8]) -> Self {
        let mut listing = Self::default();
        let mut at = Spot { file: b"", line: 0 };
        // For each open file, whether it was found in a folder of the toolchain's.
        let mut is_foreign = Vec::new();
        for text in output.lines() {
            if let Some(marker) = text
                .starts_with(b"# ")
                .then(|| MARKER.captures(text))
                .flatten()
            {
                let flags = &marker[3];
                if flags.starts_with(b" 1") {
                    is_foreign.push(flags.contains(&b'3'));
                } else if flags.starts_with(b" 2") {
                    is_foreign.pop();
                }
                at.file = marker.get(2).map_or(b"", |it| it.as_bytes());
                at.line = marker[1].to_str_lossy().parse().unwrap_or(0);
                continue;
            }
            if is_foreign.last() != Some(&true) {
                listing.add(at, text.trim_ascii());
            }
            at.line = at.line.saturating_add(1);
        }
        listing
    }

    fn add(&mut self, at: Spot<'a>, text: &'a [u8]) {
        let part = |found: &regex::bytes::Captures<'a>, index| {
            found.get(index).map_or(&b""[..], |it| it.as_bytes())
        };
        if !text.starts_with(b"#") {
            self.code
                .extend((!text.is_empty()).then_some(Line { at, text }));
        } else if let Some(define) = DEFINE.captures(text) {
            let origin = match at.file {
                b"<built-in>" => Origin::Compiler,
                b"<command line>" => Origin::Flag,
                _ => Origin::File(at),
            };
            let body = part(&define, 2).trim_ascii();
            let definitions = self.macros.entry(part(&define, 1)).or_default();
            definitions.push(Macro { origin, body });
        } else if let Some(include) = INCLUDE.captures(text) {
            let text = part(&include, 1);
            self.includes.push(Line { at, text });
        }
    }

    /// Whether the macro is 64, itself or by way of other macros.
    pub fn is_64(&self, definition: &Macro) -> bool {
        const MAX_ALIASES: usize = 8;
        let mut body = definition.body;
        for _ in 0..MAX_ALIASES {
            let value = body.trim_with(|it| "() ".contains(it));
            if value.trim_end_with(|it| "uUlL".contains(it)) == b"64" {
                return true;
            }
            match self.macros.get(value).and_then(|all| all.last()) {
                Some(alias) => body = alias.body,
                None => break,
            }
        }
        false
    }
}
