use super::*;
use crate::model::Verdict;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;
use std::io::Write;

/// The least that is a code object: a header, one segment, and the note in it.
fn code_object(target: &str, vgprs: u64) -> Vec<u8> {
    let metadata = json!({
        "amdhsa.kernels": [{
            ".name": "_Z5scalePfi",
            ".vgpr_count": vgprs,
            ".wavefront_size": 64,
            ".max_flat_workgroup_size": 256,
        }],
        "amdhsa.target": format!("amdgcn-amd-amdhsa--{target}"),
    });
    let description = rmp_serde::to_vec(&metadata).unwrap();
    let mut note = [
        &[7, description.len() as u32, 32]
            .map(u32::to_le_bytes)
            .concat()[..],
        b"AMDGPU\0\0",
        &description,
    ]
    .concat();
    note.resize(note.len().next_multiple_of(4), 0);
    let mut elf = vec![0; 120];
    elf[..9].copy_from_slice(b"\x7fELF\x02\x01\x01\x40\x02");
    // Machine, where the segments are listed, their size and count; then the segment's type, offset
    // and alignment.
    for (at, byte) in [
        (18, 224),
        (32, 64),
        (54, 56),
        (56, 1),
        (64, 4),
        (72, 120),
        (112, 4),
    ] {
        elf[at] = byte;
    }
    elf[96..104].copy_from_slice(&(note.len() as u64).to_le_bytes());
    [elf, note].concat()
}

fn plain_bundle(targets: &[&str]) -> Vec<u8> {
    let mut bundle = [
        b"__CLANG_OFFLOAD_BUNDLE__",
        &(targets.len() as u64).to_le_bytes()[..],
    ]
    .concat();
    let mut contents = Vec::new();
    for target in targets {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        let object = code_object(target, 70);
        bundle.extend(
            [1024 + contents.len(), object.len(), id.len()]
                .map(|it| (it as u64).to_le_bytes())
                .concat(),
        );
        bundle.extend(id.bytes());
        contents.extend(object);
    }
    bundle.resize(1024, 0);
    [bundle, contents].concat()
}

fn compressed(bundle: &[u8], version: u8, method: u8) -> Vec<u8> {
    let stream = if method == 0 {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
        encoder.write_all(bundle).unwrap();
        encoder.finish().unwrap()
    } else {
        ruzstd::encoding::compress_to_vec(bundle, ruzstd::encoding::CompressionLevel::Fastest)
    };
    let sizes = match version {
        1 => (bundle.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + stream.len() as u32, bundle.len() as u32]
            .map(u32::to_le_bytes)
            .concat(),
        _ => [32 + stream.len() as u64, bundle.len() as u64]
            .map(u64::to_le_bytes)
            .concat(),
    };
    [
        &b"CCOB"[..],
        &[version, 0, method, 0],
        &sizes,
        &[1; 8],
        &stream,
    ]
    .concat()
}

/// Bundles of every form, one after another. Version 0 is plain.
fn bundles(forms: &[(u8, u8, usize)]) -> Vec<u8> {
    let plain = plain_bundle(&["gfx906:sramecc+:xnack-", "gfx928"]);
    let one = |&(version, method, padding): &(u8, u8, usize)| {
        [
            if version == 0 {
                plain.clone()
            } else {
                compressed(&plain, version, method)
            },
            vec![0; padding],
        ]
        .concat()
    };
    forms.iter().flat_map(one).collect()
}

fn forms() -> impl Strategy<Value = Vec<(u8, u8, usize)>> {
    vec((0..=3_u8, 0..=1_u8, 0..5_usize), 1..4)
}

#[test]
fn a_hygon_target_is_named_and_has_no_occupancy() {
    let library = Library::parse("a", &bundles(&[(0, 0, 0)])).unwrap();
    let seen = library.code_objects.iter().map(|it| {
        (
            &it.target[..],
            it.version,
            &it.kernels[0].name[..],
            it.kernels[0].occupancy,
        )
    });
    let name = "scale(float*, int)";
    assert_eq!(
        Vec::from_iter(seen),
        [
            ("gfx906:sramecc+:xnack-", 4, name, Some(3)),
            ("gfx928", 4, name, None)
        ]
    );
}

#[test]
fn a_bundle_that_claims_to_be_huge_is_refused_unread() {
    let mut bundle = compressed(b"small", 3, 0);
    bundle[16..24].copy_from_slice(&(3_u64 << 30).to_le_bytes());
    assert!(
        Library::parse("a", &bundle)
            .unwrap_err()
            .contains("past the limit")
    );
}

#[test]
fn a_feature_must_agree_with_the_card_only_where_the_code_names_it() {
    let card = crate::gpu::target_of_card("Z100L").unwrap();
    for (target, expected) in [
        ("gfx906", Verdict::Pass),
        ("gfx9-generic", Verdict::Pass),
        ("gfx906:xnack-", Verdict::Pass),
        ("gfx906:xnack+", Verdict::Fail),
    ] {
        let mut inspection = Inspection::default();
        inspection
            .libraries
            .push(Library::parse("a", &code_object(target, 1)).unwrap());
        let checks = fitness(&inspection, &card, &Default::default());
        assert_eq!(
            (checks[0].result, checks[1].result),
            (Verdict::Pass, expected),
            "{target}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(906),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_bundle_is_walked(forms in forms()) {
        let library = Library::parse("a", &bundles(&forms)).unwrap();
        prop_assert_eq!(library.code_objects.len(), 2 * forms.len());
    }

    #[test]
    fn a_cut_off_bundle_is_an_error(version in 0..=3_u8, method in 0..=1_u8, cut: Index) {
        let whole = bundles(&[(version, method, 0)]);
        prop_assert!(Library::parse("a", &whole[..24 + cut.index(whole.len() - 28)]).is_err());
    }

    #[test]
    fn no_damage_makes_a_parser_panic(
        forms in forms(),
        vgprs: u64,
        bare: bool,
        damage in vec(any::<(Index, u8)>(), 0..6),
    ) {
        let mut bytes = if bare { code_object("gfx1100", vgprs) } else { bundles(&forms) };
        for (at, byte) in damage {
            *at.get_mut(&mut bytes) = byte;
        }
        match Library::parse("a", &bytes) {
            Ok(library) => prop_assert!(library.code_objects.len() <= 2 * forms.len()),
            Err(why) => prop_assert!(!why.is_empty()),
        }
    }
}
