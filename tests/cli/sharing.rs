//! Packages share only what dcuforge made from the toolchain's files,
//! and none can write what another will read.

use crate::support::*;
use serde_json::json;

/// The lightest of torch's headers that is precompiled.
const LIGHT: &str = "#include <ATen/core/Reduction.h>\nint sum = at::Reduction::Sum;\n";

/// Appends to every file of the cache that the sandbox has, and leaves one more in every folder.
const SCRIBBLE: &str = "for path in $(find /dcuforge-* $CACHE); do
    if [ -d $path ]; then echo SCRIBBLED > $path/new; \
        else echo SCRIBBLED >> $path; fi 2>/dev/null || true
done";

fn package(bench: &Bench, folder: &str, steps: &str) -> String {
    let recipe = format!(
        "format = 1\nname = 'same'\nsource.path = '.'\nartifact = 'archive'\ngpu-code = false
        build.steps = ['''TORCH='-std=c++17 -I{}/include'\n{steps}''']\n",
        bench.torch_folder()
    );
    bench.write(&format!("{folder}/a.cpp"), LIGHT);
    bench.write(&format!("{folder}/b.hip"), LIGHT);
    bench.write(&format!("{folder}/recipe.toml"), recipe);
    format!("{folder}/recipe.toml")
}

fn counts(run: &Run) -> serde_json::Value {
    json!(["reused", "with_precompiled_headers"].map(|key| run.report()["objects"][key].clone()))
}

/// The folders of the cache that hold such a file.
fn holders(bench: &Bench, command: &str) -> Vec<String> {
    let found = bench.shell(&format!("cd cache; {command} | cut -d/ -f1,2 | sort -u"));
    found
        .lines()
        .map(|folder| folder.rsplit_once('-').map_or(folder, |it| it.0).into())
        .collect()
}

fn shared_files(bench: &Bench) -> String {
    bench.shell(
        "find cache/compiled/toolchain-* -type f -printf '%i ' -exec sha256sum {} ';' | sort",
    )
}

#[test]
fn a_second_package_gets_the_precompiled_headers_and_nothing_that_the_first_wrote() {
    let bench = Bench::new();
    let compile = "$CXX $TORCH -O2 -DNAME=$(cat name) -c a.cpp -o $PREFIX/a.o
        hipcc $TORCH --offload-arch=gfx906 -I$ROCM_PATH/include -c b.hip -o $PREFIX/b.o";
    let (first, second) = (
        package(&bench, "first", &format!("{compile}\n{SCRIBBLE}")),
        package(&bench, "second", compile),
    );
    ["first", "second"]
        .iter()
        .for_each(|name| bench.write(&format!("{name}/name"), name));
    assert_eq!(counts(&bench.build(&first, &[]).expect(0)), json!([0, 2]));
    assert_eq!(
        holders(&bench, "grep -rl SCRIBBLED compiled"),
        ["compiled/package"]
    );
    assert_eq!(
        holders(&bench, "find compiled -name '*.pch'"),
        ["compiled/toolchain"]
    );
    assert_eq!(
        bench.shell("find cache -name '*.pch' | wc -l"),
        "3",
        "g++'s, and one for each pass of hipcc"
    );

    // Its kernel file is that of the first to the byte, and so is its name.
    let shared = shared_files(&bench);
    let warm = bench.build(&second, &["--out", "warm"]).expect(0);
    assert_eq!(
        (counts(&warm), shared_files(&bench)),
        (json!([0, 2]), shared)
    );
    assert_eq!(
        holders(&bench, "find compiled -name '*.pch'"),
        ["compiled/toolchain"]
    );
    let plain = bench
        .build(&second, &["--plain", "--out", "plain"])
        .expect(0);
    assert_eq!(counts(&plain), json!([0, 0]));
    assert_eq!(
        warm.report()["artifacts"][0]["sha256"],
        plain.report()["artifacts"][0]["sha256"]
    );
}

#[test]
fn headers_stay_with_the_package_whose_flags_or_files_shape_them() {
    let bench = Bench::new();
    let changes_torch = format!(
        "echo 'const char* mark = \"MARK=changed\";' >> {}/include/ATen/core/Reduction.h",
        bench.torch_folder()
    );
    let compile = "$CXX $TORCH -c a.cpp -o $PREFIX/a.o";
    let odd_flag = "$CXX $TORCH -fmacro-prefix-map=/a=/b -c a.cpp -o $PREFIX/odd.o";
    let first = bench
        .build(
            &package(
                &bench,
                "first",
                &[odd_flag, &changes_torch, compile].join("\n"),
            ),
            &[],
        )
        .expect(0);
    assert_eq!(
        (first.mark(), counts(&first)),
        ("changed".into(), json!([0, 1]))
    );
    assert_eq!(
        holders(&bench, "find compiled -name '*.pch'"),
        ["compiled/package"]
    );

    let second = bench
        .build(&package(&bench, "second", compile), &["--out", "other"])
        .expect(0);
    assert_eq!((second.marks().len(), counts(&second)), (0, json!([0, 1])));
}

#[test]
fn a_command_and_an_emulated_test_can_write_neither_the_emulator_nor_shared_headers() {
    let bench = Bench::with_emulator();
    let in_folder = |folder: &str, script: &str| {
        bench.write(&format!("{folder}/a.cpp"), LIGHT);
        let script = format!(
            "$CXX -std=c++17 -I{}/include -c a.cpp\n{script}",
            bench.torch_folder()
        );
        let mut command = bench.command(&[
            "run",
            "--emulate",
            "--toolchain",
            "open",
            "--",
            "bash",
            "-ec",
            &script,
        ]);
        Run::from(command.current_dir(bench.path(folder)).output().unwrap()).expect(0)
    };
    in_folder(
        "first",
        &format!(
            "CACHE=$(ls -d {}/{{compiled,emulator}} || true)\n{SCRIBBLE}",
            bench.text_path("cache")
        ),
    );
    let shared = shared_files(&bench);
    in_folder("second", "");
    assert_eq!(shared_files(&bench), shared);
    assert_eq!(
        holders(&bench, "find compiled -name '*.pch'"),
        ["compiled/toolchain"]
    );

    let test = format!("test.card = ['''{SCRIBBLE}\nls /dcuforge-*/*/stand-in-*/*.so''']");
    bench.archive_recipe("tested", &test);
    let tested = bench.build("tested.toml", &["--emulate"]).expect(0);
    assert_eq!(
        tested.check("emulated")["detail"],
        "the test launched no kernel of the archive"
    );
    assert_eq!(
        holders(&bench, "grep -rl SCRIBBLED compiled emulator"),
        ["compiled/package"]
    );
}

#[test]
fn by_default_gcc_reads_torchs_header_precompiled_and_gives_the_plain_object() {
    let bench = Bench::new();
    let binding = "#include <torch/extension.h>
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) { \
            module.def(\"twice\", [](at::Tensor x) { return x * 2; }); }";
    bench.extension(&[("kernel.cu", KERNEL), ("binding.cpp", binding)]);
    bench.shell("sed -i 's/\"-s\"//' tiny/setup.py");
    let quick = bench.build("tiny", &[]).expect(0);
    assert_eq!(quick.report()["objects"]["with_precompiled_headers"], 1);
    assert_eq!(
        bench.shell("head -qc4 cache/compiled/toolchain-*/*/*.pch"),
        "gpch"
    );
    let again = bench
        .run(&[
            "rebuild",
            quick.wheel().to_str().unwrap(),
            "--source",
            "tiny",
        ])
        .expect(0);
    assert!(again.stdout.contains("identical"), "{}", again.stdout);
}

#[test]
fn the_packages_that_were_built_longest_ago_make_room() {
    let bench = Bench::new();
    let steps = "head -c 600000 /dev/urandom > /dcuforge-cache/$(cat name).mark; cp name $PREFIX";
    for name in ["first", "second", "third"] {
        bench.write(&format!("{name}/name"), name);
        bench
            .build(
                &package(&bench, name, steps),
                &["--cache-size", "2M", "--out", &format!("{name}-out")],
            )
            .expect(0);
    }
    assert_eq!(
        bench.shell("find cache/compiled -name '*.mark' -printf '%f\\n' | sort | xargs"),
        "second.mark third.mark"
    );
}
