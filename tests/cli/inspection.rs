//! `inspect`, compared with LLVM's own tools and the compiler's remarks.

use crate::support::*;
use regex::Regex;
use serde_json::Value;

const TARGETS: [&str; 6] = [
    "gfx803",
    "gfx906:sramecc+:xnack-",
    "gfx90a",
    "gfx1010",
    "gfx1030",
    "gfx1100",
];

fn inspected(bench: &Bench, file: &str) -> Value {
    bench.run(&["inspect", file, "--json"]).expect(0).json()
}

fn code_objects(answer: &Value) -> &Vec<Value> {
    answer["libraries"][0]["code_objects"].as_array().unwrap()
}

fn numbers_after(label: &str, text: &str) -> Vec<Value> {
    let pattern = Regex::new(&format!(r"{}: +(\d+)", regex::escape(label))).unwrap();
    pattern
        .captures_iter(text)
        .map(|found| found[1].parse::<u64>().unwrap().into())
        .collect()
}

fn column(object: &Value, key: &str) -> Vec<Value> {
    object["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .map(|kernel| kernel[key].clone())
        .collect()
}

#[test]
fn it_agrees_with_readelf_the_bundler_and_the_remarks() {
    let bench = Bench::new();
    bench.write("a.hip", include_str!("occupancy.hip"));
    let script = format!(
        "hipcc='/opt/dtk/bin/hipcc -w -fPIC -include hip/hip_runtime.h'; \
         PATH=/usr/lib/llvm-17/bin:$PATH
        for version in 3 4 5; do
            $hipcc -mcode-object-version=$version {0} -c a.hip -o $version.o
            llvm-objcopy -O binary --only-section=.hip_fatbin $version.o $version.bundle
            for id in $(clang-offload-bundler --list --type=o --input=$version.bundle | \
                grep amdgcn); do
                clang-offload-bundler --unbundle --type=o --input=$version.bundle --targets=$id \
                    --output=$version-${{id##*--}}.co
                llvm-readelf --notes $version-${{id##*--}}.co > $version-${{id##*--}}.notes
            done
        done
        for target in {1}; do
            /opt/dtk/bin/hipcc -nogpuinc --offload-arch=$target --cuda-device-only \
                -Rpass-analysis=kernel-resource-usage -c a.hip -o /dev/null 2> $target.remarks
        done
        llvm-objcopy --prefix-symbols=second_ 5.o second.o; ld -r 4.o second.o -o both.o",
        TARGETS
            .map(|target| format!("--offload-arch={target}"))
            .join(" "),
        TARGETS.join(" "),
    );
    bench.in_image(&[], &script).expect(0);
    let read = |name: String| std::fs::read_to_string(bench.path(&name)).unwrap();
    for version in [3, 4, 5] {
        let answer = inspected(&bench, &format!("{version}.o"));
        assert_eq!(code_objects(&answer).len(), TARGETS.len());
        for target in TARGETS {
            let object = code_objects(&answer)
                .iter()
                .find(|object| object["target"] == target)
                .unwrap();
            assert_eq!(object["version"], version);
            assert_eq!(column(object, "name")[0], "plain(float*)");
            for (key, label) in [
                ("vgprs", ".vgpr_count"),
                ("sgprs", ".sgpr_count"),
                ("lds_bytes", ".group_segment_fixed_size"),
                ("scratch_bytes", ".private_segment_fixed_size"),
                ("vgpr_spills", ".vgpr_spill_count"),
                ("sgpr_spills", ".sgpr_spill_count"),
                ("wavefront_size", ".wavefront_size"),
                ("launch_bound", ".max_flat_workgroup_size"),
            ] {
                assert_eq!(
                    column(object, key),
                    numbers_after(label, &read(format!("{version}-{target}.notes"))),
                    "{target} {key}"
                );
            }
            let remarks =
                numbers_after("Occupancy [waves/SIMD]", &read(format!("{target}.remarks")));
            assert_eq!(column(object, "occupancy"), remarks, "{target}");
        }
    }
    assert_eq!(
        code_objects(&inspected(&bench, "both.o")).len(),
        2 * TARGETS.len()
    );
    assert_eq!(
        code_objects(&inspected(&bench, "3-gfx1030.co"))[0]["target"],
        "gfx1030"
    );
    assert_eq!(
        code_objects(&inspected(&bench, "5-gfx906:sramecc+:xnack-.co"))[0]["target"],
        TARGETS[1]
    );
    assert_eq!(
        bench
            .run(&["inspect", "4.o"])
            .expect(0)
            .stdout
            .lines()
            .count(),
        1
    );
    assert_eq!(
        bench
            .run(&["inspect", "4.o", "--kernels"])
            .expect(0)
            .stdout
            .lines()
            .count(),
        TARGETS.len() * 11
    );
}

#[test]
fn it_reads_what_a_newer_llvm_makes() {
    let bench = Bench::new();
    bench.write("a.hip", include_str!("occupancy.hip"));
    bench.shell(
        "clang-19 -x hip -O2 -w -nogpuinc -nogpulib --cuda-device-only --offload-compress \
         -mcode-object-version=6 -mllvm -amdgpu-force-generic-version=1 --offload-arch=gfx1201 \
         --offload-arch=gfx9-generic -c a.hip -o new.bundle
        test $(head -c 4 new.bundle) = CCOB",
    );
    let answer = inspected(&bench, "new.bundle");
    let seen: Vec<_> = code_objects(&answer)
        .iter()
        .map(|it| {
            format!(
                "{} {} {}",
                it["target"],
                it["version"],
                column(it, "name").len()
            )
        })
        .collect();
    assert_eq!(seen, ["\"gfx1201\" 6 9", "\"gfx9-generic\" 6 9"]);
    let verdict = bench
        .run(&[
            "inspect",
            "new.bundle",
            "--gpu",
            "Z100L",
            "--toolchain",
            "open",
        ])
        .expect(1)
        .stdout;
    assert!(
        verdict.contains("pass    target")
            && verdict.contains("version 6 needs HIP 6.3, and this is 5.7"),
        "{verdict}"
    );
}

#[test]
fn it_tells_whether_a_wheel_suits_a_card_and_the_build_reports_its_problems() {
    let bench = Bench::new();
    let setup = include_str!("../support/setup.py")
        .replace(r#"["-s"]"#, r#"["-Wl,-rpath," + os.path.abspath("build")]"#);
    let calls_torch = "#include <c10/util/Exception.h>\n\
        void fail(const std::string& why) { TORCH_CHECK(false, why); }\n";
    bench.extension(&[
        ("kernel.cu", KERNEL),
        ("host.cpp", calls_torch),
        ("setup.py", &setup),
    ]);
    let build = bench
        .build(
            "tiny",
            &[
                "--env",
                "TINY_NVCC=--gpu-max-threads-per-block=256",
                "--route=hip",
            ],
        )
        .expect(0);
    let warnings: Vec<_> = build.report()["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["kind"].clone())
        .collect();
    assert_eq!(warnings, ["run-path", "launch-bound"]);

    let wheel = build.wheel().display().to_string();
    let other_card = bench
        .run(&["inspect", &wheel, "--gpu", "K100_AI"])
        .expect(1)
        .stdout;
    assert!(
        other_card.contains("no GPU code for gfx928") && other_card.contains("which has gfx906"),
        "{other_card}"
    );
    let answer = bench
        .run(&[
            "inspect",
            &wheel,
            "--gpu",
            "Z100L",
            "--toolchain",
            "open",
            "--json",
        ])
        .expect(0)
        .json();
    assert!(
        answer["checks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|check| check["result"] == "pass"),
        "{}",
        answer["checks"]
    );
    assert_eq!(answer["libraries"][0]["cxx11_abi"], true);

    // The same wheel, as if DTK and another Python had built it.
    let script = "python -m wheel unpack dist/*.whl -d as-dtk; cd as-dtk; \
        sed -i s/cp38/cp310/g */*/WHEEL
        patchelf --replace-needed libamdhip64.so.5 libgalaxyhip.so.5 */tiny/*.so; \
            python -m wheel pack *; mv *.whl ../dtk.whl";
    bench.in_image(&[], script).expect(0);
    assert!(
        bench
            .run(&["inspect", "dtk.whl", "--gpu", "MI50"])
            .expect(1)
            .stdout
            .contains("it needs DTK's libgalaxyhip")
    );
    let verdict = bench
        .run(&[
            "inspect",
            "dtk.whl",
            "--gpu",
            "Z100L",
            "--toolchain",
            "open",
        ])
        .expect(1)
        .stdout;
    assert!(
        verdict.contains("missing: libgalaxyhip.so.5") && verdict.contains("the Python is cp38"),
        "{verdict}"
    );
}

#[test]
fn what_is_cut_off_or_expands_without_end_is_refused() {
    let bench = Bench::bare();
    bench.shell(&format!(
        "head -c 5000 {BINARY} > cut.so; touch empty; echo text > text; \
         head -c 9000 /dev/urandom > noise
        python3 -m zipfile -c whole.whl noise; head -c 4000 whole.whl > cut.whl"
    ));
    let whole = std::fs::read(bench.path("whole.whl")).unwrap();
    let size_at = memchr::memmem::rfind(&whole, b"PK\x01\x02").unwrap() + 24;
    bench.write(
        "bomb.whl",
        [
            &whole[..size_at],
            &u32::to_le_bytes(3 << 30),
            &whole[size_at + 4..],
        ]
        .concat(),
    );
    bench.write(
        "flipped.whl",
        [&whole[..2000], &[!whole[2000]], &whole[2001..]].concat(),
    );
    for (file, word) in [
        ("cut.so", "cut off"),
        ("empty", "empty"),
        ("text", "no wheel"),
        ("cut.whl", "damaged"),
        ("bomb.whl", "limit"),
        ("flipped.whl", "noise"),
    ] {
        bench.run(&["inspect", file]).refused(2, &[word]);
    }
    assert_eq!(
        inspected(&bench, "whole.whl")["problems"][0]["kind"],
        "no-gpu-code"
    );
}
