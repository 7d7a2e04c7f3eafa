//! The processors whose code runs on the emulated card.

use super::error::{LoadError, Result, corrupt};
use crate::isa::Family;
use code_object::{Bundle, Elf, processor_of};

/// Best first, with their numbers in an ELF header.
const PROCESSORS: [(&str, u32, Family); 7] = [
    ("gfx906", 0x2F, Family::Gfx906),
    ("gfx900", 0x2C, Family::Gfx900),
    ("gfx904", 0x2E, Family::Gfx906),
    ("gfx902", 0x2D, Family::Gfx900),
    ("gfx909", 0x31, Family::Gfx900),
    ("gfx90c", 0x32, Family::Gfx900),
    ("gfx908", 0x30, Family::Gfx906),
];

pub fn best_code_object<'a>(bundle: &'a Bundle) -> Result<&'a [u8]> {
    for (processor, ..) in PROCESSORS {
        if let Some(entry) = bundle
            .entries()
            .find(|it| processor_of(it.target) == processor)
        {
            return Ok(entry.bytes);
        }
    }
    let targets: Vec<_> = bundle
        .entries()
        .map(|entry| entry.target)
        .filter(|target| target.starts_with("gfx"))
        .collect();
    if targets.is_empty() {
        return Err(corrupt("its bundle holds no GPU code"));
    }
    let targets = targets.join(" or ");
    Err(LoadError::Unsupported(format!("the target {targets}")))
}

pub fn family_of(elf: &Elf) -> Result<Family> {
    let machine = elf.machine();
    match PROCESSORS.iter().find(|(_, number, _)| *number == machine) {
        Some((.., family)) => Ok(*family),
        None => Err(LoadError::Unsupported(format!(
            "the target with the ELF number {machine:#x}"
        ))),
    }
}
