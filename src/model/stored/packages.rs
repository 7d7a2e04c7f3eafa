//! What the store and bundles know a recipe's fetched packages by.

use crate::model::UrlText;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct PackageRequest {
    /// What the toolchain has already.
    pub installed: String,
    pub os: Vec<String>,
    /// Arguments for `pip install`.
    pub python: Vec<UrlText>,
}
