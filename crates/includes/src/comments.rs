//! Takes the comments out of C++ source, and those literals that could pass for code.

use regex::bytes::{Captures, Regex, RegexBuilder};
use std::sync::LazyLock;

/// Over bytes, since a source may have any encoding.
static COMMENT_OR_LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"//(?:\\\r?\n|.)*",
        r"/\*(?s:.)*?\*/",
        r#"\bR"\((?s:.)*?\)""#,
        r#""(?:[^"\\\n]|\\\r?\n|\\.)*""#,
        r"'(?:[^'\\\n]|\\.)'",
    ];
    let regex = RegexBuilder::new(&forms.join("|")).unicode(false).build();
    regex.expect("valid")
});

fn is_comment(found: &[u8]) -> bool {
    found.starts_with(b"/")
}

fn replaced(text: &[u8], replacement: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let text = text.strip_prefix(crate::BYTE_ORDER_MARK).unwrap_or(text);
    let replace = |found: &Captures| replacement(&found[0]);
    COMMENT_OR_LITERAL.replace_all(text, replace).into()
}

/// As the compiler's first phases leave it: continued lines are joined, and a comment is one blank.
pub fn logical_lines(text: &[u8]) -> Vec<u8> {
    static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\\r?\n").expect("valid"));
    let joined = CONTINUATION.replace_all(text, b"");
    replaced(&joined, |found| match is_comment(found) {
        true => vec![b' '],
        false => found.into(),
    })
}

/// Of the literals, with their quotes, only those that `keeps` takes are left. Each line keeps its
/// number.
pub fn without_comments(text: &[u8], keeps: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    replaced(text, |found| {
        if !is_comment(found) && keeps(found) {
            return found.into();
        }
        let line_ends = found.iter().filter(|it| **it == b'\n');
        [b' '].iter().chain(line_ends).copied().collect()
    })
}

/// Each line keeps its number.
pub fn without_comments_and_literals(text: &[u8]) -> Vec<u8> {
    without_comments(text, |_| false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_go_and_lines_keep_their_numbers() {
        for (text, left) in [
            ("\u{feff}a // b\nc", "a  \nc"),
            ("a /* b\n// */ c", "a  \n c"),
            ("a // b \\\r\n c\nd", "a  \n\nd"),
            ("a(\"// \\\" /*\"); b", "a( ); b"),
            ("a('\"'); /* \" */ b", "a( );   b"),
            ("a(R\"(\" //\n)\"); b", "a( \n); b"),
            ("a = 1'000; // it's", "a = 1'000;  "),
        ] {
            let found = without_comments_and_literals(text.as_bytes());
            assert_eq!(String::from_utf8_lossy(&found), left, "{text:?}");
        }
        assert_eq!(without_comments_and_literals(b"a /* \xff */"), b"a  ");
    }

    #[test]
    fn a_literal_may_be_kept_but_no_comment() {
        let found = without_comments(b"\"a.h\" \"b\" /*.h\"*/", |it| it.len() > 3);
        assert_eq!(found, b"\"a.h\"    ");
    }

    #[test]
    fn a_directive_goes_on_after_a_backslash_or_a_comment() {
        let text = b"#if A \\\r\n&& /* b\n*/ '\"' // \"\n#include \"a//b.h\"";
        assert_eq!(
            logical_lines(text),
            b"#if A &&   '\"'  \n#include \"a//b.h\""
        );
    }
}
