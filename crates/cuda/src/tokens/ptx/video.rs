//! The video instructions, which work on parts of words.
//!
//! A part is read as a `long long`, which holds any sum of two.

use super::comparisons::take_test;
use super::refusal::Result;
use super::registers::Registers;
use super::syntax::Instruction;
use super::types::{S32, Type, U32};

/// Gives the value of two parts.
type Operation = Box<dyn Fn(&str, &str) -> String>;

/// The part of a word with that index, as a number.
fn part(word: &str, kind: Type, bits: u32, index: u32) -> Result<String> {
    let cpp = Type { bits, ..kind }.cpp()?;
    Ok(format!(
        "static_cast<long long>(static_cast<{cpp}>({word} >> {}))",
        bits * index
    ))
}

/// The value's low bits, as the part with that index of a word that is otherwise zero.
fn placed(value: &str, bits: u32, index: u32) -> Result<String> {
    let cpp = Type::unsigned(bits).cpp()?;
    Ok(format!(
        "unsigned(static_cast<{cpp}>({value})) << {}",
        bits * index
    ))
}

fn saturated(value: &str, kind: Type, bits: u32) -> Result<String> {
    Ok(format!(
        "ptx::clamped<{}>({value})",
        Type { bits, ..kind }.cpp()?
    ))
}

/// An operand such as `%1.b2` or `%1.h10`.
struct Selected<'a> {
    register: &'a str,
    /// Of each part.
    bits: u32,
    /// The lowest part's comes first. Empty without a selector.
    indexes: Vec<u32>,
}

impl<'a> Selected<'a> {
    fn of(operand: &'a str) -> Self {
        let selected = || {
            let (register, selector) = operand.rsplit_once('.')?;
            let bits = [('b', 8), ('h', 16)]
                .iter()
                .find(|it| selector.starts_with(it.0))?
                .1;
            let indexes = selector[1..].chars().rev().map(|it| it.to_digit(8));
            let indexes = indexes
                .collect::<Option<Vec<_>>>()
                .filter(|it| !it.is_empty())?;
            Some(Self {
                register,
                bits,
                indexes,
            })
        };
        selected().unwrap_or(Self {
            register: operand,
            bits: 32,
            indexes: Vec::new(),
        })
    }

    /// Of the one part that a scalar instruction selects.
    fn index(&self, instruction: &Instruction) -> Result<u32> {
        match self.indexes[..] {
            [] => Ok(0),
            [index] if index < 32 / self.bits => Ok(index),
            _ => Err(instruction.malformed()),
        }
    }

    /// For an instruction with parts of `bits` bits. Each must be below `limit`.
    fn indexes_or(&self, default: std::ops::Range<u32>, bits: u32, limit: u32) -> Option<Vec<u32>> {
        if self.indexes.is_empty() {
            return Some(default.collect());
        }
        (self.bits == bits && self.indexes.iter().all(|&it| it < limit))
            .then(|| self.indexes.clone())
    }
}

fn read_part(
    instruction: &Instruction,
    registers: &Registers,
    operand: &str,
    kind: Type,
) -> Result<String> {
    let selected = Selected::of(operand);
    let word = registers.read(selected.register, U32)?;
    part(&word, kind, selected.bits, selected.index(instruction)?)
}

/// Those of the result and of the two sources.
fn types_of(instruction: &Instruction) -> Result<[Type; 3]> {
    let types = match instruction.types[..] {
        [left, right] if instruction.root.starts_with("vset") => [U32, left, right],
        _ => instruction.types()?,
    };
    let are_words = types.iter().all(|it| [U32, S32].contains(it));
    if are_words {
        Ok(types)
    } else {
        Err(instruction.malformed())
    }
}

fn take_operation(instruction: &mut Instruction) -> Result<Operation> {
    let name = instruction.root.trim_end_matches(['2', '4']).to_owned();
    let function = match name.as_str() {
        "vset" => return Ok(Box::new(take_test(instruction)?)),
        "vadd" => return Ok(Box::new(|left, right| format!("({left} + {right})"))),
        "vsub" => return Ok(Box::new(|left, right| format!("({left} - {right})"))),
        "vshl" | "vshr" => {
            let clamps = instruction.take_from(&[("clamp", true), ("wrap", false)]);
            let clamps = clamps.ok_or_else(|| instruction.unknown())?;
            let function = if name == "vshl" {
                "shifted_left"
            } else {
                "shifted_right"
            };
            return Ok(Box::new(move |value, count| {
                format!("ptx::{function}({value}, ptx::limited({count}, {clamps}))")
            }));
        }
        "vabsdiff" => "part_distance",
        "vavrg" => "part_average",
        "vmin" => "lesser_part",
        _ => "greater_part",
    };
    Ok(Box::new(move |left, right| {
        format!("ptx::{function}({left}, {right})")
    }))
}

/// One operation, and then a second with the last source, or a merge into it.
pub fn scalar(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([to, left_type, right_type], operation) =
        (types_of(instruction)?, take_operation(instruction)?);
    let ([result, left, right], last) = instruction.leading()?;
    let (saturates, second) = (
        instruction.take("sat"),
        instruction.take_any(&["add", "min", "max"]),
    );
    let is_sum = ["vadd", "vsub"].contains(&instruction.root.as_str());
    let is_unsure = match instruction.root.as_str() {
        // An NVIDIA card does not saturate all such results as PTX's text says.
        _ if is_sum => saturates && (left_type == U32 || to == U32 && right_type == U32),
        "vabsdiff" => saturates && to == U32 && left_type != right_type,
        "vshr" => saturates && second.is_some(),
        // The card has only 34 bits of such a value, and the text does not say how they compare.
        "vshl" => saturates || matches!(second, Some("min" | "max")),
        _ => false,
    };
    let result = Selected::of(&result);
    // Nor does it saturate to the part of a word that is merged, as the text says.
    let merges = result.bits < 32;
    if is_unsure || saturates && merges {
        return Err(instruction.unknown());
    }
    let left = read_part(instruction, registers, &left, left_type)?;
    let mut value = operation(
        &left,
        &read_part(instruction, registers, &right, right_type)?,
    );
    if saturates {
        value = saturated(&value, to, result.bits)?;
    }
    if saturates && is_sum && to == U32 {
        // The card extends its sign, so from 2^31 on it is greater than any last source.
        value = format!("(static_cast<long long>(int({value})) & 0x1ffffffff)");
    }
    let value = match (second, result.bits, &registers.read_all(&last, to)?[..]) {
        (None, 32, []) => value,
        (Some("add"), 32, [last]) => format!("0ull + {value} + {last}"),
        (Some("min"), 32, [last]) => format!("ptx::lesser_part({value}, {last})"),
        (Some("max"), 32, [last]) => format!("ptx::greater_part({value}, {last})"),
        (None, bits @ (8 | 16), [last]) => {
            let index = result.index(instruction)?;
            format!(
                "({last} & ~({})) | {}",
                placed("-1", bits, index)?,
                placed(&value, bits, index)?
            )
        }
        _ => return Err(instruction.malformed()),
    };
    registers.write(result.register, &format!("unsigned({value})"))
}

/// `vmad`. Without `.sat`, the low 64 bits of the sum decide the result.
pub fn multiply_add(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    if instruction.has("sat") {
        return Err(instruction.unknown());
    }
    let ([_, left_type, right_type], [result, sources @ ..]) =
        (types_of(instruction)?, instruction.operands::<4>()?);
    let scale = instruction
        .take_from(&[("shr7", 7), ("shr15", 15)])
        .unwrap_or(0);
    let [is_left_negated, is_right_negated, subtracts] =
        sources.each_ref().map(|it| it.starts_with('-'));
    // PTX's text gives such an addend two different signs, which only a scale would show.
    if subtracts && scale > 0 {
        return Err(instruction.unknown());
    }
    let [left, right, addend] = sources
        .each_ref()
        .map(|it| it.strip_prefix('-').unwrap_or(it));
    let left = read_part(instruction, registers, left, left_type)?;
    let right = read_part(instruction, registers, right, right_type)?;
    let negates = is_left_negated != is_right_negated;
    let is_signed = left_type == S32 || right_type == S32 || negates;
    let addend = registers.read(addend, if is_signed { S32 } else { U32 })?;
    let [product_sign, addend_sign] = [negates, subtracts].map(|it| if it { '-' } else { '+' });
    let one = u8::from(instruction.take("po"));
    let sum = format!("{one}ull {product_sign} 1ull * {left} * {right} {addend_sign} {addend}");
    registers.write(&result, &format!("unsigned(({sum}) >> {scale})"))
}

/// One operation on each half or byte. The results are merged into the last source, or added to it.
pub fn parallel(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([to, left_type, right_type], operation) =
        (types_of(instruction)?, take_operation(instruction)?);
    let (saturates, accumulates) = (instruction.take("sat"), instruction.take("add"));
    let (count, bits) = if instruction.root.ends_with('2') {
        (2, 16)
    } else {
        (4, 8)
    };
    let [result, left, right, last] = instruction.operands()?;
    let [result, left, right] = [&result, &left, &right].map(|it| Selected::of(it));
    // A selector chooses among the parts of both sources.
    let words = registers.read_all(&[left.register, right.register], U32)?;
    let parts = |selected: &Selected, first: u32, kind: Type| -> Result<Vec<String>> {
        let indexes = selected.indexes_or(first..first + count, bits, 2 * count);
        let indexes = indexes.filter(|it| it.len() == count as usize);
        let read = |index: u32| part(&words[(index / count) as usize], kind, bits, index % count);
        indexes
            .ok_or_else(|| instruction.malformed())?
            .into_iter()
            .map(read)
            .collect()
    };
    let (lefts, rights) = (
        parts(&left, 0, left_type)?,
        parts(&right, count, right_type)?,
    );
    let mask = result
        .indexes_or(0..count, bits, count)
        .filter(|_| !(saturates && accumulates));
    let (mask, last) = (
        mask.ok_or_else(|| instruction.unknown())?,
        registers.read(&last, U32)?,
    );
    let (mut terms, mut kept) = (Vec::new(), u32::MAX);
    for index in (0..count).filter(|it| mask.contains(it)) {
        let value = operation(&lefts[index as usize], &rights[index as usize]);
        let value = if saturates {
            saturated(&value, to, bits)?
        } else {
            value
        };
        terms.push(if accumulates {
            value
        } else {
            placed(&value, bits, index)?
        });
        kept &= !(((1 << bits) - 1) << (bits * index));
    }
    let value = match accumulates {
        true => format!("{last} + {}", terms.join(" + ")),
        false => format!("({last} & {kept:#x}u) | {}", terms.join(" | ")),
    };
    registers.write(result.register, &value)
}
