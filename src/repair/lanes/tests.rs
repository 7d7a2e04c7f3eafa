//! The scan, with a real preprocessor.

use crate::repair::lanes::Scan;
use std::process::Command;

const SHUFFLE: &str = "v += __shfl_down_sync(0xffffffff, v, offset);";

/// With the host's clang in hipcc's place.
fn preprocess(lines: &[String]) -> String {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("bin")).unwrap();
    let clang = crate::system::process::find_program("clang-19").unwrap();
    std::os::unix::fs::symlink(clang, root.path().join("bin/hipcc")).unwrap();
    let mut script = Command::new("bash");
    script.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/runtime/preprocess.sh"
    ));
    String::from_utf8(script.arg(root.path()).args(lines).output().unwrap().stdout).unwrap()
}

/// Of the lines that assume 32 lanes.
fn count(files: &[(&str, &str)]) -> usize {
    let mut scan = Scan::default();
    files
        .iter()
        .for_each(|(path, text)| scan.add(path, &format!("{text}\n#include <hip/hip_runtime.h>")));
    scan.finish(&|lines| Ok(preprocess(lines))).unwrap().len()
}

#[test]
fn a_line_tells_what_it_assumes() {
    for (line, expected) in [
        ("", 0),
        ("for (int offset = 16; offset > 0; offset >>= 1)", 1),
        ("for (int i = 1; i < 32; i *= 2)", 1),
        ("int lane = threadIdx.x & 0x1f;", 1),
        ("#define WARP_SIZE 32", 1),
        ("constexpr int kWarpSize = 32;", 1),
        ("unsigned votes = __ballot_sync(FULL, p);", 1),
        ("v += __shfl_xor_sync(FULL, v, 16);", 1),
        ("v += __shfl_xor(v, 32);\nv += __shfl_xor(v, 16);", 0),
        ("for (int offset = warpSize / 2; offset; offset /= 2)", 0),
        ("#define FULL_MASK 0xffffffffffffffffULL", 0),
        (
            "int lane = threadIdx.x % 32;\r\nint warps = blockDim.x / warpSize;",
            1,
        ),
        ("// warpSize\n/* tid % 32\n*/ printf(\"warpSize\");", 0),
        ("int words = bits / 32;", 0),
        (
            "#ifdef USE_ROCM\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif",
            0,
        ),
        (
            "#if !defined(__HIP_PLATFORM_AMD__)\n#if A\n#define WARP 32\n#endif\n\
                 #else\n#define WARP warpSize\n#endif",
            0,
        ),
        (
            "#if FAST\n#define WARP_SIZE 64\n#else\n#define WARP_SIZE 32\n#endif",
            1,
        ),
    ] {
        assert_eq!(
            count(&[("a.cu", &format!("{line}\n{SHUFFLE}"))]),
            expected,
            "{line}"
        );
    }
}

#[test]
fn a_branch_is_skipped_only_if_no_hip_compile_takes_it() {
    // The second branch assumes 32 lanes.
    let (first, second, both) = (0, 1, 1);
    for (test, expected) in [
        ("#if defined USE_ROCM || defined(OTHER)", first),
        ("#if defined(USE_ROCM) \\\r\n  && defined(__HIPCC__)", first),
        ("#if 1", first),
        ("#if 0\n#elifdef __HIP__", first),
        ("#if !defined(__HIPCC__) && VERSION > 7", second),
        ("#ifndef USE_ROCM // CUDA", second),
        ("#if USE_ROCM && VERSION == 7", both),
        ("#if defined(USE_ROCM) || FAST ? SLOW : 0", both),
        ("#ifdef __HIPCC_RTC__", both),
        ("#if USE_ROCM +", both),
    ] {
        let text = format!("{test}\n#define WARP 64\n#else\n#define WARP 32\n#endif\n{SHUFFLE}");
        assert_eq!(count(&[("a.cu", &text)]), expected, "{test}");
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
    assert_eq!(count(&files), 1);
}
