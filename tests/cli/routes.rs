//! The choice between the CUDA route and the HIP route, and what a build script sees on each.
//! The rule's own cases are in crates/route.

use crate::support::*;
use serde_json::json;

const ON_CUDA_ROUTE: &str =
    "#if !defined(__NVCC__) || defined(USE_ROCM)\n#error hipified\n#endif\n";
const ON_HIP_ROUTE: &str = "#ifndef USE_ROCM\n#error not hipified\n#endif\n";

/// `lines` run just before the call of `setup`.
fn project(lines: &str, assertion: &str) -> Bench {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", &format!("{assertion}{KERNEL}"))]);
    let script = include_str!("../support/setup.py");
    let script = script.replace("\nsetup(", &format!("\nimport torch\n{lines}\nsetup("));
    bench.write("tiny/setup.py", script);
    bench
}

fn command(bench: &Bench, flags: &[&str], words: &[&str]) -> Run {
    bench.run(&[&["run"], &OPEN[..], flags, &["--"], words].concat())
}

#[test]
fn a_project_for_cuda_sees_a_cuda_torch_and_is_not_hipified() {
    // Computed names keep these lines from being a branch for ROCm.
    let sees = "from torch.utils import cpp_extension as builder
assert torch.version.cuda == '12.4' and not vars(torch.version)['hip']
assert not vars(builder)['ROCM' + '_HOME'] and not vars(builder)['IS_HIP' + '_EXTENSION']
assert os.path.isfile(builder.CUDA_HOME + '/bin/nvcc')
assert torch.cuda.get_device_capability() == (9, 0)";
    // hipify spoils the call of std::max, and a launch that follows a brace.
    let source = "#include <algorithm>\nstatic_assert(std::max({1, 2, 3}) == 3);\n\
        __global__ void nothing() {}\nvoid launch(){nothing<<<1, 1>>>();}\n";
    let bench = project(sees, &format!("{ON_CUDA_ROUTE}{source}"));
    let host = "#include <cuda_runtime_api.h>\nint wait() { return cudaDeviceSynchronize(); }\n";
    bench.write("tiny/host.cpp", host);
    let run = bench.build("tiny", &[]).expect(0);
    assert_eq!(run.report()["route"]["name"], "cuda");
    assert!(run.fixes().is_empty());
    assert!(run.stderr.contains("It took the CUDA route, because"));
    assert_eq!(run.lock()["route"], "cuda");
    let wheel = run.wheel();
    let rebuild = ["rebuild", wheel.to_str().unwrap(), "--source", "tiny"];
    bench.run(&rebuild).expect(0);
}

#[test]
fn a_branch_for_rocm_is_taken_unless_the_recipe_or_the_flag_says_otherwise() {
    let bench = project(
        "assert torch.version.hip or torch.version.cuda",
        ON_HIP_ROUTE,
    );
    let route = bench.build("tiny", &[]).expect(0).report()["route"].clone();
    let reason = "setup.py:13 has a branch for ROCm";
    assert_eq!(route, json!({"name": "hip", "reason": reason}));

    bench.recipe("[build]\nroute = 'cuda'");
    bench.build("tiny.toml", &[]).refused(1, &["not hipified"]);
    let run = bench.build("tiny.toml", &["--route", "hip"]).expect(0);
    assert_eq!(run.report()["route"]["reason"], "--route says so");
    bench.recipe("[build]\nroute = 'rocm'");
    bench.build("tiny.toml", &[]).refused(2, &["`cuda`"]);
}

#[test]
fn a_branch_that_refuses_the_card_is_left_for_the_cuda_route() {
    let refusal = "if torch.version.hip: raise SystemExit('only gfx942 is supported')";
    let bench = project(refusal, ON_CUDA_ROUTE);
    let run = bench.build("tiny", &[]).expect(0);
    assert_eq!(run.report()["route"]["name"], "cuda");
    let again = bench.build("tiny", &[]).expect(0).report();
    assert_eq!(again["status"], "cached");
    assert_eq!(again["route"], run.report()["route"]);
}

#[test]
fn a_branch_that_fails_to_compile_names_the_other_route() {
    project("is_rocm = torch.version.hip", ON_CUDA_ROUTE)
        .build("tiny", &[])
        .refused(1, &["hipified", "--route cuda"]);
}

#[test]
fn torchs_list_of_architectures_lowers_the_capability() {
    let sees = "assert torch.cuda.get_device_capability() == (8, 0)";
    let assertion = "#ifdef __CUDA_ARCH__\nstatic_assert(__CUDA_ARCH__ == 800);\n#endif\n";
    project(sees, assertion)
        .build("tiny", &["--env", "TORCH_CUDA_ARCH_LIST=7.5;8.0+PTX;12.0"])
        .expect(0);
}

#[test]
fn relocatable_device_code_is_linked_without_ninja() {
    let bench = project("", "");
    bench.shell("sed -i 's/sources, extra/sources, dlink=True, extra/' tiny/setup.py");
    bench.write(
        "tiny/twice.cu",
        "__device__ int twice(int x) { return 2 * x; }\n",
    );
    let caller = "__device__ int twice(int);\n__global__ void call(int* x) { *x = twice(*x); }\n";
    bench.write("tiny/caller.cu", caller);
    let run = bench
        .build("tiny", &["--env", "TINY_NVCC=-rdc=true"])
        .expect(0);
    assert_eq!(run.check("gpu-code")["result"], "pass");
}

#[test]
fn each_build_of_a_command_has_its_own_route() {
    let bench = project("", ON_CUDA_ROUTE);
    let loads = "import os, torch
from torch.utils.cpp_extension import load
for name in ('cuda', 'hip'):
    load(name, [name + '.cu'], extra_include_paths=['我的 include'], is_python_module=False)
print(vars(torch.version)['hip'][:3], torch.version.cuda)";
    bench.write("loads.py", loads);
    bench.write("我的 include/cuda_only.h", ON_CUDA_ROUTE);
    bench.write("cuda.cu", "#include \"cuda_only.h\"\n");
    let hip = format!("#include <hip/hip_runtime.h>\n{ON_HIP_ROUTE}");
    bench.write("hip.cu", hip);
    let script = "python loads.py && cd tiny && python setup.py -q build_ext >&2";
    let run = command(&bench, &[], &["bash", "-c", script]).expect(0);
    assert_eq!(run.stdout, "5.7 None\n");
    assert!(run.stderr.contains("this project takes the CUDA route"));
}

#[test]
fn torchs_own_cuda_api_works_on_the_emulator() {
    let bench = Bench::with_emulator();
    bench.write("bridges.cu", include_str!("../programs/bridges.cu"));
    let host = include_str!("../programs/bridges_host.cpp");
    bench.write("bridges_host.cpp", host);
    bench.write("bridges.py", include_str!("../programs/bridges.py"));
    let run = command(&bench, &["--emulate"], &["python", "bridges.py"]).expect(0);
    assert_eq!(run.stdout, "passed\n");
}
