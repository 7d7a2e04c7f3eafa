//! Assembles a kernel and runs it.

use crate::code::Module;
use crate::heap::{Heap, Origin};
use crate::launch::{Arguments, Device, Launch};
use crate::machine::{Outcome, Program};
use crate::report::Reports;
use crate::settings::Settings;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

/// Its stdout and stderr.
pub fn piped(command: &mut Command, input: &str) -> (Vec<u8>, String) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let output = command
        .arg(file.path())
        .stdin(Stdio::null())
        .output()
        .expect("tests/run installs LLVM 19");
    (
        output.stdout,
        String::from_utf8_lossy(&output.stderr).into(),
    )
}

/// kernel.s says what the body starts with. Semicolons part its lines.
pub fn code_object(body: &str) -> Vec<u8> {
    let out = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut clang = Command::new("clang-19");
    clang
        .args([
            "--target=amdgcn-amd-amdhsa",
            "-mcpu=gfx906",
            "-x",
            "assembler",
            "-o",
        ])
        .arg(&out);
    let said = piped(
        &mut clang,
        &include_str!("kernel.s").replace("BODY", &body.replace(';', "\n")),
    )
    .1;
    assert_eq!(said, "", "{body}");
    std::fs::read(out).unwrap()
}

pub struct Ran {
    pub outcome: Outcome,
    pub results: Vec<u32>,
    /// The kind of each.
    pub reports: Vec<String>,
}

pub fn run(body: &str, threads: u32, block: u32) -> Ran {
    run_file(&code_object(body), threads, block)
}

/// `file` is a code object or a bundle.
pub fn run_file(file: &[u8], threads: u32, block: u32) -> Ran {
    run_beside(file, threads, block, Duration::from_secs(120), |_, _| {})
}

/// `host` is called whenever the kernel waits, with the address that the kernel has in s[6:7].
pub fn run_beside(
    file: &[u8],
    threads: u32,
    block: u32,
    timeout: Duration,
    mut host: impl FnMut(&mut Heap, u64),
) -> Ran {
    let program = &Program::new(Module::load(file).unwrap());
    let reports = Reports::default();
    let mut device = Device::new(Settings {
        is_checked: true,
        threads: 2,
        kernel_timeout: Some(timeout),
        reports: None,
        lists_launches: false,
    });
    let results = device
        .heap
        .allocate(4 * u64::from(threads), Origin::Pinned, 0)
        .unwrap();
    let spare = device.heap.allocate(1022, Origin::Pinned, 0).unwrap();
    let packed = [results.to_le_bytes(), spare.to_le_bytes()].concat();
    let kernel = program.module.kernel(b"test").unwrap();
    let arguments = Arguments::Packed(&packed);
    let launch = Launch {
        card: 0,
        program,
        kernel,
        threads: [threads, 1, 1],
        block: [block, 1, 1],
        dynamic_lds: 0,
        arguments,
    };
    let outcome = match unsafe { device.accept(&launch, &reports) } {
        Err(refusal) => refusal,
        Ok(mut grid) => loop {
            match device.run(&mut grid, &reports) {
                Outcome::Waiting => host(&mut device.heap, spare),
                outcome => break outcome,
            }
        },
    };
    let results =
        unsafe { std::slice::from_raw_parts(results as *const u32, threads as usize) }.to_vec();
    Ran {
        outcome,
        results,
        reports: reports
            .lines()
            .iter()
            .map(|line| line.split('\t').next().unwrap().into())
            .collect(),
    }
}

/// Each body must leave this in v1 of each lane of one wavefront.
pub type Case = (&'static str, fn(u32) -> u32);

#[track_caller]
pub fn assert_lanes(cases: &[Case]) {
    for (body, expected) in cases {
        let ran = run(body, 64, 64);
        assert_eq!(
            (ran.outcome, ran.reports),
            (Outcome::Done, vec![]),
            "{body}"
        );
        assert_eq!(
            ran.results,
            (0..64).map(expected).collect::<Vec<_>>(),
            "{body}"
        );
    }
}

/// The body must leave `expected` in v1 when v2, v3 and v4 start as these.
#[track_caller]
pub fn assert_results(cases: &[(&str, [u32; 3], u32)]) {
    for (body, [a, b, c], expected) in cases {
        let ran = run(
            &format!("v_mov_b32 v2, {a}; v_mov_b32 v3, {b}; v_mov_b32 v4, {c}; {body}"),
            64,
            64,
        );
        assert_eq!(ran.outcome, Outcome::Done, "{body}");
        assert!(
            ran.results.iter().all(|it| it == expected),
            "{body} of {a:#x}, {b:#x}, {c:#x}: {:#x}",
            ran.results[0]
        );
    }
}
