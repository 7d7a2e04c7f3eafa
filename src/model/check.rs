//! The outcome of one check of an artifact.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Clone, Serialize, Deserialize)]
pub struct Check {
    pub name: Cow<'static, str>,
    pub result: Verdict,
    pub detail: String,
}

impl Check {
    pub fn of_gpu_code(result: Verdict, detail: String) -> Self {
        Self {
            name: "gpu-code".into(),
            result,
            detail,
        }
    }
}

/// Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Unknown,
    Fail,
}
