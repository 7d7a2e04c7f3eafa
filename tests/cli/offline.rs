//! `fetch`, `bundle`, and the engines that need no root.

use crate::support::user::{PROGRAM, User};
use crate::support::*;

#[test]
fn a_bundle_gives_dockers_wheel_and_emulates_under_podman_and_apptainer_without_root_or_network() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", KERNEL), ("note.txt", "before\n")]);
    // The first import is the recipe's package; the second only a repair brings.
    bench.shell("sed -i '1i import six, psutil' tiny/setup.py");
    bench.write(
        "fix.patch",
        "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1 @@\n-before\n+after\n",
    );
    bench.recipe("patches = ['fix.patch']\n[packages]\npython = ['six==1.16.0']");
    bench
        .build("tiny.toml", &["--offline"])
        .refused(3, &["six", "dcuforge fetch"]);
    bench
        .run(&["fetch", "tiny.toml", "--toolchain", "open"])
        .expect(0);
    let by_docker = bench.build("tiny.toml", &["--offline"]).expect(0);
    assert_eq!(by_docker.fixes(), ["install psutil"]);

    bench
        .run(
            &[
                &["bundle", "tiny.toml", "--offline", "--with-image"],
                &OPEN[..],
            ]
            .concat(),
        )
        .expect(0);
    bench.shell("rm -r tiny tiny.toml fix.patch");
    let program = bench
        .build("vector-add", &["--out", "programs"])
        .expect(0)
        .wheel()
        .display()
        .to_string();
    let user = User::new(&bench);
    std::thread::scope(|scope| {
        for engine in ["podman", "apptainer"] {
            let (user, program, expected) = (
                &user,
                &program,
                by_docker.report()["artifacts"][0]["sha256"].clone(),
            );
            scope.spawn(move || {
                let run = |args: &[&str]| {
                    let mut command = user.command(PROGRAM, true);
                    // With Docker closed to this user, Podman is the first that works.
                    let is_named = engine != "podman" || !rustix::process::getuid().is_root();
                    command
                        .arg(args[0])
                        .args(is_named.then(|| format!("--engine={engine}")))
                        .args(&args[1..]);
                    command.env("DCUFORGE_CACHE_DIR", format!("{engine}, \"缓存\""));
                    Run::from(command.output().unwrap()).expect(0)
                };
                let built = run(&["build", "../tiny.bundle", "--json", "--out", engine]);
                assert_eq!(
                    built.report()["artifacts"][0]["sha256"],
                    expected,
                    "{engine}"
                );
                assert!(
                    run(&["run", program, "--emulate"])
                        .stdout
                        .starts_with("all 1000003 sums are right"),
                    "{engine}"
                );
                let waits = format!("touch by-{engine}; until [ -f seen ]; do sleep 0.1; done");
                run(&[
                    "run",
                    "--toolchain",
                    "open",
                    "--offline",
                    "--",
                    "bash",
                    "-c",
                    &waits,
                ]);
                saves::assert_none_vanishes(|command| {
                    run(&[&["run", "--toolchain", "open", "--offline", "--"], command].concat())
                });
            });
        }
        // crun then keeps the groups that open the card.
        wait_until(|| bench.path("home/by-podman").exists());
        let inspect =
            "podman inspect --format '{{.Config.Annotations}}' $(podman ps -q); touch seen";
        let annotations = Run::from(
            user.command("bash", false)
                .args(["-c", inspect])
                .output()
                .unwrap(),
        );
        assert!(
            annotations
                .stdout
                .contains("run.oci.keep_original_groups:1"),
            "{}",
            annotations.stderr
        );
    });
    assert_eq!(
        bench.shell("stat -c %u home home/by-podman home/by-apptainer | uniq | wc -l"),
        "1"
    );
    let cleaned = user.run(&["clean", "--images"]).expect(0).stdout;
    let images: Vec<_> = cleaned
        .lines()
        .filter(|line| line.starts_with("removed"))
        .collect();
    assert!(
        images.iter().any(|it| it.contains("rootless"))
            && images.iter().any(|it| it.contains("apptainer")),
        "{cleaned}"
    );
    assert!(bench.files_in("home/.apptainer/dcuforge").is_empty());
}

/// A bundle of format 1, from its manifest as the first release wrote it.
fn stored_bundle(bench: &Bench, change: impl Fn(String) -> String) {
    bench.write(
        "parts/source/setup.py",
        "import setuptools\nsetuptools.setup(name='tiny', version='1', py_modules=[])\n",
    );
    let hash = bench.shell(
        "cd parts; mkdir -p sources; tar cf sources/0.tar source; \
         sha256sum sources/0.tar | cut -c-64",
    );
    bench.write(
        "parts/manifest.json",
        change(include_str!("bundle-format-1.json").replace("HASH", &hash)),
    );
    bench.shell(
        "cd parts; touch dcuforge-bundle; sha256sum manifest.json | head -c 64 > manifest.sha256
        tar cf ../old.bundle dcuforge-bundle sources/0.tar manifest.json manifest.sha256",
    );
}

#[test]
fn a_bundle_of_format_1_still_builds_and_a_damaged_one_is_refused() {
    let bench = Bench::new();
    stored_bundle(&bench, |manifest| manifest);
    assert_eq!(
        bench
            .run(&["build", "old.bundle", "--json"])
            .expect(0)
            .report()["targets"][0],
        "gfx906"
    );

    bench.shell(
        "head -c 3000 old.bundle > cut; sed s/py_modules/py_moduleZ/ old.bundle > source; \
         sed s/gfx906/gfx908/ old.bundle > manifest",
    );
    for (file, word) in [
        ("cut", "ends before"),
        ("source", "sources/0.tar has the wrong hash"),
        ("manifest", "its manifest"),
    ] {
        bench
            .run(&["build", file])
            .refused(2, &["is damaged", word]);
    }
    stored_bundle(&bench, |manifest| {
        manifest.replace("\"format\": 1", "\"format\": 2")
    });
    bench
        .run(&["build", "old.bundle"])
        .refused(2, &["newer dcuforge"]);
    stored_bundle(&bench, |manifest| {
        manifest.replace("\"archive\": \"sources/0.tar\"", "\"folder\": \"/etc\"")
    });
    bench
        .run(&["build", "old.bundle"])
        .refused(2, &["leads outside"]);
}
