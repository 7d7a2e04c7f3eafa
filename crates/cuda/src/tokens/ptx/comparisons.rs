//! `set` and `setp`.

use super::refusal::Result;
use super::registers::Registers;
use super::syntax::{Instruction, results_of};
use super::types::{PRED, Type, U16};

/// A name that ends in u also holds if either side is a NaN.
const TESTS: &[(&str, &str)] = &[
    ("eq", "{a} == {b}"),
    ("ne", "{a} < {b} || {a} > {b}"),
    ("lt", "{a} < {b}"),
    ("le", "{a} <= {b}"),
    ("gt", "{a} > {b}"),
    ("ge", "{a} >= {b}"),
    ("lo", "{a} < {b}"),
    ("ls", "{a} <= {b}"),
    ("hi", "{a} > {b}"),
    ("hs", "{a} >= {b}"),
    ("equ", "!({a} < {b} || {a} > {b})"),
    ("neu", "{a} != {b}"),
    ("ltu", "!({a} >= {b})"),
    ("leu", "!({a} > {b})"),
    ("gtu", "!({a} <= {b})"),
    ("geu", "!({a} < {b})"),
    ("num", "{a} == {a} && {b} == {b}"),
    ("nan", "{a} != {a} || {b} != {b}"),
];

/// Takes the modifier that names a comparison, and gives that of two values.
pub fn take_test(instruction: &mut Instruction) -> Result<impl Fn(&str, &str) -> String + use<>> {
    let test = instruction
        .take_from(TESTS)
        .ok_or_else(|| instruction.unknown())?;
    Ok(move |left: &str, right: &str| {
        format!("({})", test.replace("{a}", left).replace("{b}", right))
    })
}

/// The comparison, combined with a predicate.
/// Then its negation; or for a pair, that of the upper halves.
fn truths(instruction: &mut Instruction, registers: &Registers, own: Type) -> Result<Vec<String>> {
    let (test, flushes) = (take_test(instruction)?, instruction.take("ftz"));
    let logic = instruction.take_from(&[("and", "&"), ("or", "|"), ("xor", "^")]);
    let ([_, left, right], other) = instruction.leading()?;
    let number = |value: String| match (own.has_floats(), flushes) {
        (true, true) => format!("ptx::widened(ptx::flushed({value}))"),
        (true, false) => format!("ptx::widened({value})"),
        (false, _) => value,
    };
    let (left, right) = (
        registers.read_elements(&left, own)?,
        registers.read_elements(&right, own)?,
    );
    let sides = left.into_iter().zip(right);
    let mut found: Vec<_> = sides
        .map(|(left, right)| test(&number(left), &number(right)))
        .collect();
    if !own.is_pair {
        found.push(format!("!{}", found[0]));
    }
    match (logic, &other[..]) {
        (None, []) => Ok(found),
        (Some(logic), [other]) => {
            let other = registers.read(other, PRED)?;
            Ok(found
                .iter()
                .map(|it| format!("bool(int({it}) {logic} int({other}))"))
                .collect())
        }
        _ => Err(instruction.malformed()),
    }
}

pub fn setp(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([own], ([results], _)) = (instruction.types()?, instruction.leading()?);
    registers.write_first(&results_of(&results), &truths(instruction, registers, own)?)
}

/// Truth is 1.0 in a float, and all ones in an integer.
pub fn set(instruction: &mut Instruction, registers: &Registers) -> Result<String> {
    let ([to, own], ([result], _)) = (instruction.types()?, instruction.leading()?);
    let cpp = if own.is_pair && !to.has_floats() {
        U16
    } else {
        to.element()
    }
    .cpp()?;
    let value = |truth: &String| match to.has_floats() {
        true => format!("ptx::converted<{cpp}>(float({truth}))"),
        false => format!("static_cast<{cpp}>(-int({truth}))"),
    };
    let truths = truths(instruction, registers, own)?;
    let values: Vec<_> = truths
        .iter()
        .take(1 + usize::from(own.is_pair))
        .map(value)
        .collect();
    registers.write_elements(&result, &values)
}
