//! What torch's hipify gets wrong.

use crate::support::*;

const HIP: [&str; 2] = ["--route", "hip"];

fn log(run: &Run) -> String {
    std::fs::read_to_string(run.attempts().last().unwrap()["log"].as_str().unwrap()).unwrap()
}

#[test]
fn spaced_launches_and_skipped_headers_are_mended_and_shown_as_a_diff() {
    let bench = Bench::new();
    // In HIP source, since the CUDA layer takes such a launch as it is.
    let launch = "#include <hip/hip_runtime.h>\n\
        #include \"wait.inl\"\n\
        #include <vector>\n\
        std::vector<std::vector<std::vector<int> > > nested;
void run(float* x) { twice << <1, 64 >> > (x); wait(); }\n";
    let setup = include_str!("../support/setup.py").replace("\"*.cu\"", "\"cuda/*.cu\"");
    let wait = "inline void wait() { (void)cudaDeviceSynchronize(); }\n";
    bench.extension(&[
        ("cuda/kernel.cu", &format!("{KERNEL}{launch}")),
        ("cuda/wait.inl", wait),
        ("setup.py", &setup),
    ]);
    let run = bench.build("tiny", &HIP).expect(0);
    assert_eq!(
        run.fixes(),
        ["edit launches without spaces", "translate wait.inl"]
    );
    assert!(
        log(&run).contains("+void run(float* x) { twice <<<1, 64 >>> (x)")
            && log(&run).contains("+inline void wait() { (void)hip")
    );
    assert!(!log(&run).contains("+std::vector"));
}

#[test]
fn a_bundled_library_that_knows_hip_is_left_alone() {
    let bench = Bench::new();
    let library = "#ifdef __CUDACC__\n#error needs CUDA 7\n#endif\n";
    bench.extension(&[
        (
            "kernel.cu",
            &format!("#include \"csrc/third_party/maths/platform.h\"\n{KERNEL}"),
        ),
        ("csrc/third_party/maths/platform.h", library),
    ]);
    assert_eq!(
        bench.build("tiny", &HIP).expect(0).fixes(),
        ["leave third_party/maths untranslated"]
    );
}

#[test]
fn files_that_get_one_name_or_were_saved_on_windows_build() {
    let bench = Bench::new();
    let host = "\u{feff}#include <cuda_runtime.h>\r\n\
        int device_side();\r\n\
        int host_side() { return device_side(); }\r\n";
    bench.extension(&[("ops.cpp", host)]);
    // A comment in GBK.
    bench.write(
        "tiny/ops_cuda.cu",
        [
            &b"// \xc4\xe3\xba\xc3\n"[..],
            KERNEL.as_bytes(),
            b"int device_side() { return 1; }",
        ]
        .concat(),
    );
    let run = bench.build("tiny", &HIP).expect(0);
    assert!(
        run.fixes().is_empty()
            && run
                .libraries()
                .values()
                .all(|it| holds(it, "host_side") && holds(it, "twice"))
    );
}

#[test]
fn a_launch_after_a_brace_and_the_standard_max_need_no_fix() {
    let bench = Bench::new();
    let more = "#include <algorithm>\n\
        static_assert(std::max({1, 3, 2}) + std::min(4, 5) == 7, \"\");\n\
        void run(float* x){twice<<<1, 64>>>(x);}\n";
    bench.extension(&[("kernel.cu", &format!("{KERNEL}{more}"))]);
    assert_eq!(bench.build("tiny", &HIP).expect(0).fixes(), [""; 0]);
}

#[test]
fn headers_that_hipify_leaves_alone_are_found() {
    let bench = Bench::new();
    let source = "#include <cooperative_groups.h>\n\
        #include <cooperative_groups/reduce.h>\n\
        #include <cub/warp/warp_reduce.cuh>\n\
        #include <cuda/std/array>\n\
        #include <cuda_pipeline.h>\n\
        #include <mma.h>\n\
        namespace cg = cooperative_groups;\n\
        __global__ void sum(int* x) {\n\
          __shared__ cub::WarpReduce<int>::TempStorage storage;\n\
          const cuda::std::array<int, 1> one = {cub::WarpReduce<int>(storage).Sum(*x)};\n\
          const auto warp = cg::tiled_partition<32>(cg::this_thread_block());\n\
          *x = cg::reduce(warp, one[0], cg::plus<int>());\n\
        }\n";
    bench.extension(&[("kernel.cu", source)]);
    assert_eq!(bench.build("tiny", &HIP).expect(0).fixes(), [""; 0]);
}
