//! The CUDA layer as a lock holds it: whole, so that any later release translates a source in the same way.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CudaLayer {
    /// What `--lanes` said.
    pub lanes: Option<u32>,
    /// Those of the folder cuda-layer/.
    pub files: BTreeMap<String, String>,
}
