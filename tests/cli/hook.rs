//! What reaches the compilers from a setup.py and from the user,
//! whichever torch and setuptools are between.

use crate::support::releases::*;
use crate::support::*;
use serde_json::json;

#[test]
fn it_holds_for_the_oldest_torch_setuptools_and_pip() {
    assert_hook_holds(OLDEST_TORCH, OLDEST_TOOLS);
}

#[test]
fn it_holds_for_the_newest() {
    assert_hook_holds(torch_releases().last().unwrap(), NEWEST_TOOLS);
}

#[test]
fn where_it_cannot_attach_the_build_is_plain_and_says_so() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let torch = bench.torch_folder();
    let renamed = format!(
        "sed -i s/_filter_build_errors/_renamed/ \
         {torch}/../setuptools/_distutils/command/build_ext.py"
    );
    bench.recipe(&format!(
        "[build]\nsteps = ['{renamed}', 'python setup.py bdist_wheel']"
    ));
    let run = bench.build("tiny.toml", &[]).expect(0);
    assert_eq!(run.report()["warnings"][0]["kind"], "unhooked");
    assert!(
        run.stderr
            .contains("could not attach to setuptools' build_ext"),
        "{}",
        run.stderr
    );
}

#[test]
fn cxx_compiles_the_cpp_files() {
    let bench = Bench::new();
    bench.extension(&[(
        "kernel.cpp",
        "#include <hip/hip_runtime.h>\n__global__ void one(int* x) { *x = threadIdx.x; }\n",
    )]);
    let run = bench.build("tiny", &["--env", "CXX=hipcc"]).expect(0);
    assert_eq!(run.check("gpu-code")["result"], "pass");
}

#[test]
fn flags_under_the_key_hipcc_count() {
    let bench = Bench::new();
    bench.extension(&[(
        "kernel.cu",
        &format!("#ifndef GIVEN\n#error not given\n#endif\n{KERNEL}"),
    )]);
    bench.shell("sed -i 's/\"nvcc\":/\"hipcc\":/' tiny/setup.py");
    bench
        .build("tiny", &["--env", "TINY_NVCC=-DGIVEN"])
        .expect(0);
}

#[test]
fn a_recipe_and_the_command_line_add_flags_and_the_command_line_wins() {
    let bench = Bench::new();
    let of_hip = format!(
        "static_assert(FOR_HIP == 2 && OF_RECIPE, \"\");\n#ifdef FOR_HOST\n#error\n#endif\n{KERNEL}"
    );
    bench.extension(&[
        ("kernel.cu", &of_hip),
        ("host.cpp", "static_assert(sizeof FOR_HOST == 4, \"\");\n"),
    ]);
    bench.recipe("[build]\nhip-flags = ['-DFOR_HIP=1', '-DOF_RECIPE']");
    let flags = [
        "--hip-flag",
        "-DFOR_HIP=2",
        "--host-flag=-DFOR_HOST=\"a b\"",
    ];
    let wheel = bench.build("tiny.toml", &flags).expect(0).wheel();
    bench
        .run(&["rebuild", wheel.to_str().unwrap(), "--source", "tiny"])
        .expect(0);

    bench.shell("mv tiny.toml old.toml");
    bench
        .run(&[&["init", "old.toml"], &flags[..]].concat())
        .expect(0);
    bench.build("tiny.toml", &[]).expect(0);
    bench.recipe("[build]\nhost-flags = ['']");
    bench
        .build("tiny.toml", &[])
        .refused(2, &["one argument of the compiler"]);
}

#[test]
fn rocminfo_answers_by_any_path_but_only_to_a_build() {
    let bench = Bench::new();
    bench.compile_recipe("$ROCM_HOME/bin/rocminfo | grep 'Wavefront Size: 64'; python ask.py");
    let ask = "import subprocess
subprocess.check_call(\"/opt/rocm/bin/rocminfo | grep 'Wavefront Size: 64'\", shell=True)
assert subprocess.check_output(['/opt/dtk-25.04/bin/rocm_agent_enumerator']) == b'gfx906\\n'";
    bench.write("tiny/ask.py", ask);
    bench.build("tiny.toml", &[]).expect(0);
    bench
        .run(
            &[
                &["run"],
                &OPEN[..],
                &["--", "bash", "-c", "$ROCM_HOME/bin/rocminfo | grep gfx906"],
            ]
            .concat(),
        )
        .expect(1);
}

#[test]
fn cuda_sources_get_precompiled_headers_with_torch_2_0s_flag_and_not_with_cxx_20() {
    for (flags, precompiled) in [("-std=c++17 --amdgpu-target=gfx906", 2), ("-std=c++20", 0)] {
        let bench = Bench::new();
        let source = "#include <ATen/core/TensorBase.h>\n__global__ void NAME() {}\n";
        ["a", "b"]
            .iter()
            .for_each(|name| bench.write(&format!("tiny/{name}.cu"), source.replace("NAME", name)));
        bench.compile_recipe(&format!(
            "for file in *.cu; do hipcc $TORCH {flags} -c $file -o $file.o; done"
        ));
        let objects = bench.build("tiny.toml", &[]).expect(0).report()["objects"].clone();
        assert_eq!(
            objects["with_precompiled_headers"],
            json!(precompiled),
            "{flags}"
        );
    }
}
