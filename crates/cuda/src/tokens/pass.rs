//! What a pass reads, and what it makes.

use std::collections::BTreeSet;

use super::edits::Edits;
use super::messages::errors_in;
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
    /// Those of them that multiply matrices.
    pub matrices: Vec<Location>,
    /// Those statements before and after, for the log.
    pub diff: String,
}

pub struct Input<'a> {
    pub source: Source<'a>,
    pub options: &'a Options<'a>,
    /// Each error's token and words, in the text's order.
    errors: Vec<(usize, &'a str)>,
}

#[derive(Default)]
pub struct Output {
    pub edits: Edits,
    pub translation: Translation,
}

impl<'a> Input<'a> {
    pub fn new(preprocessed: &'a [u8], options: &'a Options<'a>) -> Self {
        let source = Source::new(preprocessed, options.is_users);
        // A template's error comes once for each instantiation.
        let placed: BTreeSet<_> = errors_in(options.messages)
            .filter_map(|it| Some((it.at?, it.text)))
            .collect();
        let (places, texts): (Vec<_>, Vec<_>) = placed.iter().map(|(at, text)| (at, *text)).unzip();
        let found = source.tokens_at(&places).into_iter();
        let mut errors: Vec<_> = found.map(|(index, token)| (token, texts[index])).collect();
        errors.sort_unstable();
        Self {
            source,
            options,
            errors,
        }
    }

    pub fn errors(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.errors.iter().copied()
    }

    /// The tokens that have an error with one of these phrases.
    pub fn refused_with(&self, phrases: &[&str]) -> BTreeSet<usize> {
        let found = self
            .errors()
            .filter(|(_, text)| phrases.iter().any(|it| text.contains(it)));
        found.map(|(at, _)| at).collect()
    }

    pub fn has_error_in(&self, span: Span) -> bool {
        let first = self.errors.partition_point(|(at, _)| *at < span.start);
        self.errors.get(first).is_some_and(|(at, _)| *at < span.end)
    }
}
