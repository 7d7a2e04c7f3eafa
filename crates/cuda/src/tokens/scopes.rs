//! Tells what the braces around a token belong to, and where its declaration begins.

use super::lexer::Kind;
use super::source::Source;

#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The first brace around the token that is not a namespace's: a function's or a class's.
    pub outermost: Option<usize>,
    pub innermost: Option<usize>,
    /// Whether a function around it is declared `__device__` or `__global__`.
    pub is_for_device: bool,
}

/// Each token, with its scope.
pub fn scoped(source: &Source) -> impl Iterator<Item = (usize, Scope)> {
    let mut around: Vec<Scope> = Vec::new();
    // What the declaration that is being read has said so far.
    let (mut names_device, mut names_namespace) = (false, false);
    source.all().map(move |at| {
        let scope = around.last().copied().unwrap_or_default();
        match source.word(at) {
            b"namespace" => names_namespace = true,
            b"device" | b"global" if is_attribute(source, at) => names_device = true,
            word @ (b"{" | b"}" | b";") => {
                if word == b"{" {
                    let is_linkage = at > 0 && source.has_kind(at - 1, Kind::Literal);
                    let own = (!names_namespace && !is_linkage).then_some(at);
                    around.push(Scope {
                        outermost: scope.outermost.or(own),
                        innermost: Some(at),
                        is_for_device: scope.is_for_device || names_device,
                    });
                } else if word == b"}" {
                    around.pop();
                }
                (names_device, names_namespace) = (false, false);
            }
            _ => {}
        }
        (at, scope)
    })
}

/// Whether it is the name in `__attribute__((name))`.
pub fn is_attribute(source: &Source, at: usize) -> bool {
    at >= 3 && source.is(at - 3, "__attribute__") && source.is(at - 1, "(")
}

/// The first token of the declaration that has this one outside of all brackets.
pub fn start_of_declaration(source: &Source, at: usize) -> Option<usize> {
    // It bounds the work for each of the compiler's errors.
    const MOST_STEPS: usize = 500;
    let mut start = at;
    for _ in 0..MOST_STEPS {
        let ends_another = source.follows(start, &[";", "{", "}", ":"]);
        if start == 0 || ends_another || source.has_kind(start - 1, Kind::Directive) {
            return Some(start);
        }
        if source.follows(start, &["(", "["]) {
            return None;
        }
        start = source.partner(start - 1).unwrap_or(start - 1);
    }
    None
}
