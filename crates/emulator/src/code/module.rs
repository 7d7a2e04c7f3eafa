//! A code object in memory. Each of its instructions is decoded once, when it first runs.

use super::elf::Elf;
use super::kernel::Kernel;
use super::message_pack::Item;
use super::reader::Reader;
use super::{Result, bundle};
use crate::isa::{Family, Instruction, decode};
use crate::memory::Block;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

const WORDS_IN_PAGE: usize = 128;
type Page = [OnceLock<Instruction>; WORDS_IN_PAGE];

pub struct Module {
    pub image: Block,
    /// The whole code object, if it can tell the source line of an instruction.
    pub line_tables: Option<Vec<u8>>,
    kernels: HashMap<Vec<u8>, Kernel>,
    symbols: HashMap<Vec<u8>, Range<u64>>,
    family: Family,
    base: u64,
    decoded: Vec<OnceLock<Box<Page>>>,
}

impl Module {
    /// `file` is a bundle or a code object. Other bytes may follow it.
    pub fn load(file: &[u8]) -> Result<Self> {
        let elf = Elf::parse(bundle::code_object_in(Reader(file))?)?;
        let (image, symbols, mut kernels) = (elf.image()?, elf.symbols()?, HashMap::new());
        for metadata in elf.metadata()? {
            for kernel in Item::parse(metadata)?.get("amdhsa.kernels").items() {
                kernels.insert(
                    kernel.text(".name")?.into(),
                    Kernel::read(kernel, Reader(image.bytes()), &symbols)?,
                );
            }
        }
        // Code comes from the file, so no page beyond its length and a little alignment can hold any.
        let code_bytes = (image.size as usize).min(elf.file.0.len() + (1 << 20));
        let decoded = (0..code_bytes.div_ceil(4 * WORDS_IN_PAGE))
            .map(|_| OnceLock::new())
            .collect();
        let line_tables = elf.has_line_tables().then(|| elf.file.0.to_vec());
        Ok(Self {
            base: image.start(),
            image,
            line_tables,
            kernels,
            symbols,
            family: elf.family,
            decoded,
        })
    }

    pub fn kernel(&self, name: &[u8]) -> Option<&Kernel> {
        self.kernels.get(name)
    }

    /// The addresses of a device variable.
    pub fn variable(&self, name: &[u8]) -> Option<Range<u64>> {
        let offsets = self
            .symbols
            .get(name)
            .filter(|offsets| offsets.end <= self.image.size)?;
        Some(self.base + offsets.start..self.base + offsets.end)
    }

    /// None for an address outside the code.
    #[inline(always)]
    pub fn instruction(&self, address: u64) -> Option<&Instruction> {
        let word = (address.wrapping_sub(self.base) / 4) as usize;
        let page = self.decoded.get(word / WORDS_IN_PAGE)?;
        page.get()
            .and_then(|page| page[word % WORDS_IN_PAGE].get())
            .or_else(|| self.decode_first(word))
    }

    #[cold]
    fn decode_first(&self, word: usize) -> Option<&Instruction> {
        let read = |word: usize| {
            Reader(self.image.bytes())
                .number(4 * word as u64, 4)
                .ok()
                .map(|bits| bits as u32)
        };
        let (first, next) = (read(word)?, read(word + 1).unwrap_or(0));
        let page = self.decoded[word / WORDS_IN_PAGE]
            .get_or_init(|| Box::new([const { OnceLock::new() }; _]));
        Some(page[word % WORDS_IN_PAGE].get_or_init(|| decode(first, next, self.family)))
    }
}
