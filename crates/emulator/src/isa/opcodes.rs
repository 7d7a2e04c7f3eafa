//! The mnemonic of each opcode. opcodes.txt has the answers of LLVM's disassembler, and a test
//! holds it to them.

use super::instruction::Encoding;
use std::collections::HashMap;
use std::sync::LazyLock;

const ENCODINGS: [&str; 14] = [
    "SOP2", "SOPK", "SOP1", "SOPC", "SOPP", "SMEM", "VOP2", "VOP1", "VOPC", "VOP3", "VOP3P", "DS",
    "FLAT", "MUBUF",
];

/// By the encoding's place in `Encoding`, and the opcode.
static MNEMONICS: LazyLock<HashMap<(usize, u16), &str>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut words = line.split(' ');
        let encoding = words.next()?;
        let opcode = words.next()?;
        let mnemonic = words.next()?;
        Some((
            (
                ENCODINGS.iter().position(|known| *known == encoding)?,
                opcode.parse().ok()?,
            ),
            mnemonic,
        ))
    };
    include_str!("opcodes.txt")
        .lines()
        .filter_map(row)
        .collect()
});

/// FLAT's opcodes under the names that they have for scratch and for global memory.
static IN_SEGMENTS: LazyLock<HashMap<&str, [String; 2]>> = LazyLock::new(|| {
    let renamed = |flat: &&'static str| {
        let operation = flat.strip_prefix("flat_")?;
        Some((
            *flat,
            [
                format!("scratch_{operation}"),
                format!("global_{operation}"),
            ],
        ))
    };
    MNEMONICS.values().filter_map(renamed).collect()
});

pub fn mnemonic(encoding: Encoding, opcode: u16) -> Option<&'static str> {
    MNEMONICS.get(&(encoding as usize, opcode)).copied()
}

/// `segment` is FLAT's field of that name.
pub fn in_segment(flat: &'static str, segment: u32) -> Option<&'static str> {
    match segment {
        0 => Some(flat),
        1 if flat.contains("atomic") => None,
        _ => IN_SEGMENTS[flat]
            .get(segment as usize - 1)
            .map(String::as_str),
    }
}
