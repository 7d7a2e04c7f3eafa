//! Every instruction in the binaries under the folder that CENSUS names.

use super::decoding::{disagreements, disassembled};
use crate::isa::{Family, decode};
use crate::machine::handler_of;
use object::{Object, ObjectSection};
use std::collections::{BTreeMap, BTreeSet};

/// The words of each gfx906 code object in a file. One is known by its ELF header.
fn code_in(file: &[u8]) -> impl Iterator<Item = &[[u8; 4]]> {
    let code_objects =
        memchr::memmem::find_iter(file, b"\x7fELF\x02\x01\x01\x40").map(|start| &file[start..]);
    let text = |bytes| {
        Some(
            object::File::parse(bytes)
                .ok()?
                .section_by_name(".text")?
                .data()
                .ok()?
                .as_chunks()
                .0,
        )
    };
    code_objects
        .filter(|bytes| bytes.get(48) == Some(&0x2F))
        .filter_map(text)
}

/// Of a first word's low byte, only the values that call for a second word matter.
fn form_of(word: u32) -> usize {
    (word >> 8 << 2) as usize
        | match word as u8 {
            249 => 1,
            250 => 2,
            255 => 3,
            _ => 0,
        }
}

#[test]
#[ignore = "tests/debian/run and scripts/catalogue make its input, and run it"]
#[expect(clippy::print_stdout, reason = "the counts are its result")]
fn all_of_them_decode_as_llvm_has_them_and_run() {
    let mut lengths = vec![0u8; 1 << 26];
    let mut samples = BTreeMap::new();
    let mut lacking = BTreeSet::new();
    let mut count = 0u64;
    let files = walkdir::WalkDir::new(std::env::var("CENSUS").unwrap())
        .into_iter()
        .map(Result::unwrap);
    for file in files.filter(|entry| entry.file_type().is_file()) {
        for words in code_in(&std::fs::read(file.path()).unwrap()) {
            let mut at = 0;
            while at + 1 < words.len() {
                let first = u32::from_le_bytes(words[at]);
                let length = &mut lengths[form_of(first)];
                if *length == 0 {
                    let next = u32::from_le_bytes(words[at + 1]);
                    let instruction = decode(first, next, Family::Gfx906);
                    samples
                        .entry((instruction.mnemonic, instruction.bytes, first >> 26))
                        .or_insert([first, next]);
                    if handler_of(&instruction).is_none() {
                        lacking.insert(instruction.mnemonic);
                    }
                    *length = instruction.bytes / 4;
                }
                at += usize::from(*length);
                count += 1;
            }
        }
    }
    let known = disassembled(
        &samples.values().copied().collect::<Vec<_>>(),
        Family::Gfx906,
    );
    println!(
        "{count} instructions, {} mnemonics",
        samples
            .keys()
            .map(|key| key.0)
            .collect::<BTreeSet<_>>()
            .len()
    );
    assert_eq!(
        (known.len(), disagreements(&known, Family::Gfx906)),
        (samples.len(), vec![])
    );
    assert_eq!(lacking, BTreeSet::new());
}
