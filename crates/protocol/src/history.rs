//! What a build may learn of its source's git history. Locks store it, so its keys never change.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// By the folder of each repository, submodules too.
pub type Histories = BTreeMap<String, History>;

#[derive(Clone, Serialize, Deserialize)]
pub struct History {
    pub commit: String,
    /// As `git describe --tags --long` gives it; None without a tag.
    pub describe: Option<String>,
    pub commits: String,
    /// Of the commit, in ISO 8601.
    pub date: String,
    pub is_dirty: bool,
}
