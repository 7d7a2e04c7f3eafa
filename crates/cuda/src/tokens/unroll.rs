//! `#pragma unroll` bears on speed alone. nvcc ignores one that it cannot use, and clang stops.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::lexer::Kind;
use super::messages::errors_in;
use super::pass::{Input, Output, Pass};
use crate::Location;

static HINT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\s*#\s*pragma\s+(?:no)?unroll\b").unwrap());
/// These change only which warnings nvcc gives.
static DIAGNOSTIC: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\s*#\s*pragma\s+(?:nv_)?diag(?:nostic|_\w+)\b").unwrap());

pub const DROP_REFUSED_HINTS: Pass = Pass {
    mends: &[
        "; must be positive",
        "' is too large",
        "not an integral constant expression",
        "expected an integer type",
    ],
    run: drop_refused_hints,
};

/// Drops a hint that no loop follows, and one that has an error.
/// A macro for the count is such an error, since the preprocessor does not expand it there.
fn drop_refused_hints(input: &Input, output: &mut Output) {
    let source = &input.source;
    let mut is_before_loop = false;
    for at in source.all().rev() {
        if !source.has_kind(at, Kind::Directive) {
            is_before_loop = source.is_any(at, &["for", "while", "do"]);
        } else if HINT.is_match(source.word(at)) {
            if !is_before_loop || input.has_error_in(at..at + 1) {
                output.edits.remove(at..at + 1);
            }
            // A loop takes one hint.
            is_before_loop = false;
        }
    }
}

/// Whether the preprocessor has failed only at hints among a macro's arguments.
/// Its output then lacks nothing but those. `line_of` gives the source's line at a place.
pub fn only_drops_hints(messages: &str, line_of: &dyn Fn(&Location) -> Option<String>) -> bool {
    let is_hint = |line: String| {
        [&HINT, &DIAGNOSTIC]
            .iter()
            .any(|it| it.is_match(line.as_bytes()))
    };
    let mut errors = errors_in(messages).peekable();
    errors.peek().is_some()
        && errors.all(|error| {
            error
                .text
                .starts_with("embedding a #pragma directive within macro arguments")
                && error.at.as_ref().and_then(line_of).is_some_and(is_hint)
        })
}
