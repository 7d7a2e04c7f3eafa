//! An AMDGPU code object, versions 3 to 6: an ELF file with a note that lists its kernels.

use crate::error::{Error, Result};
use crate::metadata::Metadata;
use object::LittleEndian as LE;
use object::elf::{self, FileHeader64, Sym64};
use object::read::elf::{
    FileHeader, NoteIterator, ProgramHeader, Rela, SectionHeader, SectionTable, Sym,
};

const MAGIC: &[u8] = b"\x7fELF";
/// `e_machine`, and where it lies in the header.
const EM_AMDGPU: [u8; 2] = [224, 0];
const MACHINE_FIELD: std::ops::Range<usize> = 18..20;
const EF_AMDGPU_MACH: u32 = 0xFF;
const NT_AMDGPU_METADATA: u32 = 32;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;

type Header = FileHeader64<LE>;

pub struct Elf<'a> {
    bytes: &'a [u8],
    header: &'a Header,
}

/// A part of the file that a loader copies into memory.
pub struct Segment<'a> {
    pub address: u64,
    /// Zeros fill what the contents leave.
    pub size: u64,
    pub contents: &'a [u8],
}

pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub address: u64,
    pub size: u64,
}

pub struct Relocation {
    pub address: u64,
    pub value: RelocationValue,
}

pub enum RelocationValue {
    /// The 64 bits of the load address plus this.
    FromBase(u64),
    /// One of this type, which a linked code object is not expected to have.
    Unknown(u32),
}

pub fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) && bytes.get(MACHINE_FIELD) == Some(&EM_AMDGPU)
}

impl<'a> Elf<'a> {
    /// Other bytes may follow the code object.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::parse(bytes)?;
        header.endian()?;
        Ok(Self { bytes, header })
    }

    /// The code object version, as `-mcode-object-version` counts.
    pub fn version(&self) -> u8 {
        self.header.e_ident().abi_version.saturating_add(2)
    }

    pub fn is_linked(&self) -> bool {
        self.header.e_type(LE) == elf::ET_DYN
    }

    /// The number of its processor.
    pub fn machine(&self) -> u32 {
        self.header.e_flags(LE).0 & EF_AMDGPU_MACH
    }

    /// The features that the header demands, as they end a target ID: `:sramecc+:xnack-`.
    pub fn features(&self) -> String {
        let flags = self.header.e_flags(LE).0;
        let mut features = String::new();
        // Version 3 has a bit for each. Later ones have two, for unsupported, any, off and on.
        for (name, bit_in_v3, shift) in [("sramecc", 9, 10), ("xnack", 8, 8)] {
            let sign = match (self.version(), flags >> bit_in_v3 & 1, flags >> shift & 3) {
                (3, 1, _) => '+',
                (3, _, _) => continue,
                (_, _, 3) => '+',
                (_, _, 2) => '-',
                _ => continue,
            };
            features += &format!(":{name}{sign}");
        }
        features
    }

    /// The code object without what follows it: as far as its sections and their table reach.
    pub fn own_bytes(&self) -> Result<&'a [u8]> {
        let sections = self.header.section_headers(LE, self.bytes)?;
        let table_start = self.header.e_shoff(LE);
        let mut end = table_start.saturating_add(size_of_val(sections) as u64);
        for (offset, size) in sections.iter().filter_map(|section| section.file_range(LE)) {
            end = end.max(offset.saturating_add(size));
        }
        let bytes = usize::try_from(end)
            .ok()
            .and_then(|end| self.bytes.get(..end));
        bytes.ok_or_else(|| Error::DamagedCodeObject("a section lies outside it".into()))
    }

    pub fn has_line_tables(&self) -> bool {
        self.sections()
            .is_ok_and(|sections| sections.section_by_name(LE, b".debug_line").is_some())
    }

    /// A file that was linked from several has several. One of version 2 has none.
    pub fn metadata(&self) -> Result<Vec<Metadata<'a>>> {
        let sections = self.header.section_headers(LE, self.bytes)?;
        let segments = self.header.program_headers(LE, self.bytes)?;
        let mut documents = Vec::new();
        for section in sections {
            documents.extend(metadata_in(section.notes(LE, self.bytes)?)?);
        }
        // Segments repeat what the sections hold, so they count only where those were stripped.
        for segment in segments {
            if documents.is_empty() {
                documents = metadata_in(segment.notes(LE, self.bytes)?)?;
            }
        }
        Ok(documents)
    }

    pub fn loadable_segments(&self) -> Result<Vec<Segment<'a>>> {
        let mut segments = Vec::new();
        for segment in self.header.program_headers(LE, self.bytes)? {
            if segment.p_type(LE) != elf::PT_LOAD {
                continue;
            }
            let contents = segment
                .data(LE, self.bytes)
                .map_err(|_| Error::DamagedCodeObject("a segment lies outside it".into()))?;
            segments.push(Segment {
                address: segment.p_vaddr(LE),
                size: segment.p_memsz(LE).max(contents.len() as u64),
                contents,
            });
        }
        Ok(segments)
    }

    pub fn dynamic_symbols(&self) -> Result<Vec<Symbol<'a>>> {
        let table = self.sections()?.symbols(LE, self.bytes, elf::SHT_DYNSYM)?;
        let mut symbols = Vec::new();
        for symbol in table.iter() {
            symbols.push(Symbol {
                name: table.symbol_name(LE, symbol)?,
                address: symbol.st_value(LE),
                size: symbol.st_size(LE),
            });
        }
        Ok(symbols)
    }

    /// Those that a loader applies.
    pub fn dynamic_relocations(&self) -> Result<Vec<Relocation>> {
        let sections = self.sections()?;
        let symbol_address = |table, index: u32| -> Result<u64> {
            let symbols: &[Sym64<LE>] = sections.section(table)?.data_as_array(LE, self.bytes)?;
            let symbol = symbols.get(index as usize).ok_or_else(|| {
                Error::DamagedCodeObject("a relocation names a symbol that is not there".into())
            })?;
            Ok(symbol.st_value(LE))
        };
        let mut relocations = Vec::new();
        for section in sections.iter() {
            if !section.sh_flags(LE).contains(elf::SHF_ALLOC) {
                continue;
            }
            let Some((entries, symbol_table)) = section.rela(LE, self.bytes)? else {
                continue;
            };
            for entry in entries {
                let addend = entry.r_addend(LE) as u64;
                let value = match Rela::r_type(entry, LE, false).0 {
                    R_AMDGPU_ABS64 => {
                        let symbol = symbol_address(symbol_table, entry.r_sym(LE, false))?;
                        RelocationValue::FromBase(symbol.wrapping_add(addend))
                    }
                    R_AMDGPU_RELATIVE64 => RelocationValue::FromBase(addend),
                    other => RelocationValue::Unknown(other),
                };
                relocations.push(Relocation {
                    address: entry.r_offset(LE),
                    value,
                });
            }
        }
        Ok(relocations)
    }

    fn sections(&self) -> Result<SectionTable<'a, Header>> {
        Ok(self.header.sections(LE, self.bytes)?)
    }
}

fn metadata_in(notes: Option<NoteIterator<'_, Header>>) -> Result<Vec<Metadata<'_>>> {
    let mut documents = Vec::new();
    for note in notes.into_iter().flatten() {
        let note = note?;
        if note.name() == b"AMDGPU" && note.n_type(LE).0 == NT_AMDGPU_METADATA {
            documents.push(Metadata::parse(note.desc())?);
        }
    }
    Ok(documents)
}
