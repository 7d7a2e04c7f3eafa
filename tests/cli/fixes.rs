//! Each fix, proven by a small source that fails on the real compiler with its kind
//! and passes with it.

use crate::support::*;

#[track_caller]
fn assert_repaired(bench: &Bench, kinds: &[&str], fixes: &[&str]) -> Run {
    let run = bench.build("tiny.toml", &["-v"]).expect(0);
    assert_eq!(run.kinds(), kinds, "{}", run.stderr);
    assert_eq!(run.fixes(), fixes, "{}", run.stderr);
    run
}

fn proven(files: &[(&str, &str)], steps: &str, kind: &str, fix: &str) -> Run {
    let bench = Bench::new();
    files
        .iter()
        .for_each(|(name, text)| bench.write(&format!("tiny/{name}"), text));
    bench.compile_recipe(steps);
    assert_repaired(&bench, &[kind], &[fix])
}

/// Builds the `proof` of the shim's manifest, and expects that shim to repair it.
fn assert_proven(bench: &Bench, shim: &str, kind: &str) {
    let manifest =
        std::fs::read_to_string(format!("{CHECKOUT}/header-shims/{shim}/shim.toml")).unwrap();
    bench.compile_recipe(
        manifest.parse::<toml::Table>().unwrap()["proof"]
            .as_str()
            .unwrap(),
    );
    bench.shell(&format!("cp {CHECKOUT}/header-shims/{shim}/proof.* tiny/"));
    assert_repaired(bench, &[kind], &[&format!("shim {shim}")]);
}

#[test]
fn warp_mask() {
    assert_proven(&Bench::with_hip_6(), "warp-mask", "warp-mask-64bit");
}

/// These are on HIP 5.7. self_test.rs has them all on HIP 6.2.
macro_rules! shim_proofs {
    ($($shim:ident: $kind:literal;)*) => {
        const PROVEN: &[&str] = &["warp_mask", $(stringify!($shim)),*];
        $(#[test]
        fn $shim() {
            assert_proven(&Bench::new(), &stringify!($shim).replace('_', "-"), $kind);
        })*
    };
}

shim_proofs! {
    at_check: "torch-api-drift";
    aten_cuda_headers: "cuda-header-missing";
    atomics_clash: "atomic-overload";
    atomics_missing: "atomic-overload";
    bfloat16_names: "cuda-identifier-unmapped";
    cooperative_reduce: "cuda-header-missing";
    cub_as_hipcub: "cuda-header-missing";
    cuda_intrinsics: "cuda-identifier-unmapped";
    cuda_math_constants: "cuda-header-missing";
    cuda_runtime_headers: "cuda-header-missing";
    cuda_runtime_names: "cuda-identifier-unmapped";
    device_glibcxx_assert: "libstdcxx-mismatch";
    device_placement_new: "libstdcxx-mismatch";
    half_intrinsics: "half-intrinsic-overload";
    half_math: "cuda-identifier-unmapped";
    openmp_header: "dependency-header-missing";
    rocm_moved_headers: "rocm-header-missing";
    rocm_thrust: "vector-type-redefinition";
    shared_memory_names: "cuda-identifier-unmapped";
    std_c_headers: "std-include-missing";
    std_library_headers: "std-include-missing";
    thc: "torch-api-drift";
    torch_moved_headers: "torch-api-drift";
    warp_sync: "warp-sync-intrinsic-missing";
}

fn shim_names() -> Vec<String> {
    shell(CHECKOUT.as_ref(), "ls header-shims")
        .lines()
        .map(String::from)
        .collect()
}

#[test]
fn every_shim_has_a_proof() {
    shim_names()
        .iter()
        .for_each(|shim| assert!(PROVEN.contains(&&*shim.replace('-', "_")), "{shim}"));
}

#[test]
fn all_shims_compile_together_and_on_sources_that_need_none() {
    let bench = Bench::new();
    let steps = "for proof in proofs/*; do echo \"#include \\\"$proof\\\"\"; done > all.hip
        $HIPCC $TORCH -DUSE_ROCM all.hip
        $HIPCC $TORCH -DUSE_ROCM plain.hip
        $CXX $TORCH -D__HIP_PLATFORM_AMD__ -c plain.cpp
        $CXX -c plain.cpp
        $CC -c plain.c";
    bench.compile_recipe(steps);
    bench.write(
        "tiny/plain.hip",
        KERNEL.replace("cuda_runtime", "hip/hip_runtime"),
    );
    bench.shell(&format!(
        "echo 'int answer(void) {{ return 42; }}' | tee tiny/plain.c > tiny/plain.cpp; \
         mkdir tiny/proofs
        for shim in {CHECKOUT}/header-shims/*; do \
            cp $shim/proof.* tiny/proofs/$(basename $shim).hip; done
        printf '\\nbuild.shims = %s' '{:?}' >> tiny.toml",
        shim_names()
    ));
    assert_eq!(
        bench
            .build("tiny.toml", &["--no-repair", "--lanes", "32"])
            .expect(0)
            .fixes()
            .len(),
        shim_names().len()
    );
}

#[test]
fn shims_stand_back_where_hip_has_the_name() {
    let bench = Bench::with_hip_6();
    bench.write("tiny/newer.hip", include_str!("newer_hip.hip"));
    bench.compile_recipe("$HIPCC -std=c++17 -DHIP_ENABLE_WARP_SYNC_BUILTINS newer.hip");
    let shims =
        r#"["atomics-missing", "bfloat16-names", "cuda-intrinsics", "half-math", "warp-sync"]"#;
    bench.shell(&format!(
        "printf '\\nbuild.shims = %s' '{shims}' >> tiny.toml"
    ));
    bench.build("tiny.toml", &["--no-repair"]).expect(0);
}

const EMPTY_KERNEL: (&str, &str) = (
    "a.hip",
    "#include <hip/hip_runtime.h>\n__global__ void nothing() {}\n",
);

#[test]
fn nvccs_options() {
    let flags = "--use_fast_math --expt-relaxed-constexpr -gencode arch=compute_70,code=sm_70 \
        -Xptxas -v --threads 4 -diag-suppress 20012,186 -Xcompiler -DKEPT --fmad=false";
    let source = "#if !defined(KEPT) || defined(__FAST_MATH__)\n#error\n#endif\n";
    proven(
        &[("a.hip", source)],
        &format!("$HIPCC {flags} a.hip"),
        "nvcc-only-flag",
        "drop nvcc's options",
    );
}

#[test]
fn a_low_standard_is_raised_and_a_high_one_kept() {
    let files = [
        ("a.cpp", "#include <c10/util/C++17.h>\n"),
        ("b.cpp", "static_assert(__cplusplus > 201703L);\n"),
    ];
    let steps = "$CXX $TORCH -std=c++14 -c a.cpp; $CXX -std=c++20 -c b.cpp";
    proven(
        &files,
        steps,
        "cxx-standard-too-low",
        "raise the standard to C++17",
    );
}

#[test]
fn half_operators() {
    let source = "#include <hip/hip_runtime.h>\n\
        #include <hip/hip_fp16.h>\n\
        __global__ void add(__half* x) { x[0] = x[1] + x[2]; }\n";
    let steps = "$HIPCC -D__HIP_NO_HALF_OPERATORS__=1 -D__HIP_NO_HALF_CONVERSIONS__=1 a.hip";
    proven(
        &[("a.hip", source)],
        steps,
        "half-conversion-disabled",
        "allow __half's operators",
    );
}

#[test]
fn the_platform_macro() {
    let files = [("a.cpp", "#include <hip/hip_runtime_api.h>\n")];
    proven(
        &files,
        "$CXX -c a.cpp",
        "hip-platform-macro",
        "add -D__HIP_PLATFORM_AMD__=1",
    );
}

#[test]
fn the_toolchains_own_headers_and_libraries() {
    let files = [(
        "a.cpp",
        "#include <rocrand/rocrand_version.h>\nint main() {}\n",
    )];
    proven(
        &files,
        "CPLUS_INCLUDE_PATH= $CXX -c a.cpp",
        "rocm-header-missing",
        "add -idirafter ${rocm}/include",
    );
    let steps = "ln -sf libamdhip64.so /opt/dtk/lib/libgalaxyhip.so; $CXX -c a.cpp
        LIBRARY_PATH= $CXX a.o -lgalaxyhip -o a";
    proven(
        &files,
        steps,
        "link-error",
        "search the toolchain's library folders",
    );
}

#[test]
fn a_gcc_without_headers_hides_the_standard_library() {
    let steps = "mkdir -p /usr/lib/gcc/x86_64-linux-gnu/99; \
        touch /usr/lib/gcc/x86_64-linux-gnu/99/crtbegin.o; $HIPCC a.hip";
    proven(
        &[EMPTY_KERNEL],
        steps,
        "libstdcxx-mismatch",
        "use g++'s standard headers",
    );
}

#[test]
fn a_target_left_to_detection() {
    let steps = "hipcc --offload-arch=native -c a.hip; grep -q gfx906 a.o";
    proven(
        &[EMPTY_KERNEL],
        steps,
        "offload-arch-invalid",
        "compile for the targets asked for",
    );
}

#[test]
fn dispatch_on_a_tensors_type() {
    // torch 2.1's own macro still takes .type(), so this one stands in for torch 2.6's.
    let source = "#include <ATen/core/TensorBody.h>\n\
        #define AT_DISPATCH_STRICT(TYPE, NAME) at::ScalarType chosen = TYPE\n\
        void run(const at::Tensor& input) { AT_DISPATCH_STRICT(input.type(), \"run\"); }\n";
    let fix = "edit .type() to .scalar_type() in AT_DISPATCH";
    let run = proven(
        &[("a.cpp", source)],
        "$CXX $TORCH -fsyntax-only a.cpp",
        "torch-api-drift",
        fix,
    );
    assert!(
        run.stderr.contains(
            "+void run(const at::Tensor& input) { AT_DISPATCH_STRICT(input.scalar_type(),"
        )
    );
}

#[test]
fn numpys_removed_aliases() {
    let files = [(
        "make.py",
        "import numpy as np\nassert np.zeros(1, np.int).dtype == np.int64\n",
    )];
    proven(
        &files,
        "python make.py",
        "python-env-drift",
        "edit numpy's removed aliases to Python's types",
    );
}

#[test]
fn a_new_setuptools_and_a_missing_build_tool() {
    let bench = Bench::new();
    bench.compile_recipe("python -c 'from pkg_resources import packaging; import pybind11'");
    bench.shell("printf '\\npackages.python = [\"setuptools==70.0.0\"]' >> tiny.toml");
    assert_repaired(
        &bench,
        &["python-env-drift"],
        &["install pybind11", "install setuptools<70"],
    );
}

#[test]
fn a_setup_py_that_wants_its_own_switch() {
    let bench = Bench::new();
    let setup = include_str!("../support/setup.py").replace(
        "glob.glob(\"*.cu\")",
        "glob.glob(\"*.cu\") * (\"FORCE_CUDA\" in os.environ)",
    );
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("host.cpp", "int answer;\n"),
        ("setup.py", &setup),
    ]);
    bench.recipe("");
    assert_repaired(&bench, &["no-gpu-code"], &["set FORCE_CUDA=1"]);
}

#[test]
fn fewer_jobs_after_a_compiler_is_killed() {
    let bench = Bench::new();
    bench.write("tiny/a.cpp", "#include \"/tmp/slow\"\n");
    // The real compiler blocks on a pipe and is killed there,
    // as the kernel would kill it for memory.
    bench.compile_recipe(
        "if [ $MAX_JOBS -gt 2 ]; then
            mkfifo /tmp/slow
            (exec 3>/tmp/slow; rm /tmp/slow; touch /tmp/slow
             kill -9 $(grep -lxE 'cc1plus|clang' /proc/[0-9]*/comm | cut -d/ -f3)) &
        fi
        $CXX -c a.cpp",
    );
    // A killed clang must not hand the file to g++, which would change the bytes.
    for compiler in ["clang", "toolchain"] {
        let run = bench
            .build("tiny.toml", &["--jobs", "4", "--host-compiler", compiler])
            .expect(0);
        assert_eq!(
            (run.kinds(), run.fixes()),
            (vec!["compiler-oom".into()], vec!["half the jobs".into()])
        );
    }
}

#[test]
fn five_faults_in_one_extension() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", include_str!("five_faults.cu"))]);
    let run = bench
        .build("tiny", &["--env", "TINY_NVCC=--use_fast_math"])
        .expect(0);
    let mut kinds = run.kinds();
    kinds.sort();
    assert_eq!(
        kinds,
        [
            "atomic-overload",
            "cuda-header-missing",
            "nvcc-only-flag",
            "std-include-missing",
            "warp-sync-intrinsic-missing"
        ]
    );
}

#[test]
fn inline_ptx_stops_at_once() {
    let bench = Bench::new();
    let ptx = "__global__ void load(long* p, float* x) { *x = FLT_MAX; \
        asm(\"prefetch.global.L2 [%0];\" :: \"l\"(p)); }\n";
    bench.write("tiny/a.hip", format!("{}{ptx}", EMPTY_KERNEL.1));
    bench.compile_recipe("$HIPCC a.hip");
    let run = bench
        .build("tiny.toml", &[])
        .refused(1, &["the source needs a change"]);
    assert!(run.kinds().contains(&"inline-ptx".into()));
    assert_eq!(
        (run.attempts().len(), &run.attempts()[0]["trials"]),
        (1, &serde_json::json!([]))
    );
}

#[test]
fn a_users_shim_joins_by_being_in_the_folder() {
    let bench = Bench::new();
    let manifest = "format = 1\nrepairs = { kind = 'cuda-header-missing', when = 'nvToolsExt' }";
    bench.write("config/header-shims/nvtx/shim.toml", manifest);
    bench.write(
        "config/header-shims/nvtx/include/nvToolsExt.h",
        "\u{feff}#define nvtxRangePop()\r\n",
    );
    bench.write(
        "tiny/a.cpp",
        "#include <nvToolsExt.h>\nvoid done() { nvtxRangePop(); }\n",
    );
    bench.compile_recipe("$CXX -c a.cpp");
    assert_repaired(&bench, &["cuda-header-missing"], &["shim nvtx"]);
}

#[test]
fn a_sources_own_vector_operators_win_over_hips_complex_ones() {
    let source = "#include <hip/hip_runtime.h>\n#include <hip/hip_complex.h>
        inline __host__ __device__ float2 operator*(float2 a, float2 b) { \
            return make_float2(a.x * b.x, a.y * b.y); }
        inline __host__ __device__ void operator+=(float3 &a, float3 b) { a.x += b.x; }
        inline __host__ __device__ float3 operator/(float3 a, float3 b) { \
            return make_float3(a.x / b.x, 0, 0); }
        int main() {
          float3 sum = make_float3(1, 1, 1);
          sum += sum / sum;
          return (make_float2(2, 3) * make_float2(4, 5)).x != 8 || sum.y != 1;
        }";
    let (steps, fix) = (
        "$HIPCC a.hip; hipcc a.o -o a; ./a",
        "edit the source's vector operators to win",
    );
    proven(
        &[("a.hip", source)],
        steps,
        "vector-operator-ambiguous",
        fix,
    );
}

#[test]
fn a_warning_that_werror_made_an_error() {
    let source = ("a.cpp", "int answer() { int unused; return 42; }");
    proven(
        &[source],
        "$CXX -Wall -Werror -c a.cpp",
        "warning-as-error",
        "let warnings be warnings",
    );
}

#[test]
fn a_hipcc_that_turns_to_nvcc() {
    let bench = Bench::new();
    bench.write("tiny/a.hip", EMPTY_KERNEL.1);
    bench.compile_recipe("$HIPCC a.hip");
    let run = bench
        .build("tiny.toml", &["--env", "HIP_PLATFORM=nvidia"])
        .expect(0);
    assert_eq!(
        (run.kinds(), run.fixes()),
        (
            vec!["hipcc-calls-nvcc".into()],
            vec!["set HIP_PLATFORM=amd".into()]
        )
    );
}

#[test]
fn a_library_with_an_executable_stack() {
    let bench = Bench::bare().with_toolchain(HIP_6);
    bench.compile_recipe("$CC -c a.c; $CC -shared -Wl,-z,execstack a.o -o tiny/liba.so");
    bench.write(
        "tiny/a.c",
        "int puts(const char*); int greet(void) { return puts(\"\"); }",
    );
    bench.write("tiny/tiny/__init__.py", "");
    let setup = "import setuptools\n\
        setuptools.setup(name='tiny', packages=['tiny'], package_data={'tiny': ['*.so']})";
    bench.write("tiny/setup.py", setup);
    assert_repaired(
        &bench,
        &["executable-stack-refused"],
        &["link with no executable stack"],
    );
}

#[test]
fn a_function_of_torchs_that_clang_19_names_otherwise() {
    let bench = Bench::bare().with_toolchain(HIP_6);
    let reader = "#include <ATen/core/TensorBase.h>\n\
        auto values(const at::TensorBase& x) { return x.const_data_ptr<float>(); }";
    bench.extension(&[("kernel.cu", &format!("{reader}\n{KERNEL}"))]);
    bench.recipe("");
    assert_repaired(
        &bench,
        &["import-undefined-symbol"],
        &["name symbols as g++ does"],
    );
}
