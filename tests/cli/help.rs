//! What a user sees on the terminal. docs.rs has the snapshot of the help.

use crate::support::interface::commands;
use crate::support::*;

#[test]
fn no_list_of_flags_is_longer_than_a_dozen() {
    let bench = Bench::bare();
    let flag = regex::Regex::new(r"(?m)^ {2,6}(-\w, )?--").unwrap();
    let heading = regex::Regex::new(r"(?m)^\w+:$").unwrap();
    for command in commands(&bench) {
        let help = bench.run(&[&command, "--help"]).expect(0).stdout;
        for list in heading.split(&help) {
            assert!(flag.find_iter(list).count() <= 12, "{command}: {list}");
        }
    }
    assert!(flag.find_iter(&bench.run(&["build", "-h"]).stdout).count() <= 12);
}

#[test]
fn programs_print_to_the_log_and_with_v_to_the_terminal_too() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    bench.shell("sed -i \"s/'cp README/'seq -f chatter%g 300', &/\" tiny.toml");
    let calm = bench.build("tiny.toml", &[]).expect(0);
    assert!(
        calm.stderr.contains("==> attempt 1\n") && calm.stderr.lines().count() < 15,
        "{}",
        calm.stderr
    );
    assert!(
        std::fs::read_to_string(calm.attempts()[0]["log"].as_str().unwrap())
            .unwrap()
            .contains("chatter300\n")
    );

    let verbose = bench
        .build("tiny.toml", &["-v", "--plain"])
        .expect(0)
        .stderr;
    assert!(verbose.contains("\nchatter300\n"));
    for stage in [
        "plan",
        "image",
        "fetch",
        "prepare",
        "compile",
        "attempt{number=1}",
        "audit",
        "pack",
        "test",
        "publish",
    ] {
        assert!(
            verbose
                .lines()
                .any(|line| line.contains(&format!("{stage}: ")) && line.contains("time.busy")),
            "{stage}"
        );
    }
}

#[test]
fn a_failure_outside_the_attempts_names_its_log() {
    let mut bench = Bench::new();
    bench.set("PIP_NO_INDEX", "1");
    bench.archive_recipe("tiny", "packages.python = ['six==1.16.0']");
    let run = bench
        .build("tiny.toml", &[])
        .refused(3, &["cannot fetch Python packages", "setup.log"]);
    let log = run.report()["error"]["hint"]
        .as_str()
        .unwrap()
        .rsplit(' ')
        .next()
        .unwrap()
        .to_string();
    assert!(
        std::fs::read_to_string(log)
            .unwrap()
            .starts_with("==> fetching six==1.16.0\n")
    );
}
