//! nvcc warns of a function's `__shared__` object whose constructor has work, and does not run
//! that. clang refuses it. So its name becomes a reference to bytes of shared memory.

use std::collections::HashSet;

use super::edits::Edits;
use super::lexer::Kind;
use super::pass::{Input, Output, Pass};
use super::scopes::{is_attribute, scoped, start_of_declaration};
use super::source::{Source, Span};

/// The second is for a constructor that is the host's alone.
const INITIALIZED: &[&str] = &[
    "initialization is not supported for __shared__ variables",
    "no matching constructor for initialization of",
];

pub const SKIP_CONSTRUCTORS: Pass = Pass {
    mends: INITIALIZED,
    run: skip_constructors,
};

fn skip_constructors(input: &Input, output: &mut Output) {
    let (source, errors) = (&input.source, input.errors_with(INITIALIZED));
    if errors.is_empty() {
        return;
    }
    let uses = TellingUses::in_source(source);
    for (name, scope) in scoped(source).filter(|(at, _)| errors.contains_key(at)) {
        let block_end = scope.innermost.and_then(|it| source.partner(it));
        if let Some(block_end) = block_end.filter(|_| scope.is_for_device)
            && let Some(declaration) = Declaration::of(source, name)
            && !uses.may_tell(source, &declaration, block_end)
        {
            declaration.make_references(source, &mut output.edits);
        }
    }
}

/// Where a reference means something else than the object.
struct TellingUses<'a> {
    /// The lambdas that may copy what a reference names, in their order.
    lambdas: Vec<usize>,
    in_decltype: HashSet<&'a [u8]>,
}

impl<'a> TellingUses<'a> {
    fn in_source(source: &Source<'a>) -> Self {
        let is_subscript = |at: usize| {
            let follows_name = at > 0 && source.has_kind(at - 1, Kind::Name);
            source.follows(at, &[")", "]"]) || follows_name && !source.follows(at, &["return"])
        };
        let may_copy = |&at: &usize| {
            let takes_references = source.is(at + 1, "&") && source.is(at + 2, "]");
            let is_lambda = source.is(at + 1, "=") || !is_subscript(at);
            source.is(at, "[") && is_lambda && !takes_references && !source.is(at + 1, "]")
        };
        let asked = source
            .all()
            .filter(|&at| source.is(at, "decltype") && source.is(at + 3, ")"));
        Self {
            lambdas: source.all().filter(may_copy).collect(),
            in_decltype: asked.map(|at| source.word(at + 2)).collect(),
        }
    }

    fn may_tell(&self, source: &Source, declaration: &Declaration, block_end: usize) -> bool {
        let next = self
            .lambdas
            .partition_point(|&at| at < declaration.semicolon);
        self.lambdas.get(next).is_some_and(|&at| at < block_end)
            || declaration
                .names
                .iter()
                .any(|&at| self.in_decltype.contains(source.word(at)))
    }
}

/// Of objects and arrays, with no initializer: nvcc refuses one.
struct Declaration {
    specifiers: Span,
    names: Vec<usize>,
    semicolon: usize,
}

impl Declaration {
    fn of(source: &Source, first_name: usize) -> Option<Self> {
        if source.follows(first_name, &[","]) {
            return None;
        }
        let specifiers = start_of_declaration(source, first_name)?..first_name;
        let (mut names, mut name) = (Vec::new(), first_name);
        while source.has_kind(name, Kind::Name) {
            names.push(name);
            let end = source
                .outermost(name + 1..source.all().end)
                .find(|&at| !source.is(at, "["))?;
            match source.word(end) {
                b";" => {
                    return Some(Self {
                        specifiers,
                        names,
                        semicolon: end,
                    });
                }
                b"," => name = end + 1,
                _ => break,
            }
        }
        None
    }

    /// The declaration itself is kept, as a `typedef`.
    fn make_references(&self, source: &Source, edits: &mut Edits) {
        let is_shared = |&at: &usize| source.is(at, "shared") && is_attribute(source, at);
        let Some(shared) = self.specifiers.clone().find(is_shared) else {
            return;
        };
        edits.replace(shared - 3..source.after(shared - 2), "typedef");
        let mut alignments = String::new();
        for at in source.outermost(self.specifiers.clone()) {
            if source.is(at, "static") {
                edits.remove(at..at + 1);
            } else if source.is(at, "alignas") {
                alignments += &(source.spelling(at..source.after(at + 1)) + " ");
                edits.remove(at..source.after(at + 1));
            }
        }
        let mut references = ";".to_owned();
        for &at in &self.names {
            let name = source.spelling(at..at + 1);
            let (kind, bytes) = (format!("__type_of_{name}"), format!("__bytes_of_{name}"));
            references += &format!(
                " {alignments}alignas({kind}) \
                 __attribute__((shared)) char {bytes}[sizeof({kind})]; \
                 {kind}& {name} = *reinterpret_cast<{kind}*>({bytes});"
            );
            edits.replace(at..at + 1, kind);
        }
        edits.replace(self.semicolon..self.semicolon + 1, references);
    }
}
