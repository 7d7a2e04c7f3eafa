//! The lock, `rebuild` and `index`.

use crate::support::*;
use serde_json::Value;

fn member(run: &Run, ending: &str) -> String {
    String::from_utf8(
        run.members()
            .into_iter()
            .find(|(name, _)| name.ends_with(ending))
            .unwrap()
            .1,
    )
    .unwrap()
}

#[test]
fn folder_user_engine_and_order_change_no_byte_and_rebuild_confirms_it() {
    let bench = Bench::new();
    let unsorted = include_str!("../support/setup.py").replace("sorted(", "list(");
    let kernel = format!(
        "{KERNEL}const char* built = __DATE__ __TIME__;\n__device__ float most = FLT_MAX;\n"
    );
    bench.extension(&[("kernel.cu", &kernel), ("setup.py", &unsorted)]);
    bench.shell(
        "for name in d b a c; do \
         echo \"const char* $name() { return __TIME__; }\" > tiny/$name.cpp; done",
    );
    let first = bench
        .build("tiny", &["--env", "LAB_TOKEN=hunter22"])
        .expect(0);
    let lock = member(&first, "dcuforge-lock.json");
    assert!(
        lock.contains("#include <cfloat>")
            && !lock.contains("hunter22")
            && !lock.contains(&bench.text_path(""))
    );
    let sbom: Value =
        serde_json::from_str(&member(&first, ".dist-info/sboms/dcuforge.cdx.json")).unwrap();
    assert_eq!(
        sbom["metadata"]["component"]["version"],
        "1.0+open.torch21.gfx906.compileonly"
    );

    // A tmpfs lists files in the order they were made, unlike the engine's disk.
    let script = "umask 077; cp -r tiny /tmp/elsewhere
        dcuforge build /tmp/elsewhere --gpu Z100L --engine host --work-dir / --out /tmp/out \
            --jobs 1 --env LAB_TOKEN=different --json";
    bench.shell("chmod -R a+rX tiny");
    let script = format!(
        "chmod 777 /; setpriv --reuid 54321 --regid 54321 --clear-groups bash -ec '{script}'"
    );
    let second = bench
        .in_image(
            &["--user", "0", "--tmpfs", "/tmp:exec"],
            &format!("rmdir /dcuforge; {script}"),
        )
        .expect(0);
    assert_eq!(
        second.report()["artifacts"][0]["sha256"],
        first.report()["artifacts"][0]["sha256"]
    );

    let wheel = first.wheel().display().to_string();
    bench.run(&["rebuild", &wheel]).refused(2, &["--source"]);
    bench.shell("rm -r cache/fixes; tar czf tiny.tar.gz tiny");
    assert!(
        bench
            .run(&["rebuild", &wheel, "--source", "tiny.tar.gz"])
            .expect(0)
            .stdout
            .contains("identical: sha256")
    );

    bench.write("tiny/kernel.cu", kernel.replace("*= 2", "*= 3"));
    let changed = bench
        .run(&["rebuild", &wheel, "--source", "tiny", "--json"])
        .expect(1)
        .json();
    assert_eq!(changed["inputs"][0]["name"], "source.tree_sha256");
    assert_eq!(
        changed["members"][0]["path"],
        "tiny/_ops.cpython-38-x86_64-linux-gnu.so"
    );
    assert!(
        changed["members"][0]["sections"]
            .as_array()
            .unwrap()
            .contains(&".hip_fatbin".into())
    );

    let without_engine = format!("dcuforge rebuild {wheel} --source tiny");
    bench
        .in_image(&[], &without_engine)
        .refused(3, &["no Docker engine"]);
}

#[test]
fn a_random_number_is_reported_with_its_place() {
    let bench = Bench::new();
    bench.compile_recipe("");
    let setup = "import random, setuptools\n\
        open('stamp.py', 'w').write(str(random.random()))\n\
        setuptools.setup(name='tiny', version='1', py_modules=['stamp'])";
    bench.write("tiny/setup.py", setup);
    let build = bench.build("tiny.toml", &[]).expect(0);
    assert_eq!(build.report()["warnings"][0]["places"][0]["line"], 2);
    let said = bench
        .run(&[
            "rebuild",
            build.wheel().to_str().unwrap(),
            "--source",
            "tiny",
        ])
        .expect(1)
        .stdout;
    assert!(
        said.contains("stamp.py: changed")
            && said.contains("No input differs")
            && said.contains("setup.py:2:"),
        "{said}"
    );
}

#[test]
fn a_lock_of_format_1_still_opens() {
    let bench = Bench::new();
    bench.write(
        "tiny-1.dist-info/dcuforge-lock.json",
        include_str!("lock-format-1.json"),
    );
    bench.write("tiny-1.dist-info/METADATA", "Name: tiny\nVersion: 1\n");
    bench.shell("mkdir dist; python3 -m zipfile -c dist/tiny-1-py3-none-any.whl tiny-1.dist-info");
    assert_eq!(
        bench.run(&["index", "--json"]).expect(0).json()["indexes"][0]["name"],
        "open.torch21.gfx906.compileonly"
    );

    for (from, to, word) in [
        ("\"format\": 1", "\"format\": 2", "newer dcuforge"),
        (
            "\"origin\": null",
            "\"origin\": {\"folder\": \"/etc\"}",
            "do not trust",
        ),
    ] {
        bench.write(
            "tiny-1.dist-info/dcuforge-lock.json",
            include_str!("lock-format-1.json").replace(from, to),
        );
        bench.shell("python3 -m zipfile -c other.whl tiny-1.dist-info");
        bench.run(&["rebuild", "other.whl"]).refused(2, &[word]);
    }
}

#[test]
fn pip_and_uv_install_from_the_index_of_their_card() {
    let bench = Bench::new();
    bench.compile_recipe("");
    for arch in ["gfx906", "gfx90a"] {
        bench
            .run(&["build", "tiny.toml", "--toolchain", "open", "--arch", arch])
            .expect(0);
    }
    bench
        .run(&["index", "dist"])
        .refused(2, &["compile-only", "--allow-compile-only"]);
    assert_eq!(
        bench
            .run(&["index", "dist", "--allow-compile-only", "--json"])
            .expect(0)
            .json()["indexes"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let script = "python -u -m http.server -b 127.0.0.1 -d dist 8000 2> served &
        until (: < /dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.1; done
        index=http://127.0.0.1:8000/simple/open.torch21
        pip install -q --target by-pip --index-url $index.gfx906.compileonly/ tiny
        uv pip install -q --target by-uv --index-url $index.gfx90a.compileonly/ --python python tiny
        ls -d by-*/*.dist-info; grep -q '.metadata HTTP/1.1\" 200' served";
    let uv = format!("{CHECKOUT}/target/tools/bin/uv");
    assert!(std::path::Path::new(&uv).is_file(), "tests/run installs uv");
    let installed = bench
        .in_image(&["-v", &format!("{uv}:/usr/local/bin/uv:ro")], script)
        .expect(0)
        .stdout;
    let [for_pip, for_uv] = ["gfx906", "gfx90a"]
        .map(|arch| format!("tiny-1+open.torch21.{arch}.compileonly.dist-info"));
    assert!(
        installed.contains(&format!("by-pip/{for_pip}\nby-uv/{for_uv}\n")),
        "{installed}"
    );

    bench.shell("rm dist/*gfx90a*");
    bench
        .run(&["index", "dist", "--allow-compile-only"])
        .expect(0);
    assert_eq!(
        bench.shell("ls dist/simple"),
        "index.html\nopen.torch21.gfx906.compileonly"
    );
}
