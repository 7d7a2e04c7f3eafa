use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use regex::Regex;

use super::super::tests::seeded;
use super::instructions::{HANDLERS, translated};
use super::registers::{Names, Register, Registers};
use super::syntax::Instruction;
use super::table::{ROWS, row_for};

/// What a card has answered, and then what is held against the PTX ISA alone.
const TRIED: &[&str] = &[
    include_str!("../../../../../tests/cuda/probes.txt"),
    include_str!("../../../../../tests/cuda/probes/ptx_floats.cu"),
    include_str!("../../../../../tests/cuda/probes/ptx_integers.cu"),
    include_str!("../../../../../tests/cuda/probes/ptx_memory.cu"),
    include_str!("../../../../../tests/cuda/probes/matrices.cu"),
    include_str!("../../../../../tests/cuda/programs/ptx-barriers.cu"),
    include_str!("../../../../../tests/cuda/dialect/ptx.cu"),
];

fn tried_opcodes() -> Vec<&'static str> {
    let opcode = Regex::new(r"(?-u)\b[a-z]\w*(?:\.[\w:]+)+").unwrap();
    let found = TRIED
        .iter()
        .flat_map(|text| opcode.find_iter(text).map(|it| it.as_str()));
    Vec::from_iter(BTreeSet::from_iter(found))
}

#[test]
fn each_known_instruction_has_an_answer_to_be_held_against() {
    let tried: Vec<_> = tried_opcodes().into_iter().map(Instruction::new).collect();
    let rows: Vec<_> = tried.iter().filter_map(row_for).collect();
    let untried = ROWS
        .iter()
        .filter(|row| !rows.iter().any(|it| std::ptr::eq(*it, *row)));
    assert_eq!(untried.map(|it| it.opcode).collect::<Vec<_>>(), [""; 0]);
    let roots = HANDLERS.iter().flat_map(|(roots, _)| roots.iter().copied());
    let untried: Vec<_> = roots
        .filter(|root| tried.iter().all(|it| it.root != *root))
        .collect();
    let with_no_value =
        "prefetchu applypriority discard griddepcontrol setmaxnreg pmevent trap brkpt";
    assert_eq!(untried.join(" "), with_no_value);
}

const OPERANDS: &[&str] = &[
    "%0",
    "%0",
    "%0",
    "%0",
    "!%0",
    "-%0",
    "%0|%0",
    "%0.b3",
    "%0.h7",
    "%0.b7777",
    "%0.源",
    "_",
    "{}",
    "{%0, %0}",
    "{%0, %0, %0, %0}",
    "[%0]",
    "[%0+]",
    "[",
    "0f源00000",
    "-0d3FF0000000000000",
    "1e999",
    "%tid.x",
];
const SUFFIXES: &[&str] = &[
    "",
    "",
    "",
    ".b128",
    ".pred",
    ".u1",
    ".e4m3x2",
    ".v2",
    ".cc",
    ".pack.sat",
    ".L2::cache_hint",
];

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn an_odd_instruction_gives_one_line_or_a_refusal(
        opcode in select(tried_opcodes()),
        kept_words in 1..12_usize,
        suffix in select(SUFFIXES),
        operands in prop::collection::vec(select(OPERANDS), 0..6),
    ) {
        let opcode = opcode.split('.').take(kept_words).collect::<Vec<_>>().join(".") + suffix;
        let operands = operands.into_iter().map(str::to_owned).collect();
        let register = Register { variable: "r".to_owned(), storage: "unsigned" };
        let names = Names::from([("%0".to_owned(), register)]);
        let registers = Registers { scopes: &[], operands: &names, lanes: 32 };
        match translated(&mut Instruction { operands, ..Instruction::new(&opcode) }, &registers) {
            Ok(line) => prop_assert!(!line.contains(['\n', '$']), "{line}"),
            Err(refusal) => prop_assert!(refusal.0.contains("PTX"), "{refusal:?}"),
        }
    }
}
