//! Tells what the braces around a token belong to.

use super::lexer::Kind;
use super::source::Source;

#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The first brace around the token that is not a namespace's: a function's or a class's.
    pub outermost: Option<usize>,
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
