//! A regular expression in a rule, with `{phrase:X}` spelt out, checked as the file is read.

use regex::bytes::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static PHRASES: LazyLock<BTreeMap<String, Vec<(String, String)>>> =
    LazyLock::new(|| toml::from_str(include_str!("phrases.toml")).expect("valid"));

/// Classes such as `\w` are ASCII: that keeps matching fast on any text.
#[derive(Clone, Debug)]
pub struct Pattern(Regex);

fn expand(pattern: &str) -> Result<String, String> {
    let mut expanded = pattern.to_string();
    let mut groups = 0..;
    for (phrase, wordings) in PHRASES.iter() {
        let opening = format!("{{{phrase}:");
        while let Some(start) = expanded.find(&opening) {
            let inner = start + opening.len();
            let mut depth = 1;
            let length = expanded[inner..].find(|character| {
                depth += i32::from(character == '{') - i32::from(character == '}');
                depth == 0
            });
            let end = inner + length.ok_or(format!("`{opening}` is not closed"))?;
            let subject = &expanded[inner..end];
            if subject.contains(&opening) {
                return Err(format!("`{opening}` cannot hold itself"));
            }
            let wordings = wordings.iter().zip(&mut groups);
            let forms: Vec<_> =
                wordings.map(|((before, after), group)| format!("{before}(?<name{group}>{subject}){after}")).collect();
            expanded.replace_range(start..=end, &format!("(?:{})", forms.join("|")));
        }
    }
    Ok(expanded)
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text.as_bytes())
    }

    /// Each named group with what it caught; None if the pattern does not match.
    pub fn groups_in(&self, text: &str) -> Option<Vec<(&str, String)>> {
        let captures = self.0.captures(text.as_bytes())?;
        let caught = |name| Some((name, String::from_utf8_lossy(captures.name(name)?.as_bytes()).into()));
        Some(self.0.capture_names().flatten().filter_map(caught).collect())
    }

    /// What a group whose name begins with `name` caught.
    pub fn name_in(&self, text: &str) -> Option<String> {
        let captures = self.0.captures(text.as_bytes())?;
        let mut groups = self.0.capture_names().flatten().filter(|group| group.starts_with("name"));
        Some(String::from_utf8_lossy(groups.find_map(|group| captures.name(group))?.as_bytes()).into())
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pattern = expand(&String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        RegexBuilder::new(&pattern).unicode(false).build().map(Self).map_err(de::Error::custom)
    }
}
