//! What only the token stage can make clang accept. The programs count their right checks.

use crate::support::*;

fn printed_by(name: &str) -> String {
    let bench = Bench::with_emulator();
    bench.shell(&format!("cp -r {CHECKOUT}/tests/cuda/dialect ."));
    let file = format!("dialect/{name}");
    bench.emulate(&file, &["--gpu", "Z100L"]).expect(0).stdout
}

#[test]
fn syntax_that_only_nvcc_accepts_keeps_its_meaning() {
    assert_eq!(printed_by("syntax.cu"), "18 are right\n");
}

#[test]
fn ptx_with_no_recorded_answer_gives_what_its_text_says() {
    assert_eq!(printed_by("ptx.cu"), "24 are right\n");
}
