//! What a shell does for its programs, where the launcher stands in for one.

use crate::os_text::{self, os};
use crate::paths;
use anyhow::Result;
use std::io::{ErrorKind, Write};

pub const EXIT_NOT_FOUND: u8 = 127;

/// A reader that has seen enough, as `head` does, is no error.
pub fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(output.as_ref()).and(stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value)? + "\n")
}

/// As a shell reads them. shlex would also quote each flag that has a `=`.
pub fn shell_words(words: &[&str]) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_@%+=:,./-".contains(it);
    let quoted = |word: &&str| {
        if !word.is_empty() && word.chars().all(is_plain) {
            return word.to_string();
        }
        format!("'{}'", word.replace('\'', r#"'"'"'"#))
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

pub fn search_path() -> Vec<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = os_text::of(path);
    path.split(':').map(String::from).collect()
}

pub fn find_on_path(program: &str) -> Option<String> {
    find_in(&search_path(), program)
}

pub fn find_in(folders: &[String], program: &str) -> Option<String> {
    let found = which::which_in(
        os(program),
        Some(os(folders.join(":"))),
        os(paths::current_folder()),
    )
    .ok()?;
    Some(os_text::of(found))
}
