//! Bad input that is refused before any engine is asked.

use crate::support::*;

#[test]
fn unknown_names_get_the_nearest_known_one() {
    let bench = Bench::bare();
    bench
        .run(&["build", "torch-scatter", "--gpu", "Z10L"])
        .refused(2, &["unknown card", "`Z100L`"]);
    bench
        .run(&["build", "torch-scater", "--gpu", "Z100L"])
        .refused(2, &["unknown recipe", "`torch-scatter`"]);
    let other = bench
        .run(&["build", "torch-nms", "--gpu", "Z100L"])
        .refused(2, &["torch-nms==VERSION"]);
    assert!(!other.stderr.contains("did you mean"), "{}", other.stderr);
    bench
        .run(&["build", "kernel.hip", "--gpu", "Z100L"])
        .refused(2, &["`kernel.hip` does not exist"]);
    bench
        .run(&["build", "scatter", "--gpu", "Z100L"])
        .refused(2, &["`torch-scatter`"]);
    bench
        .run(&[
            "build",
            "torch-scatter",
            "--gpu",
            "Z100L",
            "--toolchain",
            "opne",
        ])
        .refused(2, &["`open`"]);
    bench
        .run(&["build", "torch-scatter", "--arch", "sm_80"])
        .refused(2, &["not a gfx target"]);
    bench
        .run(&["build", "torch-scatter"])
        .refused(2, &["--gpu"]);
    bench
        .run(&["build", "./absent", "--gpu", "Z100L"])
        .refused(2, &["does not exist"]);
}

#[test]
fn the_open_toolchain_is_used_only_when_named() {
    Bench::bare()
        .run(&["build", "torch-scatter", "--gpu", "Z100L"])
        .refused(2, &["--toolchain open"]);
}

#[test]
fn a_recipes_errors_point_at_the_line() {
    let bench = Bench::bare();
    bench.extension(&[]);
    for (rest, words) in [
        (
            "[build]\nstep = []",
            ["tiny.toml:6:1", "did you mean `steps`?"],
        ),
        ("[biuld]", ["tiny.toml:5:2", "did you mean `build`?"]),
        (
            "[build]\nshims = ['rocm-trust']",
            ["tiny.toml:6:10", "did you mean `rocm-thrust`?"],
        ),
        (
            "[build]\nsteps = 'make'",
            ["tiny.toml:6:9", "expected a sequence"],
        ),
        (
            "[packages]\nos = ['--purge']",
            ["tiny.toml:6:7", "a package's name"],
        ),
        (
            "[test]\nimport = ['a; b']",
            ["tiny.toml:6:11", "a module's name"],
        ),
        ("sha256 = 'abc'", ["tiny.toml:5:10", "64 digits"]),
        (
            "git = 'https://host.test/a'",
            ["tiny.toml:3:1", "exactly one origin"],
        ),
        (
            "subdirectory = '../up'",
            ["tiny.toml:5:16", "inside the source"],
        ),
        (
            "patches = ['absent.patch']",
            ["tiny.toml:5:12", "absent.patch"],
        ),
    ] {
        bench.recipe(rest);
        bench.build("tiny.toml", &[]).refused(2, &words);
    }
}

#[test]
fn files_that_are_no_recipe_of_today_are_named_as_such() {
    let bench = Bench::bare();
    for (contents, word) in [
        (b"format = 2\nnovelty = true".to_vec(), "newer dcuforge"),
        (Vec::new(), "format = 1"),
        (b"name = '\xc4\xe3'".to_vec(), "UTF-8"),
        (vec![b'#'; 2 << 20], "1 MiB"),
        (
            format!("a = {}", "[".repeat(100_000)).into_bytes(),
            "tiny.toml:1",
        ),
    ] {
        bench.write("tiny.toml", contents);
        bench.build("tiny.toml", &[]).refused(2, &[word]);
    }
}

#[test]
fn list_shows_shipped_and_own_data() {
    let bench = Bench::bare();
    bench.write(
        "config/cards/lab.toml",
        "format = 1\ncard = [{ names = ['Lab One'], target = 'gfx908', wavefront = 64 }]",
    );
    let lists = bench.run(&["list", "--json"]).expect(0).json();
    for (topic, name) in [
        ("cards", "Lab One"),
        ("toolchains", "open"),
        ("recipes", "torch-scatter"),
        ("shims", "rocm-thrust"),
    ] {
        assert!(
            lists[topic]
                .as_array()
                .unwrap()
                .iter()
                .any(|row| row["name"] == name),
            "{topic}"
        );
    }
}
