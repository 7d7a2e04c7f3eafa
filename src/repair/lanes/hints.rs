//! What one line of source says of the warp size that it was written for.

use regex::Regex;
use std::sync::LazyLock;

fn any_of(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|")).expect("valid")
}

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
    /// Steps of an unrolled reduction. One of 16 tells of 32 lanes only where none of 32 is with
    /// it.
    StepOf16,
    StepOf32,
}

pub fn hint_in(line: &str) -> Option<Hint> {
    if cuda::width::assumes_32_lanes(line.as_bytes()) {
        return Some(Hint::Lanes32);
    }
    match &SHUFFLE_STEP.captures(line)?[1] {
        "32" => Some(Hint::StepOf32),
        _ => Some(Hint::StepOf16),
    }
}

/// If neither a source nor a header of it does, it is CUDA's alone. Then it has 32 lanes.
pub fn knows_hip(path: &str, text: &str) -> bool {
    path.to_lowercase().ends_with(".hip") || KNOWS_HIP.is_match(text)
}
