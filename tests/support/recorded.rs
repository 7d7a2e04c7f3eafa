//! What an NVIDIA card printed, against the emulator. See tests/cuda.

use super::{Bench, CHECKOUT};

/// An approximate result is a list of values, with how far each may be off.
fn agree(recorded: &str, found: &str) -> bool {
    let numbers = |text: &str| -> Vec<f64> {
        text.split([' ', ':'])
            .filter_map(|word| word.parse().ok())
            .collect()
    };
    let (expected, values) = (numbers(recorded), numbers(found));
    let is_near = |(one, other): (&f64, &f64)| {
        one == other
            || one.is_nan() && other.is_nan()
            || (one - other).abs() <= expected[0] * one.abs().clamp(1.0, 1e30)
    };
    recorded == found
        || recorded.starts_with("within")
            && expected.len() == values.len()
            && expected.iter().zip(&values).all(is_near)
}

pub fn assert_probes_agree(bench: &Bench) {
    let found = bench
        .emulate(&format!("{CHECKOUT}/tests/cuda/probes"), &[])
        .expect(0)
        .stdout;
    let recorded: Vec<_> = include_str!("../cuda/probes.txt").lines().skip(1).collect();
    assert_eq!(found.lines().count(), recorded.len());
    // The names differ where the layer has renamed what a macro then quotes.
    let values = |line: &str| line.split_once('\t').unwrap().1.to_string();
    let pairs = recorded.iter().zip(found.lines());
    let wrong: Vec<_> = pairs
        .filter(|(recorded, found)| !agree(&values(recorded), &values(found)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

pub fn assert_programs_agree(bench: &Bench) {
    let folder = format!("{CHECKOUT}/tests/cuda/programs");
    bench.shell(&format!("cp -r {folder} ."));
    let files = bench.files_in("programs");
    let names: Vec<_> = files
        .iter()
        .filter_map(|it| it.strip_suffix(".cu"))
        .collect();
    assert_eq!(names.len(), 25);
    for name in names {
        let run = bench
            .emulate(&format!("programs/{name}.cu"), &["--gpu", "Z100L"])
            .expect(0);
        let recorded = std::fs::read_to_string(format!("{folder}/{name}.txt")).unwrap();
        assert!(run.stdout == recorded, "{name} printed\n{}", run.stdout);
    }
}
