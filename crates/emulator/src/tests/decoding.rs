//! The decoder against LLVM's disassembler.

use super::support::piped;
use crate::isa::{Family, decode};
use crate::machine::handler_of;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

/// LLVM's mnemonic and length for each pair of words that begins with an instruction.
pub fn disassembled(pairs: &[[u32; 2]], family: Family) -> BTreeMap<[u32; 2], (String, u8)> {
    let listed = |words: &[u32]| {
        words
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .map(|it| format!("{it} "))
            .collect::<String>()
    };
    // s_nop with this operand parts the answers. Brackets make LLVM drop the rest of a pair that it
    // cannot read.
    let input: String = pairs
        .iter()
        .map(|pair| format!("[{}]\n{}\n", listed(pair), listed(&[0xBF80_0039])))
        .collect();
    let mut llvm = Command::new("llvm-mc-19");
    llvm.args([
        "-triple=amdgcn-amd-amdhsa",
        "--disassemble",
        "--show-encoding",
    ])
    .arg(format!("-mcpu={family:?}").to_lowercase());
    let output = String::from_utf8(piped(&mut llvm, &input).0)
        .unwrap()
        .replacen(".text", "", 1);
    let answers: Vec<_> = output
        .split("s_nop 57 ")
        .map(|answer| {
            answer
                .lines()
                .skip(1)
                .find(|line| line.contains("encoding"))
        })
        .collect();
    assert_eq!(answers.len(), pairs.len() + 1);
    let parsed = |line: &str| {
        let name = line.split_whitespace().next().unwrap();
        let name = ["_e32", "_e64", "_sdwa", "_dpp"]
            .iter()
            .fold(name, |name, form| name.trim_end_matches(form));
        (
            name.to_string(),
            line.rsplit('[').next().unwrap().split(',').count() as u8,
        )
    };
    pairs
        .iter()
        .zip(answers)
        .filter_map(|(pair, line)| Some((*pair, parsed(line?))))
        .collect()
}

pub fn disagreements(known: &BTreeMap<[u32; 2], (String, u8)>, family: Family) -> Vec<String> {
    let differing = |(&[first, next], (name, bytes)): (&[u32; 2], &(String, u8))| {
        let ours = decode(first, next, family);
        // LLVM's length is that of its own encoding, in which a constant may have become a literal,
        // or the reverse.
        let has_constant = ours
            .sources
            .iter()
            .any(|source| matches!(source, 240..=248 | 255));
        let has_other_length = ours.bytes != *bytes && !has_constant;
        (ours.mnemonic != name || has_other_length)
            .then(|| format!("{first:08X} {next:08X}: {name}, not {}", ours.mnemonic))
    };
    known.iter().filter_map(differing).collect()
}

#[test]
fn seeded_random_words_decode_as_llvm_has_them() {
    // Unused fields must be 0, so words with few bits set reach the rarer instructions.
    let sparse = || {
        prop_oneof![
            Just(0),
            any::<[u32; 3]>().prop_map(|[a, b, c]| a & b & c),
            any::<u32>()
        ]
    };
    let starts = prop_oneof![
        (0..0xC000u32).prop_map(|top| top << 16),
        (
            0..0x200u32,
            prop::sample::select(vec![0x7E00_0000, 0xBE80_0000])
        )
            .prop_map(|(opcode, start)| start | opcode << 8),
        (
            0..0x400u32,
            prop::sample::select(vec![0x30u32, 0x34, 0x36, 0x37, 0x38])
        )
            .prop_map(|(opcode, kind)| kind << 26 | opcode << 16),
    ];
    let pairs =
        (starts, sparse(), sparse()).prop_map(|(start, low, next)| [start | low & 0xFFFF, next]);
    let mut runner = TestRunner::deterministic();
    let mut pairs: Vec<_> = (0..30_000)
        .map(|_| pairs.new_tree(&mut runner).unwrap().current())
        .collect();
    // LLVM 19 crashes on a reserved selector of SDWA.
    pairs.retain(|[first, next]| first & 0x8000_01FF != 249 || next & 0x0404_1400 == 0);
    let known = disassembled(&pairs, Family::Gfx906);
    assert_eq!(disagreements(&known, Family::Gfx906), [""; 0]);
    let mnemonics: BTreeSet<_> = known.values().map(|it| &it.0).collect();
    assert!(
        mnemonics.len() > 700,
        "only {} mnemonics came up",
        mnemonics.len()
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 50_000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(906),
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_words_decode_and_only_a_known_instruction_runs(first: u32, next: u32) {
        let instruction = decode(first, next, Family::Gfx906);
        prop_assert!([4, 8].contains(&instruction.bytes));
        prop_assert!(instruction.is_known() || handler_of(&instruction).is_none());
    }
}
