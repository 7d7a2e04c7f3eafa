//! torch's "cuda" device on the emulated card, and a wheel's tests there. No card is involved.

use crate::support::*;

#[test]
fn a_training_script_behaves_as_on_an_nvidia_card() {
    assert_trains_as_on_an_nvidia_card(&Bench::with_emulator());
}

#[test]
fn and_so_it_does_with_the_newer_torch_and_hip() {
    assert_trains_as_on_an_nvidia_card(&Bench::with_hip_6());
}

#[test]
fn a_wheels_kernels_are_tested_and_each_planted_fault_fails() {
    let bench = Bench::with_emulator();
    let files = [
        ("operators.cu", include_str!("../programs/operators.cu")),
        ("check.py", include_str!("../programs/operators.py")),
    ];
    bench.extension(&files);
    let build = |case: &str| {
        bench.build(
            "tiny",
            &["--emulate", "--test", &format!("python check.py {case}")],
        )
    };

    let withheld =
        build("one-past").refused(1, &["the check `emulated` failed, so no wheel was written"]);
    let fault = "out-of-bounds: a write of 4 bytes at offset 20 of an allocation of 20 bytes \
        in fill(float*, float)";
    assert!(
        withheld.check("emulated")["detail"]
            .as_str()
            .unwrap()
            .starts_with(fault),
        "{}",
        withheld.stdout
    );
    bench.assert_nothing_left();

    let sound = build("sound").expect(0);
    assert_eq!(
        sound.check("emulated")["detail"],
        "4 launches, 3 of 5 kernels; emulated, not run on a card"
    );
    assert_eq!(
        (
            &sound.check("emulated")["result"],
            &sound.check("card")["result"]
        ),
        (&"pass".into(), &"unknown".into())
    );
    assert_eq!(build("sound").expect(0).report()["status"], "cached");

    let wheel = sound.wheel().display().to_string();
    for (case, code, result, words) in [
        ("low-byte", 1, "fail", "Tensor-likes are not"),
        ("64-lanes", 1, "fail", "Tensor-likes are not"),
        ("one-past", 1, "fail", fault),
        (
            "no-guard",
            1,
            "fail",
            "other-card: a write of 4 bytes by card 0 in the memory of card 1",
        ),
        (
            "no-operator",
            1,
            "fail",
            "'tiny::only_on_cpu' with arguments from the 'CUDA' backend",
        ),
        ("no-launch", 3, "unknown", "launched no kernel"),
    ] {
        let run = bench.run(&[
            "test",
            &wheel,
            "--emulate",
            "--json",
            "--source",
            "tiny",
            "--",
            "python",
            "check.py",
            case,
        ]);
        let check = run.expect(code).json()["checks"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .clone();
        assert_eq!(
            (&check["name"], &check["result"]),
            (&"emulated".into(), &result.into()),
            "{case}"
        );
        assert!(
            check["detail"].as_str().unwrap().contains(words),
            "{case}: {check}"
        );
    }
}

#[test]
fn a_suite_brings_its_packages_and_is_left_out_where_they_cannot_be_had() {
    let bench = Bench::with_emulator();
    let program = "#include <hip/hip_runtime.h>\n\
        __global__ void idle() {}\n\
        int main() { idle<<<1, 1>>>(); }\n";
    bench.write("idle/idle.hip", program);
    bench.write(
        "more/cases/twice.py",
        "import os, six\nos.system('idle; idle')\n",
    );
    let head = "format = 1\nname = 'idle'\nartifact = 'archive'\nsource.path = 'idle'";
    let suite = "source = { path = 'more', subdirectory = 'cases' }\n\
        python = ['six==1.16.0']\n\
        run = 'python twice.py'";
    bench.write(
        "idle.toml",
        format!("{head}\ntest.card = ['cd /; idle']\n[test.suite]\n{suite}"),
    );
    let detail = |more: &[&str]| {
        bench
            .build("idle.toml", &[&["--emulate"], more].concat())
            .expect(0)
            .check("emulated")["detail"]
            .clone()
    };
    assert_eq!(
        detail(&["--offline"]),
        "1 launch, 1 of 1 kernels, without the recipe's suite; emulated, not run on a card"
    );
    assert_eq!(
        detail(&[]),
        "3 launches, 1 of 1 kernels; emulated, not run on a card"
    );

    let untested = bench
        .build("idle", &["--emulate"])
        .expect(0)
        .check("emulated");
    assert_eq!(
        (&untested["result"], &untested["detail"]),
        (
            &"unknown".into(),
            &"there is no card test; --test COMMAND names one".into()
        )
    );
}
