//! Reads the compiler's errors and their notes.

use std::sync::LazyLock;

use regex::Regex;

use crate::Location;

static MESSAGE: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?:(\S.*?):([0-9]+):([0-9]+): |[^\s|]+: )?";
    Regex::new(&format!("^{place}(?:fatal )?(error|warning|note): (.*)")).unwrap()
});

pub struct Message<'a> {
    pub at: Option<Location>,
    pub text: &'a str,
    pub notes: Vec<Message<'a>>,
}

impl Message<'_> {
    /// Whether it has one of these phrases.
    pub fn says(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|it| self.text.contains(it))
    }
}

pub fn errors_in(messages: &str) -> impl Iterator<Item = Message<'_>> {
    let mut all = messages.lines().filter_map(level_and_message).peekable();
    std::iter::from_fn(move || {
        let (_, mut error) = all.find(|(level, _)| *level == "error")?;
        while let Some((_, note)) = all.next_if(|(level, _)| *level == "note") {
            error.notes.push(note);
        }
        Some(error)
    })
}

fn level_and_message(line: &str) -> Option<(&str, Message<'_>)> {
    let parts = MESSAGE.captures(line)?;
    let at = || {
        Some(Location {
            file: parts.get(1)?.as_str().to_owned(),
            line: parts[2].parse().ok()?,
            column: parts[3].parse().ok()?,
        })
    };
    let message = Message {
        at: at(),
        text: parts.get(5)?.as_str(),
        notes: Vec::new(),
    };
    Some((parts.get(4)?.as_str(), message))
}
