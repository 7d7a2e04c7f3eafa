//! The instructions in which a warp moves or multiplies matrices.

use super::memory::take_space;
use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, elements_of};
use super::types::{Class, F16, F32, F64, S32, Type, U32, U64};

/// `ldmatrix` and `stmatrix`.
pub fn transfer(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    instruction.require(&["sync", "aligned", "m8n8"])?;
    let (is_load, transposes) = (instruction.root == "ldmatrix", instruction.take("trans"));
    let count = instruction.take_from(&[("x1", 1), ("x2", 2), ("x4", 4)]);
    let (space, [own], [first, second]) = (
        take_space(instruction),
        instruction.types()?,
        instruction.operands()?,
    );
    let (vector, address) = if is_load {
        (first, second)
    } else {
        (second, first)
    };
    let (elements, row) = (elements_of(&vector), registers.address(&address, space)?);
    if own.width() != 16 || count != Some(elements.len()) {
        return Err(instruction.unknown());
    }
    if is_load {
        let loaded = |at| format!("ptx::load_matrix({row}, {at}, {transposes})");
        return registers.write_all(
            &elements,
            &(0..elements.len()).map(loaded).collect::<Vec<_>>(),
        );
    }
    let stored = |(at, pair)| format!("ptx::store_matrix({row}, {at}, {transposes}, {pair});");
    let pairs = registers.read_all(&elements, U32)?;
    Ok(pairs
        .iter()
        .enumerate()
        .map(stored)
        .collect::<Vec<_>>()
        .join(" "))
}

/// The function object that sums the products of two words' elements.
fn dot_product(left: Type, right: Type) -> Option<String> {
    let integer = |it: Type| match it.class {
        Class::Signed => Some("int"),
        Class::Unsigned => Some("unsigned"),
        _ => None,
    };
    if let (Some(left), Some(right)) = (left.fraction(), right.fraction()) {
        return Some(format!("OfByteFloats<{left}, {right}>"));
    }
    if matches!((left.bits, right.bits), (4, 4) | (8, 8)) {
        return Some(format!(
            "OfIntegers<{}, {}, {}>",
            left.bits,
            integer(left)?,
            integer(right)?
        ));
    }
    let name = match (left.class, left.width()) {
        (Class::Float, 16) => "OfSmallFloats<_Float16>",
        (Class::Bfloat, 16) => "OfSmallFloats<ptx::Bfloat>",
        (Class::TensorFloat, _) => "OfTensorFloats",
        (Class::Float, 64) => "OfDoubles",
        _ => return None,
    };
    (left == right).then(|| name.to_owned())
}

/// The m and the k of `m16n8k32.row.col`.
fn take_shape(instruction: &mut Instruction) -> Option<(usize, usize)> {
    let before = instruction.opcode.split_once(".row.col.")?.0;
    let shape = before.rsplit('.').next()?.to_owned();
    let (rows, depth) = shape.strip_prefix('m')?.split_once("n8k")?;
    instruction
        .require(&["sync", "aligned", "row", "col", &shape])
        .ok()?;
    let rows = rows.parse().ok().filter(|it| matches!(it, 8 | 16))?;
    Some((rows, depth.parse::<u8>().ok()?.into()))
}

pub fn multiply(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let (rows, depth) = take_shape(instruction).ok_or_else(|| instruction.unknown())?;
    let ([to, left, right, addend], operands) = (instruction.types()?, instruction.operands()?);
    let [results, lefts, rights, addends] = operands.each_ref().map(|it| elements_of(it));
    let dot = dot_product(left, right).ok_or_else(|| instruction.unknown())?;
    let (word, total) = match (left, to) {
        (F64, _) => (U64, F64),
        (_, S32) => (U32, S32),
        _ => (U32, F32),
    };
    let (tiles, steps) = (
        rows / 8,
        depth * left.bits as usize / (4 * word.bits as usize),
    );
    let mut sums = Vec::new();
    for operand in addends {
        let values = registers.read_elements(
            operand,
            Type {
                is_pair: addend == F16,
                ..addend
            },
        )?;
        let widened = |it| {
            if addend == F16 {
                format!("ptx::widened({it})")
            } else {
                it
            }
        };
        sums.extend(values.into_iter().map(widened));
    }
    // That leaves out m8n8k4 for halves, which spreads its operands in another way.
    if (lefts.len(), rights.len(), sums.len()) != (tiles * steps, steps, tiles * 2) {
        return Err(instruction.unknown());
    }
    let sum = |at| format!("ptx_sums[{at}]");
    let pair = |at| {
        format!(
            "ptx::pair_of(_Float16({}), _Float16({}))",
            sum(2 * at),
            sum(2 * at + 1)
        )
    };
    let values: Vec<_> = match to {
        F16 => (0..tiles).map(pair).collect(),
        _ => (0..2 * tiles).map(sum).collect(),
    };
    let lefts = registers.read_all(&lefts, word)?.join(", ");
    let rights = registers.read_all(&rights, word)?.join(", ");
    let (word, total, sums) = (word.cpp()?, total.cpp()?, sums.join(", "));
    let (saturates, written) = (
        instruction.take("satfinite"),
        registers.write_all(&results, &values)?,
    );
    Ok(format!(
        "{{ const {word} ptx_left[] = {{{lefts}}}, ptx_right[] = {{{rights}}}; \
         {total} ptx_sums[] = {{{sums}}}; \
         ptx::multiply_matrices<{tiles}, 1, {steps}>\
         (ptx_sums, ptx_left, ptx_right, ptx::{dot}(), {saturates}); {written} }}"
    ))
}
