//! A code object in memory, with its kernels and device variables.

use super::error::{LoadError, Result, corrupt};
use super::kernel::{Kernel, Symbols};
use super::{image, target};
use crate::heap::Block;
use crate::isa::Family;
use code_object::{Bundle, Elf, is_bundle, is_code_object};
use std::collections::HashMap;
use std::ops::Range;

/// How much further into the image than into the file alignment may move code.
const MAX_ALIGNMENT_BYTES: usize = 1 << 20;

pub struct Module {
    pub image: Block,
    pub family: Family,
    /// No instruction lies further into the image. Large device variables may.
    pub max_code_bytes: usize,
    /// The whole code object, if it can tell the source line of an instruction.
    pub line_tables: Option<Vec<u8>>,
    kernels: HashMap<Vec<u8>, Kernel>,
    symbols: Symbols,
}

impl Module {
    /// `file` is a bundle or a code object. Other bytes may follow it.
    pub fn load(file: &[u8]) -> Result<Self> {
        if is_bundle(file) {
            Self::of_code_object(target::best_code_object(&Bundle::parse(file)?)?)
        } else {
            Self::of_code_object(file)
        }
    }

    fn of_code_object(file: &[u8]) -> Result<Self> {
        if !is_code_object(file) {
            return Err(corrupt(
                "it is neither an offload bundle nor an ELF file for an AMD GPU",
            ));
        }
        let elf = Elf::parse(file)?;
        if !elf.is_linked() {
            return Err(corrupt("it has not been linked"));
        }
        let family = target::family_of(&elf)?;
        // From here on, no offset can lead into what follows the code object.
        let file = elf.own_bytes()?;
        let elf = Elf::parse(file)?;
        let image = image::load(&elf)?;
        let symbols = symbols_of(&elf)?;
        Ok(Self {
            kernels: kernels_of(&elf, &image, &symbols)?,
            max_code_bytes: (image.size as usize).min(file.len() + MAX_ALIGNMENT_BYTES),
            line_tables: elf.has_line_tables().then(|| file.to_vec()),
            image,
            family,
            symbols,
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
        let base = self.image.start();
        Some(base + offsets.start..base + offsets.end)
    }

    /// The address of a kernel's first instruction.
    pub fn entry_of(&self, kernel: &Kernel) -> u64 {
        self.image.start().wrapping_add(kernel.entry)
    }
}

fn symbols_of(elf: &Elf) -> Result<Symbols> {
    let mut symbols = Symbols::new();
    for symbol in elf.dynamic_symbols()? {
        let end = symbol.address.saturating_add(symbol.size);
        symbols.insert(symbol.name.into(), symbol.address..end);
    }
    Ok(symbols)
}

fn kernels_of(elf: &Elf, image: &Block, symbols: &Symbols) -> Result<HashMap<Vec<u8>, Kernel>> {
    let documents = elf.metadata()?;
    if documents.is_empty() {
        let what = "a code object without the metadata of version 3 or later";
        return Err(LoadError::Unsupported(what.into()));
    }
    let mut kernels = HashMap::new();
    for fields in documents.iter().flat_map(|document| document.kernels()) {
        let kernel = Kernel::read(fields, image.bytes(), symbols)?;
        kernels.insert(kernel.name.clone().into(), kernel);
    }
    Ok(kernels)
}
