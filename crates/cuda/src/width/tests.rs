//! The rule, with the host's clang as the preprocessor.

use super::{Evidence, LISTING_FLAGS, OwnFile, Sides, choose};
use std::io::Write;
use std::process::{Command, Stdio};

const SUM: &str =
    "for (int by = W / 2; by > 0; by /= 2)\n  v += __shfl_down_sync(0xffffffff, v, by);";
const SHUFFLE: &str = "v += __shfl_down_sync(0xffffffff, v, by);";

fn listing(text: &str, flags: Vec<String>) -> Vec<u8> {
    let mut clang = Command::new("clang-19");
    clang.args(LISTING_FLAGS).args(flags);
    clang.args(["--offload-arch=gfx906", "-"]);
    let clang = clang.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut clang = clang.stderr(Stdio::null()).spawn().unwrap();
    let mut input = clang.stdin.take().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    drop(input);
    clang.wait_with_output().unwrap().stdout
}

fn evidence(name: &str, text: &str, flags: &str) -> Evidence {
    let macros: Vec<_> = flags.split_whitespace().map(String::from).collect();
    let sides = Sides {
        macros: &macros,
        is_for_hipcc: true,
        target: "gfx906",
    };
    let read = |_: &[u8]| OwnFile {
        name: name.into(),
        text: text.into(),
    };
    let [rocm, cuda] = [sides.for_rocm(), sides.for_cuda()].map(|flags| listing(text, flags));
    Evidence::of(&rocm, &cuda, &read)
}

/// The width, or the place of the stop.
fn outcome(sources: &[Evidence]) -> String {
    match choose(sources) {
        Ok(chosen) => chosen.width.to_string(),
        Err(stop) => {
            assert!(stop.reason.contains("--lanes"));
            format!("{}:{}", stop.at.file, stop.at.line)
        }
    }
}

fn branches(rocm: &str, cuda: &str, then: &str) -> String {
    format!("#ifdef USE_ROCM\n{rocm}\n#else\n{cuda}\n#endif\n{then}\n")
}

#[track_caller]
fn assert_outcome(expected: &str, text: &str, flags: &str) {
    let found = outcome(&[evidence("a.cu", text, flags)]);
    assert_eq!(found, expected, "{flags}\n{text}");
}

#[test]
fn a_64_that_the_branch_for_rocm_brings_in_gives_64() {
    let by_name = SUM.replace('W', "kWarpSize");
    for text in [
        branches("#define W 64", "#define W 32", SUM),
        branches("enum { kWarpSize = 64 };", "", &by_name),
        branches("#define WARP_SIZE (64)", "", "x = __any(WARP_SIZE);").replace('\n', "\r\n"),
        branches("v = __shfl(f(v, 1), 0, 64);", SHUFFLE, ""),
        branches("v += __shfl_xor(v, 32);", "", SHUFFLE),
        branches("int lane = threadIdx.x & 63;", "", SHUFFLE),
        branches("n = __popcll(__ballot(v));", SHUFFLE, ""),
        branches("v = __builtin_amdgcn_ds_bpermute(4, v);", SHUFFLE, ""),
        branches("int n = __AMDGCN_WAVEFRONT_SIZE;", "", SHUFFLE),
        format!("#ifdef __gfx906__\nconst int kWarpSize = 64;\n#endif\n{by_name}"),
        "#define CALL(f) f\n#define WARP_SIZE 64\nCALL(\n  __any(WARP_SIZE));".into(),
    ] {
        assert_outcome("64", &text, "");
    }
}

#[test]
fn what_is_not_compiled_or_is_no_width_never_counts() {
    let by_warp_size = SUM.replace('W', "warpSize");
    for before in [
        "#if 0\nconst int kWarpSize = 64;\n#endif",
        "#if defined(USE_ROCM) && defined(OFF)\nconst int kWarpSize = 64;\n#endif",
        "#if defined(USE_ROCM) && defined(__CUDA_ARCH__)\nconst int kWarpSize = 64;\n#endif",
        "// kWarpSize = 64;\n/* __lane_id()\n*/ puts(\"kWarpSize = 64;\");",
        "#ifndef DCU_HIP_UTILS_H\n#define DCU_HIP_UTILS_H\nint rows = 64;\n#endif",
        "#ifdef USE_ROCM\n#define WARP_SIZE 64\n#endif\n// WARP_SIZE is unused.",
        "int lane = threadIdx.x % WARP_TILE_M;",
        "#ifndef BLOCK\n#define BLOCK 32\n#endif\nfloat part[BLOCK];",
        &branches("#define TILE 64", "#define TILE 32", "float part[TILE];"),
        &branches("#include <hip/hip_runtime.h>", "#include <cuda.h>", ""),
        &branches("v = __builtin_amdgcn_rcpf(v);", "v = 1 / v;", ""),
        &branches("#define N warpSize", "#define N 32", "int n = N;"),
    ] {
        let flags = "-DWARP_TILE_M=64 -DBLOCK=64 -DROCM_WAVEFRONT_SIZE=64";
        assert_outcome("32", &format!("{before}\n{by_warp_size}"), flags);
    }
}

#[test]
fn a_branch_that_only_renames_the_shuffles_gives_32() {
    let text = branches(
        "#define FULL 0xffffffffffffffff\n#define SHFL(mask, v, lane) __shfl(v, lane)",
        "#define FULL 0xffffffff\n#define SHFL __shfl_sync",
        "int lane = thread % 32;\nv = SHFL(FULL, v, 0);",
    );
    assert_outcome("32", &text, "");
}

#[test]
fn a_flag_counts_where_the_code_uses_it_as_the_width() {
    assert_outcome("64", SUM, "-DW=64");
    assert_outcome("32", SUM, "-DW=32");
    let named = "const int lanes = ROCM_WAVEFRONT_SIZE;\nv = __any(v);";
    assert_outcome("64", named, "-DROCM_WAVEFRONT_SIZE=64");
    let switched = format!("#ifdef RED\n#define W 64\n#else\n#define W 32\n#endif\n{SUM}");
    assert_outcome("64", &switched, "-DRED");
    assert_outcome("32", &switched, "");
}

#[test]
fn evidence_that_cannot_be_judged_stops_at_its_line() {
    let unnamed = branches("const int W = 64;", "const int W = 32;", SUM);
    assert_outcome("a.cu:2", &unnamed, "");
    assert_outcome("a.cu:1", &SUM.replace('W', "64"), "");
    let both = "struct A { enum { kWarpSize = 32 }; };\nstruct B { enum { kWarpSize = 64 }; };";
    assert_outcome("a.cu:2", both, "");
    let mask_alone = branches(
        "#define FULL 0xffffffffffffffffull",
        "#define FULL 0xffffffff",
        "int lane = threadIdx.x % 32;\nv = __shfl_sync(FULL, v, 0);",
    );
    assert_outcome("a.cu:6", &mask_alone, "");
}

#[test]
fn a_source_with_no_use_for_lanes_raises_no_doubt() {
    let text = branches("const int N = 64;", "const int N = 32;", "");
    assert_outcome("32", &text, "");
}

#[test]
fn an_extension_has_one_width() {
    let source = |name, text: &str| evidence(name, text, "");
    let ported = source("a.cu", &branches("#define W 64", "#define W 32", SUM));
    let follows = source("b.cu", &SUM.replace('W', "warpSize"));
    let fixed = source("c.cu", &SUM.replace('W', "32"));
    let hip = source("d.cu", "#include <hip/hip_runtime.h>\nint n = warpSize;");
    let idle_hip = source("e.cu", "#include <hip/hip_runtime.h>\nint n;");
    assert!(hip.is_hip_source && idle_hip.is_hip_source && !ported.is_hip_source);
    assert_eq!(outcome(&[follows.clone(), ported.clone()]), "64");
    assert_eq!(outcome(&[follows, hip]), "64");
    assert_eq!(outcome(&[fixed.clone(), idle_hip]), "32");
    assert_eq!(outcome(&[fixed, ported]), "c.cu:1");
}

#[test]
fn beside_a_file_of_64_a_renamed_shuffle_stops_where_it_would_mix_two_warps() {
    let wide = evidence("a.cu", &branches("#define W 64", "#define W 32", SUM), "");
    let beside_wide = |lane: &str, for_rocm: &str| {
        let text = format!("int lane = {lane};\n{}", branches(for_rocm, SHUFFLE, ""));
        outcome(&[wide.clone(), evidence("b.cu", &text, "")])
    };
    for mixes in [
        "v = __shfl(v, 0);",
        "v = __shfl(f(g(v, 1), w[2, 3]), 0);",
        "v = __shfl_sync(mask, v, 0);",
        "v = __any(v);",
        "v = __ballot(v) >> lane & 1;",
    ] {
        assert_eq!(beside_wide("threadIdx.x % 32", mixes), "b.cu:1", "{mixes}");
        assert_eq!(beside_wide("threadIdx.x", mixes), "b.cu:3", "{mixes}");
        assert_eq!(beside_wide("i % warpSize", mixes), "64", "{mixes}");
    }
    let by_warp_size = beside_wide("threadIdx.x % 32", "v = __shfl(v, 0, warpSize);");
    assert_eq!(by_warp_size, "b.cu:1");
    for keeps in [
        "v += __shfl_down(v, by);",
        "v |= __shfl_xor(v, 2);",
        "v = __shfl(f(v, 1), 0, 32);",
    ] {
        assert_eq!(beside_wide("threadIdx.x % 32", keeps), "64", "{keeps}");
    }
}

#[test]
fn only_a_branch_for_rocm_counts_on_the_members_of_hips_pair() {
    let counts = |text: &str| evidence("a.cu", text, "").counts_on_hips_half;
    assert!(counts(&branches(
        "pair.x = __half_as_ushort(one);",
        "pair.x = one;",
        ""
    )));
    assert!(!counts(&branches(
        "int a;",
        "int b;",
        "half2 pair; pair.x = one;"
    )));
}

#[test]
fn fifty_thousand_lines_are_read_to_their_end() {
    let lines =
        "#define A(x) x\nint a = A(64);\n".repeat(12_500) + &"int b = A(1);\n".repeat(25_000);
    let text = lines + &branches("const int W = 64;", "const int W = 32;", SUM);
    assert_outcome("a.cu:50002", &text, "");
}
