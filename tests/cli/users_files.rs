//! dcuforge replaces only what it wrote, and what has not changed since.

use crate::support::*;
use serde_json::json;

const SETUP: &str = "import setuptools
open('tiny/version.py', 'w').write(open('version').read())
setuptools.setup(name='tiny', version='1', packages=['tiny'], package_data={'tiny': ['*.so']},
                 ext_modules=[setuptools.Extension('tiny._ops', ['ops.cpp'])])";

#[test]
fn inplace_keeps_the_users_edits_and_never_feeds_its_own_files_back() {
    let bench = Bench::new();
    bench.write(
        "p.toml",
        "format = 1\nname = 'tiny'\ngpu-code = false\nsource.path = 'p'",
    );
    for (name, text) in [
        ("setup.py", SETUP),
        ("tiny/__init__.py", ""),
        ("version", "first = 1"),
    ] {
        bench.write(&format!("p/{name}"), text);
    }
    bench.write("p/ops.cpp", "const char* mark = \"MARK=old\";");
    bench.shell("cd p; git init -q; git add .; git commit -qm one; echo '# draft' > tiny/model.py");
    let child = bench.build_until("p.toml", &["--inplace"], "attempt 1");
    bench.write("p/tiny/model.py", "typed = 'during the build'");
    let first = Run::from(child.wait_with_output().unwrap()).expect(0);
    assert_eq!(
        bench.shell("cat p/tiny/model.py"),
        "typed = 'during the build'"
    );
    assert_eq!(
        first.report()["inplace"]["copied"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert!(
        !bench
            .shell("git -C p status --porcelain")
            .contains(".dcuforge")
    );

    bench.shell("cd p; sed -i s/old/new/ ops.cpp; echo 'second = 2' > version");
    assert_eq!(
        bench.build("p.toml", &["--inplace"]).expect(0).mark(),
        "new"
    );
    assert_eq!(
        bench.shell("cat p/tiny/version.py; grep -ao 'MARK=...' p/tiny/*.so | sort -u"),
        "second = 2\nMARK=new"
    );
    assert_eq!(
        bench.build("p.toml", &["--inplace"]).expect(0).report()["status"],
        "cached"
    );

    let library = bench.shell("echo mine >> $(ls p/tiny/*.so); ls $PWD/p/tiny/*.so");
    assert_eq!(
        bench.build("p.toml", &["--inplace"]).expect(0).report()["inplace"]["kept"],
        json!([library])
    );
    bench.shell("rm -r p/.dcuforge p/tiny/version.py");
    bench.build("p.toml", &["--inplace"]).expect(0);
    assert_eq!(bench.shell("tail -c 5 p/tiny/*.dcuforge-kept-*"), "mine");
}

#[test]
fn an_artifact_replaces_an_earlier_one_but_no_file_of_the_users() {
    let bench = Bench::new();
    bench.archive_recipe("plain", "");
    bench.compile_recipe("");
    for recipe in ["plain", "tiny"] {
        let build = || bench.build(&format!("{recipe}.toml"), &[]);
        let path = build().expect(0).wheel();
        bench.write(&format!("{recipe}/README"), "edited");
        build().expect(0);
        let whole = std::fs::read(&path).unwrap();
        for users in [b"notes".to_vec(), [&whole[..], b"signature"].concat()] {
            std::fs::write(&path, &users).unwrap();
            build().refused(2, &["was not written by dcuforge, or was changed since"]);
            assert!(std::fs::read(&path).unwrap() == users);
        }
        std::fs::write(&path, &whole[..100]).unwrap();
        assert!(
            build().expect(0).report()["status"] == "cached"
                && std::fs::read(&path).unwrap() == whole
        );
    }
}

#[test]
fn out_leaves_only_our_own_files_out_of_the_source() {
    let bench = Bench::new();
    bench.steps_recipe("cp lib/tuning.h $PREFIX", "");
    bench.write("p/lib/tuning.h", "MARK=tuned");
    assert_eq!(
        bench.build("p.toml", &["--out", "p/lib"]).expect(0).mark(),
        "tuned"
    );
    for out in ["p/lib", "p", "p/a/b", "elsewhere"] {
        assert_eq!(
            bench.build("p.toml", &["--out", out]).expect(0).report()["status"],
            "cached",
            "{out}"
        );
    }
}

#[test]
fn two_results_with_one_name_are_refused() {
    let bench = Bench::new();
    for folder in ["a", "b"] {
        bench.write(&format!("{folder}/main.cpp"), "int main() {}");
        bench.write(
            &format!("{folder}/ops/setup.py"),
            "setup(name='ops', version='1', ext_modules=[CUDAExtension()])",
        );
        bench.write(
            &format!("{folder}/made/setup.py"),
            "import setuptools\nsetuptools.setup(name='ti' + 'ny', version='1')",
        );
        bench.write(
            &format!("{folder}.toml"),
            format!(
                "format = 1\nname = '{folder}'\ngpu-code = false\nsource.path = '{folder}/made'"
            ),
        );
    }
    bench
        .build("a/main.cpp", &["b/main.cpp"])
        .refused(2, &["a/main.cpp", "b/main.cpp", "both be built as main"]);
    bench
        .build("./a/ops", &["./b/ops", "--dry-run"])
        .refused(2, &["both be built as ops-1"]);
    bench
        .run(&["init", "a/ops", "b/ops"])
        .refused(2, &["two recipes would both be"]);
    assert!(!bench.path("dist").exists() && !bench.path("ops.toml").exists());

    let made_up = bench
        .build("a.toml", &["b.toml"])
        .refused(2, &["another build of this run has the name"]);
    assert!(
        bench
            .shell("sha256sum dist/*")
            .starts_with(made_up.report()["artifacts"][0]["sha256"].as_str().unwrap())
    );
}

#[test]
fn index_writes_through_no_link_keeps_an_edited_page_and_passes_over_macos_files() {
    let mut bench = Bench::bare();
    bench.use_local_wheels();
    bench.add_local_wheel("lab", "1");
    bench.write("links/._lab-1-py3-none-any.whl", "\0\x05\x16\x07");
    bench.write("site/index.html", "mine");
    bench.shell("mkdir links/simple; ln -s ../../site links/simple/other");
    bench
        .run(&["index", "links"])
        .refused(2, &["simple/other", "not written by dcuforge"]);
    assert_eq!(bench.shell("cat site/*; rm links/simple/other"), "mine");

    bench.run(&["index", "links"]).expect(0);
    bench.run(&["index", "links"]).expect(0);
    bench.shell("echo '<p>Ask the lab.</p>' >> links/simple/index.html");
    bench
        .run(&["index", "links"])
        .refused(2, &["simple/index.html", "changed since"]);
}
