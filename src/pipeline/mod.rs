//! One recipe's way from its source to a checked artifact. stages.rs has that way from end to end.
//!
//! A stage uses only the stages before it, and the files beside this one.

mod builder;
mod caches;
pub mod check;
mod claims;
pub mod compile;
pub mod key;
mod options;
pub mod prepare;
pub mod publish;
mod setup_log;
mod stages;

pub use builder::Builder;
pub use caches::trim_cache_folder;
pub use claims::{SharedClaims, claim};
pub use options::{Locked, MAX_ATTEMPTS, Options, Recorder, must_be_folder};
pub use prepare::Built;
pub use stages::{build, cached_artifact};
