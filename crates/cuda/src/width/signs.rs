//! What a piece of source says of the warp that it was written for.

use regex::bytes::{Regex, RegexBuilder};
use std::sync::LazyLock;

pub type Pattern = LazyLock<Regex>;

/// Over bytes, since a source may have any encoding.
pub fn any_of(forms: &[&str]) -> Regex {
    let forms: Vec<_> = forms.iter().map(|form| format!("(?:{form})")).collect();
    let regex = RegexBuilder::new(&forms.join("|")).unicode(false).build();
    regex.expect("valid")
}

const SHUFFLE_OR_VOTE: &str = r"\b__(?:shfl|ballot|activemask|match_a|(?:any|all)(?:_sync)?\s*\()";
/// An argument of a call, with brackets one deep.
const ARGUMENT: &str = r"(?:[^;(),]|\([^;()]*\))*";

pub static CROSSES_LANES: Pattern = LazyLock::new(|| any_of(&[SHUFFLE_OR_VOTE]));

pub static VOTE: Pattern =
    LazyLock::new(|| any_of(&[r"\b__(?:ballot|activemask|match_a\w+|any|all)(?:_sync)?\s*\("]));

/// A shuffle that names its lane by number, and whether it takes a mask.
pub static SHUFFLE_BY_NUMBER: Pattern = LazyLock::new(|| any_of(&[r"\b__shfl(_sync)?\s*\("]));

/// What has the warp's width, whichever that is.
pub static READS_WIDTH: Pattern =
    LazyLock::new(|| any_of(&[r"\b(?:warpSize|C10_WARP_SIZE)\b", r"\bwarp_size\s*\("]));

pub static USES_LANES: Pattern = LazyLock::new(|| {
    any_of(&[
        SHUFFLE_OR_VOTE,
        r"\b__(?:syncwarp|lane_id|reduce_\w+_sync|builtin_amdgcn_)",
        r"(?i)warp_?size",
        r"\b(?:tiled_partition|coalesced_threads|Warp(?:Reduce|Scan)|WARP_(?:SHFL|BALLOT))",
        r"\b(?:cuda_utils|shfl\.|vote\.)|%lane",
    ])
});

/// A file with none of these has no evidence. The last is a computed include.
pub static MAY_HAVE_EVIDENCE: Pattern = LazyLock::new(|| {
    any_of(&[
        r"(?i)warp|wave|[^p]lane|shfl|ballot|amdgcn",
        r"__(?:any|all|activemask|match_a|reduce_)|tiled_partition|coalesced_threads|cuda_utils",
        r"half2|vote\.|#[ \t]*include[ \t]+\w",
    ])
});

/// CUDA's mask 0xffffffff is not among them: code that loops over `warpSize` has it too.
pub static ASSUMES_32: Pattern = LazyLock::new(|| {
    any_of(&[
        r"(?i)#\s*define\s+\w*warp\w*\s+\(?32u?\b",
        r"(?i)\b\w*(?:warp_?(?:size|width|threads|sz)|threads_?per_?warp)\w*\s*[={]\s*32u?\b",
        concat!(
            r"(?i)(?:threadIdx\.x|\b\w*(?:tid|thread|lane|idx)\w*|blockDim\.x)\s*\)?\s*",
            r"(?:[%/]\s*32u?|&\s*(?:31u?|0x1fu?)|>>\s*5)\b",
        ),
        r"for\s*\([^;]*=\s*(?:16|32\s*(?:/\s*2|>>\s*1))\s*;[^;]*;[^)]*(?:>>=?\s*1|/=?\s*2)",
        r"for\s*\([^;]*=\s*1\s*;[^;]*(?:<\s*32|<=\s*16)\s*;[^)]*(?:<<=?\s*1|\*=?\s*2)",
        r"\b(?:unsigned(?:\s+int)?|int|uint32_t|uint)\s+\w+\s*=\s*__ballot",
        r"__(?:popc|ffs|clz|brev)\s*\(\s*__ballot",
    ])
});

static WIDTH_NAME: Pattern = LazyLock::new(|| {
    any_of(&[
        r"(?i)(?:warp|wave|wavefront)_?(?:size|width|threads|lanes|sz)_*$",
        r"(?i)(?:threads|lanes)_?per_?(?:warp|wave|wavefront)$",
        r"(?i)^k?_?(?:warp|wave|wavefront)$",
    ])
});

/// Words that tell of another size than a warp's.
pub static OTHER_SIZE: Pattern = LazyLock::new(|| any_of(&["(?i)tile|align|bits|bytes|max_?wa"]));

pub fn names_width(name: &[u8]) -> bool {
    WIDTH_NAME.is_match(name) && !OTHER_SIZE.is_match(name)
}

/// A name, and the width that it is given.
pub static CONSTANT: Pattern =
    LazyLock::new(|| any_of(&[r"\b(\w+)\s*[={][\s(]*(32|64)[uUlL]*[\s)]*[;,}>]"]));

pub static AMDS_BUILT_IN: Pattern =
    LazyLock::new(|| any_of(&[r"\b__(?:builtin_amdgcn_\w+|lane_id|hip_ds_\w+|hip_move_dpp)\b"]));

/// Those built-ins that compute within one lane, or order memory.
pub static WITHIN_ONE_LANE: Pattern = LazyLock::new(|| {
    any_of(&[concat!(
        "^__builtin_amdgcn_(?:rcp|rsq|sqrt|exp|log|sin|cos|fract|ldexp|frexp|fmed3|class|cvt_|",
        "[sufi]+dot|perm$|align|[su]bfe|sad|fence|s_|sched_|wave_barrier|(?:global|flat)_atomic|",
        "atomic_|ds_atomic|work(?:item|group)_)",
    )])
});

/// CUDA allows no such width.
pub static SHUFFLE_OVER_64: Pattern = LazyLock::new(|| {
    let width = r"[\s(]*64[uU]?\s*\)";
    any_of(&[
        &format!(r"\b__shfl(?:_up|_down|_xor)?\s*\((?:{ARGUMENT},){{2}}{width}"),
        &format!(r"\b__shfl\w*_sync\s*\((?:{ARGUMENT},){{3}}{width}"),
    ])
});

/// A shuffle over a distance of 32, alone or as the step of a loop.
pub static STEP_OF_32: Pattern = LazyLock::new(|| {
    let half_of_64 = r"[\s(]*(?:32|64[uU]?[\s)]*(?:/\s*2|>>\s*1))[uU]?[\s)]*";
    let then_shuffle = r"\)[^;]*\b__shfl";
    any_of(&[
        &format!(r"\b__shfl_(?:up|down|xor)\s*\({ARGUMENT},\s*32[uU]?\s*[,)]"),
        &format!(r"\b__shfl_(?:up|down|xor)_sync\s*\((?:{ARGUMENT},){{2}}\s*32[uU]?\s*[,)]"),
        &format!(r"={half_of_64};[^;]*;[^;)]*(?:>>=?\s*1|/=?\s*2)\s*{then_shuffle}"),
        &format!(
            r"=\s*1\s*;[^;]*<[\s(]*64[uU]?[\s)]*;[^;)]*(?:<<=?\s*1|\*=?\s*2)\s*{then_shuffle}"
        ),
    ])
});

pub static LANE_OF_64: Pattern = LazyLock::new(|| {
    any_of(&[concat!(
        r"(?i)\b\w*lane\w*\s*=[\s(]*(?:threadIdx\.x|\w*tid\w*)[\s)]*",
        r"(?:%[\s(]*64|&[\s(]*(?:63|0x3f|64[\s)]*-\s*1))u?\b",
    )])
});

pub static MASK_OF_64: Pattern = LazyLock::new(|| {
    any_of(&[
        r"(?i)_sync\s*\([\s(]*(?:0xf{16}|~0ull|-1ull|UINT64_MAX)",
        r"(?i)\b\w*(?:full|warp|wave|lane)\w*mask\w*\s*[={][\s(]*(?:0xf{16}|~0ull|-1ull)",
        r"__(?:popc|ffs|clz|brev)ll\s*\(\s*__(?:ballot|activemask)",
        r"\b(?:uint64_t|long)\s+\w+\s*=\s*__(?:ballot|activemask)",
    ])
});

/// The numbers that a port doubles.
pub static OF_64_LANES: Pattern = LazyLock::new(|| any_of(&[r"\b(?:64|63|0x3[fF])[uUlL]*\b"]));
pub static OF_EITHER_WIDTH: Pattern =
    LazyLock::new(|| any_of(&[r"\b(?:64|63|32|31|0x[13][fF])[uUlL]*\b"]));

pub static PAIR_OF_HALVES: Pattern =
    LazyLock::new(|| any_of(&[r"half2(?:_raw)?\b", r"\.[xy]\s*=\s*__half_as_u?short\b"]));

/// A macro by which a source could tell that it is compiled for ROCm.
pub static HIPS_MACRO: Pattern =
    LazyLock::new(|| any_of(&[r"\b(?:\w*_ROCM|ROCM_VERSION|HIP_VERSION|__HIP|__HCC|__AMD|__gfx)"]));

pub static NAME: Pattern = LazyLock::new(|| any_of(&[r"\b[A-Za-z_]\w*"]));
