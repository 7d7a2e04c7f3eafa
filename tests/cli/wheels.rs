//! What a wheel must be, and the hook that builds it.

use crate::support::*;

#[test]
fn the_wheel_installs_by_the_printed_command_and_has_code_for_every_target() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL)]);
    let run = bench
        .run(
            &[
                &["build", "tiny", "--arch", "gfx90a", "--out", "my wheels"],
                &OPEN[..],
            ]
            .concat(),
        )
        .expect(0);
    assert!(
        run.stdout.contains("runs only with --emulate") && run.stdout.contains("not run on a card")
    );
    assert!(
        run.stdout.contains("gfx906 gfx90a in 1 of 1 libraries"),
        "{}",
        run.stdout
    );
    let install = run.stdout.lines().last().unwrap();
    let script = format!(
        "{install} -q --target site; python -m wheel unpack 'my wheels'/*.whl -d /tmp; \
         pip list --path site"
    );
    assert!(
        bench
            .in_image(&[], &script)
            .expect(0)
            .stdout
            .contains("1.0+open.torch21.gfx906.gfx90a.compileonly\n")
    );
    assert_eq!(
        bench.shell("stat -c %u 'my wheels'/*"),
        bench.shell("id -u")
    );
    assert_eq!(
        bench.shell("ls tiny"),
        "kernel.cu\nsetup.py\ntiny",
        "the source is left as it was"
    );
}

#[test]
fn a_wheel_with_no_gpu_code_is_a_failure() {
    let bench = Bench::new();
    bench.extension(&[("host.cpp", "int answer() { return 42; }\n")]);
    let run = bench
        .build("tiny", &[])
        .refused(1, &["no GPU code for gfx906"]);
    assert_eq!(run.kinds(), ["no-gpu-code"]);
    assert_eq!(run.check("gpu-code")["result"], "fail");
    bench.assert_nothing_left();
}

#[test]
fn code_for_another_card_is_a_failure_until_it_is_repaired() {
    let bench = Bench::new();
    bench.ported_extension(&[("kernel.cu", KERNEL)]);
    let own_target = ["--env", "TINY_NVCC=--offload-arch=gfx908"];
    bench
        .build("tiny", &[&own_target[..], &["--no-repair"]].concat())
        .refused(1, &["gfx906", "which has gfx908"]);
    assert_eq!(
        bench.build("tiny", &own_target).expect(0).fixes(),
        ["compile for the targets asked for"]
    );
}

#[test]
fn a_library_that_does_not_load_is_a_failure() {
    let bench = Bench::new();
    bench.extension(&[
        ("kernel.cu", KERNEL),
        (
            "host.cpp",
            "int absent();\nint call() { return absent(); }\n",
        ),
    ]);
    let run = bench.build("tiny", &[]).refused(1, &["undefined symbol"]);
    assert_eq!(run.check("load")["result"], "fail");
    bench.assert_nothing_left();
}

#[test]
fn the_pool_takes_device_files_first_and_gives_each_extension_its_own_objects() {
    let bench = Bench::new();
    let shared = "#define TEXT(x) #x\n\
        #define NAME(x) TEXT(x)\n\
        const char* name() { return \"built for \" NAME(TORCH_EXTENSION_NAME); }\n";
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("shared.cpp", shared),
        ("setup.py", include_str!("two_extensions.py")),
    ]);
    let run = bench.build("tiny", &["--jobs", "1", "-v"]).expect(0);
    let compiles: Vec<_> = run
        .stderr
        .lines()
        .filter(|line| line.contains("] compiling "))
        .collect();
    assert_eq!(
        compiles,
        [
            "[1/3] compiling kernel.cu",
            "[2/3] compiling shared.cpp",
            "[3/3] compiling shared.cpp"
        ]
    );
    let libraries = run.libraries();
    assert!(
        run.wheel()
            .to_str()
            .unwrap()
            .contains("tiny-1.0+g1234.open.torch21.gfx906.compileonly-")
    );
    assert!(holds(
        &libraries["tiny/first.cpython-38-x86_64-linux-gnu.so"],
        "built for first"
    ));
    assert!(holds(
        &libraries["tiny/second.cpython-38-x86_64-linux-gnu.so"],
        "built for second"
    ));
}

#[test]
fn a_compile_reads_the_header_that_setup_py_wrote_for_it() {
    let bench = Bench::new();
    let shared = "#include \"word.h\"\nconst char* word() { return WORD; }\n";
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("shared.cpp", shared),
        ("setup.py", include_str!("writing_setup.py")),
    ]);
    for writer in ["WRITER=ForEachExtension", "WRITER=ForEachFile"] {
        let libraries = bench
            .build("tiny", &["--env", writer])
            .expect(0)
            .libraries();
        for name in ["first", "second"] {
            let library = &libraries[&format!("tiny/{name}.cpython-38-x86_64-linux-gnu.so")];
            assert!(
                holds(library, &format!("written for tiny.{name}")),
                "{writer}, {name}"
            );
        }
    }
}
