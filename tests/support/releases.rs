//! The hook against what changes under it: a torch release's own `cpp_extension.py` and hipify,
//! setuptools and pip.
//!
//! Those files replace the ones of an open toolchain's torch.
//! The compiler is real, and reads none of torch's headers.

use super::{Bench, KERNEL};

pub const OLDEST_TORCH: &str = "1.13.1";
/// An older pip builds in a copy of the source, which is gone before a fix can be tried.
pub const OLDEST_TOOLS: [&str; 2] = ["setuptools==59.5.0", "pip==21.3"];
pub const NEWEST_TOOLS: [&str; 2] = ["setuptools", "pip"];

fn minor_of(version: &str) -> (u32, u32) {
    let mut numbers = version.split('.').map(|it| it.parse().unwrap());
    (numbers.next().unwrap(), numbers.next().unwrap())
}

/// From 2.5 on, torch needs a newer Python than the oldest tools are run with.
pub fn tools_for(torch: &str) -> [&'static str; 2] {
    if minor_of(torch) < (2, 5) {
        OLDEST_TOOLS
    } else {
        NEWEST_TOOLS
    }
}

/// Those that the index has, the newest first.
fn versions_of(name: &str) -> Vec<String> {
    let listing = Bench::bare().shell(&format!(
        "python3 -m pip index versions {name} 2>/dev/null | grep ^Available"
    ));
    listing
        .split_once(": ")
        .unwrap()
        .1
        .split(", ")
        .map(String::from)
        .collect()
}

/// The last release of each series, from 1.13 on.
pub fn torch_releases() -> Vec<String> {
    let mut releases = versions_of("torch");
    releases.retain(|it| minor_of(it) >= minor_of(OLDEST_TORCH));
    releases.dedup_by_key(|it| minor_of(it));
    releases.reverse();
    releases
}

pub fn assert_hook_holds(torch: &str, tools: [&str; 2]) {
    let bench = if minor_of(torch) < (2, 5) && tools != NEWEST_TOOLS {
        Bench::new()
    } else {
        Bench::with_hip_6()
    };
    let python = if minor_of(torch) < (2, 2) {
        "3.10"
    } else {
        "3.12"
    };
    // Those files are the same in every wheel, and the one for macOS is the smallest.
    bench.shell(&format!(
        "python3 -m pip download -q --no-deps --platform macosx_14_0_arm64 \
         --python-version {python} torch=={torch}
        python3 -m zipfile -e torch-*.whl whole; mkdir -p tiny/release; cd whole/torch/utils
        cp -r cpp_extension.py _cpp_extension_versioner.py hipify $(ls file_baton.py _filelock.py) \
            ../../../tiny/release"
    ));
    let needs_a_repair = "__global__ void most(float* x) { *x = FLT_MAX + warpSize; }";
    bench.extension(&[
        ("kernel.cu", &format!("{KERNEL}{needs_a_repair}")),
        ("host.cpp", "int answer;\n"),
    ]);
    bench.write("tiny/steps.sh", include_str!("release_steps.sh"));
    let folder = bench.torch_folder();
    // With no version, the toolchain's own would do.
    let tools = tools.map(|it| {
        if it.contains('=') {
            it.into()
        } else {
            format!("{it}=={}", versions_of(it)[0])
        }
    });
    bench.recipe(&format!(
        "[packages]\npython = {tools:?}\n[build]\nsteps = ['bash -e steps.sh {folder} {torch}']"
    ));

    for route in ["cuda", "hip"] {
        let flags = ["-v", "--jobs", "2", "--route", route];
        let run = bench.build("tiny.toml", &flags).expect(0);
        assert_eq!(run.fixes(), ["shim std-c-headers"], "{torch}, {route}");
        assert_eq!(
            (&run.report()["warnings"], &run.report()["lanes"]["width"]),
            (&serde_json::json!([]), &32.into())
        );
        assert!(
            run.stderr.contains("[1/2] compiling "),
            "torch {torch} went past the pool:\n{}",
            run.stderr
        );
        for pin in &tools {
            assert!(
                run.stderr.contains(&pin.replace("==", " ")),
                "the steps did not use {pin}"
            );
        }
    }
}
