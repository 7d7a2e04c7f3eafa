//! A bundle, format 1: a tar file with all that some builds need, and last a manifest with each
//! member's hash.

mod read;
mod recipe;
mod write;

pub use read::{Bundle, is_bundle};
pub use write::write;

use crate::model::{PackageRequest, Shim};
use crate::sandbox::ImageFormat;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The first member, which is empty. It tells a bundle from a source archive.
const MARKER: &str = "dcuforge-bundle";
const MANIFEST: &str = "manifest.json";
const MANIFEST_HASH: &str = "manifest.sha256";
const IMAGE: &str = "image.tar";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    /// Those to build for, unless others are named.
    targets: Vec<String>,
    toolchain: BundledToolchain,
    /// Each one's source is the member that `source.origin` names, patched already.
    recipes: Vec<recipe::BundledRecipe>,
    /// Those that the recipes name.
    shims: BTreeMap<String, Shim>,
    /// Each request with its member.
    packages: Vec<(PackageRequest, String)>,
    /// By member.
    sha256: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct BundledToolchain {
    name: String,
    /// None for the host's own.
    image: Option<String>,
    scripts: Vec<String>,
    /// Set if the bundle holds the image.
    image_format: Option<ImageFormat>,
}
