//! Reads from a source whether it was written for warps of 32 lanes, or for whatever `warpSize` is.

use crate::model::{Place, place_of};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

fn pattern(forms: &[&str]) -> Regex {
    Regex::new(&forms.join("|")).expect("valid")
}

static CROSSES_LANES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[r"__shfl|__ballot|__activemask|__syncwarp|__(?:any|all)(?:_sync)?\s*\("])
});

static ASSUMES_32: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"(?i)#\s*define\s+\w*warp\w*\s+\(?32u?\b|\b\w*(?:warp_?(?:size|width|threads|sz)|threads_?per_?warp)\w*\s*[={]\s*32u?\b",
        r"(?i)(?:threadIdx\.x|\b\w*(?:tid|thread|lane|idx)\w*|blockDim\.x)\s*\)?\s*(?:[%/]\s*32u?|&\s*(?:31u?|0x1fu?)|>>\s*5)\b",
        r"for\s*\([^;]*=\s*(?:16|32\s*(?:/\s*2|>>\s*1))\s*;[^;]*;[^)]*(?:>>=?\s*1|/=?\s*2)",
        r"for\s*\([^;]*=\s*1\s*;[^;]*(?:<\s*32|<=\s*16)\s*;[^)]*(?:<<=?\s*1|\*=?\s*2)",
        r"\b(?:unsigned(?:\s+int)?|int|uint32_t|uint)\s+\w+\s*=\s*__ballot|__(?:popc|ffs|clz|brev)\s*\(\s*__ballot",
    ])
});

/// The first step of an unrolled reduction. It tells of 32 lanes only where no step of 32 comes with it.
static STEP: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r"__shfl_(?:down|xor|up)\w*\s*\(.*,\s*(16|32)\s*\)"]));

static ASSUMES_WAVEFRONT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(?:warpSize|C10_WARP_SIZE|__AMDGCN_WAVEFRONT_SIZE_*)\b|\bwarp_size\(\)",
        r"(?i)#\s*define\s+\w*(?:warp|wave)\w*\s+\(?64u?\b|\b\w*(?:warp|wave)\w*_?size\w*\s*[={]\s*64u?\b",
        r"(?i)(?:_sync\s*\(\s*|mask\w*[\s=(]+)(?:0xf{16}|~0ull)|__(?:popcll|ffsll)\s*\(\s*__ballot",
    ])
});

/// A source that has none of these, nor a header of it, is CUDA's alone. The CUDA layer gives it 32 lanes, and no shim.
static KNOWS_HIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\bhip/|HIP|ROCM|AMDGCN|amdgcn|WAVEFRONT|(?i:(?:warp|wave)\w*[\s=({]+64)|(?:ll|_down|_xor)\s*\((?:\s*__ballot|.*,\s*(?:32|64))",
    ])
});

static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r#"//.*|/\*(?s:.)*?\*/|"(?:[^"\\\n]|\\.)*""#]));
static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r#"(?m)^\s*#\s*include\s*["<](?:[^">\n]*/)?([^">/\n]+)"#]));
static CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&[r"^\s*#\s*(if|ifdef|ifndef|elif|else|endif)\b\s*(.*?)\s*$"]));
static HIP_TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"^(!?)\s*(?:defined)?[\s(]*(?:USE_ROCM|WITH_HIP|USE_HIP|__HIP\w*|__AMDGCN__)\b[\s)]*(?:$|(\|\||&&))",
    ])
});

/// CUDA's mask 0xffffffff is no evidence: code that loops over `warpSize` has it too.
#[derive(Default)]
pub struct Evidence {
    pub for_32: Vec<Place>,
    pub for_wavefront: Vec<Place>,
}

#[derive(Default)]
struct File {
    crosses_lanes: bool,
    knows_hip: bool,
    includes: Vec<String>,
    evidence: Evidence,
}

/// Files by their last name, which is all that an #include reliably tells.
#[derive(Default)]
pub struct Scan(BTreeMap<String, File>);

/// What is known of an #if chain.
struct Branch {
    is_skipped: bool,
    /// An earlier branch is the one that HIP takes.
    is_settled: bool,
}

/// Whether a HIP compile takes the branch, where that can be told.
fn taken_by_hip(directive: &str, condition: &str) -> Option<bool> {
    if condition == "0" {
        return Some(false);
    }
    let test = HIP_TEST
        .captures(condition)
        .filter(|_| !condition.contains("NVIDIA") && !condition.contains("NVCC"))?;
    let holds = test[1].is_empty() != (directive == "ifndef");
    test.get(2)
        .is_none_or(|operator| (operator.as_str() == "||") == holds)
        .then_some(holds)
}

fn follow(branches: &mut Vec<Branch>, directive: &str, condition: &str) {
    let is_settled =
        !directive.starts_with("if") && branches.pop().is_some_and(|branch| branch.is_settled);
    let taken = taken_by_hip(directive, condition);
    if directive != "endif" {
        let is_skipped = is_settled
            || taken == Some(false)
            || branches.last().is_some_and(|outer| outer.is_skipped);
        branches.push(Branch {
            is_skipped,
            is_settled: is_settled || taken == Some(true),
        });
    }
}

impl Scan {
    pub fn add(&mut self, path: &str, text: &str) {
        let file = self
            .0
            .entry(path.rsplit('/').next().unwrap_or(path).into())
            .or_default();
        file.includes.extend(
            INCLUDE
                .captures_iter(text)
                .map(|include| include[1].to_string()),
        );
        let code = COMMENT_OR_STRING.replace_all(text, |found: &regex::Captures| {
            "\n".repeat(found[0].matches('\n').count())
        });
        file.knows_hip |= path.to_lowercase().ends_with(".hip") || KNOWS_HIP.is_match(text);
        let (mut branches, mut steps_of_16, mut has_step_of_32) = (Vec::new(), Vec::new(), false);
        for (index, line) in code.lines().enumerate() {
            if let Some(condition) = CONDITION.captures(line) {
                follow(&mut branches, &condition[1], &condition[2]);
                continue;
            }
            if branches.last().is_some_and(|branch| branch.is_skipped) {
                continue;
            }
            let place = || place_of(path, index, line);
            file.crosses_lanes |= CROSSES_LANES.is_match(line);
            // 32 first: a project's own `const int warpSize = 32` hides HIP's.
            if ASSUMES_32.is_match(line) {
                file.evidence.for_32.push(place());
            } else if ASSUMES_WAVEFRONT.is_match(line) {
                file.evidence.for_wavefront.push(place());
            } else if let Some(step) = STEP.captures(line) {
                has_step_of_32 |= &step[1] == "32";
                steps_of_16.push(place());
            }
        }
        let evidence = &mut file.evidence;
        if has_step_of_32 {
            &mut evidence.for_wavefront
        } else {
            &mut evidence.for_32
        }
        .append(&mut steps_of_16);
    }

    /// The files that `is_seed` picks, those that include them, and all that these include.
    fn joined_to(&self, is_seed: fn(&File) -> bool) -> BTreeSet<&String> {
        let mut includers: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
        for (name, file) in &self.0 {
            file.includes
                .iter()
                .for_each(|included| includers.entry(included).or_default().push(name));
        }
        let seeds = self
            .0
            .iter()
            .filter(|(_, file)| is_seed(file))
            .map(|(name, _)| name)
            .collect();
        let users = closure(seeds, |name| {
            includers.get(name).cloned().unwrap_or_default()
        });
        closure(users, |name| {
            self.0
                .get(name)
                .map(|file| file.includes.iter().collect())
                .unwrap_or_default()
        })
    }

    /// The evidence in ported files that are joined to an exchange between lanes. The CUDA layer judges the others.
    pub fn finish(mut self) -> Evidence {
        let all =
            &self.joined_to(|file| file.crosses_lanes) & &self.joined_to(|file| file.knows_hip);
        let mut evidence = Evidence::default();
        for name in all.into_iter().cloned().collect::<Vec<_>>() {
            let found = self.0.remove(&name).unwrap_or_default().evidence;
            evidence.for_32.extend(found.for_32);
            evidence.for_wavefront.extend(found.for_wavefront);
        }
        evidence
    }
}

fn closure<'a>(
    mut found: BTreeSet<&'a String>,
    next: impl Fn(&String) -> Vec<&'a String>,
) -> BTreeSet<&'a String> {
    let mut pending = Vec::from_iter(found.iter().copied());
    while let Some(name) = pending.pop() {
        pending.extend(next(name).into_iter().filter(|other| found.insert(other)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHUFFLE: &str = "v += __shfl_down_sync(0xffffffff, v, offset);";

    fn counts(files: &[(&str, &str)]) -> (usize, usize) {
        let mut scan = Scan::default();
        files.iter().for_each(|(path, text)| {
            scan.add(path, &format!("{text}\n#include <hip/hip_runtime.h>"))
        });
        let evidence = scan.finish();
        (evidence.for_32.len(), evidence.for_wavefront.len())
    }

    #[test]
    fn a_line_tells_what_it_assumes() {
        for (line, expected) in [
            ("", (0, 0)),
            ("for (int offset = 16; offset > 0; offset >>= 1)", (1, 0)),
            ("for (int i = 1; i < 32; i *= 2)", (1, 0)),
            ("int lane = threadIdx.x & 0x1f;", (1, 0)),
            ("#define WARP_SIZE 32", (1, 0)),
            ("constexpr int kWarpSize = 32;", (1, 0)),
            ("unsigned votes = __ballot_sync(FULL, p);", (1, 0)),
            ("v += __shfl_xor_sync(FULL, v, 16);", (1, 0)),
            ("v += __shfl_xor(v, 32);\nv += __shfl_xor(v, 16);", (0, 2)),
            (
                "for (int offset = warpSize / 2; offset; offset /= 2)",
                (0, 1),
            ),
            ("#define FULL_MASK 0xffffffffffffffffULL", (0, 1)),
            (
                "int lane = threadIdx.x % 32;\r\nint warps = blockDim.x / warpSize;",
                (1, 1),
            ),
            ("// warpSize\n/* tid % 32\n*/ printf(\"warpSize\");", (0, 0)),
            ("int words = bits / 32;", (0, 0)),
            (
                "#ifdef USE_ROCM\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif",
                (0, 1),
            ),
            (
                "#if !defined(__HIP_PLATFORM_AMD__)\n#if A\n#define WARP 32\n#endif\n#else\n#define WARP warpSize\n#endif",
                (0, 1),
            ),
            (
                "#if FAST\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif",
                (1, 1),
            ),
        ] {
            assert_eq!(
                counts(&[("a.cu", &format!("{line}\n{SHUFFLE}"))]),
                expected,
                "{line}"
            );
        }
    }

    #[test]
    fn only_files_joined_to_a_shuffle_count() {
        let files = [
            ("src/reduce.cuh", SHUFFLE),
            (
                "src/kernel.cu",
                "#include \"reduce.cuh\"\n#include \"../sizes.h\"",
            ),
            ("sizes.h", "#define WARP_SIZE 32"),
            ("other/unrelated.cu", "int n = warpSize;"),
        ];
        assert_eq!(counts(&files), (1, 0));
    }
}
