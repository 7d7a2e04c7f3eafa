//! nvcc takes `alignas` among a declaration's specifiers, and clang only before them.

use super::pass::{Input, Output, Pass};
use super::scopes::start_of_declaration;

const MISPLACED: &[&str] = &[
    "an attribute list cannot appear here",
    "'alignas' attribute cannot be applied to types",
];

pub const MOVE_TO_FRONT: Pass = Pass {
    mends: MISPLACED,
    run: move_to_front,
};

fn move_to_front(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in input
        .errors_with(MISPLACED)
        .into_keys()
        .filter(|&at| source.is(at, "alignas"))
    {
        let Some(start) = start_of_declaration(source, at).filter(|&it| it < at) else {
            continue;
        };
        // Past these it would belong to something else, or to one of several declarators.
        let stays = |it| {
            source.is_any(
                it,
                &["template", "typedef", "struct", "class", "[", "*", "&"],
            )
        };
        if !source.outermost(start..at).any(stays) {
            let span = at..source.after(at + 1).min(source.all().end);
            output
                .edits
                .insert_before(start, source.spelling(span.clone()) + " ");
            output.edits.remove(span);
        }
    }
}
