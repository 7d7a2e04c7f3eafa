//! Launches with more shared memory than a block has. See tests/cuda/limits.

use crate::support::*;

/// For each way of launches.cu: what it prints and its exit status. gfx906 has 64 KiB, CUDA's
/// `cudaErrorInvalidValue` is 1, and a kernel that ran leaves 14.
const ENDINGS: [(&str, &str); 6] = [
    ("limits", "65536 65536 65536 65536 0 32768 14\n0"),
    ("attribute", "1 0 0\n0"),
    ("last-error", "0 1 1 0 14\n0"),
    ("returned", "1 14\n0"),
    ("unread", "0\n1"),
    ("discarded", "0\n1"),
];
const REFUSAL: &str = "void fill<8192>(int*) cannot be launched with 65537 bytes of shared memory \
    (32768 static, 32769 dynamic): a block has at most 65536";

fn emulated(script: &str) -> Bench {
    let bench = Bench::with_emulator();
    bench.shell(&format!(
        "cp -r {CHECKOUT}/tests/cuda/limits/* \
         {CHECKOUT}/header-shims/{{shared-memory,cuda-runtime}}-names/include/dcuforge ."
    ));
    bench.write("script", script);
    let place = ["run", "--emulate", "--gpu", "Z100L", "--toolchain", "open"];
    let command = [&place[..], &["--", "bash", "-e", "script"]].concat();
    bench.run(&command).expect(0);
    bench
}

fn assert_each_way_ends_right(build: &str) {
    let ways = ENDINGS.map(|it| it.0).join(" ");
    let bench = emulated(&format!(
        "{build} -o program
         set +e
         for way in {ways}; do ./program $way >$way.out 2>$way.err; echo $? >>$way.out; done"
    ));
    let text_of = |name: String| std::fs::read_to_string(bench.path(&name)).unwrap();
    for (way, ending) in ENDINGS {
        assert_eq!(text_of(format!("{way}.out")).trim(), ending, "{way}");
        let errors = text_of(format!("{way}.err"));
        let refusals = errors.matches(REFUSAL).count();
        assert_eq!(refusals, usize::from(way != "limits"), "{way}: {errors}");
    }
}

#[test]
fn a_refused_launch_names_its_kernel_and_fails_a_program_that_never_looks() {
    assert_each_way_ends_right("nvcc -std=c++17 launches.cu");
}

#[test]
fn ported_source_has_the_same_limits_and_refusals() {
    assert_each_way_ends_right(
        "python3 -c \"from torch.utils.hipify.hipify_python import hipify
hipify('$PWD', output_directory='$PWD', includes=[], is_pytorch_extension=True,
       extra_files=['$PWD/launches.cu'], hipify_extra_files_only=True)\"
         hipcc -w -DDCUFORGE_PORTED=64 -include dcuforge/shared_memory_names.h \
           -include dcuforge/cuda_runtime_names.h launches.hip",
    );
}

#[test]
fn a_known_size_builds_where_the_program_can_fall_back() {
    let bench = emulated("nvcc fallback.cu -o program; ./program >printed");
    assert_eq!(bench.shell("cat printed").trim(), "32");
}

#[test]
fn too_much_static_shared_memory_stops_at_the_kernel() {
    let bench = Bench::new();
    let kernel = "extern \"C\" __global__ void tile(int* out) {
          __shared__ volatile int words[20000];
          words[out[0]] = 1;
        }";
    bench.write("a.cu", kernel);
    let error = "a.cu:1:0: error: local memory (80000) exceeds limit (65536) in 'tile'";
    let run = bench.build("a.cu", &[]).refused(1, &[error]);
    assert_eq!(run.kinds(), ["lds-limit-exceeded"]);
}
