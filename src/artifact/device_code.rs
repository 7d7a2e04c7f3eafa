//! What `inspect` tells of one code object.

use super::kernel::{Kernel, demangled};
use super::processor;
use code_object::{Elf, Metadata};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct CodeObject {
    pub target: String,
    pub version: u8,
    pub kernels: Vec<Kernel>,
}

impl CodeObject {
    /// The target that its bundle gives comes first: Hygon's numbers in the header may collide
    /// with AMD's.
    pub fn parse(bytes: &[u8], target_in_bundle: Option<&str>) -> code_object::Result<Self> {
        let elf = Elf::parse(bytes)?;
        let documents = elf.metadata()?;
        let target = target_in_bundle
            .or_else(|| documents.iter().find_map(Metadata::target))
            .map_or_else(|| target_in_header(&elf), String::from);
        let mut kernels = Vec::new();
        for fields in documents.iter().flat_map(Metadata::kernels) {
            let symbol = fields.text(".name").unwrap_or("");
            kernels.push(kernel_of(symbol, &target, |key| fields.number(key)));
        }
        Ok(Self {
            target,
            version: elf.version(),
            kernels,
        })
    }
}

/// `number` gives a field of its metadata.
pub fn kernel_of(symbol: &str, target: &str, number: impl Fn(&str) -> Option<u64>) -> Kernel {
    let count = |key| number(key).unwrap_or(0);
    let mut kernel = Kernel {
        name: demangled(symbol),
        symbol: symbol.into(),
        vgprs: count(".vgpr_count"),
        sgprs: count(".sgpr_count"),
        lds_bytes: count(".group_segment_fixed_size"),
        scratch_bytes: count(".private_segment_fixed_size"),
        vgpr_spills: count(".vgpr_spill_count"),
        sgpr_spills: count(".sgpr_spill_count"),
        wavefront_size: count(".wavefront_size"),
        launch_bound: count(".max_flat_workgroup_size"),
        occupancy: None,
    };
    let is_wgp_mode = number(".workgroup_processor_mode") != Some(0);
    kernel.occupancy = processor::occupancy(target, &kernel, is_wgp_mode);
    kernel
}

fn target_in_header(elf: &Elf) -> String {
    let (machine, features) = (elf.machine(), elf.features());
    match processor::named_by(machine) {
        Some(processor) => format!("{processor}{features}"),
        None => format!("unknown-{machine:#x}{features}"),
    }
}
