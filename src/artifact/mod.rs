//! Wheels and the GPU code in them: reading, judging, packing, comparing, indexing.

mod audit;
mod bundle;
mod code_object;
mod compare;
mod fitness;
mod index;
mod inspect;
mod library;
mod lock;
mod processor;
mod sbom;
#[cfg(test)]
mod tests;
mod wheel;

pub use audit::gpu_code;
pub use code_object::Kernel;
pub use compare::{Difference, differences};
pub use fitness::fitness;
pub use index::write_index;
pub use inspect::{Inspection, inspect};
pub use library::Library;
pub use lock::{Lock, LockedPackages, LockedRecipe, LockedSource, without_secrets};
pub use wheel::Wheel;

use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A parser's result: the error says what is wrong with the bytes.
type Parsed<T> = Result<T, String>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub name: Cow<'static, str>,
    pub result: Verdict,
    pub detail: String,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Unknown,
    Fail,
}
