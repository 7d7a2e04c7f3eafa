//! One cause of a failure, and the errors that it led to.

use super::{Shortfall, Situation};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: String,
    /// In the log, from 1.
    pub line: u64,
    pub message: String,
    /// An error that two passes or two files repeat counts once.
    pub count: u64,
    pub cause: String,
    pub fix: String,
    /// From the compiled file to the one with the error; empty if the error is in no file.
    pub include_chain: Vec<String>,
    #[serde(default)]
    pub situation: Situation,
    #[serde(skip)]
    pub sightings: Vec<Sighting>,
}

/// One of a finding's errors.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// The same for the same error in another run, even if a fix has moved its header.
    pub id: String,
    /// The error with its notes, excerpt and include chain.
    pub context: String,
    /// Set if dcuforge's own audit saw it, and no log had to tell.
    pub shortfall: Option<Shortfall>,
}

impl Finding {
    /// The include chain without its inner steps: the user's file, the header that led astray, and
    /// where to.
    pub fn short_chain(&self) -> Vec<&str> {
        /// The `include` folder that an absolute path lies in.
        fn library(path: &str) -> Option<&str> {
            let end = path.rfind("/include/")? + "/include/".len();
            path.starts_with('/').then(|| &path[..end])
        }
        let chain: Vec<&str> = self.include_chain.iter().map(String::as_str).collect();
        let [first, .., last] = chain[..] else {
            return Vec::new();
        };
        let entry = chain
            .iter()
            .position(|file| library(file).is_some() && library(file) == library(last));
        let entry = entry.filter(|at| *at > 0).unwrap_or(chain.len() - 1);
        let mut short = vec![first];
        if entry > 1 {
            // The CUDA layer may have a wrapper of the library's header in between.
            let is_wrapper = |file: &str| file.contains("/shims/cuda-layer-");
            let includer = chain[1..entry].iter().rfind(|file| !is_wrapper(file));
            let includer = includer.unwrap_or(&chain[entry - 1]);
            short.push(&includer[library(includer).map_or(0, str::len)..]);
        }
        short.push(chain[entry]);
        short
    }
}
