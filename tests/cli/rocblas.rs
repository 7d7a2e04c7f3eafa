//! The recipe `rocblas-kernels`, with Debian's Tensile and Debian's librocblas.

use crate::support::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;

const ONLY_SGEMM: [&str; 2] = ["--build-arg", "--only=sgemm"];

fn build(bench: &Bench, cards: &[&str], more: &[&str]) -> Run {
    let cards: Vec<_> = cards.iter().flat_map(|card| ["--gpu", card]).collect();
    bench.run(
        &[
            &["build", "rocblas-kernels", "--toolchain", "open", "--json"],
            &cards[..],
            more,
        ]
        .concat(),
    )
}

fn details_of_kernels(run: &Run) -> Vec<String> {
    let report = run.report();
    let checks = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["name"] == "rocblas");
    checks
        .map(|check| check["detail"].as_str().unwrap().into())
        .collect()
}

fn targets_in(library: &Value) -> BTreeSet<&str> {
    library["code_objects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["target"].as_str().unwrap())
        .collect()
}

#[test]
fn cards_get_their_own_or_a_relatives_kernels_and_sgemm_is_right_through_them() {
    let bench = Bench::with_emulator();
    let flags = [
        &ONLY_SGEMM[..],
        &["--build-arg", "--kernels=1", "--emulate"],
    ]
    .concat();
    let run = build(&bench, &["Z100L", "RX 6700 XT", "780M"], &flags).expect(0);
    let details = details_of_kernels(&run).join("\n");
    for (target, source) in [
        ("gfx906", "gfx906"),
        ("gfx1031", "gfx1030"),
        ("gfx1103", "gfx1102"),
    ] {
        assert!(
            details.contains(&format!(
                "{target} has kernels tuned for {source} for sgemm"
            )),
            "{details}"
        );
    }
    assert_eq!(run.check("emulated")["result"], "pass");
    let tested = bench.shell("cat cache/logs/*/emulated.log");
    assert!(
        tested.starts_with("sgemm: right through") && !tested.contains(" 0 "),
        "{tested}"
    );
    assert_eq!(run.report()["warnings"], json!([]));

    // Debian's librocblas takes a gfx1031 for a gfx1030.
    let tuned =
        json!({"gfx906": "tuned", "gfx1030": "tuned", "gfx1031": "tuned", "gfx1103": "tuned"});
    let inspected = bench
        .run(&["inspect", run.wheel().to_str().unwrap(), "--json"])
        .expect(0)
        .json();
    assert_eq!(inspected["rocblas"]["targets"], tuned);
    for library in inspected["libraries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["path"] != "bin/rocblas-multiply")
    {
        let targets = Vec::from_iter(targets_in(library));
        assert!(
            targets.len() == 1 && library["path"].as_str().unwrap().contains(targets[0]),
            "{library}"
        );
    }

    let line = run.stderr.lines().last().unwrap();
    let folder = bench.shell(&format!(
        "export HOME=$PWD/home; {line}; echo $ROCBLAS_TENSILE_LIBPATH"
    ));
    assert_eq!(
        bench.run(&["inspect", &folder, "--json"]).expect(0).json()["rocblas"]["targets"],
        tuned
    );
    let lacking = bench
        .run(&["inspect", &folder, "--gpu", "RX 580"])
        .expect(1)
        .stdout;
    assert!(
        lacking.contains("dcuforge build rocblas-kernels --gpu gfx803"),
        "{lacking}"
    );

    let archive = run.wheel().to_str().unwrap().to_owned();
    bench.shell(&format!("cp {archive} KERNELS.TAR.GZ"));
    for archive in [&archive, "KERNELS.TAR.GZ"] {
        let given = bench
            .run(&[
                "run",
                "--with",
                archive,
                "--",
                "sh",
                "-c",
                "ls $ROCBLAS_TENSILE_LIBPATH",
            ])
            .expect(0);
        assert!(
            given.stdout.contains("TensileLibrary_gfx1103.co"),
            "{archive}: {}",
            given.stdout
        );
    }

    bench.shell(&format!(
        "cd {folder}; rm TensileLibrary_gfx1103.co; truncate -s 100 Kernels.so-helpers-gfx906.hsaco"
    ));
    for (card, file) in [
        ("780M", "TensileLibrary_gfx1103.co"),
        ("Z100L", "Kernels.so-helpers-gfx906.hsaco"),
    ] {
        let said = bench
            .run(&["inspect", &folder, "--gpu", card])
            .expect(1)
            .stdout;
        assert!(
            said.contains(&format!("{file} is missing or damaged")),
            "{said}"
        );
    }
    bench
        .run(&["inspect", &folder, "--gpu", "RX 6700 XT"])
        .expect(0);
}

#[test]
fn a_checkout_is_built_again_to_the_byte_and_what_cannot_be_built_is_named() {
    let bench = Bench::new();
    bench
        .run(&["fetch", "rocblas-kernels", "--toolchain", "open"])
        .expect(0);
    let (logic, kept) = (
        "library/src/blas3/Tensile/Logic/asm_full",
        "Cijk_Ailk_Bljk_SB.yaml",
    );
    bench.shell(&format!(
        "mkdir mine; \
         tar -xf cache/store/sha256/613bc543* -C mine --strip-components=1 --wildcards \
         --no-wildcards-match-slash '*/CMakeLists.txt' '*/{logic}/hip/*{kept}' \
         '*/{logic}/navi33/*{kept}'"
    ));
    let own = |cards: &[&str], more: &[&str]| {
        build(&bench, cards, &[&["--source", "mine"], more].concat())
    };
    let first = own(&["780M", "RX 5500"], &[]).expect(0);
    let details = details_of_kernels(&first).join("\n");
    assert!(
        details.contains("gfx1012 has only slow fallback kernels for sgemm"),
        "{details}"
    );
    assert!(
        first.stderr.contains("with Debian's Tensile"),
        "{}",
        first.stderr
    );
    let again = bench
        .run(&[
            "rebuild",
            first.wheel().to_str().unwrap(),
            "--source",
            "mine",
            "--jobs",
            "1",
        ])
        .expect(0);
    assert!(again.stdout.contains("identical"), "{}", again.stdout);

    // With its result gone, a build is where an interrupted one would be.
    // It makes only the entry that is damaged.
    let entries = "find cache/compiled/*/steps-* -type f -exec sha256sum {} + | sort";
    let before = bench.shell(entries);
    bench.shell("rm -r cache/results; truncate -s 100 cache/compiled/*/steps-*/*");
    let resumed = own(&["780M", "RX 5500"], &[]).expect(0);
    assert_eq!(
        (&resumed.report()["artifacts"], bench.shell(entries)),
        (&first.report()["artifacts"], before)
    );
    assert_eq!(
        resumed.report()["objects"]["compiled"],
        1,
        "the test program, which is linked in the same call"
    );

    let wrong = own(&["780M"], &["--build-arg", "--only=gemv"]).expect(2);
    assert!(
        wrong.stderr.contains("there is no family `gemv`") && wrong.stderr.contains("sgemm, dgemm"),
        "{}",
        wrong.stderr
    );
    own(&["K100"], &[]).refused(2, &["gfx926", "its LLVM lacks that processor"]);
    bench.write(
        "mine/tensile/Tensile/__init__.py",
        "__version__ = \"4.20.0\"",
    );
    let other = own(&["780M"], &[]).expect(2).stderr;
    assert!(
        other.contains("not the Tensile 4.20.0 in tensile/"),
        "{other}"
    );
    bench.shell("sed -i 's/\"2.47.0\"/\"3.0.0\"/' mine/CMakeLists.txt");
    assert_eq!(
        own(&["780M"], &[]).expect(2).kinds(),
        ["rocblas-release-mismatch"]
    );
}

#[test]
fn steps_that_ask_for_them_get_the_arguments_as_they_were_typed() {
    let bench = Bench::new();
    bench.write("own/README", "");
    let steps =
        r#"printf '[%s]' "${DCUFORGE_ARGS[@]}" > $PREFIX/args; echo dcuforge-stage: half way"#;
    let head =
        "format = 1\nname = 'own'\nsource.path = 'own'\nartifact = 'archive'\ngpu-code = false";
    bench.write(
        "own.toml",
        format!("{head}\nbuild.args = ['first']\nbuild.steps = ['''{steps}''']"),
    );
    let run = bench
        .build("own.toml", &["--build-arg", "it's $(id) *"])
        .expect(0);
    assert_eq!(
        bench.shell("tar -xOf dist/own-*.tar.gz --wildcards '*/args'"),
        "[first][it's $(id) *]"
    );
    assert!(run.stderr.contains("==> half way"), "{}", run.stderr);

    // A quick try leaves the whole build where it is.
    let other = bench.build("own.toml", &[]).expect(0);
    assert!(other.wheel() != run.wheel() && run.wheel().exists());
    let again = bench
        .run(&["rebuild", run.wheel().to_str().unwrap(), "--source", "own"])
        .expect(0);
    assert!(again.stdout.contains("identical"), "{}", again.stdout);
}
