//! nvcc often reads a template only when it has the arguments. So it does without the words that
//! say what a dependent name is. Each is added where clang has found that it is missing.

use super::lexer::Kind;
use super::pass::{Input, Output, Pass};
use super::source::Source;

const NO_TYPENAME: &[&str] = &["missing 'typename' prior to", "did you forget 'typename'"];
const UNEXPECTED: &[&str] = &["expected '", "expected expression"];
const NO_TEMPLATE: &[&str] = &[
    "missing 'template' keyword prior to",
    "use 'template' keyword to",
];
const NO_THIS: &[&str] = &["explicit qualification required to use member"];

pub const ADD_TYPENAME: Pass = Pass {
    mends: NO_TYPENAME,
    run: add_typename,
};
pub const ADD_TYPENAME_TO_CASTS: Pass = Pass {
    mends: UNEXPECTED,
    run: add_typename_to_casts,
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

/// clang reads `(T::Number)x` and `(T::Number*)x` as expressions, and stops where that fails.
fn add_typename_to_casts(input: &Input, output: &mut Output) {
    let source = &input.source;
    for at in input.errors_with(UNEXPECTED).into_keys() {
        let is_operand = source.has_kind(at, Kind::Name) || source.has_kind(at, Kind::Literal);
        let closing = match source.is(at, ")") && source.follows(at, &["*", "&"]) {
            true => Some(at),
            false => (is_operand && source.follows(at, &[")"])).then(|| at - 1),
        };
        if let Some(name) = closing.and_then(|it| qualified_type_before(source, it)) {
            output.edits.insert_before(name, " typename ");
        }
    }
}

/// Where the name starts, if the parentheses hold nothing but such a type as `const A<B>::C*`.
fn qualified_type_before(source: &Source, closing: usize) -> Option<usize> {
    let mut inside = source.partner(closing)? + 1..closing;
    let start = inside.find(|&at| !source.is_any(at, &["const", "volatile"]))?;
    let last = inside.rfind(|&at| !source.is_any(at, &["*", "&", "const"]))?;
    let is_qualified = source.has_kind(last, Kind::Name) && source.follows(last, &["::"]);
    let begins_name = source.has_kind(start, Kind::Name) && source.is_any(start + 1, &["::", "<"]);
    (is_qualified && begins_name && !source.is(start, "typename")).then_some(start)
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
