use super::code_object;
use crate::code::{Module, Refusal};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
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
        Some(Refusal::Unsupported("the target gfx928".into()))
    );
}

#[test]
fn every_truncation_is_refused_as_corrupt() {
    for file in [CODE_OBJECT.clone(), bundle("gfx906")] {
        for length in 0..file.len() {
            assert!(
                matches!(Module::load(&file[..length]), Err(Refusal::Corrupt(_))),
                "{length}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(906), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_has_its_descriptor_inside(damage in prop::collection::vec(any::<(Index, u8)>(), 1..20)) {
        let mut file = bundle("gfx906");
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut file) = byte);
        if let Ok(module) = Module::load(&file) {
            prop_assert!(module.kernel(b"test").is_none_or(|kernel| kernel.descriptor + 64 <= module.image.size));
        }
    }
}
