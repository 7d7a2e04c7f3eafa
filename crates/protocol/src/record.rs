//! The launcher's record of one compiler call.

use crate::Env;
use serde::{Deserialize, Serialize};

/// Below a sandbox's root. It has a JSON file for each call of the last attempt.
pub const RECORDS: &str = "calls";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// The call as it came, without the fixes.
    pub command: Vec<String>,
    pub folder: String,
    pub env: Env,
    /// None for a link.
    pub source: Option<String>,
    pub hip: bool,
    /// Set if the hook's pool ran it.
    pub place_in_pool: Option<u32>,
    /// Those that a HIP compile read.
    pub headers: Vec<String>,
    pub output: String,
    pub status: u8,
    pub way: Way,
    /// A digest of all that it depended on, if the cache knows that.
    pub inputs: Option<String>,
    pub seconds: f64,
    /// One for each source in which the CUDA layer took part.
    pub cuda: Vec<Ported>,
}

/// How the launcher came by an object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    #[default]
    Compiled,
    /// Compiled with precompiled headers.
    Precompiled,
    Reused,
}

/// What the CUDA layer did to a source.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ported {
    /// None if the source has no use for a warp's width.
    pub lanes: Option<Width>,
    /// The source and its own headers.
    pub files: Vec<String>,
    /// The statements of inline PTX that were translated.
    pub ptx: Vec<Place>,
    /// Where it asks for tensor cores.
    pub matrices: Vec<Place>,
    /// The kernels whose lanes take turns, each with the cause and the cost.
    pub turn_takers: Vec<Place>,
}

/// Of a warp.
#[derive(Clone, Serialize, Deserialize)]
pub struct Width {
    pub width: u32,
    pub reason: String,
}

/// A line of a source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub text: String,
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}: {}", self.file, self.line, self.text)
    }
}
