//! What a pass reads, and what it makes.

use std::collections::BTreeMap;

use super::edits::Edits;
use super::messages::{Message, errors_in};
use super::source::{Source, Span};
use crate::{Location, Stop};

pub struct Options<'a> {
    /// Whether the file that a line marker names is the user's.
    pub is_users: &'a dyn Fn(&str) -> bool,
    pub is_for_device: bool,
    /// Of a warp.
    pub lanes: u32,
    /// What the compiler has said of this very text. Empty if it has not seen it yet.
    pub messages: &'a str,
}

#[derive(Default)]
pub struct Translation {
    /// None if no pass has changed anything.
    pub text: Option<Vec<u8>>,
    pub stops: Vec<Stop>,
    /// The statements of inline PTX that were translated.
    pub ptx: Vec<Location>,
    /// Those statements before and after, for the log.
    pub diff: String,
}

pub struct Pass {
    /// Phrases of the compiler's errors that it acts on. Empty if it needs none.
    pub mends: &'static [&'static str],
    pub run: fn(&Input, &mut Output),
}

pub struct Input<'a> {
    pub source: Source<'a>,
    pub options: &'a Options<'a>,
    errors: Vec<Message<'a>>,
    /// The token of each error, with that error's index, in the text's order.
    refused: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Output {
    pub edits: Edits,
    pub translation: Translation,
}

impl<'a> Input<'a> {
    pub fn new(preprocessed: &'a [u8], options: &'a Options<'a>) -> Self {
        let source = Source::new(preprocessed, options.is_users);
        let errors: Vec<_> = errors_in(options.messages).collect();
        let refused = source.tokens_at(errors.iter().map(|it| it.at.as_ref()));
        Self {
            source,
            options,
            errors,
            refused,
        }
    }

    /// The errors that have one of these phrases, by their tokens.
    /// A template's error comes for each instantiation, and is given once.
    pub fn errors_with(&self, phrases: &[&str]) -> BTreeMap<usize, &Message<'a>> {
        let errors = self
            .refused
            .iter()
            .map(|&(at, index)| (at, &self.errors[index]));
        errors.filter(|(_, error)| error.says(phrases)).collect()
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        let first = self.refused.partition_point(|(at, _)| *at < span.start);
        self.refused
            .get(first)
            .is_some_and(|(at, _)| *at < span.end)
    }
}
