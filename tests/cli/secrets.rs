//! A marker is planted in every input that can hold a secret,
//! and looked for in all that is printed or stored.

use crate::support::*;
use std::io::{Cursor, Read};

const LOGIN: &str = "me:planted-password";

/// The markers in some bytes, and in all that they pack.
fn markers_in(bytes: &[u8]) -> Vec<String> {
    let read = |from: &mut dyn Read| {
        let mut inner = Vec::new();
        from.read_to_end(&mut inner).unwrap();
        markers_in(&inner)
    };
    let marker = regex::bytes::Regex::new("planted-[a-z-]+").unwrap();
    let mut found: Vec<String> = marker
        .find_iter(bytes)
        .map(|it| String::from_utf8_lossy(it.as_bytes()).into())
        .collect();
    if bytes.starts_with(b"\x1f\x8b") {
        found.extend(read(&mut flate2::read::GzDecoder::new(bytes)));
    } else if bytes.starts_with(b"PK\x03\x04") {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        found.extend((0..zip.len()).flat_map(|index| read(&mut zip.by_index(index).unwrap())));
    } else if bytes.get(257..262) == Some(b"ustar") {
        found.extend(
            tar::Archive::new(bytes)
                .entries()
                .unwrap()
                .flat_map(|entry| read(&mut entry.unwrap())),
        );
    }
    found
}

/// The user's own files lie in `in` and `config`.
#[track_caller]
fn assert_none_stored(bench: &Bench) {
    let is_output = |entry: &walkdir::DirEntry| {
        entry.path() != bench.path("in") && entry.path() != bench.path("config")
    };
    for entry in walkdir::WalkDir::new(bench.path(""))
        .into_iter()
        .filter_entry(is_output)
        .map(Result::unwrap)
    {
        let contents = if entry.file_type().is_file() {
            std::fs::read(entry.path()).unwrap()
        } else {
            Vec::new()
        };
        let found = [
            markers_in(&contents),
            markers_in(entry.path().as_os_str().as_encoded_bytes()),
        ]
        .concat();
        assert_eq!(found, [""; 0], "in {}", entry.path().display());
    }
}

#[track_caller]
fn discreet(bench: &Bench, line: &str, code: i32) -> Run {
    let run = bench
        .run(&line.split_whitespace().collect::<Vec<_>>())
        .expect(code);
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert!(
        !printed.is_empty() && markers_in(printed.as_bytes()).is_empty(),
        "{line}\n{printed}"
    );
    run
}

/// Writes `in/p.toml`, whose steps print their secrets and leave only their hash.
/// Returns the server's address.
fn planted_recipe(bench: &mut Bench, last_step: &str) -> String {
    let server = format!("http://{LOGIN}@{}", bench.serve(LOGIN));
    let wheel = bench.publish("dep", "1.0", &[], "");
    bench.shell("mkdir -p in/p; echo text > in/p/README; tar czf p.tar.gz -C in p");
    bench.set("PIP_INDEX_URL", &format!("{server}/simple"));
    bench.write(
        "config/config.toml",
        "format = 1\nenv = { LAB_PASSWORD = 'planted-in-config', HF_TOKEN = 'planted-in-env' }",
    );
    let env = "{ HF_TOKEN = 'planted-overridden', OWN_KEY = 'planted-in-recipe', \
        MIRROR = 'https://planted-as-user@h.test/' }";
    let hash_secrets = "echo $HF_TOKEN $OWN_KEY $MIRROR $LAB_PASSWORD \
        ftp://li:planted-in-step@h.test/ | tee /dev/stderr | sha256sum > $PREFIX/sum";
    let recipe = format!(
        r#"format = 1
        # From {server}/in-a-comment?key=planted-in-comment
        name = 'p'
        artifact = 'archive'
        gpu-code = false
        source.url = '{server}/p.tar.gz?signature=planted-in-query'
        packages.python = ['dep @ {server}/{wheel}?X-Sig=planted-in-requirement']
        build.host-flags = ['-DAPI_TOKEN=planted-in-flag']
        build.env = {env}
        build.steps = [
            'python -c "import dep"',
            '{hash_secrets}',
            '{last_step}',
        ]
        [[extra-source]]
        folder = 'more'
        url = '{server}/p.tar.gz?t=planted-in-extra'
        "#
    );
    bench.write("in/p.toml", recipe);
    server
}

const FLAGS: &str = "--toolchain open -v";

#[test]
fn the_search_finds_a_marker_however_it_is_packed() {
    let bench = Bench::bare();
    bench.shell(
        "yes planted-here | head -99 > a; python3 -m zipfile -c a.whl a; tar cf a.tar a.whl; \
         tar czf a.tgz a.tar",
    );
    assert!(markers_in(&std::fs::read(bench.path("a.tgz")).unwrap()).len() >= 99);
}

#[test]
fn a_build_keeps_them_out_and_a_bundle_takes_them_back() {
    let mut bench = Bench::new();
    planted_recipe(&mut bench, "true");
    discreet(
        &bench,
        &format!("build in/p.toml {FLAGS} --dry-run --json"),
        0,
    );
    let built = discreet(&bench, &format!("build in/p.toml {FLAGS} --json"), 0);
    assert!(
        built
            .stderr
            .contains("*** *** https://***@h.test/ *** ftp://***@h.test/"),
        "{}",
        built.stderr
    );
    discreet(
        &bench,
        &format!("inspect {} --json", built.wheel().display()),
        0,
    );
    discreet(&bench, &format!("init in/p.toml {FLAGS} --out written"), 0);
    discreet(&bench, &format!("bundle in/p.toml {FLAGS}"), 0);
    assert_none_stored(&bench);

    bench.shell("rm -r cache/store");
    let generated = ["DCUFORGE_SECRET_P_1", "DCUFORGE_SECRET_P_2"];
    discreet(&bench, "build p.bundle", 2).refused(
        2,
        &[
            "--env MIRROR=",
            "--env OWN_KEY=",
            generated[0],
            generated[1],
        ],
    );
    let given = [
        "OWN_KEY=planted-in-recipe MIRROR=https://planted-as-user@h.test/ \
         LAB_PASSWORD=planted-in-config",
        "HF_TOKEN=planted-in-env DCUFORGE_SECRET_P_1=planted-in-flag \
         DCUFORGE_SECRET_P_2=ftp://li:planted-in-step@h.test/",
    ];
    let given = given.join(" ").replace(' ', " --env ");
    discreet(
        &bench,
        &format!("build p.bundle {FLAGS} --env {given} --out again"),
        0,
    );
    let sum =
        |folder: &str| bench.shell(&format!("tar xzOf {folder}/*.tar.gz --wildcards '*/sum'"));
    let said = "planted-in-env planted-in-recipe https://planted-as-user@h.test/ planted-in-config \
        ftp://li:planted-in-step@h.test/";
    let expected = bench.shell(&format!("echo {said} | sha256sum"));
    assert_eq!([sum("dist"), sum("again")], [expected.as_str(); 2]);
    assert_none_stored(&bench);
}

#[test]
fn a_failure_keeps_them_out_of_its_logs_and_of_a_wheelhouses_report() {
    let mut bench = Bench::new();
    planted_recipe(
        &mut bench,
        r##"echo "#error $OWN_KEY" > a.cpp; $CXX -DX=$HF_TOKEN -c a.cpp"##,
    );
    bench.write(
        "in/all.toml",
        "format = 1\n[matrix]\nrecipes = ['p.toml']\ncards = ['Z100L']",
    );
    let failed = discreet(
        &bench,
        &format!("build in/p.toml {FLAGS} --env HF_TOKEN=planted-in-argument --json"),
        1,
    );
    assert!(failed.stderr.contains("#error ***"), "{}", failed.stderr);
    discreet(&bench, &format!("build in/all.toml {FLAGS} --json"), 1);
    assert!(
        bench
            .files_in("dist")
            .iter()
            .any(|name| name.ends_with(".html"))
    );
    assert_none_stored(&bench);
}

#[test]
fn an_error_quotes_none() {
    let mut bench = Bench::new();
    let server = planted_recipe(&mut bench, "true");
    bench.write(
        "in/torn.toml",
        "format = 1\nbuild.env = { HF_TOKEN = 'planted-in-torn-line', oops }",
    );
    bench.write(
        "in/absent.txt",
        format!("-i {server}/simple\n{server}/absent.tar.gz?s=planted-in-line"),
    );
    bench.write("in/nonsense.txt", format!("what is {server}/this"));
    bench.write(
        "in/conda.yml",
        "dependencies:\n- https://conda.test/t/planted-in-channel/lab::tool\n",
    );
    bench.write(
        "in/build.log",
        format!(
            "ERROR: Could not install packages: {server}/a\nNo space left on device: {server}/a"
        ),
    );
    for (line, code) in [
        (format!("build git+{server}/absent.git@v1"), 3),
        (
            format!("build {server}/absent.tar.gz?s=planted-in-query"),
            3,
        ),
        (
            format!(
                "build in/p \
                 --python-package dep@{server}/absent-1-py3-none-any.whl?s=planted-in-query"
            ),
            2,
        ),
        (
            format!(
                "build in/p.toml \
                 --python-package other@{server}/other-1-py3-none-any.whl?s=planted-in-query"
            ),
            3,
        ),
        ("build in/torn.toml".into(), 2),
        ("build -r in/absent.txt".into(), 3),
        ("build -r in/nonsense.txt".into(), 2),
        ("build -r in/conda.yml".into(), 0),
        ("build in/p.toml --env HF_TOKEN:planted-in-typo".into(), 2),
        (format!("build in/p.toml --jobs {server}"), 2),
    ] {
        discreet(
            &bench,
            &format!("{line} --gpu Z100L --toolchain open -v --json"),
            code,
        );
    }
    discreet(&bench, "diagnose in/build.log --json", 0);
    bench.set("DOCKER_HOST", &server);
    discreet(
        &bench,
        "build in/p.toml --engine docker --toolchain open -v",
        3,
    );
    assert_none_stored(&bench);
}
