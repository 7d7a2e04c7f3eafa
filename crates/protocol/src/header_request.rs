//! What a launcher asks dcuforge to put into the cache that all packages share.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Below a sandbox's root. A request is a file there, and the folder lasts while dcuforge answers.
pub const REQUESTS: &str = "precompiled/requests";
/// The exit code of `fill` for headers that do not compile.
pub const EXIT_NOT_COMPILING: u8 = 3;
pub const INCLUDE_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];
/// The CUDA layer's one flag for clang's front end. Unlike others, it reads and writes no file.
pub const NO_NOUNDEF: [&str; 2] = ["-Xclang", "-no-enable-noundef-analysis"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wanted {
    /// The files, names and macros of the headers.
    Survey,
    /// The precompiled headers.
    Headers,
    /// The object with pybind11's large functions.
    Core,
}

#[derive(Serialize, Deserialize)]
pub struct HeaderRequest {
    pub wanted: Wanted,
    /// What the launcher will look under. It is a digest of the rest, and of the toolchain.
    pub key: String,
    pub compiler: String,
    /// Each with its value, where that is a word of its own.
    pub flags: Vec<Vec<String>>,
    /// By the variable that lists them.
    pub folders: BTreeMap<String, Vec<String>>,
    /// SOURCE_DATE_EPOCH.
    pub date: Option<String>,
    pub includes: Vec<String>,
}
