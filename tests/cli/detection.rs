//! Card detection and `doctor`, on sysfs trees written after public reports.

use crate::support::*;
use serde_json::Value;

const HYGON: u32 = 7572;

/// Adds a card's node to the driver's topology, behind eight nodes of CPUs.
fn add_card(bench: &Bench, vendor: u32, device: u32, version: u32) {
    let nodes = "host/sys/class/kfd/kfd/topology/nodes";
    for number in 0..8 {
        bench.write(
            &format!("{nodes}/{number}/properties"),
            "cpu_cores_count 8\nsimd_count 0\nvendor_id 0\n",
        );
    }
    bench.write(
        &format!("{nodes}/{}/properties", bench.files_in(nodes).len()),
        format!(
            "cpu_cores_count 0\n\
             simd_count 240\n\
             gfx_target_version {version}\n\
             vendor_id {vendor}\n\
             device_id {device}\n"
        ),
    );
}

fn add_pci(bench: &Bench, slot: &str, fields: [&str; 3]) {
    for (name, value) in ["vendor", "device", "class"].iter().zip(fields) {
        bench.write(
            &format!("host/sys/bus/pci/devices/{slot}/{name}"),
            format!("{value}\n"),
        );
    }
}

fn examination(bench: &Bench) -> Value {
    bench
        .run(&["doctor", "--json", "--engine", "docker"])
        .json()
}

fn found(bench: &Bench) -> Vec<String> {
    let text = |card: &Value, key| card[key].as_str().unwrap_or("?").to_string();
    examination(bench)["cards"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| text(it, "name") + " " + &text(it, "target"))
        .collect()
}

fn item(examination: &Value, name: &str) -> String {
    let item = examination["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name)
        .unwrap();
    ["result", "detail", "fix"]
        .map(|key| item[key].as_str().unwrap_or(""))
        .join(" | ")
}

#[test]
fn cards_are_read_from_the_topology() {
    for (cards, expected) in [
        (vec![], vec![]),
        (vec![(HYGON, 0x53b7, 90106)], vec!["Z100L gfx906"]),
        (vec![(HYGON, 0x6210, 90208)], vec!["K100_AI gfx928"]),
        (
            vec![
                (HYGON, 0x55b7, 90106),
                (HYGON, 0x62b7, 0),
                (0x1002, 0x15bf, 110003),
            ],
            vec!["Z100L gfx906", "K100 gfx926", "760M or 780M gfx1103"],
        ),
        (
            vec![
                (HYGON, 0x5fff, 90106),
                (HYGON, 0x6fff, 90208),
                (0x1002, 1, 90010),
            ],
            vec!["? gfx906", "? gfx928", "? gfx90a"],
        ),
        (vec![(HYGON, 0x6fff, 90909)], vec!["? ?"]),
    ] {
        let bench = Bench::bare();
        cards
            .into_iter()
            .for_each(|(vendor, device, version)| add_card(&bench, vendor, device, version));
        assert_eq!(found(&bench), expected);
    }
}

#[test]
fn without_a_driver_the_bus_tells_and_rocminfo_names_what_no_table_has() {
    let bench = Bench::bare();
    add_pci(&bench, "0000:00:00.0", ["0x1d94", "0x1450", "0x060000"]);
    add_pci(&bench, "0000:02:00.0", ["0x1a03", "0x2000", "0x030000"]);
    add_pci(&bench, "0000:04:00.0", ["0x1d94", "0x54b7", "0x0b4000"]);
    assert_eq!(found(&bench), ["Z100 gfx906"]);
    assert!(
        item(&examination(&bench), "driver")
            .starts_with("fail | its kernel module is not loaded | `sudo modprobe hydcu")
    );

    add_pci(&bench, "0000:04:00.0", ["0x1d94", "0x5fff", "0x038000"]);
    bench
        .run(&["build", "torch-scatter"])
        .refused(2, &["1d94:5fff", "--arch"]);
    let listing = "hygon module is loaded\n\
        *******\n\
        Agent 1\n  Name: Hygon C86\n\
        *******\n\
        Agent 2\n  Name: ZIFANG
  Vendor Name: HYGON\n    ISA 1\n      Name: amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-\n";
    bench.write(
        "host/opt/dtk/bin/rocminfo",
        format!("#!/bin/sh\necho '{listing}'"),
    );
    bench.shell("chmod +x host/opt/dtk/bin/rocminfo");
    assert_eq!(found(&bench), ["? gfx906"]);
}

#[test]
fn a_build_is_for_all_the_cards_of_the_host() {
    let mut bench = Bench::new();
    add_card(&bench, HYGON, 0x55b7, 90106);
    add_card(&bench, 0x1002, 0x73df, 100301);
    bench.set("HSA_OVERRIDE_GFX_VERSION", "10.3.0");
    bench.extension(&[("kernel.cu", KERNEL)]);
    let run = bench
        .run(&["build", "tiny", "--toolchain", "open", "--json"])
        .expect(0);
    assert_eq!(
        run.check("gpu-code")["detail"],
        "gfx1030 gfx906 in 1 of 1 libraries"
    );
}

#[test]
fn doctor_gives_each_problem_its_command_and_only_warns_of_a_doubtful_pair() {
    let bench = Bench::new();
    add_card(&bench, HYGON, 0x55b7, 90106);
    bench.write("host/sys/module/hydcu/version", "6.2.18-V1.1.0c\n");
    let broken = bench.run(&["doctor", "--json"]).expect(1).json();
    assert!(
        item(&broken, "devices").contains("/dev/kfd is missing")
            && item(&broken, "hyhal").contains("-v /opt/hyhal")
    );

    bench.stand_in_devices();
    bench.write("host/opt/dtk/bin/hipcc", "");
    let as_user = |user| {
        let script = "DCUFORGE_HOST_ROOT=$PWD/host dcuforge doctor --json";
        bench.in_image(&["--user", user], script)
    };
    bench
        .in_image(
            &["--user", "0"],
            "chmod 660 host/dev/*kfd host/dev/dri/*; chmod -R a+rX host/sys",
        )
        .expect(0);
    assert!(item(&as_user("54321").expect(1).json(), "devices").contains("sudo usermod -aG"));
    for (dtk, expected) in [("24.04.1", "pass"), ("25.04", "warn")] {
        bench.write("host/opt/dtk/.info/rocm_version", dtk);
        assert!(item(&as_user("0").expect(0).json(), "dtk").starts_with(expected));
    }
}
