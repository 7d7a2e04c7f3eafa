//! 32 lanes or 64 on the HIP route: chosen from the source, and never silently.

use crate::support::*;
use serde_json::json;

const HIP: [&str; 2] = ["--route", "hip"];
const BY_WARP_SIZE: &str =
    "for (int d = warpSize / 2; d; d /= 2) *x += __shfl_down_sync(0xffffffff, *x, d);";

fn bench_with_hip_source(body: &str, expected_width: u32) -> Bench {
    let bench = Bench::new();
    let source = format!(
        "#include <hip/hip_runtime.h>\n__global__ void sum(float* x) {{\n{body}\n\
         static_assert(warpSize == {expected_width}, \"\");\n}}\n"
    );
    bench.write("tiny/a.hip", source);
    bench.compile_recipe("$HIPCC a.hip");
    bench
}

/// An extension of the host's file and those kernels of tests/cuda/mixed.
fn bench_with_kernels(kernels: &str) -> Bench {
    let bench = Bench::with_emulator();
    bench.extension(&[]);
    bench.shell(&format!(
        "for it in check.py host.cpp {kernels}; do cp {CHECKOUT}/tests/cuda/mixed/$it tiny; done"
    ));
    bench
}

/// Its one kernel file must make check.py print that.
fn report_of_extension(kernel: &str, printed: &str) -> serde_json::Value {
    let bench = bench_with_kernels(&format!("{kernel}.cu"));
    let test = format!("python check.py {kernel} | tee /dev/stderr | grep -xF '{printed}'");
    let flags = [&HIP[..], &["--emulate", "--test", &test]].concat();
    let run = bench.build("tiny", &flags).expect(0);
    assert_eq!(run.check("emulated")["result"], "pass");
    assert_eq!(run.attempts().len(), 1);
    assert_eq!(run.report()["warnings"], json!([]));
    assert_eq!(run.lock()["lanes"], run.report()["lanes"]["width"]);
    run.report()
}

/// Thread 40 of 96 is lane 8 of the warp that begins at 32.
#[test]
fn unported_source_has_32_lanes_in_aten_and_on_the_host_too() {
    let printed = "[32, 32, 96, 32, 32, 32, 136, 8, 23] [32, 32, 32, 32]";
    assert_eq!(
        report_of_extension("unported", printed)["lanes"],
        json!({"width": 32, "reason": "the source was written for CUDA"})
    );
}

#[test]
fn a_branch_for_rocm_with_a_64_gives_the_whole_extension_64_lanes() {
    let printed = "[64, 64, 0, 0, 0, 0, 0, 0, 0] [64, 64, 64, 64]";
    assert_eq!(
        report_of_extension("ported", printed)["lanes"],
        json!({"width": 64, "reason": "the source counts on that for ROCm (ported.cu:4)"})
    );
}

#[test]
fn an_extension_of_ported_and_unported_files_stops() {
    let bench = bench_with_kernels("ported.cu unported.cu");
    let words = ["unported.cu:9:", "ported.cu:4", "--lanes 32"];
    bench.build("tiny", &HIP).refused(1, &words);
}

#[test]
fn each_call_of_load_has_the_width_of_its_own_flags() {
    let bench = Bench::new();
    let kernel = "__global__ void sum(float* x) {\n\
        for (int d = W / 2; d; d /= 2) *x += __shfl_down(*x, d);\n\
        static_assert(warpSize == W, \"\");\n}\n";
    bench.write("my ops/sum.cu", kernel);
    bench.write(
        "load.py",
        "from torch.utils.cpp_extension import load\n\
         for w in (32, 64):\n    \
             load(f'sum{w}', ['my ops/sum.cu'], extra_cuda_cflags=[f'-DW={w}'], \
                  is_python_module=False)\n",
    );
    let run = bench.run(&[
        "run",
        "--gpu",
        "Z100L",
        "--toolchain",
        "open",
        "--route",
        "hip",
        "--",
        "python",
        "load.py",
    ]);
    let said = run.expect(0).stderr;
    assert_eq!(said.matches("has 64 lanes, because").count(), 1, "{said}");
}

#[test]
fn the_warp_shim_gives_hip_source_the_whole_wavefront() {
    let run = bench_with_hip_source(BY_WARP_SIZE, 64)
        .build("tiny.toml", &[])
        .expect(0);
    assert_eq!(run.fixes(), ["shim warp-sync"]);
    let told = "64 lanes, because the source is HIP";
    assert!(run.stderr.contains(told), "{}", run.stderr);
}

#[test]
fn hip_source_that_needs_the_shim_and_assumes_32_lanes_stops_until_the_user_settles_it() {
    let bench = bench_with_hip_source(&format!("{BY_WARP_SIZE}\nx[threadIdx.x / 32] = *x;"), 32);
    bench
        .build("tiny.toml", &[])
        .refused(1, &["a.hip:4:", "--lanes 32"]);
    let report = bench
        .build("tiny.toml", &["--lanes", "32"])
        .expect(0)
        .report();
    assert_eq!(
        report["lanes"],
        json!({"width": 32, "reason": "--lanes says so"})
    );
    assert_eq!(report["warnings"], json!([]));
    bench.build("tiny.toml", &[]).refused(1, &["--lanes 32"]);
}

#[test]
fn source_that_compiles_and_assumes_32_lanes_gets_a_warning() {
    let run = bench_with_hip_source("unsigned votes = __ballot(*x > 0);\n*x = votes;", 64)
        .build("tiny.toml", &[])
        .expect(0);
    assert!(
        run.stderr.contains("warning: these lines assume 32 lanes")
            && run.stderr.contains("a.hip:3: unsigned votes")
    );
}
