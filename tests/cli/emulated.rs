//! The shims' numbers and a kernel that waits, on the emulated card. No card is involved.

use crate::support::*;

/// A shim's header, text in it, what replaces that, and a check that must then fail.
type Fault<'a> = (&'a str, &'a str, &'a str, &'a str);

fn emulate(bench: Bench, program: &str, flags: &str, faults: &[Fault]) -> String {
    let torch = bench.torch_folder();
    bench.shell(&format!(
        "cp -r {CHECKOUT}/tests/programs .; cp -r {CHECKOUT}/header-shims programs"
    ));
    for (header, right, wrong, _) in faults {
        let path = bench.shell(&format!("find programs/header-shims -path '*/{header}'"));
        let text = std::fs::read_to_string(bench.path(&path)).unwrap();
        assert!(text.contains(right), "{right}");
        bench.write(&path, text.replace(right, wrong));
    }
    let steps = format!(
        "shims=(header-shims/*/include); export CPATH=$(IFS=:; echo \"${{shims[*]}}\"); \
         mkdir -p $PREFIX/bin
        hipcc -O2 -w -std=c++17 -I{torch}/include {flags} {program} -o $PREFIX/bin/checks"
    );
    let head = "format = 1\nname = 'checks'\nartifact = 'archive'\nsource.path = 'programs'";
    bench.write(
        "checks.toml",
        format!("{head}\nbuild.steps = ['''{steps}''']"),
    );
    bench.emulate("checks.toml", &[]).expect(0).stdout
}

fn assert_right(bench: Bench, program: &str, flags: &str, checks: usize) {
    let sound = emulate(bench, program, flags, &[]);
    assert_eq!(
        sound.lines().filter(|line| line.ends_with(" ok")).count(),
        checks,
        "{sound}"
    );
}

fn assert_right_until_broken(program: &str, flags: &str, checks: usize, faults: &[Fault]) {
    assert_right(Bench::with_emulator(), program, flags, checks);
    assert_right(Bench::with_hip_6(), program, flags, checks);
    let broken = emulate(Bench::with_emulator(), program, flags, faults);
    faults.iter().for_each(|(.., check)| {
        assert!(
            broken.contains(&format!("{check} wrong")),
            "{check}:\n{broken}"
        )
    });
}

#[test]
fn warp_code_written_for_32_lanes() {
    let faults = [
        (
            "warp_sync.h",
            "lane & (width - 1), width)",
            "lane)",
            "broadcast",
        ),
        ("warp_sync.h", " >> first_lane", "", "ballot"),
        (
            "warp_sync.h",
            "__shfl_up(word, delta, dcuforge::within_warp(width))",
            "__shfl_up(word, delta)",
            "edges",
        ),
    ];
    assert_right_until_broken(
        "warp.hip",
        "-DWARP=32 -DDCUFORGE_LANES=32 -include dcuforge/warp_sync.h",
        12,
        &faults,
    );
}

#[test]
fn warp_code_written_for_warp_size() {
    let faults = [
        (
            "warp_sync.h",
            "mask == 0xffffffffull ?",
            "false ?",
            "ballot",
        ),
        (
            "warp_sync.h",
            "return width < lanes() ? width : lanes();",
            "return 32;",
            "reduction",
        ),
    ];
    assert_right_until_broken(
        "warp.hip",
        "-DWARP=warpSize -DDCUFORGE_LANES=64 -include dcuforge/warp_sync.h",
        12,
        &faults,
    );
}

#[test]
fn warp_code_with_32_bit_masks_for_a_hip_that_refuses_them() {
    let faults = [(
        "warp_mask.h",
        "dcuforge::ballot(~0ull, 1)",
        "__ballot(1)",
        "active",
    )];
    assert_right_until_broken(
        "warp.hip",
        "-DWARP=32 -DDCUFORGE_LANES=32 -include dcuforge/warp_mask.h",
        12,
        &faults,
    );
}

#[test]
fn warp_code_beside_hips_own_sync_functions() {
    for lanes in [
        "-DWARP=32 -DDCUFORGE_LANES=32",
        "-DWARP=warpSize -DDCUFORGE_LANES=64 -DEVERYONE=~0ull",
    ] {
        let flags =
            format!("{lanes} -DHIP_ENABLE_WARP_SYNC_BUILTINS -include dcuforge/warp_mask.h");
        assert_right(Bench::with_hip_6(), "warp.hip", &flags, 12);
    }
}

#[test]
fn atomics_under_contention() {
    let faults = [
        (
            "atomics_missing.h",
            "while (seen != expected)",
            "while (false)",
            "neighbouring_halves",
        ),
        (
            "atomics_clash.h",
            "return name(address, value);",
            "return *address;",
            "own_maximum",
        ),
    ];
    assert_right_until_broken(
        "atomics.hip",
        "-include dcuforge/atomics_clash.h",
        6,
        &faults,
    );
}

#[test]
fn half_bfloat_and_integer_arithmetic() {
    let faults = [
        (
            "half_intrinsics.h",
            "(value.x), lane, width)",
            "(value.x), lane)",
            "torch_half_shuffles",
        ),
        (
            "reduce.h",
            "distance = Size / 2",
            "distance = Size / 4",
            "tile_reduction",
        ),
        (
            "cuda_intrinsics.h",
            "<signed char>(a",
            "<unsigned char>(a",
            "signed_dot",
        ),
        (
            "half_math.h",
            "fminf(__low2float(a)",
            "fmaxf(__low2float(a)",
            "half_extremes",
        ),
        (
            "bfloat16_names.h",
            "{__float2bfloat16(low),",
            "{__float2bfloat16(high),",
            "bfloat_rounding",
        ),
    ];
    let flags = "-include after-torch/half_intrinsics.h -include dcuforge/half_math.h \
        -include dcuforge/bfloat16_names.h -include dcuforge/cuda_intrinsics.h";
    assert_right_until_broken("arithmetic.hip", flags, 7, &faults);
}

#[test]
fn torch_keeps_its_order_behind_a_kernel_that_waits_for_the_host() {
    let bench = Bench::with_emulator();
    bench.write("waiting.hip", include_str!("../programs/waiting.hip"));
    bench.write("waiting.py", include_str!("../programs/waiting.py"));
    let script = "hipcc -shared -fPIC waiting.hip -o waiting.so; python waiting.py";
    let command = ["run", "--emulate", "--gpu", "Z100L", "--toolchain", "open"];
    let run = bench.run(&[&command[..], &["--", "bash", "-ec", script]].concat());
    assert_eq!(run.expect(0).stdout, "False False False\n112 True\n");
}
