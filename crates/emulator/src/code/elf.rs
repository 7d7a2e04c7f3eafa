//! The parts of an ELF file that a card's loader reads.

use super::bundle::TARGETS;
use super::reader::Reader;
use super::{Refusal, Result};
use crate::isa::Family;
use crate::memory::Block;
use std::collections::HashMap;
use std::ops::Range;

const AMDGPU: u64 = 224;
const SHARED_OBJECT: u64 = 3;
const LOADED_SEGMENT: u64 = 1;
const LARGEST_IMAGE: u64 = 4 << 30;

/// Types of sections.
const RELOCATIONS: u64 = 4;
const NOTES: u64 = 7;
const DYNAMIC_SYMBOLS: u64 = 11;

const METADATA_NOTE: u64 = 32;
const ABSOLUTE_64: u64 = 3;
const RELATIVE_64: u64 = 13;
const SYMBOL_BYTES: u64 = 24;

struct Section<'a> {
    name: u64,
    kind: u64,
    link: usize,
    is_loaded: bool,
    contents: Reader<'a>,
}

pub struct Elf<'a> {
    /// As far as its own tables reach.
    pub file: Reader<'a>,
    pub family: Family,
    sections: Vec<Section<'a>>,
}

impl<'a> Elf<'a> {
    pub fn parse(file: Reader<'a>) -> Result<Self> {
        if !file.0.starts_with(b"\x7fELF\x02\x01") || file.number(18, 2)? != AMDGPU {
            return Err(Refusal::Corrupt(
                "it is neither an offload bundle nor an ELF file for an AMD GPU",
            ));
        }
        if file.number(16, 2)? != SHARED_OBJECT {
            return Err(Refusal::Corrupt("it has not been linked"));
        }
        let machine = file.number(48, 1)?;
        let unknown =
            || Refusal::Unsupported(format!("the target with the ELF number {machine:#x}"));
        let family = TARGETS
            .iter()
            .find(|target| target.1 == machine)
            .ok_or_else(unknown)?
            .2;
        let (table, table_bytes) = (file.number(40, 8)?, 64 * file.number(60, 2)?);
        let (mut sections, mut end) = (Vec::new(), 0);
        for header in file.part(table, table_bytes)?.records(64) {
            const NO_BYTES: u64 = 8;
            let (kind, offset) = (header.number(4, 4)?, header.number(24, 8)?);
            let (offset, size) = if kind == NO_BYTES {
                (0, 0)
            } else {
                (offset, header.number(32, 8)?)
            };
            let (name, link, is_loaded) = (
                header.number(0, 4)?,
                header.number(40, 4)? as usize,
                header.number(8, 8)? & 2 != 0,
            );
            sections.push(Section {
                name,
                kind,
                link,
                is_loaded,
                contents: file.part(offset, size)?,
            });
            end = end.max(offset + size);
        }
        Ok(Self {
            file: file.part(0, end.max(table + table_bytes))?,
            family,
            sections,
        })
    }

    fn of_kind(&self, kind: u64) -> impl Iterator<Item = &Section<'a>> {
        self.sections
            .iter()
            .filter(move |section| section.kind == kind)
    }

    fn section(&self, index: usize) -> Result<Reader<'a>> {
        Ok(self
            .sections
            .get(index)
            .ok_or(Refusal::Corrupt(
                "a section names another that is not there",
            ))?
            .contents)
    }

    pub fn has_line_tables(&self) -> bool {
        let names = self
            .file
            .number(62, 2)
            .and_then(|index| self.section(index as usize));
        names.is_ok_and(|names| {
            self.sections
                .iter()
                .any(|section| names.name(section.name) == Ok(b".debug_line"))
        })
    }

    /// The segments in memory, relocated.
    pub fn image(&self) -> Result<Block> {
        let mut segments = Vec::new();
        for header in self
            .file
            .part(self.file.number(32, 8)?, 56 * self.file.number(56, 2)?)?
            .records(56)
        {
            if header.number(0, 4)? == LOADED_SEGMENT {
                let (address, contents) = (
                    header.number(16, 8)?,
                    self.file
                        .part(header.number(8, 8)?, header.number(32, 8)?)?
                        .0,
                );
                segments.push((
                    address,
                    address.saturating_add(header.number(40, 8)?.max(contents.len() as u64)),
                    contents,
                ));
            }
        }
        let size = segments
            .iter()
            .map(|segment| segment.1)
            .max()
            .filter(|size| (1..=LARGEST_IMAGE).contains(size));
        let mut image = size.and_then(Block::new).ok_or(Refusal::Corrupt(
            "its segments are empty, or take over 4 GiB",
        ))?;
        for (address, _, contents) in segments {
            image.bytes_mut()[address as usize..][..contents.len()].copy_from_slice(contents);
        }
        self.relocate(&mut image).map(|()| image)
    }

    fn relocate(&self, image: &mut Block) -> Result<()> {
        for section in self
            .of_kind(RELOCATIONS)
            .filter(|section| section.is_loaded)
        {
            for entry in section.contents.records(24) {
                let symbol = match entry.number(8, 4)? {
                    ABSOLUTE_64 => self
                        .section(section.link)?
                        .number(SYMBOL_BYTES * entry.number(12, 4)? + 8, 8)?,
                    RELATIVE_64 => 0,
                    other => return Err(Refusal::Unsupported(format!("the relocation {other}"))),
                };
                let value = image
                    .start()
                    .wrapping_add(symbol)
                    .wrapping_add(entry.number(16, 8)?);
                let place = image
                    .bytes_mut()
                    .get_mut(entry.number(0, 8)? as usize..)
                    .and_then(|rest| rest.first_chunk_mut());
                *place.ok_or(Refusal::Corrupt("a relocation lies outside its segments"))? =
                    value.to_le_bytes();
            }
        }
        Ok(())
    }

    /// Where in the image each exported name lies.
    pub fn symbols(&self) -> Result<HashMap<Vec<u8>, Range<u64>>> {
        let mut symbols = HashMap::new();
        for section in self.of_kind(DYNAMIC_SYMBOLS).take(1) {
            let names = self.section(section.link)?;
            for symbol in section.contents.records(SYMBOL_BYTES as usize) {
                let start = symbol.number(8, 8)?;
                symbols.insert(
                    names.name(symbol.number(0, 4)?)?.into(),
                    start..start.saturating_add(symbol.number(16, 8)?),
                );
            }
        }
        Ok(symbols)
    }

    /// A file that was linked from several has several.
    pub fn metadata(&self) -> Result<Vec<Reader<'a>>> {
        let mut all = Vec::new();
        for mut notes in self.of_kind(NOTES).map(|section| section.contents) {
            while !notes.0.is_empty() {
                let header = Reader(notes.take(12)?);
                notes.take(header.number(0, 4)?.next_multiple_of(4))?;
                let body = Reader(notes.take(header.number(4, 4)?.next_multiple_of(4))?);
                all.extend((header.number(8, 4)? == METADATA_NOTE).then_some(body));
            }
        }
        if all.is_empty() {
            Err(Refusal::Unsupported(
                "a code object without the metadata of version 3 or later".into(),
            ))
        } else {
            Ok(all)
        }
    }
}
