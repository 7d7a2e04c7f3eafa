//! Translates the instructions of instructions.txt.

use std::sync::LazyLock;

use super::conversions::{MODES, finished};
use super::refusal::Result;
use super::registers::Registers;
use super::syntax::Instruction;
use super::types::{PRED, S32, Type, U32};

pub static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let lines = include_str!("instructions.txt").lines();
    let rows = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|line| Row::of(line).expect("a row of instructions.txt"))
        .collect()
});

pub struct Row {
    pub opcode: &'static str,
    optional: Vec<&'static str>,
    types: Vec<Type>,
    result: char,
    sources: &'static str,
    value: &'static str,
}

pub fn row_for(instruction: &Instruction) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.fits(instruction))
}

fn family(name: &str) -> &str {
    match name {
        "int" => "s16 u16 s32 u32 s64 u64",
        "bits" => "b16 b32 b64",
        "small" => "f16 f16x2 bf16 bf16x2",
        "round" => "rn rz rm rp",
        name => name,
    }
}

impl Row {
    fn of(line: &'static str) -> Option<Self> {
        let mut columns = line.splitn(5, '|').map(str::trim);
        let names = |column: &'static str| {
            column
                .split_whitespace()
                .flat_map(|it| family(it).split(' '))
        };
        let (opcode, optional, types) = (columns.next()?, columns.next()?, columns.next()?);
        let (result, sources) = columns.next()?.split_once('=')?;
        Some(Self {
            opcode,
            optional: names(optional).collect(),
            types: names(types).map(Type::named).collect::<Option<_>>()?,
            result: result.parse().ok()?,
            sources,
            value: columns.next()?,
        })
    }

    fn fits(&self, instruction: &Instruction) -> bool {
        let mut words = self.opcode.split('.');
        let allows = |it: &String| self.optional.contains(&it.as_str());
        words.next() == Some(&instruction.root)
            && words.clone().all(|it| instruction.has(it))
            && instruction
                .modifiers
                .iter()
                .all(|it| allows(it) || words.clone().any(|own| own == it))
            && instruction.types.len() == 1 + usize::from(self.sources.contains('s'))
            && self.types.contains(&instruction.types[0])
    }

    pub fn translate(&self, instruction: &Instruction, registers: &Registers) -> Result<String> {
        let ([result], sources) = instruction.leading()?;
        let (given, known) = (sources.len(), self.sources.len());
        if given != known {
            return Err(instruction.refusal(&format!(
                "has {given} sources here, and is known with {known}"
            )));
        }
        let (template, is_pair) = (self.template(instruction)?, instruction.types[0].is_pair);
        let mut values = vec![template; 1 + usize::from(is_pair)];
        let places = ["{a}", "{b}", "{c}", "{d}"];
        for ((place, operand), letter) in places.iter().zip(&sources).zip(self.sources.chars()) {
            let kind = Type {
                is_pair,
                ..type_for(letter, instruction)
            };
            for (value, read) in values
                .iter_mut()
                .zip(registers.read_elements(operand, kind)?)
            {
                let flushes = instruction.has("ftz");
                *value = value.replace(
                    place,
                    &if flushes {
                        format!("ptx::flushed({read})")
                    } else {
                        read
                    },
                );
            }
        }
        registers.write_elements(&result, &values)
    }

    /// One element's value, with only the sources left to fill in.
    fn template(&self, instruction: &Instruction) -> Result<String> {
        let mode = MODES
            .iter()
            .find(|(name, _)| instruction.has(name))
            .unwrap_or(&MODES[0])
            .1;
        let mut value = self.value.replace('$', "ptx::").replace("{mode}", mode);
        value = value.replace("{t}", instruction.types[0].element().cpp()?);
        for name in &self.optional {
            value = value.replace(&format!("{{{name}}}"), &instruction.has(name).to_string());
        }
        let kind = type_for(self.result, instruction);
        if kind.is_float() {
            return Ok(finished(value, |it| instruction.has(it)));
        }
        Ok(format!("static_cast<{}>({value})", kind.cpp()?))
    }
}

/// For a letter of the column of operands.
fn type_for(letter: char, instruction: &Instruction) -> Type {
    let own = instruction.types[0].element();
    match letter {
        's' => instruction.types[1],
        'u' => Type::unsigned(own.bits),
        'w' => Type::unsigned(2 * own.bits),
        'n' => U32,
        'i' => S32,
        'p' => PRED,
        _ => own,
    }
}
