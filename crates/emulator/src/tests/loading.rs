use super::support::{code_object, run_file};
use crate::code::{LoadError, Module};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::process::Command;
use std::sync::LazyLock;

static CODE_OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| code_object("s_nop 0"));

/// As clang's "Offload Bundler" page lays it out.
fn bundle(target: &str) -> Vec<u8> {
    let name = format!("hipv4-amdgcn-amd-amdhsa--{target}");
    let numbers = [1, 56 + name.len(), CODE_OBJECT.len(), name.len()]
        .map(usize::to_le_bytes)
        .concat();
    [
        b"__CLANG_OFFLOAD_BUNDLE__",
        &numbers[..],
        name.as_bytes(),
        &CODE_OBJECT,
    ]
    .concat()
}

#[test]
fn a_bundle_gives_its_kernel_or_names_its_targets() {
    assert_eq!(
        Module::load(&bundle("gfx906:xnack-"))
            .unwrap()
            .kernel(b"test")
            .unwrap()
            .lds_bytes,
        1024
    );
    assert_eq!(
        Module::load(&bundle("gfx928")).err(),
        Some(LoadError::Unsupported("the target gfx928".into()))
    );
}

/// LLVM's own bundler, with a code object for gfx906 beside other bytes for gfx1030.
fn compressed_bundle(code_object: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("gfx906.co"), code_object).unwrap();
    std::fs::write(folder.path().join("gfx1030.co"), "not to be chosen").unwrap();
    let targets = [
        "host-x86_64-unknown-linux-gnu",
        "hipv4-amdgcn-amd-amdhsa--gfx1030",
        "hipv4-amdgcn-amd-amdhsa--gfx906:xnack-",
    ];
    let status = Command::new("clang-offload-bundler-19")
        .args(["--type=o", "--compress", "--output=bundle"])
        .arg(format!("--targets={}", targets.join(",")))
        .args([
            "--input=/dev/null",
            "--input=gfx1030.co",
            "--input=gfx906.co",
        ])
        .current_dir(&folder)
        .status()
        .expect("tests/run installs LLVM 19");
    assert!(status.success());
    let bundle = std::fs::read(folder.path().join("bundle")).unwrap();
    assert!(bundle.starts_with(b"CCOB"));
    bundle
}

#[test]
fn the_kernel_of_a_compressed_bundle_runs_whatever_follows_the_bundle() {
    let mut file = compressed_bundle(&code_object("v_add_u32 v1, 7, v0"));
    file.extend(b"the program's other data");
    assert_eq!(run_file(&file, 64, 64).results, Vec::from_iter(7..71));
}

#[test]
fn a_compressed_bundle_of_a_later_version_is_unsupported() {
    let mut file = compressed_bundle(&CODE_OBJECT);
    file[4] = 9;
    let lacking = "compressed bundles of version 9";
    assert_eq!(
        Module::load(&file).err(),
        Some(LoadError::Unsupported(lacking.into()))
    );
}

#[test]
fn every_truncation_is_refused_as_corrupt() {
    for file in [
        CODE_OBJECT.clone(),
        bundle("gfx906"),
        compressed_bundle(&CODE_OBJECT),
    ] {
        for length in 0..file.len() {
            assert!(
                matches!(Module::load(&file[..length]), Err(LoadError::Corrupt(_))),
                "{length}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(906),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_has_its_descriptor_inside(
        damage in prop::collection::vec(any::<(Index, u8)>(), 1..20),
    ) {
        let mut file = bundle("gfx906");
        for (place, byte) in damage {
            *place.get_mut(&mut file) = byte;
        }
        if let Ok(module) = Module::load(&file)
            && let Some(kernel) = module.kernel(b"test")
        {
            prop_assert!(kernel.descriptor + 64 <= module.image.size);
        }
    }
}
