//! Whole cases that several tests run, each in a setting of its own.

use super::{Bench, FACADE, Run, holds};

/// Asserts that the facade's clash is met and repaired, and the wheel holds gfx906 code.
pub fn build_torch_scatter(bench: &Bench, more: &[&str]) -> Run {
    let run = bench
        .build("torch-scatter", &[&FACADE, more].concat())
        .expect(0);
    assert_eq!(run.kinds(), ["vector-type-redefinition"]);
    assert_eq!(run.report()["warnings"], serde_json::json!([]));
    let name = "torch_scatter-2.1.2+open.torch21.gfx906.compileonly-cp38-cp38-linux_x86_64.whl";
    assert_eq!(run.wheel(), bench.path("dist").join(name));
    let with_code = run
        .libraries()
        .values()
        .filter(|bytes| holds(bytes, "amdgcn-amd-amdhsa--gfx906"))
        .count();
    assert_eq!(with_code, 3);
    run
}

pub fn assert_trains_as_on_an_nvidia_card(bench: &Bench) {
    bench.write("device.py", include_str!("../programs/device.py"));
    let run = bench
        .run(&[
            "run",
            "--emulate",
            "--toolchain",
            bench.toolchain,
            "--",
            "python",
            "device.py",
        ])
        .expect(0);
    assert_eq!(run.stdout, include_str!("../programs/device.txt"));
}
