//! Nothing outlives a client that is interrupted or killed.

use crate::support::*;
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

/// Compiles for as long as anyone waits, so a client that did not stop it would never exit.
const ENDLESS: &str = "constexpr long spin() { long n = 0; for (;;) n += n >= 0; }\n\
    static_assert(spin() > 0, \"\");\n";
const NO_LIMIT: &str = "TINY_NVCC=-Xcompiler=-fconstexpr-steps=2147483647";

fn in_mid_compile(bench: &Bench) -> Child {
    bench.extension(&[("kernel.cu", ENDLESS)]);
    let args = [&["build", "tiny", "-v", "--env", NO_LIMIT], &OPEN[..]].concat();
    let mut child = bench
        .command(&args)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(
        lines.any(|line| line.unwrap().contains("] compiling kernel")),
        "output is streamed"
    );
    assert_ne!(containers_of(child.id()), "");
    child
}

#[test]
fn a_signal_ends_the_build_and_leaves_nothing() {
    for signal in [Signal::INT, Signal::TERM] {
        let bench = Bench::new();
        let mut child = in_mid_compile(&bench);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(containers_of(child.id()), "");
        bench.assert_nothing_left();
    }
}

#[test]
fn the_container_of_a_killed_client_goes_by_itself() {
    let bench = Bench::new();
    let mut child = in_mid_compile(&bench);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| containers_of(child.id()).is_empty());
}

#[test]
fn on_the_host_no_compiler_outlives_the_client_and_its_folders_expire() {
    let bench = Bench::new();
    bench.extension(&[("kernel.cu", ENDLESS)]);
    let script = format!(
        "compiling() {{ grep -qsx clang /proc/[0-9]*/comm; }}
        for signal in TERM KILL; do
            dcuforge build tiny --gpu Z100L --engine host -v --env {NO_LIMIT} > log 2>&1 &
            until grep -q compiling log && compiling; do sleep 0.2; kill -0 $!; done
            kill -$signal $!
            wait $! || echo $?
            while compiling; do sleep 0.2; test $SECONDS -lt 200; done
        done
        touch -d yesterday /tmp/dcuforge-scratch-*
        echo > tiny/setup.py
        dcuforge build tiny --gpu Z100L --engine host > log 2>&1 || \
            find /tmp -maxdepth 1 -name dcuforge -o -name 'dcuforge-scratch-*'"
    );
    assert_eq!(
        bench.in_image(&["--init"], &script).expect(0).stdout,
        "130\n137\n"
    );
}
