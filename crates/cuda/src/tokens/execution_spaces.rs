//! For nvcc, a function's definition, specialization or instantiation has the `__global__`,
//! `__device__` and `__host__` of its declaration. For clang, it must repeat them.

use std::collections::BTreeSet;

use super::messages::Message;
use super::pass::{Input, Output, Pass};
use super::scopes::{is_attribute, start_of_declaration};
use super::source::Source;
use crate::Location;

const MISMATCHES: &[&str] = &[
    "cannot overload __global__ function",
    "cannot overload __host__ __device__ function",
    "does not match any declaration in",
    "no function template matches function template specialization",
    "does not refer to a function template",
];
/// The notes at a declaration that differs in nothing else.
const DECLARATIONS: &[&str] = &[
    "previous declaration is here",
    "declaration nearly matches",
    "target attributes do not match",
];

pub const REPEAT_DECLARED: Pass = Pass {
    mends: MISMATCHES,
    run: repeat_declared,
};

fn repeat_declared(input: &Input, output: &mut Output) {
    let (source, errors) = (&input.source, Vec::from_iter(input.errors_with(MISMATCHES)));
    for (declared, index) in source.tokens_at(errors.iter().map(|(_, it)| only_declaration(it))) {
        if let Some((at, attributes)) = missing(source, declared, errors[index].0) {
            output.edits.insert_before(at, attributes);
        }
    }
}

fn only_declaration<'a>(error: &'a Message) -> Option<&'a Location> {
    let mut notes = error.notes.iter().filter(|it| it.says(DECLARATIONS));
    notes.next().filter(|_| notes.next().is_none())?.at.as_ref()
}

/// The attributes that the second of two names lacks, and their place.
fn missing(source: &Source, declared: usize, repeated: usize) -> Option<(usize, String)> {
    let (wanted, given) = (spaces_of(source, declared)?, spaces_of(source, repeated)?);
    if wanted == given || !wanted.is_superset(&given) {
        return None;
    }
    let at = after_template_heads(source, start_of_declaration(source, repeated)?, repeated)?;
    let attributes = wanted
        .difference(&given)
        .map(|it| format!(" __attribute__(({it})) "));
    Some((at, attributes.collect()))
}

/// Those that stand before a function's name.
fn spaces_of(source: &Source, name: usize) -> Option<BTreeSet<&'static str>> {
    let attributes =
        (start_of_declaration(source, name)?..name).filter(|&at| is_attribute(source, at));
    let space = |at| {
        ["global", "device", "host"]
            .into_iter()
            .find(|it| source.is(at, it))
    };
    Some(attributes.filter_map(space).collect())
}

fn after_template_heads(source: &Source, start: usize, name: usize) -> Option<usize> {
    let mut depth = 0_usize;
    source.outermost(start..name + 1).find(|&at| {
        match source.word(at) {
            b"<" => depth += 1,
            b">" => depth = depth.saturating_sub(1),
            b"template" | b"extern" => {}
            _ => return depth == 0 && !source.word(at).starts_with(b"\""),
        }
        false
    })
}
