//! The two ways in which a project is built. A lock stores `Route`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// The build script sees a CUDA torch and our toolkit. No hipify runs.
    Cuda,
    /// It sees the ROCm torch that is there.
    Hip,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ChosenRoute {
    pub name: Route,
    /// It follows "because".
    pub reason: String,
}
