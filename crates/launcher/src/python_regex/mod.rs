//! Python's regular expressions, which users' rules and locks hold, with the meaning of `re`.
//!
//! A pattern is parsed here, and written out again for fancy-regex. That is put off until a subject
//! has the pattern's literal text, so most patterns of a compile cost only their parsing.

mod parse;
mod syntax;
mod template;
#[cfg(test)]
mod tests;
mod translate;

use anyhow::{Context, Result, anyhow};
use fancy_regex::{BytesMode, Regex, RegexBuilder};
use std::sync::OnceLock;
use syntax::{Kind, Parsed};
use template::Template;
use translate::Alphabet;

/// As `re.compile` of a `str`.
pub struct Pattern {
    source: String,
    parsed: Parsed,
    search: TextEngines,
    full_match: TextEngines,
}

/// Unicode's classes take milliseconds to compile, so only a subject that needs them gets them.
#[derive(Default)]
struct TextEngines {
    ascii: Engine,
    unicode: Engine,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self> {
        Ok(Self {
            source: source.into(),
            parsed: parse::parse(source, Kind::Text).with_context(|| format!("`{source}`"))?,
            search: TextEngines::default(),
            full_match: TextEngines::default(),
        })
    }

    /// As `re.search`.
    pub fn is_match(&self, subject: &str) -> Result<bool> {
        self.try_on(subject, Extent::Anywhere, |regex| {
            Ok(regex.is_match(subject)?)
        })
    }

    /// As `re.fullmatch`.
    pub fn is_full_match(&self, subject: &str) -> Result<bool> {
        self.try_on(subject, Extent::Whole, |regex| Ok(regex.is_match(subject)?))
    }

    /// As `re.fullmatch`, and then `Match.expand`.
    pub fn expand_full_match(&self, subject: &str, template: &str) -> Result<Option<String>> {
        self.try_on(subject, Extent::Whole, |regex| {
            let Some(captures) = regex.captures(subject.as_bytes())? else {
                return Ok(None);
            };
            let mut expanded = Vec::new();
            Template::new(template, &self.parsed)?.expand(&captures, &mut expanded);
            Ok(Some(String::from_utf8(expanded)?))
        })
    }

    /// Refuses a replacement that `re.sub` would refuse for this pattern.
    pub fn check_template(&self, template: &str) -> Result<()> {
        Template::new(template, &self.parsed)
            .with_context(|| format!("`{}` with `{template}`", self.source))?;
        Ok(())
    }

    /// The default stands for no match.
    fn try_on<Found: Default>(
        &self,
        subject: &str,
        extent: Extent,
        find: impl FnOnce(&Regex) -> Result<Found>,
    ) -> Result<Found> {
        if !self.parsed.root.may_match(subject.as_bytes(), Kind::Text) {
            return Ok(Found::default());
        }
        let engines = match extent {
            Extent::Whole => &self.full_match,
            _ => &self.search,
        };
        let regex = if subject.is_ascii() {
            engines.ascii.get(&self.parsed, Alphabet::Ascii, extent)
        } else {
            engines.unicode.get(&self.parsed, Alphabet::Unicode, extent)
        };
        regex
            .and_then(find)
            .with_context(|| format!("`{}`", self.source))
    }
}

/// As `re.compile(source.encode())`: its classes are ASCII's, and a subject may be in any encoding.
pub struct BytesPattern {
    source: String,
    parsed: Parsed,
    search: Engine,
    after_empty_match: Engine,
}

impl BytesPattern {
    pub fn new(source: &str) -> Result<Self> {
        Ok(Self {
            source: source.into(),
            parsed: parse::parse(source, Kind::Bytes).with_context(|| format!("`{source}`"))?,
            search: Engine::default(),
            after_empty_match: Engine::default(),
        })
    }

    /// As `re.sub` since Python 3.7.
    pub fn replace_all(&self, subject: &[u8], template: &str) -> Result<Vec<u8>> {
        Template::new(template, &self.parsed)
            .and_then(|template| self.substitute(subject, &template))
            .with_context(|| format!("`{}` with `{template}`", self.source))
    }

    fn substitute(&self, subject: &[u8], template: &Template) -> Result<Vec<u8>> {
        if !self.parsed.root.may_match(subject, Kind::Bytes) {
            return Ok(subject.into());
        }
        let mut replaced = Vec::with_capacity(subject.len());
        let mut position = 0;
        let mut last_was_empty = false;
        loop {
            let (engine, extent) = if last_was_empty {
                (&self.after_empty_match, Extent::Advancing)
            } else {
                (&self.search, Extent::Anywhere)
            };
            let regex = engine.get(&self.parsed, Alphabet::Bytes, extent)?;
            let Some(captures) = regex.captures_from_pos(subject, position)? else {
                break;
            };
            let found = captures.get(0).context("a match has no extent")?.range();
            replaced.extend_from_slice(&subject[position..found.start]);
            template.expand(&captures, &mut replaced);
            position = found.end;
            last_was_empty = found.is_empty();
        }
        replaced.extend_from_slice(&subject[position..]);
        Ok(replaced)
    }
}

/// Where a match must lie.
#[derive(Clone, Copy)]
enum Extent {
    Anywhere,
    Whole,
    /// It must end after the search's start.
    Advancing,
}

/// One translation of a pattern, compiled at its first use.
#[derive(Default)]
struct Engine(OnceLock<Result<Regex, fancy_regex::Error>>);

impl Engine {
    fn get(&self, parsed: &Parsed, alphabet: Alphabet, extent: Extent) -> Result<&Regex> {
        let compiled = self.0.get_or_init(|| compile(parsed, alphabet, extent));
        compiled
            .as_ref()
            .map_err(|error| anyhow!("dcuforge cannot match this as Python does: {error}"))
    }
}

fn compile(parsed: &Parsed, alphabet: Alphabet, extent: Extent) -> fancy_regex::Result<Regex> {
    let body = translate::translate(&parsed.root, alphabet);
    let whole = match extent {
        Extent::Anywhere => body,
        Extent::Whole => format!(r"\A(?:{body})\z"),
        Extent::Advancing => format!(r"(?:{body})(?!\G)"),
    };
    let mode = match alphabet {
        Alphabet::Unicode => BytesMode::Unicode,
        Alphabet::Ascii | Alphabet::Bytes => BytesMode::Ascii,
    };
    RegexBuilder::new(&whole)
        .bytes_mode(mode)
        // Python has no limit, and each byte that a search passes counts against this one.
        .backtrack_limit(usize::MAX)
        // Its rewrites of nested repeats change what groups capture.
        .optimize(false)
        .build()
}
