//! The two promises: programs written against a release keep working,
//! and what users stored with it opens whole.

use crate::support::interface::{as_text, observe};
use crate::support::*;
use serde_json::Value;

#[test]
fn every_released_command_flag_json_key_and_exit_code_is_still_there() {
    let today = observe(&Bench::new());
    let released = [
        include_str!("../released/format-1/interface.txt"),
        include_str!("../released/db3d82c/interface.txt"),
    ];
    let lost: Vec<_> = released
        .iter()
        .flat_map(|list| list.lines())
        .filter(|it| !today.contains(*it))
        .collect();
    assert_eq!(lost, [""; 0]);
    expect_test::expect_file!["snapshots/interface.txt"].assert_eq(&as_text(&today));
}

fn with_files_of(release: &str) -> Bench {
    let bench = Bench::new();
    bench.shell(&format!("cp -r {CHECKOUT}/tests/released/{release}/* ."));
    bench
}

/// The last artifact's lock, without what follows the packages in the image.
fn assert_released_lock(bench: &Bench, run: &Run) {
    let last = run.json()["builds"][1].clone();
    assert_eq!(last["checks"][2]["detail"], "yes yes after base base");
    let archive = last["artifacts"][0]["path"].as_str().unwrap();
    let texts = [
        bench.shell(&format!(
            "tar xOf {archive} --wildcards '*/dcuforge-lock.json'"
        )),
        bench.shell("cat lock.json"),
    ];
    let [today, released] = texts.map(|text| {
        let mut lock: Value = serde_json::from_str(&text).unwrap();
        for pointer in [
            "/dcuforge",
            "/toolchain",
            "/needs/0/sha256",
            "/shims/thc",
            "/shims/std-c-headers",
        ] {
            lock.pointer_mut(pointer).unwrap().take();
        }
        lock.as_object_mut().unwrap().remove("dcuforge_digest");
        lock
    });
    assert_eq!(today, released);
}

#[test]
fn a_released_recipe_rule_shim_card_and_config_give_the_released_lock() {
    let bench = with_files_of("format-1");
    assert_released_lock(
        &bench,
        &bench
            .run(&["build", "app.toml", "--toolchain", "open", "--json"])
            .expect(0),
    );
}

#[test]
fn a_released_bundle_gives_it_too() {
    let bench = with_files_of("format-1");
    bench.shell("rm -r app base *.toml *.patch");
    assert_released_lock(
        &bench,
        &bench.run(&["build", "app.bundle", "--json"]).expect(0),
    );
}

#[test]
fn a_released_rule_that_reads_the_audits_words_still_repairs() {
    let bench = with_files_of("format-1");
    bench.write(
        "own/a.hip",
        "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}",
    );
    bench.write(
        "own/Makefile",
        "a: a.hip\n\thipcc --offload-arch=gfx908 a.hip -o a",
    );
    assert_eq!(
        bench.build("own", &[]).expect(0).fixes(),
        ["compile for the targets asked for"]
    );
}

#[test]
fn an_artifact_of_another_version_rebuilds_identically() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    let archive = bench.build("tiny.toml", &[]).expect(0).wheel();
    // Packed by another program it differs, but its rebuild is the artifact of version 0.0.1.
    bench.shell(&format!(
        "tar xf {}; sed -i 's/\"dcuforge\": .*/\"dcuforge\": \"0.0.1\",/' \
         tiny-*/share/dcuforge/tiny/*.json; tar czf edited.tar.gz tiny-*",
        archive.display()
    ));
    bench
        .run(&[
            "rebuild",
            "edited.tar.gz",
            "--source",
            "tiny",
            "--out",
            "old",
        ])
        .expect(1);
    let old = bench.shell("ls old/*");
    assert_eq!(
        bench.shell(&format!(
            "tar xOf {old} --wildcards '*.json' | grep -c '\"0.0.1\"'"
        )),
        "2"
    );
    bench.run(&["rebuild", &old, "--source", "tiny"]).expect(0);
}

const JOB_SECRETS: [&str; 4] = [
    "--env",
    "SIGNING_KEY=made-up-key",
    "--env",
    "LAB_TOKEN=made-up-token",
];

#[test]
fn the_recipe_bundle_and_archive_of_0_2_0_give_the_file_that_it_built() {
    let bench = with_files_of("db3d82c");
    let sum_in = |archive: &str| bench.shell(&format!("tar xOf {archive} --wildcards '*/sum'"));
    // Both hold the token, so only the key is given.
    for stored in ["job.toml", "job.bundle"] {
        let built = bench.run(
            &[
                &["build", stored, "--toolchain", "open", "--json"],
                &JOB_SECRETS[..2],
            ]
            .concat(),
        );
        assert_eq!(
            sum_in(built.expect(0).wheel().to_str().unwrap()),
            sum_in("job-0+open.tar.gz")
        );
    }
    bench.run(
        &[
            &[
                "rebuild",
                "job-0+open.tar.gz",
                "--source",
                "job",
                "--out",
                "again",
            ],
            &JOB_SECRETS[..],
        ]
        .concat(),
    );
    assert_eq!(sum_in("again/*"), sum_in("job-0+open.tar.gz"));
}

#[test]
fn a_wheel_of_0_2_0_keeps_its_whole_lock_and_names_its_version_where_the_bytes_differ() {
    let bench = with_files_of("db3d82c");
    let wheel = bench.shell("ls *.whl");
    bench.shell("echo 'int more;' >> tiny/host.cpp");
    let rebuilt = bench
        .run(&[
            "rebuild", &wheel, "--source", "tiny", "--out", "again", "--json",
        ])
        .expect(1);
    let made_by = &rebuilt.json()["made_by"];
    assert_eq!(made_by["version"], "0.2.0");
    assert!(
        made_by["install"]
            .as_str()
            .unwrap()
            .starts_with("git checkout db3d82c"),
        "{made_by}"
    );

    let [then, now] = [wheel.as_str(), "again/*.whl"].map(|wheel| {
        let text = bench.shell(&format!(
            "rm -rf in; python3 -m zipfile -e {wheel} in; cat in/*/dcuforge-lock.json"
        ));
        let mut lock: Value = serde_json::from_str(&text).unwrap();
        for pointer in ["/toolchain", "/source/tree_sha256"] {
            lock.pointer_mut(pointer).unwrap().take();
        }
        lock
    });
    assert!(then["cuda_layer"]["files"].is_object() && then["host_compiler"] == "clang");
    assert!(then == now, "the lock has changed");
}
