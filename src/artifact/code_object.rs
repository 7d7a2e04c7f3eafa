//! An AMDGPU code object, versions 3 to 6: an ELF file whose note lists its kernels in MessagePack.

use super::{Parsed, bundle, processor};
use object::Endianness;
use object::elf::FileHeader64;
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use rmpv::ValueRef;
use serde::Serialize;

const MACHINE_AMDGPU: [u8; 2] = [224, 0];
const METADATA_NOTE: u32 = 32;
const MAX_METADATA_DEPTH: usize = 32;
/// Substitutions can make a demangled name exponentially longer than its symbol.
const MAX_NAME_BYTES: usize = 64 << 10;

#[derive(Debug, Serialize)]
pub struct CodeObject {
    pub target: String,
    pub version: u8,
    pub kernels: Vec<Kernel>,
}

#[derive(Debug, Serialize)]
pub struct Kernel {
    pub name: String,
    pub symbol: String,
    pub vgprs: u64,
    pub sgprs: u64,
    pub lds_bytes: u64,
    /// For each lane.
    pub scratch_bytes: u64,
    pub vgpr_spills: u64,
    pub sgpr_spills: u64,
    pub wavefront_size: u64,
    pub launch_bound: u64,
    /// Wavefronts for each SIMD; None where the processor's limits are not public.
    pub occupancy: Option<u64>,
}

pub fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x7fELF") && bytes.get(18..20) == Some(&MACHINE_AMDGPU)
}

fn field<'a>(map: &'a ValueRef<'a>, key: &str) -> Option<&'a ValueRef<'a>> {
    let ValueRef::Map(entries) = map else {
        return None;
    };
    entries
        .iter()
        .find(|(name, _)| text(name) == Some(key))
        .map(|(_, value)| value)
}

fn text<'a>(value: &'a ValueRef) -> Option<&'a str> {
    if let ValueRef::String(text) = value {
        text.as_str()
    } else {
        None
    }
}

struct Bounded(String);

impl std::fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_NAME_BYTES {
            Err(std::fmt::Error)
        } else {
            Ok(())
        }
    }
}

pub fn demangled(symbol: &str) -> String {
    let mut name = Bounded(String::new());
    // A plain name such as `f` would be read as a type.
    let parsed = symbol
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(symbol).ok())
        .flatten();
    match parsed.map(|parsed| parsed.structured_demangle(&mut name, &Default::default())) {
        Some(Ok(())) => name.0,
        _ => symbol.into(),
    }
}

fn kernel(metadata: &ValueRef, target: &str) -> Kernel {
    let symbol = field(metadata, ".name").and_then(text).unwrap_or("");
    Kernel::new(symbol, target, |key| {
        field(metadata, key).and_then(ValueRef::as_u64)
    })
}

impl Kernel {
    /// `number` gives a field of its metadata.
    pub(super) fn new(symbol: &str, target: &str, number: impl Fn(&str) -> Option<u64>) -> Self {
        let count = |key| number(key).unwrap_or(0);
        let kernel = Kernel {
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
        Kernel {
            occupancy: processor::occupancy(
                target,
                &kernel,
                number(".workgroup_processor_mode") != Some(0),
            ),
            ..kernel
        }
    }
}

/// Version 3 has a bit for each feature; later ones have two, for unsupported, any, off and on.
fn target_in_flags(flags: u32, version: u8) -> String {
    let machine = flags & 0xff;
    let name =
        processor::named_by(machine).map_or_else(|| format!("unknown-{machine:#x}"), String::from);
    let states = if version == 3 {
        [(flags >> 9 & 1) * 3, (flags >> 8 & 1) * 3]
    } else {
        [flags >> 10 & 3, flags >> 8 & 3]
    };
    let features = ["sramecc", "xnack"]
        .into_iter()
        .zip(states)
        .filter(|(_, state)| *state >= 2);
    features.fold(name, |target, (feature, state)| {
        format!("{target}:{feature}{}", if state == 3 { '+' } else { '-' })
    })
}

fn metadata_notes(bytes: &[u8]) -> object::Result<Vec<&[u8]>> {
    let header = FileHeader64::<Endianness>::parse(bytes)?;
    let endian = header.endian()?;
    let sections = header
        .section_headers(endian, bytes)?
        .iter()
        .map(|section| section.notes(endian, bytes));
    let segments = header
        .program_headers(endian, bytes)?
        .iter()
        .map(|segment| segment.notes(endian, bytes));
    let mut found = Vec::new();
    for notes in sections.chain(segments) {
        for note in notes?.into_iter().flatten() {
            let note = note?;
            if note.name() == b"AMDGPU" && note.n_type(endian).0 == METADATA_NOTE {
                found.push(note.desc());
            }
        }
        // A segment repeats what the sections hold.
        if !found.is_empty() {
            break;
        }
    }
    Ok(found)
}

/// `named` is the target that its bundle gives: Hygon's numbers in the header may collide with AMD's.
pub fn parse(bytes: &[u8], named: Option<&str>) -> Parsed<CodeObject> {
    let damaged =
        |error: &dyn std::fmt::Display| format!("a code object is cut off or damaged: {error}");
    let mut documents = Vec::new();
    for mut note in metadata_notes(bytes).map_err(|error| damaged(&error))? {
        documents.push(
            rmpv::decode::read_value_ref_with_max_depth(&mut note, MAX_METADATA_DEPTH)
                .map_err(|error| damaged(&error))?,
        );
    }
    // The header has been parsed, so it is all there.
    let version = bytes[8].saturating_add(2);
    let flags = u32::from_le_bytes([bytes[48], bytes[49], bytes[50], bytes[51]]);
    let stated = documents
        .iter()
        .find_map(|document| bundle::target_of(text(field(document, "amdhsa.target")?)?));
    let target = named
        .or(stated)
        .map_or_else(|| target_in_flags(flags, version), String::from);
    let lists = documents
        .iter()
        .filter_map(|document| field(document, "amdhsa.kernels")?.as_array());
    Ok(CodeObject {
        kernels: lists
            .flatten()
            .map(|metadata| kernel(metadata, &target))
            .collect(),
        target,
        version,
    })
}
