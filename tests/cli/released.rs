//! The two promises: programs written against a release keep working, and what users stored with it opens whole.

use crate::support::interface::{as_text, observe};
use crate::support::*;
use serde_json::Value;

#[test]
fn every_released_command_flag_json_key_and_exit_code_is_still_there() {
    let today = observe(&Bench::new());
    let lost: Vec<_> =
        include_str!("../released/format-1/interface.txt").lines().filter(|it| !today.contains(*it)).collect();
    assert_eq!(lost, [""; 0]);
    expect_test::expect_file!["snapshots/interface.txt"].assert_eq(&as_text(&today));
}

fn with_stored_files() -> Bench {
    let bench = Bench::new();
    bench.shell(&format!("cp -r {CHECKOUT}/tests/released/format-1/* ."));
    bench
}

/// The last artifact's lock, without what follows the packages in the image.
fn assert_released_lock(bench: &Bench, run: &Run) {
    let last = run.json()["builds"][1].clone();
    assert_eq!(last["checks"][2]["detail"], "yes yes after base base");
    let archive = last["artifacts"][0]["path"].as_str().unwrap();
    let texts =
        [bench.shell(&format!("tar xOf {archive} --wildcards '*/dcuforge-lock.json'")), bench.shell("cat lock.json")];
    let [today, released] = texts.map(|text| {
        let mut lock: Value = serde_json::from_str(&text).unwrap();
        for pointer in ["/dcuforge", "/toolchain", "/needs/0/sha256", "/shims/thc", "/shims/std-c-headers"] {
            lock.pointer_mut(pointer).unwrap().take();
        }
        lock
    });
    assert_eq!(today, released);
}

#[test]
fn a_released_recipe_rule_shim_card_and_config_give_the_released_lock() {
    let bench = with_stored_files();
    assert_released_lock(&bench, &bench.run(&["build", "app.toml", "--toolchain", "open", "--json"]).expect(0));
}

#[test]
fn a_released_bundle_gives_it_too() {
    let bench = with_stored_files();
    bench.shell("rm -r app base *.toml *.patch");
    assert_released_lock(&bench, &bench.run(&["build", "app.bundle", "--json"]).expect(0));
}

#[test]
fn a_released_rule_that_reads_the_audits_words_still_repairs() {
    let bench = with_stored_files();
    bench.write("own/a.hip", "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() {}");
    bench.write("own/Makefile", "a: a.hip\n\thipcc --offload-arch=gfx908 a.hip -o a");
    assert_eq!(bench.build("own", &[]).expect(0).fixes(), ["compile for the targets asked for"]);
}

#[test]
fn an_artifact_of_another_version_rebuilds_identically() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    let archive = bench.build("tiny.toml", &[]).expect(0).wheel();
    // Packed by another program it differs, but its rebuild is the artifact of version 0.0.1.
    bench.shell(&format!(
        "tar xf {}; sed -i 's/\"dcuforge\": .*/\"dcuforge\": \"0.0.1\",/' tiny-*/share/dcuforge/tiny/*.json; tar czf edited.tar.gz tiny-*",
        archive.display()
    ));
    bench.run(&["rebuild", "edited.tar.gz", "--source", "tiny", "--out", "old"]).expect(1);
    let old = bench.shell("ls old/*");
    assert_eq!(bench.shell(&format!("tar xOf {old} --wildcards '*.json' | grep -c '\"0.0.1\"'")), "2");
    bench.run(&["rebuild", &old, "--source", "tiny"]).expect(0);
}
