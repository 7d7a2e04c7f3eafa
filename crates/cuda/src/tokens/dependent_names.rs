//! nvcc often reads a template only when it has the arguments. So it does without the words that
//! say what a dependent name is. Each is added where clang has found that it is missing.

use super::lexer::Kind;
use super::pass::{Input, Output, Pass};

const NO_TYPENAME: &[&str] = &["missing 'typename' prior to", "did you forget 'typename'"];
const NO_TEMPLATE: &[&str] = &[
    "missing 'template' keyword prior to",
    "use 'template' keyword to",
];
const NO_THIS: &[&str] = &["explicit qualification required to use member"];

pub const ADD_TYPENAME: Pass = Pass {
    mends: NO_TYPENAME,
    run: add_typename,
};
pub const ADD_TEMPLATE: Pass = Pass {
    mends: NO_TEMPLATE,
    run: add_template,
};
pub const ADD_THIS: Pass = Pass {
    mends: NO_THIS,
    run: add_this,
};

const QUALIFIERS: &[&str] = &[".", "->", "::"];

fn add_typename(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in input.errors_with(NO_TYPENAME).into_keys() {
        let begins_name = source.has_kind(at, Kind::Name) || source.is(at, "::");
        if begins_name && !source.is(at, "typename") && !source.follows(at, &["typename", "::"]) {
            output.edits.insert_before(at, " typename ");
        }
    }
}

fn add_template(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in input.errors_with(NO_TEMPLATE).into_keys() {
        if source.follows(at, QUALIFIERS) && source.is(at + 1, "<") {
            output.edits.insert_before(at, "template ");
        }
    }
}

/// For a member that clang has found in a dependent base.
fn add_this(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in input.errors_with(NO_THIS).into_keys() {
        if source.has_kind(at, Kind::Name)
            && source.is(at + 1, "(")
            && !source.follows(at, QUALIFIERS)
        {
            output.edits.insert_before(at, "this->");
        }
    }
}
