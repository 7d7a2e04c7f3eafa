//! 32 lanes or 64: chosen from the source, and never silently.

use crate::support::*;

fn bench_with(body: &str, expected_width: u32) -> Bench {
    let bench = Bench::new();
    let source = format!(
        "#include <hip/hip_runtime.h>\n__global__ void sum(float* x) {{\n{body}\n}}\n\
         #ifdef DCUFORGE_LANES\nstatic_assert(DCUFORGE_LANES == {expected_width}, \"\");\n#endif\n"
    );
    bench.write("tiny/a.hip", source);
    bench.compile_recipe("$HIPCC a.hip");
    bench
}

const BY_WARP_SIZE: &str =
    "for (int d = warpSize / 2; d; d /= 2) *x += __shfl_down_sync(0xffffffff, *x, d);";

#[test]
fn code_that_follows_warp_size_gets_the_whole_wavefront() {
    let run = bench_with(BY_WARP_SIZE, 64)
        .build("tiny.toml", &[])
        .expect(0);
    assert_eq!(run.report()["lanes"]["width"], 64);
    assert!(
        run.stderr
            .contains("64 lanes, because the source follows the wavefront (a.hip:3:"),
        "{}",
        run.stderr
    );
}

#[test]
fn mixed_evidence_stops_until_the_user_settles_it() {
    let bench = bench_with(&format!("{BY_WARP_SIZE}\nx[threadIdx.x / 32] = *x;"), 32);
    bench
        .build("tiny.toml", &[])
        .refused(1, &["a.hip:3:", "a.hip:4:", "--lanes 32"]);
    let report = bench
        .build("tiny.toml", &["--lanes", "32"])
        .expect(0)
        .report();
    assert_eq!(
        report["lanes"],
        serde_json::json!({"width": 32, "reason": "--lanes says so"})
    );
    // The CUDA layer has made warpSize 32 too.
    assert_eq!(report["warnings"], serde_json::json!([]));
    bench.build("tiny.toml", &[]).refused(1, &["--lanes 32"]);
}

#[test]
fn source_that_compiles_and_assumes_32_lanes_gets_a_warning() {
    let run = bench_with("unsigned votes = __ballot(*x > 0);\n*x = votes;", 0)
        .build("tiny.toml", &[])
        .expect(0);
    assert!(
        run.stderr.contains("warning: these lines assume 32 lanes")
            && run.stderr.contains("a.hip:3: unsigned votes")
    );
}
