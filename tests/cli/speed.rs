//! Caches and precompiled headers change the time, and never a byte.

use crate::support::*;
use serde_json::{Value, json};

fn objects(run: &Run) -> Value {
    let objects = &run.report()["objects"];
    json!([
        objects["reused"],
        objects["compiled"],
        objects["with_precompiled_headers"]
    ])
}

/// A project whose wheel holds the objects of its files, which `steps` compiles.
fn objects_recipe(bench: &Bench, steps: &str) {
    bench.compile_recipe(steps);
    bench.write(
        "tiny/setup.py",
        "import glob, setuptools\n\
         setuptools.setup(name='tiny', version='1', py_modules=[], \
         data_files=[('', glob.glob('*.o'))])",
    );
}

fn object(run: &Run, name: &str) -> Vec<u8> {
    run.members()
        .into_iter()
        .find(|(path, _)| path.ends_with(name))
        .unwrap()
        .1
}

fn gpu_code(bench: &Bench, object: &[u8]) -> Vec<u8> {
    bench.write("object.o", object);
    bench.shell("objcopy --dump-section .hip_fatbin=code object.o");
    std::fs::read(bench.path("code")).unwrap()
}

#[test]
fn an_object_is_reused_until_something_that_it_depends_on_changes() {
    let bench = Bench::new();
    let source = "#include <word.h>\n\
        #if __has_include(<extra.h>)\n\
        #include <extra.h>\n\
        #endif\n\
        const char* said = WORD FLAG;\n";
    ["tiny/a.hip", "tiny/b.cpp"]
        .iter()
        .for_each(|name| bench.write(name, source));
    bench.write("tiny/other.cpp", "#include <cstdio>\nint other;\n");
    bench.write("tiny/late/word.h", "#define WORD \"first\"\n");
    objects_recipe(
        &bench,
        "F=\"-Iearly -Ilate -DFLAG=\\\"$FLAG\\\"\"; $HIPCC $F a.hip; $CXX $F -c b.cpp; \
         $CXX -c other.cpp",
    );
    let expect = |flags: &[&str], word: &str, counts: Value| {
        let run = bench.build("tiny.toml", flags).expect(0);
        assert!(
            holds(&object(&run, "a.o"), word) && holds(&object(&run, "b.o"), word),
            "{word}"
        );
        assert_eq!(objects(&run), counts, "{word}");
    };
    expect(&[], "first", json!([0, 3, 0]));
    expect(&["--env", "FLAG=flag"], "firstflag", json!([1, 2, 0]));
    bench.write("tiny/late/word.h", "#define WORD \"other\"\n");
    expect(&[], "other", json!([1, 2, 0]));
    bench.write("tiny/early/word.h", "#define WORD \"shadow\"\n");
    expect(&[], "shadow", json!([1, 2, 0]));

    // A shim that no file looks for touches none;
    // one that a file only probes for touches that file.
    bench.write("config/header-shims/lab/shim.toml", "format = 1");
    bench.write("config/header-shims/lab/include/unused.h", "");
    bench.shell("printf \"\\nbuild.shims = ['lab']\" >> tiny.toml");
    expect(&[], "shadow", json!([3, 0, 0]));
    bench.write(
        "config/header-shims/lab/include/extra.h",
        "#undef WORD\n#define WORD \"shim\"\n",
    );
    expect(&[], "shim", json!([1, 2, 0]));
    expect(&["--plain"], "shim", json!([0, 3, 0]));

    bench
        .build("tiny.toml", &["--env", "FLAG=new", "--cache-size", "1K"])
        .expect(0);
    assert_eq!(bench.shell("find cache/compiled cache/results -type f"), "");
}

#[test]
fn a_header_of_the_hosts_toolchain_may_change_between_builds() {
    let bench = Bench::new();
    bench.write("tiny/a.cpp", "#include <lab.h>\nconst char* said = WORD;\n");
    objects_recipe(&bench, "$CXX -c a.cpp");
    let script = "mkdir /tmp/early /tmp/late; export CPATH=/tmp/early:/tmp/late
        build() { dcuforge build tiny.toml --gpu Z100L --engine host --json -q 2>/dev/null | \
            grep -E '\"(status|reused)' | xargs; }
        echo '#define WORD \"a\"' > /tmp/late/lab.h; build; build
        echo '#define WORD \"b\"' > /tmp/early/lab.h; build";
    let said = bench.in_image(&[], script).expect(0).stdout;
    assert_eq!(
        said,
        "status: built, reused: 0,\nstatus: cached, reused: 1,\nstatus: built, reused: 0,\n"
    );
}

#[test]
fn an_unchanged_build_starts_no_container() {
    let bench = Bench::new();
    bench.compile_recipe("");
    let first = bench.build("tiny.toml", &[]).expect(0);
    bench.shell("rm -r dist");
    let again = bench.build("tiny.toml", &["-v"]).expect(0);
    assert!(
        again.report()["status"] == "cached" && !again.stderr.contains("a container"),
        "{}",
        again.stderr
    );
    assert!(
        ["artifacts", "checks"]
            .iter()
            .all(|key| again.report()[key] == first.report()[key])
            && first.wheel().exists()
    );
}

#[test]
fn precompiled_headers_are_shared_give_the_plain_objects_and_stand_back_from_a_macro() {
    let bench = Bench::new();
    // The lightest of torch's headers that is precompiled.
    let kernel = |head: &str, name: &str| {
        format!(
            "{head}\n\
             #include <ATen/core/Reduction.h>\n\
             __global__ void {name}(float* x) {{ assert(*x); *x = at::Reduction::Sum; }}\n"
        )
    };
    bench.write(
        "tiny/own.h",
        "#pragma once\n\
         #ifdef _WIN32\n\
         #include <windows.h>\n\
         #endif\n\
         #define LAB_API\n\
         #include <hip/hip_runtime.h>\n",
    );
    bench.write("tiny/a.hip", kernel("#include \"own.h\"", "a"));
    bench.write(
        "tiny/b.hip",
        kernel("// A comment\r\n#include <hip/hip_runtime.h>", "b"),
    );
    bench.write(
        "tiny/c.hip",
        kernel("#define NDEBUG\n#include <hip/hip_runtime.h>", "c"),
    );
    bench.write(
        "tiny/d.hip",
        kernel(
            "#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H\n#include <hip/hip_runtime.h>\n#endif",
            "d",
        ),
    );
    objects_recipe(
        &bench,
        "for name in a b c d; do \
         $HIPCC --offload-arch=gfx90a $TORCH -DTORCH_EXTENSION_NAME=$name $name.hip; done",
    );
    let first = bench.build("tiny.toml", &[]).expect(0);
    assert_eq!(objects(&first), json!([0, 4, 2]));
    assert_eq!(
        bench.shell("find cache -name '*.pch' | wc -l"),
        "3",
        "one for each target, and one for the host"
    );
    assert!(
        bench
            .run(&[
                "rebuild",
                first.wheel().to_str().unwrap(),
                "--source",
                "tiny"
            ])
            .expect(0)
            .stdout
            .contains("identical")
    );

    let members = first.members();
    bench.shell(
        "rm -r cache/compiled/package-* cache/results
        find cache -name '*.pch' | while read -r file; do \
            printf XXXX | dd of=$file bs=1 seek=500000 conv=notrunc; done",
    );
    let after_damage = bench.build("tiny.toml", &[]).expect(0);
    assert!(objects(&after_damage) == json!([0, 4, 2]) && after_damage.members() == members);

    let with_clang = bench
        .build("tiny.toml", &["--host-compiler", "clang"])
        .expect(0);
    assert_eq!(objects(&with_clang), json!([0, 4, 2]));
    let quickest = gpu_code(&bench, &object(&with_clang, "a.o"));
    let plain = bench.build("tiny.toml", &["--plain"]).expect(0);
    assert!(plain.members() == members && gpu_code(&bench, &object(&plain, "a.o")) == quickest);
}

#[test]
fn a_failure_ends_the_compiles_that_come_after_it() {
    let bench = Bench::new();
    let endless = "constexpr long spin() { long n = 0; for (;;) n += n >= 0; }\n\
        static_assert(spin() > 0, \"\");\n";
    bench.extension(&[
        ("a.cpp", "int host;"),
        ("b.cu", "int broken = lenght;"),
        ("c.cu", endless),
    ]);
    let run = bench.build(
        "tiny",
        &[
            "-v",
            "-j2",
            "--env",
            "TINY_NVCC=-Xcompiler=-fconstexpr-steps=2147483647",
            "--timeout=5m",
        ],
    );
    assert!(
        !run.refused(1, &["lenght"])
            .stderr
            .contains("compiling a.cpp")
    );
}
