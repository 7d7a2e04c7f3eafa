//! Random kernels whose results CUDA defines, against a card's answers. See tests/cuda/generated.

use super::recorded::IN_OPEN;
use super::{Bench, CHECKOUT};

/// The line of each kernel with that verdict. A line is `NUMBER VERDICT[: DETAIL]`.
fn judged<'a>(lines: &'a str, verdicts: &[&str]) -> Vec<&'a str> {
    let has_verdict = |line: &&str| {
        let verdict = line.split([' ', ':']).nth(1);
        verdict.is_some_and(|it| verdicts.contains(&it))
    };
    lines.lines().filter(has_verdict).collect()
}

#[expect(clippy::print_stdout, reason = "the tally is what a long run is for")]
pub fn assert_right_or_stopped(bench: &Bench, count: usize) {
    bench.shell(&format!("cp -r {CHECKOUT}/tests/cuda/generated/. ."));
    let last = (count - 1).to_string();
    let judge = ["--", "python3", "-m", "kernels", "judge", "0", &last];
    let run = bench.run(&[&["run", "--emulate"], &IN_OPEN[..], &judge].concat());
    let right = judged(&run.stdout, &["right"]).len();
    let wrong = judged(&run.stdout, &["wrong", "hung", "crashed"]);
    let stopped = judged(&run.stdout, &["stopped"]);
    println!(
        "of {count}: {right} right, {} wrong, {} stopped\n{}",
        wrong.len(),
        stopped.len(),
        stopped.join("\n")
    );
    assert!(wrong.is_empty(), "{wrong:#?}\n{}", run.stderr);
    assert_eq!(right + stopped.len(), count, "{}", run.stderr);
    assert!(stopped.len() <= count / 50);
    // The kernels have no race, so the emulator must find no fault either.
    run.expect(0);
}
