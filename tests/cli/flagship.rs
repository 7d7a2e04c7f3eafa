//! torch-scatter for a Z100L, with the CUDA facade switched on.

use crate::support::*;

#[test]
fn torch_scatter_is_repaired_and_passes_its_own_suite_on_the_emulated_card() {
    let bench = Bench::with_emulator();
    let run = build_torch_scatter(&bench, &["--emulate"]);
    for name in ["gpu-code", "install", "load", "import", "emulated"] {
        assert_eq!(run.check(name)["result"], "pass");
    }
    assert_eq!(run.check("card")["result"], "unknown");
    let summary = bench.shell("tail -1 cache/logs/torch-scatter-*/emulated.log");
    assert!(
        summary.starts_with("2800 passed") && !summary.contains("skipped"),
        "{summary}"
    );
}

#[test]
fn without_repair_the_failure_is_explained() {
    let bench = Bench::new();
    let args = [
        &["build", "torch-scatter", "--no-repair", "--jobs", "1"],
        &OPEN[..],
        &FACADE,
    ]
    .concat();
    let run = bench
        .run(&args)
        .refused(1, &["--no-repair", "attempt-1.log"]);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines[0], "torch-scatter 2.1.2 · Z100L (gfx906) · open");
    assert_eq!(
        lines[1],
        "attempt 1 failed: vector-type-redefinition (19 errors, one cause)"
    );
    assert!(lines[2].starts_with("  csrc/cuda/"), "{}", lines[2]);
    assert!(
        lines[2].ends_with(".cu → c10/util/complex.h → /opt/dtk/cuda/include/thrust/complex.h"),
        "{}",
        lines[2]
    );
    assert!(
        lines.last().unwrap().starts_with(
            "  fix: shim rocm-thrust. To avoid it, do not source /opt/dtk/cuda/env.sh"
        )
    );
    bench.assert_nothing_left();
}
