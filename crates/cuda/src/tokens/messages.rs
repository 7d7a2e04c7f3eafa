//! Reads the compiler's errors.

use std::sync::LazyLock;

use regex::Regex;

use crate::Location;

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(\S.*?):([0-9]+):([0-9]+): |[^\s|]+: )?(?:fatal )?error: (.*)").unwrap()
});

pub struct Error<'a> {
    pub at: Option<Location>,
    pub text: &'a str,
}

pub fn errors_in(messages: &str) -> impl Iterator<Item = Error<'_>> {
    messages.lines().filter_map(|line| {
        let parts = ERROR.captures(line)?;
        let at = || {
            Some(Location {
                file: parts.get(1)?.as_str().to_owned(),
                line: parts[2].parse().ok()?,
                column: parts[3].parse().ok()?,
            })
        };
        Some(Error {
            at: at(),
            text: parts.get(4)?.as_str(),
        })
    })
}
