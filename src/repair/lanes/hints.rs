//! What one line of source says of the warp size that it was written for.

use regex::Regex;
use std::sync::LazyLock;

fn any_of(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|")).expect("valid")
}

static CROSSES_LANES: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"__shfl|__ballot|__activemask|__syncwarp|__(?:any|all)(?:_sync)?\s*\("])
});

/// CUDA's mask 0xffffffff is not among them: code that loops over `warpSize` has it too.
static ASSUMES_32: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // `(?i)` lasts to the end of the whole pattern.
        r"(?i)#\s*define\s+\w*warp\w*\s+\(?32u?\b",
        r"\b\w*(?:warp_?(?:size|width|threads|sz)|threads_?per_?warp)\w*\s*[={]\s*32u?\b",
        concat!(
            r"(?:threadIdx\.x|\b\w*(?:tid|thread|lane|idx)\w*|blockDim\.x)\s*\)?\s*",
            r"(?:[%/]\s*32u?|&\s*(?:31u?|0x1fu?)|>>\s*5)\b",
        ),
        r"for\s*\([^;]*=\s*(?:16|32\s*(?:/\s*2|>>\s*1))\s*;[^;]*;[^)]*(?:>>=?\s*1|/=?\s*2)",
        r"for\s*\([^;]*=\s*1\s*;[^;]*(?:<\s*32|<=\s*16)\s*;[^)]*(?:<<=?\s*1|\*=?\s*2)",
        r"\b(?:unsigned(?:\s+int)?|int|uint32_t|uint)\s+\w+\s*=\s*__ballot",
        r"__(?:popc|ffs|clz|brev)\s*\(\s*__ballot",
    ])
});

static ASSUMES_WAVEFRONT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(?:warpSize|C10_WARP_SIZE|__AMDGCN_WAVEFRONT_SIZE_*)\b|\bwarp_size\(\)",
        r"(?i)#\s*define\s+\w*(?:warp|wave)\w*\s+\(?64u?\b",
        r"\b\w*(?:warp|wave)\w*_?size\w*\s*[={]\s*64u?\b",
        r"(?:_sync\s*\(\s*|mask\w*[\s=(]+)(?:0xf{16}|~0ull)|__(?:popcll|ffsll)\s*\(\s*__ballot",
    ])
});

static SHUFFLE_STEP: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"__shfl_(?:down|xor|up)\w*\s*\(.*,\s*(16|32)\s*\)"]));

static KNOWS_HIP: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\bhip/|HIP|ROCM|AMDGCN|amdgcn|WAVEFRONT|(?i:(?:warp|wave)\w*[\s=({]+64)",
        r"(?:ll|_down|_xor)\s*\((?:\s*__ballot|.*,\s*(?:32|64))",
    ])
});

#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Lanes32,
    Wavefront,
    /// Steps of an unrolled reduction. One of 16 tells of 32 lanes only where none of 32 is with
    /// it.
    StepOf16,
    StepOf32,
}

pub fn hint_in(line: &str) -> Option<Hint> {
    // 32 first: a project's own `const int warpSize = 32` hides HIP's.
    if ASSUMES_32.is_match(line) {
        return Some(Hint::Lanes32);
    }
    if ASSUMES_WAVEFRONT.is_match(line) {
        return Some(Hint::Wavefront);
    }
    match &SHUFFLE_STEP.captures(line)?[1] {
        "32" => Some(Hint::StepOf32),
        _ => Some(Hint::StepOf16),
    }
}

pub fn crosses_lanes(line: &str) -> bool {
    CROSSES_LANES.is_match(line)
}

/// If neither a source nor a header of it does, it is CUDA's alone. Then the CUDA layer gives it 32
/// lanes, and no shim.
pub fn knows_hip(path: &str, text: &str) -> bool {
    path.to_lowercase().ends_with(".hip") || KNOWS_HIP.is_match(text)
}
