//! Fetched files by their SHA-256, and what each request last led to.

use crate::error::{Cause, Error, Result};
use crate::system::scratch::{cached_json, publish_copy, save_json};
use crate::system::{digest, folders, name_of};
use serde::{Serialize, de::DeserializeOwned};
use std::path::{Path, PathBuf};

fn content_path(sha256: &str) -> PathBuf {
    folders::cache().join("store/sha256").join(sha256)
}

fn name_path(request: &impl Serialize) -> PathBuf {
    folders::cache()
        .join("store/names")
        .join(digest::key(request))
}

/// A damaged entry counts as absent, so it is fetched again.
pub fn by_hash(sha256: &str) -> Option<PathBuf> {
    let path = content_path(sha256);
    let is_intact = path.is_file() && digest::of_file(&path).is_ok_and(|it| it == sha256);
    is_intact.then_some(path)
}

pub fn recall<T: DeserializeOwned>(request: &impl Serialize) -> Option<T> {
    cached_json(&name_path(request))
}

pub fn remember(request: &impl Serialize, answer: &impl Serialize) -> Result<()> {
    save_json(&name_path(request), answer)
}

pub fn by_name(request: &impl Serialize) -> Option<PathBuf> {
    by_hash(&recall::<String>(request)?)
}

pub fn add_content(file: &Path) -> Result<PathBuf> {
    let path = content_path(&digest::of_file(file)?);
    publish_copy(file, &path)?;
    Ok(path)
}

pub fn add(request: &impl Serialize, file: &Path) -> Result<PathBuf> {
    let path = add_content(file)?;
    remember(request, &name_of(&path))?;
    Ok(path)
}

pub fn not_fetched(what: &dyn std::fmt::Display) -> Error {
    Error::environment(format!("--offline was given, and the cache lacks {what}"))
        .because(Cause::NotFetched(what.to_string()))
        .hint(
            "run `dcuforge fetch` with the same arguments where there is a network, or bring a \
             `dcuforge bundle`.",
        )
}
