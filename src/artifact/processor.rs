//! What is known of each GPU processor, and the occupancy that follows from it.

use super::kernel::Kernel;
use code_object::processor_of;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Deserialize)]
struct Table {
    generic: BTreeMap<String, Vec<String>>,
    relatives: BTreeMap<String, Vec<String>>,
    family: Vec<Family>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Family {
    machines: BTreeMap<String, u32>,
    max_waves: u64,
    vgprs: u64,
    vgpr_granule: u64,
    lds_kib: u64,
    #[serde(default)]
    limited_by_sgprs: bool,
    #[serde(default)]
    has_workgroup_processors: bool,
}

static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("processors.toml")).expect("valid"));

pub fn named_by(machine: u32) -> Option<&'static str> {
    TABLE
        .family
        .iter()
        .flat_map(|family| &family.machines)
        .find(|(_, number)| **number == machine)
        .map(|(name, _)| &name[..])
}

/// Whether code for the target runs on the processor, features aside.
pub fn runs_on(target: &str, processor: &str) -> bool {
    let built_for = processor_of(target);
    built_for == processor
        || TABLE
            .generic
            .get(built_for)
            .is_some_and(|members| members.iter().any(|it| it == processor))
}

/// The processors whose code this one runs as it is, once the runtime is told to take it for one of
/// them.
pub fn relatives(processor: &str) -> impl Iterator<Item = &'static str> {
    TABLE
        .relatives
        .iter()
        .filter(move |(_, runners)| runners.iter().any(|it| it == processor))
        .map(|(name, _)| &name[..])
}

/// The most wavefronts of the kernel that a SIMD holds at once, at its launch bound and with no
/// dynamic LDS.
pub fn occupancy(target: &str, kernel: &Kernel, is_wgp_mode: bool) -> Option<u64> {
    let family = TABLE
        .family
        .iter()
        .find(|family| family.machines.contains_key(processor_of(target)))?;
    let scale = 64_u64.checked_div(kernel.wavefront_size)?;
    let granule = family.vgpr_granule * scale;
    let by_vgprs = (family.vgprs * scale)
        .checked_div(kernel.vgprs.max(1).checked_next_multiple_of(granule)?)?;
    let by_sgprs = match kernel.sgprs {
        _ if !family.limited_by_sgprs => family.max_waves,
        ..=80 => 10,
        81..=88 => 9,
        89..=100 => 8,
        _ => 7,
    };
    let (simds, units) = match family.has_workgroup_processors {
        true if is_wgp_mode => (4, 2),
        true => (2, 1),
        false => (4, 1),
    };
    let waves_per_group = kernel.launch_bound.div_ceil(kernel.wavefront_size).max(1);
    // Each group of several wavefronts takes one of a compute unit's 16 barriers.
    let by_barriers = if waves_per_group == 1 {
        u64::MAX
    } else {
        16 * units
    };
    let by_lds = family.lds_kib * 1024 * units / kernel.lds_bytes.max(1);
    let groups = (family.max_waves * simds / waves_per_group)
        .min(by_barriers)
        .min(by_lds);
    Some(
        (groups * waves_per_group)
            .div_ceil(simds)
            .min(by_vgprs)
            .min(by_sgprs)
            .clamp(1, family.max_waves),
    )
}
