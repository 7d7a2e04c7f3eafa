//! `rebuild` needs nothing but the lock, the source and the secrets.

use crate::support::marks::prints_version;
use crate::support::*;

fn rebuild(bench: &Bench, built: &Run, more: &[&str]) -> Run {
    let flags = [
        "rebuild",
        &built.wheel().display().to_string(),
        "--source",
        "p",
        "--toolchain",
        "open",
    ]
    .map(String::from);
    bench.run(&[&flags.each_ref().map(String::as_str)[..], more].concat())
}

#[test]
fn it_works_in_the_folder_of_the_build_and_gets_its_secrets_back() {
    let bench = Bench::new();
    let env = "build.env = { KEY_TYPE = 'int64_t', API_TOKEN = 'first-one', \
        SIGNING_KEY = 'second-one', BOTH = 'first-one,second-one' }";
    bench.steps_recipe(
        "echo '***' $KEY_TYPE int64_t $BOTH second-one first-one | sha256sum > $PREFIX/sum",
        env,
    );
    let built = bench.build("p.toml", &["--out", "p/results"]).expect(0);
    let contents = bench.shell("tar xzOf p/results/*.tar.gz");
    assert!(
        contents.contains("***SIGNING_KEY*** ***API_TOKEN***"),
        "{contents}"
    );
    assert!(
        !contents.contains("first-one") && !contents.contains("second-one"),
        "{contents}"
    );
    let rebuilt = rebuild(
        &bench,
        &built,
        &[
            "--env",
            "API_TOKEN=first-one",
            "--env",
            "SIGNING_KEY=second-one",
        ],
    )
    .expect(0);
    assert!(
        !rebuilt.stderr.contains("does not hold"),
        "{}",
        rebuilt.stderr
    );
}

#[test]
fn it_installs_the_locked_version_of_a_repairs_package_and_of_an_os_package() {
    let mut bench = Bench::new();
    bench.use_local_wheels();
    bench.steps_recipe(&prints_version("psutil"), "packages.os = ['hello']");
    bench.add_local_wheel("psutil", "901");
    let built = bench.build("p.toml", &[]).expect(0);
    assert_eq!(
        (built.mark(), built.fixes()),
        ("901".into(), vec!["install psutil".into()])
    );
    bench.add_local_wheel("psutil", "902");
    bench.shell("rm -r cache/store");
    assert!(
        rebuild(&bench, &built, &[])
            .expect(0)
            .stderr
            .contains("fetching hello=")
    );
}

#[test]
fn a_patch_may_have_comments_in_gbk() {
    let bench = Bench::new();
    bench.steps_recipe("cp a.h $PREFIX", "source.patches = ['a.patch']");
    bench.write("p/a.h", b"// \xbf\xed\xb6\xc8\nMARK=old\n");
    bench.write(
        "a.patch",
        b"--- a/a.h\n+++ b/a.h\n@@ -1,2 +1,2 @@\n // \xbf\xed\xb6\xc8\n-MARK=old\n+MARK=new\n",
    );
    bench.run(&["init", "p.toml", "--out", "copy"]).expect(0);
    let built = bench.build("copy/p.toml", &[]).expect(0);
    assert_eq!(built.mark(), "new");
    rebuild(&bench, &built, &[]).expect(0);

    bench.shell(
        "cd dist; tar xf *.tar.gz; rm *.tar.gz; echo { > $(find . -name dcuforge-lock.json); \
         tar czf ../broken.tar.gz *",
    );
    assert!(
        bench
            .run(&["inspect", "broken.tar.gz"])
            .stdout
            .contains("its lock is damaged")
    );
}
