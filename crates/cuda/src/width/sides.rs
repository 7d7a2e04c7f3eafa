//! The preprocessor's flags for the two readings of a source: as ROCm compiles it, and as CUDA
//! would.

use super::signs::{Pattern, any_of};
use std::sync::LazyLock;

/// Foreign headers are left out, and one that is missing is no error.
pub const LISTING_FLAGS: [&str; 17] = [
    "-E",
    "-dD",
    "-dI",
    "-w",
    "-ferror-limit=0",
    "-std=c++17",
    "--cuda-device-only",
    "-nogpuinc",
    "-nogpulib",
    "-nostdinc",
    "-MD",
    "-MF",
    "/dev/null",
    "-Xclang",
    "-MG",
    "-x",
    "hip",
];

/// torch passes them.
const OF_PLATFORM: [&str; 3] = ["USE_ROCM", "__HIP_PLATFORM_AMD__", "__HIP_PLATFORM_HCC__"];
const OF_HIPCC: [&str; 11] = [
    "__HIP__",
    "__HIPCC__",
    "__HIP_DEVICE_COMPILE__",
    "__AMD__",
    "__AMDGCN__",
    "__AMDGPU__",
    "__AMDGCN_WAVEFRONT_SIZE",
    "__AMDGCN_WAVEFRONT_SIZE__",
    "__GFX9__",
    "__GFX10__",
    "__GFX11__",
];
/// By the toolkit, or by the usual setup.py.
const OF_CUDA: [&str; 4] = [
    "CUDA_VERSION=12040",
    "CUDART_VERSION=12040",
    "USE_CUDA",
    "WITH_CUDA",
];
const OF_NVCC: [&str; 3] = ["__CUDACC__", "__NVCC__", "__CUDA_ARCH__=900"];

/// A switch may come from the script's branch for ROCm, unless it names CUDA. A size is kept.
static FOR_BOTH: Pattern = LazyLock::new(|| any_of(&[r"^-D\w*CUDA", r"=(?:[^1]|1.)", "^-U"]));
static NAMES_ROCM: Pattern =
    LazyLock::new(|| any_of(&[r"^-D\w*(?:ROCM|HIP|HCC|AMD|DCU|DTK|GFX|HYGON)"]));

/// One source, before hipify.
pub struct Sides<'a> {
    /// Its `-D` and `-U` flags, each in one word.
    pub macros: &'a [String],
    /// Otherwise the host's compiler compiles it.
    pub is_for_hipcc: bool,
    /// Such as `gfx906`.
    pub target: &'a str,
}

fn flags(prefix: &str, names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("{prefix}{name}")).collect()
}

impl Sides<'_> {
    fn without_hipcc(&self) -> Vec<String> {
        let of_target = format!("-U__{}__", self.target);
        [flags("-U", &OF_HIPCC), vec![of_target]].concat()
    }

    pub fn for_rocm(&self) -> Vec<String> {
        let of_compiler = match self.is_for_hipcc {
            // hipify makes __HIPCC__ of it.
            true => flags("-D", &["__CUDACC__"]),
            false => self.without_hipcc(),
        };
        // Any of torch's headers brings it.
        let version = flags("-include", &["hip/hip_version.h"]);
        let platform = flags("-D", &OF_PLATFORM);
        [platform, of_compiler, version, self.macros.into()].concat()
    }

    pub fn for_cuda(&self) -> Vec<String> {
        let is_for_both =
            |it: &&String| FOR_BOTH.is_match(it.as_bytes()) && !NAMES_ROCM.is_match(it.as_bytes());
        let of_compiler: &[_] = if self.is_for_hipcc { &OF_NVCC } else { &[] };
        [
            self.without_hipcc(),
            flags("-U", &OF_PLATFORM),
            flags("-D", &OF_CUDA),
            flags("-D", of_compiler),
            self.macros.iter().filter(is_for_both).cloned().collect(),
        ]
        .concat()
    }
}
