//! The preprocessor leaves a macro in `#pragma pack` as it is. Compiled with no macro defined,
//! that line would be ignored, and the structures after it would have another layout.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::lexer::Kind;
use super::pass::{Input, Output, Pass};
use crate::Stop;

pub const REFUSE_NAMES: Pass = Pass {
    mends: &[],
    run: refuse_names,
};

static LAST_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^#\s*pragma\s+pack\s*\(\s*(?:push\s*,(?:.*,)?\s*)?([A-Za-z_]\w*)\s*\)")
        .unwrap()
});

fn refuse_names(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in source
        .all()
        .filter(|&at| source.has_kind(at, Kind::Directive))
    {
        let found = LAST_NAME.captures(source.word(at));
        if found.is_some_and(|it| !matches!(&it[1], b"push" | b"pop" | b"show")) {
            let reason = "this file needs translating, and then a macro in #pragma pack is not \
                          expanded. Write its number there";
            output.translation.stops.push(Stop {
                at: source.location(at),
                reason: reason.to_owned(),
            });
        }
    }
}
