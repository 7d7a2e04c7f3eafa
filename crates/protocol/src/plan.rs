//! All that dcuforge has decided for one attempt or trial. A sandbox has it in `plan.json`.

use crate::{Edit, Env, FlagChange, Histories, Route};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The copy of the source that is edited and built.
    pub tree: String,
    /// The toolchain's interpreter, and its `sys.base_prefix`.
    pub python: String,
    pub python_prefix: String,
    /// The real HIP root. It is empty for a toolchain that has none.
    pub root: String,
    /// The root that the steps see. Its `hipcc` leads to the launcher.
    pub shadow: String,
    /// Whether the steps install into the prefix, and leave no wheel.
    pub archive: bool,
    /// What the real compiler gets in place of the shadow. None unsets a variable.
    pub root_variables: BTreeMap<String, Option<String>>,
    pub takes_cuid: bool,
    /// They go on CPATH: after the project's own folders, and before the toolchain's.
    pub overlays: Vec<String>,
    /// For C++ and HIP compiles, ahead of their own.
    pub leading_flags: Vec<String>,
    pub hidden_includes: Vec<String>,
    pub flags: Vec<FlagChange>,
    pub edits: Vec<Edit>,
    /// Files that hipify skips, and must translate.
    pub translated: Vec<String>,
    /// Folders that hipify must skip.
    pub untranslated: Vec<String>,
    pub targets: Vec<Target>,
    pub histories: Histories,
    pub env: Env,
    pub jobs: u32,
    /// The host's folders that a user's command has in its container.
    pub mounted: Vec<String>,
    /// The package's own folder of objects and precompiled headers.
    pub cache: Option<String>,
    /// The folder of the precompiled headers that all packages share.
    pub shared_cache: Option<String>,
    /// With no container, nothing can keep a build from writing to the shared cache. Otherwise the
    /// launcher must ask dcuforge.
    pub fills_shared_cache: bool,
    /// The limit of each cache.
    pub cache_bytes: u64,
    /// What tells this toolchain's entries in a cache from another's.
    pub toolchain: String,
    /// Set if hipcc's clang is to compile host files.
    pub host_clang: Option<String>,
    /// Whether torch's largest header is read first, and always precompiled. That changes host
    /// code.
    pub torch_first: bool,
    /// None in a user's command that names none. Each of its extensions then has its own.
    pub route: Option<Route>,
    pub cuda_layer: Option<CudaLayer>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    /// With its features, as in `gfx906:xnack-`.
    pub id: String,
    pub name: String,
    /// Of a wavefront.
    pub lanes: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CudaLayer {
    /// It has the folders of headers: `include`, `ported` and `torch`.
    pub folder: String,
    /// The vendor's copy of NVIDIA's headers, which CUDA source must not see.
    pub facade: Vec<String>,
    /// What `--lanes` says.
    pub lanes: Option<u32>,
    /// Whether clang takes arguments to be initialised, and has a switch for that.
    pub has_noundef: bool,
    /// What the compiler cannot do of all that the stages ask of it.
    pub lacking_stage: Option<String>,
}

/// With a compute capability such as `900`, it makes a call of hipcc a compile of CUDA source.
pub const CUDA_FLAG: &str = "-DDCUFORGE_CUDA_ARCH=";
/// With a warp's width, it makes a call of hipcc a compile of source that hipify has ported.
pub const PORTED_FLAG: &str = "-DDCUFORGE_PORTED=";
/// In the environment of such a call: why its extension has that width.
pub const WIDTH_REASON: &str = "DCUFORGE_WIDTH_REASON";
/// Below a sandbox's root. It is `CUDA_HOME`.
pub const TOOLKIT: &str = "cuda";
/// Where a container has the toolkit too.
pub const USUAL_TOOLKIT: &str = "/usr/local/cuda";
