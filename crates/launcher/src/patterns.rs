//! The launcher's own regular expressions. Each is compiled anew for every compile that needs it,
//! so they are over bytes: Unicode's classes would take milliseconds.

use regex::bytes::{Regex, RegexBuilder};
use std::sync::OnceLock;

pub struct Lazy {
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

impl Lazy {
    pub const fn new(pattern: &'static str) -> Self {
        let compiled = OnceLock::new();
        Self { pattern, compiled }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.is_match(text.as_bytes())
    }
}

impl std::ops::Deref for Lazy {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        let compile = || RegexBuilder::new(self.pattern).unicode(false).build();
        self.compiled.get_or_init(|| compile().expect("valid"))
    }
}

pub fn starts_with_any(text: &str, prefixes: &[impl AsRef<str>]) -> bool {
    prefixes.iter().any(|it| text.starts_with(it.as_ref()))
}

/// The identifiers of C in a text.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
        .map(|word| word.trim_start_matches(|it: char| it.is_ascii_digit()))
        .filter(|word| !word.is_empty())
}
