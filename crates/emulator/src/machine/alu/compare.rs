//! Vector comparisons, which give a bit for each lane.

use crate::isa::operand::EXEC;
use crate::isa::{Instruction, bit};
use crate::machine::context::{Context, Handler};
use crate::machine::lanes::{all_ones_if, gather, lanes_where, row_of};
use crate::machine::value::{Float, Half, Type, Value};
use crate::machine::wave::Wave;

fn write(wave: &mut Wave, instruction: &Instruction, lanes: u64, also_to_exec: bool) {
    wave.set(instruction.mask_destination, lanes);
    if also_to_exec {
        wave.set(EXEC, lanes);
    }
}

/// The low bits of the opcode are the outcomes that count: less 1, equal 2, greater 4, and for
/// floats unordered 8.
#[inline(always)]
fn compare<T: Value, Key: PartialOrd>(
    wave: &mut Wave,
    instruction: &Instruction,
    key: impl Fn(T) -> Key,
) {
    let (sources, active) = wave.sources(instruction, [T::TYPE, T::TYPE, Type::Unused]);
    let opcode = u32::from(instruction.opcode);
    let [less, equal, greater, unordered] =
        [0, 1, 2, 3].map(|outcome| all_ones_if(bit(opcode, outcome)));
    let outcomes = {
        let a = wave.values::<T>(sources[0]);
        let b = wave.values::<T>(sources[1]);
        row_of(|lane| {
            let (a, b) = (key(a(lane)), key(b(lane)));
            let is_less = all_ones_if(a < b);
            let is_equal = all_ones_if(a == b);
            let is_greater = all_ones_if(a > b);
            is_less & less
                | is_equal & equal
                | is_greater & greater
                | !(is_less | is_equal | is_greater) & unordered
        })
    };
    write(
        wave,
        instruction,
        gather(&outcomes) & active,
        bit(opcode, 4),
    );
}

fn compare_numbers<T: Value + PartialOrd>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    compare(wave, instruction, |number: T| number);
}

/// Its place in the mask of `v_cmp_class`: the two NaNs, then from minus to plus infinity.
fn class_of<T: Float>(value: T) -> u32 {
    let distance_from_zero = match value.bits() & !T::SIGN {
        _ if value.is_not_a_number() => return u32::from(!value.is_signalling()),
        0 => 0,
        magnitude if magnitude & T::EXPONENT == 0 => 1,
        magnitude if magnitude < T::EXPONENT => 2,
        _ => 3,
    };
    if value.bits() & T::SIGN == 0 {
        6 + distance_from_zero
    } else {
        5 - distance_from_zero
    }
}

/// A denormal is of its class even where the mode flushes it.
fn classify<T: Float>(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let mode = wave.mode;
    wave.mode.0 |= 0xF0;
    let (sources, active) = wave.sources(instruction, [T::TYPE, Type::Word, Type::Unused]);
    wave.mode = mode;
    let lanes = {
        let value = wave.values::<T>(sources[0]);
        let classes = wave.values::<u32>(sources[1]);
        lanes_where(|lane| bit(classes(lane), class_of(value(lane))))
    };
    write(
        wave,
        instruction,
        lanes & active,
        instruction.opcode & 1 == 1,
    );
}

pub fn bind(name: &str) -> Option<Handler> {
    Some(match (name.contains("_class_"), name.rsplit('_').next()?) {
        (true, "f16") => classify::<Half>,
        (true, "f32") => classify::<f32>,
        (true, _) => classify::<f64>,
        (_, "f16") => |wave, instruction, _| compare(wave, instruction, Half::float),
        (_, "f32") => compare_numbers::<f32>,
        (_, "f64") => compare_numbers::<f64>,
        (_, "i16") => compare_numbers::<i16>,
        (_, "u16") => compare_numbers::<u16>,
        (_, "i32") => compare_numbers::<i32>,
        (_, "u32") => compare_numbers::<u32>,
        (_, "i64") => compare_numbers::<i64>,
        (_, "u64") => compare_numbers::<u64>,
        _ => return None,
    })
}
