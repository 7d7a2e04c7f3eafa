//! What is planned is what is built: `--dry-run`, the names of bundles,
//! and results that met a card.

use crate::support::*;
use serde_json::{Value, json};

fn each(items: &Value, key: &str) -> Vec<String> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap().into())
        .collect()
}

/// Runs the dry run and then the build, and returns the statuses on which they agree.
#[track_caller]
fn agreed(bench: &Bench, args: &[&str]) -> Vec<String> {
    let files = || bench.shell("find dist -type f 2>/dev/null | sort");
    let (build, before) = ([&["build", "--json"], args].concat(), files());
    let dry = bench
        .run(&[&build[..], &["--dry-run"]].concat())
        .expect(0)
        .json();
    assert_eq!(files(), before);
    let built = bench.run(&build).expect(0).json();
    let as_status = |action: String| if action == "keep" { "cached" } else { "built" };
    let foreseen: Vec<_> = each(&dry["plan"], "action")
        .into_iter()
        .map(as_status)
        .collect();
    assert_eq!(foreseen, each(&built["builds"], "status"));
    assert_eq!(dry["requirements"], built["requirements"]);
    each(&built["builds"], "status")
}

#[test]
fn a_dry_run_agrees_with_the_build() {
    let bench = Bench::new();
    bench.archive_recipe("base", "");
    bench.archive_recipe("app", "needs = ['base']");
    bench.write("dist/report.html", "mine");
    let app = ["app.toml", "--toolchain", "open"];
    assert_eq!(agreed(&bench, &app), ["built", "built"]);
    assert_eq!(agreed(&bench, &app), ["cached", "cached"]);
    bench.write("app/README", "changed");
    assert_eq!(agreed(&bench, &app), ["cached", "built"]);
    assert_eq!(
        bench.shell("ls -A dist | grep -v tar.gz; cat dist/report.html"),
        "report.html\nmine"
    );

    // A matrix has no records yet, and takes the same results.
    bench.shell("rm -r dist");
    bench.write(
        "w.toml",
        "format = 1\nmatrix = { recipes = ['app.toml'], toolchains = ['open'] }",
    );
    assert_eq!(agreed(&bench, &["w.toml"]), ["cached", "cached"]);

    bench.write("requirements.txt", "torch\n");
    assert_eq!(
        agreed(&bench, &["-r", "requirements.txt", "--toolchain", "open"]),
        [""; 0]
    );
    for more in [&["--dry-run"][..], &[]] {
        bench
            .build("app.toml", &[&["--out", "w.toml"], more].concat())
            .refused(2, &["is not a folder"]);
    }
}

#[test]
fn a_bundle_has_the_name_of_what_was_asked_for() {
    let bench = Bench::new();
    bench.archive_recipe("base", "");
    bench.archive_recipe("app", "needs = ['base']");
    bench
        .run(&["bundle", "app.toml", "--toolchain", "open"])
        .expect(0);
    assert_eq!(bench.shell("ls *.bundle"), "app.bundle");
}

#[test]
fn a_card_of_another_target_does_not_count_as_met() {
    let bench = Bench::new();
    bench.stand_in_devices();
    bench.compile_recipe("");
    bench.shell("printf \"\\ntest.card = ['true']\" >> tiny.toml");
    bench.write(
        "w.toml",
        "format = 1\n\
         matrix = { recipes = ['tiny.toml'], toolchains = ['open'], cards = ['gfx906'] }",
    );
    let beside_card = |version: u32, what: &[&str]| {
        let properties =
            format!("simd_count 240\ngfx_target_version {version}\nvendor_id 4098\ndevice_id 1\n");
        bench.write(
            "host/sys/class/kfd/kfd/topology/nodes/0/properties",
            properties,
        );
        let run = bench.run(&[&["build", "--json"], what].concat()).expect(0);
        json!([run.report()["status"], run.check("card")["result"]])
    };
    for what in [
        &["w.toml"][..],
        &["tiny.toml", "--toolchain", "open", "--arch", "gfx906"],
    ] {
        bench.shell("rm -rf cache/results");
        assert_eq!(beside_card(90010, what), json!(["built", "unknown"]));
        assert_eq!(beside_card(90006, what), json!(["built", "pass"]));
        assert_eq!(beside_card(90006, what), json!(["cached", "pass"]));
    }
}
