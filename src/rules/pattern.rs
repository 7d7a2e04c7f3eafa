//! A regular expression in a rule, with `{phrase:X}` spelt out, checked as the file is read.

use crate::error::{self, Error};
use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

static PHRASES: LazyLock<BTreeMap<String, Vec<(String, String)>>> =
    LazyLock::new(|| toml::from_str(include_str!("phrases.toml")).expect("valid"));

/// Classes such as `\w` are ASCII: that keeps matching fast on any text.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    /// Most patterns are not used in a run, and compiling all would slow every command.
    compiled: OnceLock<Regex>,
}

fn builder(text: &str) -> RegexBuilder {
    let mut builder = RegexBuilder::new(text);
    builder.unicode(false);
    builder
}

/// Where the brace closes that was opened before `text`.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    for (at, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 1 => return Some(at),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

fn expand(pattern: &str) -> Result<String, String> {
    let mut expanded = pattern.to_string();
    let mut groups = 0..;
    for (phrase, wordings) in PHRASES.iter() {
        let opening = format!("{{{phrase}:");
        while let Some(start) = expanded.find(&opening) {
            let inner = start + opening.len();
            let length = closing_brace(&expanded[inner..]);
            let end = inner + length.ok_or(format!("`{opening}` is not closed"))?;
            let subject = &expanded[inner..end];
            if subject.contains(&opening) {
                return Err(format!("`{opening}` cannot hold itself"));
            }
            let wordings = wordings.iter().zip(&mut groups);
            let forms: Vec<_> = wordings
                .map(|((before, after), group)| format!("{before}(?<name{group}>{subject}){after}"))
                .collect();
            expanded.replace_range(start..=end, &format!("(?:{})", forms.join("|")));
        }
    }
    Ok(expanded)
}

impl Pattern {
    fn checked(text: String) -> Result<Self, String> {
        // Only a counted repetition can make it far larger than its text, and only compiling shows
        // that.
        let is_count = |it: &str| it.trim_start().starts_with(|it: char| it.is_ascii_digit());
        if text.split('{').skip(1).any(is_count) {
            let regex = builder(&text).build().map_err(|error| error.to_string())?;
            let compiled = OnceLock::from(regex);
            return Ok(Self { text, compiled });
        }
        let mut parser = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build();
        parser.parse(&text).map_err(|error| error.to_string())?;
        Ok(Self {
            text,
            compiled: OnceLock::new(),
        })
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            builder(&self.text)
                .size_limit(usize::MAX)
                .build()
                .expect("it has been parsed")
        })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text.as_bytes())
    }

    /// Each named group with what it caught; None if the pattern does not match.
    pub fn groups_in(&self, text: &str) -> Option<Vec<(&str, String)>> {
        let captures = self.regex().captures(text.as_bytes())?;
        let mut groups = Vec::new();
        for name in self.regex().capture_names().flatten() {
            if let Some(caught) = captures.name(name) {
                groups.push((name, String::from_utf8_lossy(caught.as_bytes()).into()));
            }
        }
        Some(groups)
    }

    /// What a group whose name begins with `name` caught.
    pub fn name_in(&self, text: &str) -> Option<String> {
        let mut groups = self.groups_in(text)?.into_iter();
        let (_, caught) = groups.find(|(group, _)| group.starts_with("name"))?;
        Some(caught)
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern = expand(&String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        Self::checked(pattern).map_err(de::Error::custom)
    }
}

/// The places in the set of the patterns that match the line.
pub(super) fn matches_in(set: &RegexSet, line: &str) -> impl Iterator<Item = usize> + use<> {
    // Most lines match none, and that is far quicker to tell.
    let has_any = set.is_match(line.as_bytes());
    let matches = has_any.then(|| set.matches(line.as_bytes()));
    matches.into_iter().flatten()
}

/// With each group's text in the place of its `${name}`.
pub(super) fn filled(template: &str, groups: &[(&str, String)]) -> String {
    let mut text = template.to_string();
    for (name, caught) in groups {
        text = text.replace(&format!("${{{name}}}"), caught);
    }
    text
}

pub(super) fn set_of<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> error::Result<RegexSet> {
    let mut builder = RegexSetBuilder::new(patterns.map(Pattern::as_str));
    builder
        .unicode(false)
        .size_limit(32 << 20)
        .dfa_size_limit(16 << 20)
        .build()
        .map_err(|error| {
            Error::usage(format!("the rules are too large together: {error}"))
                .hint("simplify those that you added.")
        })
}

#[test]
fn a_pattern_is_refused_as_it_is_read_and_not_at_its_first_use() {
    for (text, cause) in [
        ("(open", "unclosed group"),
        (r"\p{Han}", "Unicode"),
        ("((a{999}){999}){999}", "size limit"),
    ] {
        assert!(
            Pattern::checked(text.into()).unwrap_err().contains(cause),
            "{text}"
        );
    }
    assert!(
        Pattern::checked(r"错误 \w+ [^a]".into())
            .unwrap()
            .is_match("错误 x é")
    );
}
