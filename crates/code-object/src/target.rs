//! Target IDs, as in `gfx906:sramecc+:xnack-`.

/// The target in `[kind-]arch-vendor-os-[environment]-target`. The host's entry has none.
pub fn target_of(id: &str) -> Option<&str> {
    if id.starts_with("host-") {
        return None;
    }
    let (_, after_triple) = id.split_once("-amdhsa-")?;
    let target = after_triple
        .strip_prefix("unknown-")
        .unwrap_or(after_triple)
        .trim_start_matches('-');
    Some(target).filter(|target| !target.is_empty())
}

/// A target without its features.
pub fn processor_of(target: &str) -> &str {
    target.split(':').next().unwrap_or(target)
}

#[test]
fn every_spelling_of_an_id_gives_its_target() {
    for (id, target) in [
        ("hip-amdgcn-amd-amdhsa-gfx906", Some("gfx906")),
        (
            "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
            Some("gfx90a:xnack-"),
        ),
        (
            "hipv4-amdgcn-amd-amdhsa-unknown-gfx11-generic",
            Some("gfx11-generic"),
        ),
        ("hip-spirv64-amd-amdhsa--amdgcnspirv", Some("amdgcnspirv")),
        ("host-x86_64-unknown-linux-gnu-", None),
    ] {
        assert_eq!(target_of(id), target);
    }
}
