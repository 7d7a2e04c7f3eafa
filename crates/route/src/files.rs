//! A project's files, and places in them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Larger files are generated tables, not code.
const MAX_TEXT_BYTES: u64 = 8 << 20;

pub struct Sighting {
    pub file: PathBuf,
    /// From 1 on. None for the file as a whole.
    pub line: Option<usize>,
    pub text: String,
}

impl Sighting {
    pub fn place(&self, root: &Path) -> String {
        let file = self.file.strip_prefix(root).unwrap_or(&self.file).display();
        match self.line {
            Some(line) => format!("{file}:{line}"),
            None => file.to_string(),
        }
    }
}

/// Empty for a file that cannot be read. Its lines end in `\n`.
pub fn text_of(path: &Path) -> String {
    let is_code = |file: std::fs::Metadata| file.is_file() && file.len() <= MAX_TEXT_BYTES;
    if !path.metadata().is_ok_and(is_code) {
        return String::new();
    }
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn has_suffix(path: &Path, suffixes: &[&str]) -> bool {
    path.extension()
        .is_some_and(|suffix| suffixes.iter().any(|it| suffix.eq_ignore_ascii_case(it)))
}

#[derive(Default)]
pub struct Files {
    by_name: BTreeMap<OsString, Vec<PathBuf>>,
}

impl Files {
    /// Without hidden folders and Python environments.
    pub fn below(root: &Path) -> Self {
        let is_own = |entry: &walkdir::DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_environment =
                entry.file_type().is_dir() && entry.path().join("pyvenv.cfg").exists();
            entry.depth() == 0 || !(is_hidden || is_environment)
        };
        let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
        let mut files = Self::default();
        for entry in entries.filter_entry(is_own).flatten() {
            if !entry.file_type().is_dir() {
                let namesakes = files.by_name.entry(entry.file_name().into()).or_default();
                namesakes.push(entry.into_path());
            }
        }
        files
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_name.values().flatten()
    }

    pub fn ending_in(&self, tail: &Path) -> impl Iterator<Item = &PathBuf> {
        let namesakes = tail.file_name().and_then(|name| self.by_name.get(name));
        let namesakes = namesakes.into_iter().flatten();
        namesakes.filter(move |path| path.ends_with(tail))
    }
}
