//! Paths as text, since a compiler's arguments and its lists of headers are text. Each is an
//! `os_text`, and needs `os` on its way to the system.

use crate::os_text::{self, os};
use std::path::Path;

fn text(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().into_owned()
}

pub fn join(folder: &str, name: &str) -> String {
    text(Path::new(folder).join(name))
}

/// The folder, which is empty for a bare name, and the last name.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => ("", path),
    }
}

pub fn folder(path: &str) -> &str {
    split(path).0
}

pub fn name(path: &str) -> &str {
    split(path).1
}

pub fn with_extension(path: &str, extension: &str) -> String {
    text(Path::new(path).with_extension(extension))
}

pub fn is_file(path: &str) -> bool {
    os(path).is_file()
}

pub fn exists(path: &str) -> bool {
    os(path).exists()
}

/// Without `.` and `..`, whatever links there are.
pub fn normalized(path: &str) -> String {
    text(path_clean::clean(path))
}

pub fn current_folder() -> String {
    os_text::of(std::env::current_dir().unwrap_or_default())
}

pub fn absolute(path: &str) -> String {
    if path.starts_with('/') {
        return normalized(path);
    }
    normalized(&join(&current_folder(), path))
}

/// With its links resolved, as far as it exists.
pub fn real(path: &str) -> String {
    let path = if path.is_empty() { "." } else { path };
    match (std::fs::canonicalize(os(path)), path) {
        (Ok(real), _) => os_text::of(real),
        (Err(_), "." | "/") => path.into(),
        (Err(_), _) => {
            let (folder, name) = split(path);
            normalized(&join(&real(folder), name))
        }
    }
}

pub fn relative(path: &str, start: &str) -> String {
    let way = pathdiff::diff_paths(absolute(path), absolute(start));
    normalized(&text(way.unwrap_or_else(|| path.into())))
}

/// Whether it is the folder or lies below it, by their spelling alone.
pub fn starts_in(path: &str, folder: &str) -> bool {
    let rest = path.strip_prefix(folder);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether it leads into one of the folders, which are given by their real paths.
pub fn is_within(path: &str, folders: &[String]) -> bool {
    if folders.is_empty() {
        return false;
    }
    let real = real(path);
    folders.iter().any(|folder| starts_in(&real, folder))
}

/// The folders in the value of a variable such as CPATH.
pub fn listed(value: &str) -> impl Iterator<Item = &str> {
    value.split(':').filter(|entry| !entry.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn within_follows_links_and_takes_whole_names() {
        let scratch = tempfile::tempdir().unwrap();
        let top = real(&text(scratch.path()));
        let (inner, link) = (join(&top, "inner"), join(&top, "link"));
        std::fs::create_dir(&inner).unwrap();
        std::os::unix::fs::symlink(&inner, &link).unwrap();
        let folders = [inner.clone()];
        for path in [&inner, &link, &format!("{link}/below/it/")] {
            assert!(is_within(path, &folders), "{path}");
        }
        for path in [&format!("{inner}2"), &format!("{inner}/.."), &top] {
            assert!(!is_within(path, &folders), "{path}");
        }
    }

    #[test]
    fn a_relative_path_climbs_where_it_must() {
        assert_eq!(relative("/a/b/c", "/a"), "b/c");
        assert_eq!(relative("/a/b", "/a/c/"), "../b");
        assert_eq!(relative("/a", "/a"), ".");
    }
}
