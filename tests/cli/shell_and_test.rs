//! `shell` and `test`.

use crate::support::*;

#[test]
fn a_shell_has_the_failed_builds_fixes_its_command_and_the_devices() {
    let bench = Bench::new();
    bench.stand_in_devices();
    bench.extension(&[
        ("a.cu", &format!("{KERNEL}float most = FLT_MAX;\n")),
        ("b.cu", "int broken = lenght;\n"),
    ]);
    bench.build("tiny", &["--jobs", "1"]).expect(1);
    let script = "test -c /dev/kfd; nvcc -c a.cu; echo $DCUFORGE_FAILED_COMMAND
        dcuforge-failed || echo 'int mended;' > b.cu; dcuforge-failed; exit 7";
    let run = bench
        .run(
            &[
                &["shell", "tiny"],
                &OPEN[..],
                &["--", "bash", "-ec", script],
            ]
            .concat(),
        )
        .expect(7);
    assert!(
        run.stdout.contains(" b.cu ") && run.stderr.contains("undeclared identifier 'lenght'"),
        "{}",
        run.stdout
    );
    assert_eq!(bench.shell("cat tiny/b.cu"), "int broken = lenght;");
}

#[test]
fn a_shell_reads_its_input_with_and_without_a_terminal() {
    let bench = Bench::new();
    bench.compile_recipe("");
    let shell = format!("{BINARY} shell -q tiny.toml {}", OPEN.join(" "));
    let typed = "echo 'test -t 0; echo terminal=$?; ls setup.py; exit'";
    let script = format!(
        "export DCUFORGE_CACHE_DIR=cache XDG_DATA_HOME=$PWD/data; {typed} | {shell}; \
         {typed} | script -qec '{shell}' /dev/null"
    );
    let said = bench.shell(&script);
    assert!(
        said.starts_with("terminal=1\nsetup.py") && said.contains("terminal=0\r\n"),
        "{said}"
    );
}

#[test]
fn test_needs_a_card_and_reads_the_output_of_a_test_that_exits_0() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL), ("check.py", "import tiny")]);
    bench.recipe("[test]\ncard = ['test -c /dev/kfd', 'echo \"$SAY\"']");
    let wheel = bench
        .build("tiny.toml", &[])
        .expect(0)
        .wheel()
        .display()
        .to_string();
    bench
        .run(&["test", &wheel])
        .refused(3, &["not run on a card", "doctor"]);

    bench.stand_in_devices();
    assert!(
        bench
            .run(&[
                "test", &wheel, "--source", "tiny", "--", "python", "check.py"
            ])
            .expect(0)
            .stdout
            .contains("pass    card")
    );
    let refusal =
        "SAY=Launch params (1024, 1, 1) are larger than launch bounds (256) for kernel twice";
    let run = bench
        .run(&["test", &wheel, "--env", refusal, "--json"])
        .expect(1);
    assert_eq!(run.json()["findings"][0]["kind"], "launch-bounds-exceeded");
}
