//! Finds the headers that a source names, and its comments, where no compiler can be asked.
//!
//! It evaluates no `#if` and expands no macro, so it finds every header that may be meant. What a
//! compile really read is the compiler's to report.

mod comments;
mod hips;

pub use comments::{logical_lines, without_comments, without_comments_and_literals};
pub use hips::is_hips_header;

/// A header's name, as the source spells it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header<'a> {
    pub name: &'a [u8],
    /// Such a header is looked for beside the file that names it first.
    pub is_quoted: bool,
    pub named_by: NamedBy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NamedBy {
    /// `#include` or `#include_next`.
    Include,
    /// `__has_include` or `__has_include_next`.
    HasInclude,
    /// A macro whose whole value may be a header's name, for a computed include.
    Define,
}

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const HEADER_ENDINGS: [&str; 6] = [".cu", ".cuh", ".h", ".hpp", ".inl", ".inc"];

/// Those of its directives in their order, and then those that it tests for.
pub fn scan(text: &[u8]) -> impl Iterator<Item = Header<'_>> {
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    let directives = memchr::memchr_iter(b'#', text)
        .filter(|at| starts_directive(&text[..*at]))
        .filter_map(|at| in_directive(&text[at + 1..]));
    directives.chain(tested_for(text))
}

/// Those of its `#include` lines alone.
pub fn included(text: &[u8]) -> impl Iterator<Item = Header<'_>> {
    scan(text).filter(|header| header.named_by == NamedBy::Include)
}

/// Those after `__has_include`.
pub fn tested_for(text: &[u8]) -> impl Iterator<Item = Header<'_>> {
    const OPERATOR: &[u8] = b"__has_include";
    memchr::memmem::find_iter(text, OPERATOR).filter_map(|at| {
        let (_, rest) = split_word(&text[at..]);
        let operand = rest.trim_ascii_start().strip_prefix(b"(")?;
        header_name(operand.trim_ascii_start(), NamedBy::HasInclude)
    })
}

/// The name in quotes or angle brackets that `text` begins with.
pub fn header_name(text: &[u8], named_by: NamedBy) -> Option<Header<'_>> {
    let (opening, rest) = text.split_first()?;
    let closing = match opening {
        b'"' => b'"',
        b'<' => b'>',
        _ => return None,
    };
    let end = memchr::memchr3(closing, b'\r', b'\n', rest)?;
    (end > 0 && rest[end] == closing).then(|| Header {
        name: &rest[..end],
        is_quoted: closing == b'"',
        named_by,
    })
}

/// Only blanks or a comment may stand before a directive on its line.
fn starts_directive(before: &[u8]) -> bool {
    let blanks = before.iter().rev().take_while(|it| is_blank(it)).count();
    let before = &before[..before.len() - blanks];
    matches!(before, [] | [.., b'\n' | b'\r'] | [.., b'*', b'/'])
}

fn in_directive(after_hash: &[u8]) -> Option<Header<'_>> {
    let (directive, rest) = split_word(skip_spacing(after_hash));
    let rest = skip_spacing(rest);
    match directive {
        b"include" | b"include_next" => header_name(rest, NamedBy::Include),
        b"define" => {
            let (_, value) = split_word(rest);
            let header = header_name(skip_spacing(value), NamedBy::Define)?;
            let has_ending = |ending: &&str| header.name.ends_with(ending.as_bytes());
            HEADER_ENDINGS.iter().any(has_ending).then_some(header)
        }
        _ => None,
    }
}

fn is_blank(byte: &u8) -> bool {
    b" \t\x0b\x0c".contains(byte)
}

/// Passes over blanks, continued lines and comments of one line.
fn skip_spacing(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [blank, rest @ ..] if is_blank(blank) => rest,
            [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..] => rest,
            [b'/', b'*', rest @ ..] => {
                let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
                let Some(end) = memchr::memmem::find(line, b"*/") else {
                    return text;
                };
                &rest[end + 2..]
            }
            _ => return text,
        }
    }
}

fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    text.split_at(text.iter().take_while(is_in_word).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<&str> {
        let headers = scan(text.as_bytes());
        headers.map(|it| str::from_utf8(it.name).unwrap()).collect()
    }

    #[test]
    fn each_spelling_of_an_include_is_found() {
        for text in [
            "#include <a.h>",
            "\u{feff}#include \"a.h\"\r\n",
            "int b;\r  #  include_next<a.h>",
            "/* why */ #include /* that */ \"a.h\" // b.h",
            "#include \\\r\n  <a.h>",
            "#if 0\n\x0c#include <a.h>\n#endif",
            "#define HEADER \"a.h\"\n#include HEADER",
            "#if __has_include_next ( <a.h> )",
        ] {
            assert_eq!(names(text), ["a.h"], "{text:?}");
        }
    }

    #[test]
    fn what_only_looks_like_one_is_not() {
        for text in [
            "// #include <a.h>",
            "puts(\"#include <a.h>\");",
            "#included <a.h>",
            "#include <a.h\n>",
            "#include \"\"",
            "#define GREETING \"hello\"",
            "#if __has_include(HEADER)",
            "#",
        ] {
            assert_eq!(names(text), [""; 0], "{text:?}");
        }
    }

    #[test]
    fn a_header_tells_how_it_was_named() {
        let text = b"#if __has_include(<a.h>)\n#include \"b.h\"\n#endif";
        let found: Vec<_> = scan(text).map(|it| (it.is_quoted, it.named_by)).collect();
        assert_eq!(
            found,
            [(true, NamedBy::Include), (false, NamedBy::HasInclude)]
        );
    }
}
