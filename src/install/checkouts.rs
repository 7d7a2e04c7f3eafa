//! The user's folders that pip builds. setuptools writes into them, in the trial too.

use super::journal::{Batch, Tool};
use crate::model::UrlText;
use crate::recipe::without_extras;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The folder that a line for pip names.
fn folder_of(line: &str) -> Option<PathBuf> {
    let place = without_extras(line.strip_prefix("-e ").unwrap_or(line)).0;
    let path = if place.starts_with('/') {
        place.into()
    } else {
        url::Url::parse(place).ok()?.to_file_path().ok()?
    };
    Some(path).filter(|it: &PathBuf| {
        it.is_dir() && (place.starts_with('/') || place.starts_with("file:"))
    })
}

/// A checkout may also hold a data set, which is too large to walk.
fn may_hold_packages(entry: &DirEntry) -> bool {
    let is_usual = entry.depth() == 1
        && ["src", "lib", "python"]
            .iter()
            .any(|it| entry.file_name() == *it);
    entry.file_type().is_dir()
        && (entry.depth() == 0 || is_usual || entry.path().join("__init__.py").exists())
}

/// The metadata and the libraries that an earlier build has left in a folder.
fn products_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let products = paths.filter(|path| {
        path.extension()
            .is_some_and(|it| it == "egg-info" || it == "so")
    });
    products
        .flat_map(WalkDir::new)
        .flatten()
        .map(DirEntry::into_path)
}

pub fn changed_by_pip(lines: &[UrlText]) -> Batch {
    let mut batch = Batch::default();
    for checkout in lines.iter().filter_map(|line| folder_of(line.exposed())) {
        for folder in WalkDir::new(checkout)
            .into_iter()
            .filter_entry(may_hold_packages)
            .flatten()
        {
            batch
                .files
                .extend(products_in(folder.path()).map(|file| (file, None)));
            batch.folders.push((folder.into_path(), Tool::Setuptools));
        }
    }
    batch
}
