//! What a command, a program or a shell saves reaches the host, or the save fails.

use crate::support::derived::Derived;
use crate::support::relay::Relay;
use crate::support::saves::assert_none_vanishes;
use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

/// Copies input.txt, or else the word `none`, to each path, and prints those that worked.
const COPIER: &str = "#!/bin/bash\n\
    for to; do { cat input.txt || echo none; } >\"$to\" && echo \"$to\"; done; exit 4";

fn run_in(bench: &Bench, folder: &str, args: &[&str]) -> Run {
    std::fs::create_dir_all(bench.path(folder)).unwrap();
    let mut command = bench.command(&[&["run", "--gpu", "Z100L"], args].concat());
    command
        .current_dir(bench.path(folder))
        .output()
        .unwrap()
        .into()
}

#[test]
fn no_save_vanishes_and_no_other_folders_home_or_environment_can_be_written() {
    let mut bench = Bench::new();
    let script = |folder, script| {
        run_in(
            &bench,
            folder,
            &["--toolchain", "open", "--", "bash", "-ec", script],
        )
    };
    let theirs = script(
        "other",
        "echo $HOME; echo $VIRTUAL_ENV; touch ~/a $VIRTUAL_ENV/a",
    )
    .expect(0)
    .stdout;
    for folder in ["project", ""] {
        let tries = format!(
            "for it in {}; do touch $it/b && echo $it; done; false",
            theirs.replace('\n', " ")
        );
        let refused = run_in(
            &bench,
            folder,
            &["--toolchain", "open", "--", "bash", "-c", &tries],
        )
        .expect(1);
        assert_eq!(
            (
                &*refused.stdout,
                refused.stderr.matches("Read-only file system").count()
            ),
            ("", 2)
        );
        let home = bench.text_path("data/dcuforge/homes/");
        assert!(
            refused.stderr.contains("--mount") && refused.stderr.contains(&home),
            "{}",
            refused.stderr
        );
    }

    // A cluster's scratch folder lies outside /tmp, and often behind a link.
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    shell(
        scratch.path(),
        "mkdir disk; ln -s disk job; echo rows > disk/staged",
    );
    let named = scratch.path().join("job");
    bench.set("TMPDIR", named.to_str().unwrap());
    let folders = assert_none_vanishes(|command| {
        let check = [
            "--toolchain",
            "open",
            "--",
            "bash",
            "-ec",
            "grep -q rows $TMPDIR/staged; \"$@\"",
            "bash",
        ];
        run_in(&bench, "project", &[&check, command].concat()).expect(0)
    });
    assert!(
        folders.contains(&named) && folders.contains(&bench.path("project")),
        "{folders:?}"
    );
    assert_eq!(shell(scratch.path(), "ls -A disk"), "staged");
}

#[test]
fn saves_outlive_an_interrupt_and_a_kill_and_no_volume_does() {
    let bench = Bench::new();
    for signal in [Signal::INT, Signal::KILL] {
        let name = format!("saved-{}", signal.as_raw());
        let script =
            format!("echo weights | tee ~/{name} $TMPDIR/{name}; touch {name}; exec sleep 999");
        let mut command =
            bench.command(&[&["run"], &OPEN[..], &["--", "bash", "-ec", &script]].concat());
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| bench.path(&name).exists());
        let containers = containers_of(child.id()).replace('\n', " ");
        let volumes = bench.shell(&format!(
            "docker inspect -f '{{{{range .Mounts}}}} {{{{.Name}}}}{{{{end}}}}' {containers}"
        ));
        assert!(!volumes.is_empty());
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait().unwrap();
        wait_until(|| {
            bench
                .shell("docker volume ls -q")
                .lines()
                .all(|volume| !volumes.contains(volume))
        });
        assert_eq!(
            bench.shell(&format!("cat data/dcuforge/homes/*/home/{name} tmp/{name}")),
            "weights\nweights"
        );
    }
}

#[test]
fn with_packages_scripts_and_a_volume_no_save_vanishes_and_the_home_is_the_same() {
    let bench = Bench::new();
    let first = [
        "--toolchain",
        "open",
        "--",
        "bash",
        "-c",
        "echo weights > ~/model.pt",
    ];
    run_in(&bench, "", &first).expect(0);
    let layers = "RUN mkdir /models; touch /models/base; \
        echo touch /opt/by-script > /opt/setup.sh\n\
        VOLUME /models";
    let image = Derived::new(&bench, "volume", layers);
    let check = "grep -q weights ~/model.pt; ls /models/base /opt/by-script >&2; hello >&2; \
        python -c 'import six'";
    let flags = [
        "--image",
        &image.0,
        "--os-package",
        "hello",
        "--python-package",
        "six",
    ];
    let mut process = 0;
    assert_none_vanishes(|command| {
        let check = format!("{check}; hostname >&2; \"$@\"");
        let rest = [
            "--gpu",
            "Z100L",
            "--env-script",
            "/opt/setup.sh",
            "--",
            "bash",
            "-ec",
            &check,
            "bash",
        ];
        let mut command = bench.command(&[&["run"], &flags[..], &rest, command].concat());
        let child = command.stdout(Stdio::piped()).spawn().unwrap();
        process = child.id();
        Run::from(child.wait_with_output().unwrap()).expect(0)
    });
    assert_eq!(containers_of(process), "");
    assert_eq!(
        bench.shell(&format!(
            "docker images -q --filter label=dcuforge.container --filter since={} dcuforge/run",
            image.0
        )),
        ""
    );
}

#[test]
fn a_program_has_the_users_folder_and_on_a_remote_engine_its_saves_fail() {
    let mut bench = Bench::with_emulator();
    bench.write("copy/copy", COPIER);
    let head =
        "format = 1\nname = 'copy'\nsource.path = 'copy'\nartifact = 'archive'\ngpu-code = false";
    bench.write(
        "copy.toml",
        format!("{head}\nbuild.steps = ['install -D copy $PREFIX/bin/copy']"),
    );
    bench.write("project/input.txt", "rows");
    bench.shell("mkdir results");
    let archive = bench
        .build("copy.toml", &[])
        .expect(0)
        .wheel()
        .display()
        .to_string();
    let places = ["out.ppm", "/opt/a", "/dcuforge/a", "/dcuforge/prefix/bin/a"];
    let copy = |bench: &Bench, flags: &[&str], more: &[&str]| {
        run_in(
            bench,
            "project",
            &[&[&*archive, "--emulate"], flags, &["--"], &places, more].concat(),
        )
    };
    let mount = ["--mount", "../results:/results"];
    assert_eq!(
        copy(&bench, &mount, &["/results/a"]).expect(4).stdout,
        "out.ppm\n/results/a\n"
    );
    assert_eq!(bench.shell("cat project/out.ppm results/a"), "rowsrows");

    let endpoint = bench.shell("docker context inspect --format {{.Endpoints.docker.Host}}");
    let engine =
        Relay::to(move || UnixStream::connect(endpoint.trim_start_matches("unix://")).unwrap());
    bench.set("DOCKER_HOST", &format!("tcp://{}", engine.address));
    let remote = copy(
        &bench,
        &[],
        &["/tmp/a", "/var/tmp/a", "/dev/shm/a", "/dev/a", "/root/a"],
    );
    let refused = copy(&bench, &mount, &[]);
    let tries = "for it in /tmp /opt /root . $TMPDIR; do touch $it/a && echo $it; done";
    let shell = bench.run(
        &[
            &["shell", "copy.toml"],
            &OPEN[..],
            &["--", "bash", "-c", tries],
        ]
        .concat(),
    );
    bench.run(&["clean", "--engine", "docker"]).expect(0);
    assert!(remote.stderr.contains("nor write any"), "{}", remote.stderr);
    assert_eq!(remote.expect(4).stdout, "");
    refused.refused(2, &["another machine", "--mount"]);
    assert_eq!(shell.expect(0).stdout, ".\n/dcuforge/tmp\n");
}

#[test]
fn a_shell_has_the_folders_home_and_loses_nothing_outside_its_copy() {
    let bench = Bench::new();
    bench.archive_recipe("tiny", "");
    let folders = assert_none_vanishes(|command| {
        let script = "dcuforge-steps; test -f $PREFIX/tiny; echo typed > ~/notes; cd; \
            \"$@\" | grep -v ^/dcuforge/";
        let rest = ["--", "bash", "-ec", script, "bash"];
        bench
            .run(&[&["shell", "tiny.toml"], &OPEN[..], &rest, command].concat())
            .expect(0)
    });
    assert!(folders.contains(&bench.path("tmp")), "{folders:?}");
    let later = run_in(
        &bench,
        "",
        &["--toolchain", "open", "--", "bash", "-c", "cat ~/notes"],
    );
    assert_eq!(later.expect(0).stdout, "typed\n");
}

#[test]
fn on_the_host_a_command_a_program_and_a_shell_have_the_users_tmpdir() {
    let bench = Bench::with_emulator();
    bench.archive_recipe("tiny", "");
    bench.write("scratch/staged", "rows\n");
    bench.write("input.txt", "cells\n");
    bench.write(
        "save.cu",
        "#include <cstdlib>\nint main() { return system(\"cp input.txt $TMPDIR/copy\"); }",
    );
    let script = "run() { dcuforge run --gpu Z100L --engine host \"$@\"; }
        run -- bash -c 'echo ${TMPDIR-unset}'; export TMPDIR=$PWD/scratch
        run -- bash -c 'cat $TMPDIR/staged > $TMPDIR/model.pt'; run --emulate save.cu
        dcuforge shell tiny.toml --engine host -- bash -c 'echo typed > $TMPDIR/typed'; \
            cat scratch/*";
    assert_eq!(
        bench.in_image(&[], script).expect(0).stdout,
        "unset\ncells\nrows\nrows\ntyped\n"
    );
}
