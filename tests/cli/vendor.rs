//! The open image with the known quirks of the vendors' images. See tests/variants.

use crate::support::derived::Derived;
use crate::support::*;
use serde_json::json;

const FULL_BLOCK: &str = "#include <hip/hip_runtime.h>
    __global__ void idle() {}
    int main() { idle<<<1, 1024>>>(); return hipGetLastError() != hipSuccess; }";

fn launch_bound(bench: &Bench, run: &Run) -> serde_json::Value {
    let inspection = bench
        .run(&["inspect", run.wheel().to_str().unwrap(), "--json"])
        .json();
    inspection["libraries"][0]["code_objects"][0]["kernels"][0]["launch_bound"].clone()
}

/// The probe must find the bound although this hipcc takes no .cpp file as HIP.
#[test]
fn a_low_launch_bound_is_raised_and_locked_unless_the_project_has_its_own() {
    let bench = Bench::new();
    let image = Derived::with_quirks(&bench, "bound", &["bound-256", "only-hip-files"], "");
    bench.extension(&[("kernel.cu", KERNEL)]);
    let run = image.build(&bench, "tiny", &[]).expect(0);
    assert_eq!(
        (run.fixes(), launch_bound(&bench, &run)),
        (vec!["allow 1024 threads in a block".into()], json!(1024))
    );
    assert_eq!(run.report()["warnings"], json!([]));
    bench
        .run(&[
            "rebuild",
            run.wheel().to_str().unwrap(),
            "--source",
            "tiny",
            "--image",
            &image.0,
        ])
        .expect(0);

    let own = image
        .build(
            &bench,
            "tiny",
            &[
                "--env",
                "TINY_NVCC=--gpu-max-threads-per-block=512",
                "--route=hip",
            ],
        )
        .expect(0);
    assert_eq!(launch_bound(&bench, &own), 512);
    let bare = image.build(&bench, "tiny", &["--no-repair"]).expect(0);
    assert_eq!(
        (
            launch_bound(&bench, &bare),
            &bare.report()["warnings"][0]["kind"]
        ),
        (json!(256), &json!("launch-bound"))
    );
    bench
        .run(&[
            "rebuild",
            bare.wheel().to_str().unwrap(),
            "--source",
            "tiny",
            "--image",
            &image.0,
        ])
        .expect(0);

    bench.write("block.hip", FULL_BLOCK);
    let run = |more: &[&str]| {
        bench.run(
            &[
                &["run", "block.hip", "--emulate", "--image", &image.0],
                more,
            ]
            .concat(),
        )
    };
    run(&[]).expect(0);
    assert!(
        run(&["--hip-flag", "--gpu-max-threads-per-block=256"])
            .expect(1)
            .stderr
            .contains("launch-bound")
    );
}

#[test]
fn a_torch_that_rewrites_nvccs_flags_does_not_get_them() {
    let bench = Bench::new();
    let image = Derived::with_quirks(&bench, "flags", &["rewritten-flags"], "");
    bench.ported_extension(&[(
        "kernel.cu",
        &format!("static_assert(ONE + TWO == 3, \"\");\n{KERNEL}"),
    )]);
    let flags = "TINY_NVCC=-gencode arch=compute_70,code=sm_70 --threads 4 -D ONE=1 -D TWO=2";
    assert_eq!(
        image
            .build(&bench, "tiny", &["--env", flags])
            .expect(0)
            .fixes(),
        ["drop nvcc's options"]
    );

    bench.shell("sed -i 's/^setup(/flags = [\"-DONE=1\", \"-DTWO=2\"]; &/' tiny/setup.py");
    image.build(&bench, "tiny", &[]).expect(0);
}

#[test]
fn a_hipify_that_renames_the_arch_reaches_neither_route() {
    let bench = Bench::new();
    let image = Derived::with_quirks(&bench, "arch", &["renamed-arch"], "");
    let build = |guard: &str, route| {
        let source = format!(
            "#include <cuda_runtime.h>\n\
             #if defined(__DTK_ARCH__) || defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 900\n\
             #error the vendor's arch\n#endif\n\
             __global__ void guarded(int* out) {{\n#if {guard}\n*out = 0x5a17c0de;\n#endif\n}}\n"
        );
        bench.extension(&[("kernel.cu", &source)]);
        image.build(&bench, "tiny", &["--route", route])
    };
    let has_the_store = |run: Run| {
        let libraries = run.expect(0).libraries();
        let mut words = libraries.values().flat_map(|bytes| bytes.windows(4));
        words.any(|word| word == 0x5a17c0de_u32.to_le_bytes())
    };
    let for_cuda = "__CUDA_ARCH__ >= 700";
    assert!(has_the_store(build(for_cuda, "cuda")));
    assert!(has_the_store(build(for_cuda, "hip")));
    let overlooked = format!("{for_cuda} || defined(USE_ROCM) && 0");
    build(&overlooked, "hip").refused(1, &["kernel.cu:5:", "__CUDA_ARCH__"]);
}

#[test]
fn the_drivers_libraries_come_from_the_root_or_else_from_the_host() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let whole = Derived::with_quirks(&bench, "hyhal", &["hyhal"], "");
    whole.build(&bench, "tiny", &[]).expect(0);

    let lacking = Derived::with_quirks(&bench, "no-hyhal", &["hyhal"], "RUN rm -r /opt/dtk/.hyhal");
    lacking
        .build(&bench, "tiny", &[])
        .refused(3, &["librocm_smi64.so.2"]);
    bench.shell(
        "mkdir -p host/opt/hyhal/lib; \
         cc -shared -xc /dev/null -o host/opt/hyhal/lib/librocm_smi64.so.2",
    );
    assert!(
        lacking
            .build(&bench, "tiny", &[])
            .expect(0)
            .stderr
            .contains("only with the host's hyhal")
    );
    lacking
        .build(&bench, "tiny", &["--env", "AGAIN=1"])
        .expect(0);
}

/// pip puts a script for its hipcc on PATH, beside the environment's Python.
#[test]
fn a_rocm_of_python_packages_is_the_root() {
    let bench = Bench::new();
    let steps = "RUN root=/opt/conda/lib/python3.8/site-packages/_rocm_sdk_devel; \
        cp -a /opt/dtk/. $root; touch $root/__init__.py; rm /opt/dtk/env.sh; \
        ln -s /bin/false /usr/local/bin/hipcc";
    let image = Derived::new(&bench, "packaged", steps);
    bench.extension(&[("kernel.cu", KERNEL)]);
    let members = image.build(&bench, "tiny", &[]).expect(0).members();
    assert!(
        members
            .values()
            .any(|bytes| holds(bytes, "site-packages/_rocm_sdk_devel"))
    );
}
