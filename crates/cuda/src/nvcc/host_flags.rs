//! What the host compiler's flags become for CUDA source, whose two sides clang compiles at once.

use regex::Regex;
use std::sync::LazyLock;

fn whole(alternatives: &[&str]) -> Regex {
    Regex::new(&format!("^(?:{})$", alternatives.join("|"))).expect("valid")
}

/// They serve the link, or tune g++ and its messages. clang warns of other things than g++ does, so
/// no warning may become an error.
static DROPPED: LazyLock<Regex> = LazyLock::new(|| {
    whole(&[
        "-L.*|-shared.*|-static.*|-rdynamic|-(no-)?pie|-s|-fuse-ld=.*|-f(no-)?(pic|PIC|pie|PIE)",
        "-v|-pipe|-Werror.*|-pedantic.*|-Wpedantic|-fmax-errors=.*|-f(no-)?diagnostics-.*",
        "-f(no-)?(lto.*|fat-lto-objects|use-linker-plugin|gnu-unique|permissive|concepts.*)",
        "-f(no-)?(var-tracking.*|tree-.*|ipa-.*|graphite.*|loop-.*|aggressive-loop-optimizations)",
        "-f(no-)?(lifetime-dse.*|devirtualize.*|schedule-insns2?|strict-aliasing)|-O[123sz]?",
    ])
});
/// They would change device code, or do not exist for it.
static HOST_ONLY: LazyLock<Regex> = LazyLock::new(|| {
    whole(&[
        "-g.*|-pg|--coverage|-O[0g]|-Ofast|-f(no-)?(sanitize|profile|test-coverage|stack-).*",
        "-f(no-)?(fast-math|finite-math-only|unsafe-math-optimizations|associative-math)",
        "-f(no-)?(reciprocal-math|signed-zeros|trapping-math|rounding-math|math-errno)",
        "-ffp-.*|-fcf-protection.*|-f(no-)?(inline.*|unroll.*|trapv|instrument-functions.*)",
    ])
});

pub fn has_openmp(flags: &[String]) -> bool {
    flags.iter().any(|flag| is_openmp(flag))
}

fn is_openmp(flag: &str) -> bool {
    flag == "-fopenmp" || flag.starts_with("-fopenmp=")
}

/// Device code is optimised whatever they say, as nvcc's is.
pub fn for_clang(flags: &[String]) -> Vec<String> {
    let last_level = flags.iter().rfind(|flag| flag.starts_with("-O"));
    let counts = |flag: &&String| !flag.starts_with("-O") || Some(*flag) == last_level;
    let mut result = vec!["-O3".to_owned()];
    for flag in flags.iter().filter(counts) {
        if DROPPED.is_match(flag) || is_openmp(flag) {
            continue;
        }
        if HOST_ONLY.is_match(flag) {
            result.push("-Xarch_host".into());
        }
        result.push(flag.clone());
    }
    if last_level.is_some_and(|level| HOST_ONLY.is_match(level)) {
        // hipcc chooses its own flags for device code by the last level that it sees.
        result.extend(["-Xarch_device", "-O3"].map(String::from));
    }
    if result.iter().any(|flag| flag.starts_with("-W")) {
        result.push("-Wno-unknown-warning-option".into());
    }
    result
}
