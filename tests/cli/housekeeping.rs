//! The config file, `clean`, completions and the man page.

use crate::support::*;

#[test]
fn the_config_file_gives_defaults_that_flags_replace() {
    let bench = Bench::new();
    bench.compile_recipe("");
    let config = "\u{feff}format = 1\r\n\
        gpu = ['z100l']\r\n\
        toolchain = 'open'\r\n\
        jobs = 3\r\n\
        env = { LAB = 'a b' }\r\n\
        out = 'x'\r\n";
    bench.write("config/config.toml", config);
    let show = ["--", "printenv", "PYTORCH_ROCM_ARCH", "MAX_JOBS", "LAB"];
    assert_eq!(
        bench
            .run(&[&["shell", "tiny.toml"], &show[..]].concat())
            .expect(0)
            .stdout,
        "gfx906\n3\na b\n"
    );
    let flags = [
        "shell",
        "tiny.toml",
        "--image",
        OPEN_IMAGE,
        "--arch",
        "gfx90a",
        "-j1",
    ];
    assert_eq!(
        bench.run(&[&flags[..], &show].concat()).expect(0).stdout,
        "gfx90a\n1\na b\n"
    );

    for (line, word) in [
        ("job = 2", "did you mean `jobs`?"),
        ("jobs = 0", "invalid value"),
        ("memory = 8", "unit"),
    ] {
        bench.write("config/config.toml", format!("format = 1\n{line}"));
        bench
            .run(&["build", "tiny.toml"])
            .refused(2, &["config.toml:2:1", word]);
    }
}

#[test]
fn clean_removes_only_what_dcuforge_made() {
    let bench = Bench::new();
    bench.compile_recipe("");
    bench.build("tiny.toml", &[]).expect(0);
    // Some have names such as dcuforge gives.
    let own = [
        "cache/fixes/mine-0123456789abcdef0123.json",
        "cache/logs/mine.log",
        "cache/logs/train-1700000000000-1/loss.log",
        "cache/notes.txt",
        "cache/probes/0123456789abcdef0123",
        "cache/results/0123456789abcdef0123/result",
        "cache/results/mine",
        &format!("cache/store/sha256/{}", "0".repeat(64)),
    ];
    own.iter().for_each(|path| bench.write(path, "mine"));
    let files = || bench.shell("find cache -type f | sort");
    let before = files();
    let shown = bench
        .run(&["clean", "--dry-run", "--json", "--engine", "docker"])
        .expect(0)
        .json();
    let bytes = |name: &str| {
        shown["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["name"].as_str().unwrap().contains(name))
            .unwrap()["bytes"]
            .as_u64()
    };
    assert!(bytes("logs") > Some(0) && bytes("dcuforge/open") > Some(1 << 30) && files() == before);

    bench
        .run(&["clean", "logs", "--engine", "docker"])
        .expect(0);
    assert!(files().contains("probes") && !files().contains("attempt-1.log"));
    bench.run(&["clean", "--engine", "docker"]).expect(0);
    assert_eq!(files(), own.join("\n"));
    bench.shell(&format!("docker image inspect {OPEN_IMAGE}"));
}

#[test]
fn a_users_folder_with_a_name_like_ours_survives_a_bundle() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    let own = [
        ".dcuforge-notes/a",
        "cache/.dcuforge-notes/a",
        "tmp/dcuforge-scratch-notes/a",
    ];
    own.iter().for_each(|path| bench.write(path, "mine"));
    bench.shell(
        "touch -d '2 hours ago' .dcuforge-notes cache/.dcuforge-notes tmp/dcuforge-scratch-notes",
    );
    bench
        .run(&["bundle", "tiny.toml", "--toolchain", "open"])
        .expect(0);
    bench.run(&["build", "tiny.bundle"]).expect(0);
    assert_eq!(own.map(|path| bench.path(path).exists()), [true; 3]);
}

#[test]
fn a_build_prunes_logs_that_are_old_or_many() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    bench.shell(
        "log() { mkdir -p cache/logs/$1; touch cache/logs/$1/$2; touch -d \"$3\" cache/logs/$1; }
        log old-1700000000000-1 attempt-1.log '31 days ago'; \
            log mine-1700000000000-1 loss.log '31 days ago'
        log kept-1700000000000-1 attempt-1.log '29 days ago'",
    );
    let names = || bench.shell("ls cache/logs | cut -d- -f1 | uniq -c | xargs");
    bench.build("tiny.toml", &[]).expect(0);
    assert_eq!(names(), "1 kept 1 mine 1 tiny");

    bench.shell(
        "for n in $(seq 205); do mkdir cache/logs/new-1700000000000-$n; \
         touch $_/attempt-1.log; done",
    );
    bench.build("tiny.toml", &[]).expect(0);
    assert_eq!(
        names(),
        "1 mine 205 new 1 tiny",
        "those of the last day stay, however many"
    );
}

#[test]
fn completions_complete_and_the_man_page_has_every_command() {
    let bench = Bench::bare();
    bench.write(
        "completions",
        bench.run(&["completions", "bash"]).expect(0).stdout,
    );
    let complete = "set +e; . completions; COMP_WORDS=(dcuforge build --eng); COMP_CWORD=2; \
        _dcuforge dcuforge --eng build";
    assert_eq!(
        bench.shell(&format!("{complete}; echo $COMPREPLY")),
        "--engine"
    );
    let page = bench.run(&["man"]).expect(0).stdout;
    assert!(
        page.contains(".TH dcuforge 1")
            && page.contains("DCUFORGE BUNDLE")
            && page.contains("with\\-image")
    );
}
