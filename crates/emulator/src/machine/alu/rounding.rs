//! Rounding up, down and towards zero. Compilers seldom ask for it, so it has a slow way of its
//! own.

use crate::isa::{Encoding, Instruction};
use crate::machine::context::Context;
use crate::machine::value::{Float, Half, Type};
use crate::machine::wave::Wave;

const UP: u32 = 1;
const DOWN: u32 = 2;
pub const TOWARDS_ZERO: u32 = 3;

/// The operations whose result is the same under every rounding.
const EXACT: [&str; 11] = [
    "v_min",
    "v_max",
    "v_med3",
    "v_trunc",
    "v_ceil",
    "v_floor",
    "v_rndne",
    "v_frexp",
    "v_pack",
    "v_cvt_f64",
    "v_cvt_pkrtz",
];

pub fn directed<T: Float>(exact: f64, rounding: u32) -> T {
    let nearest = T::of_double(exact);
    let rounds_away = rounding == if exact < 0.0 { DOWN } else { UP };
    // The floats of one sign are in the order of their bits.
    match nearest.double().abs().partial_cmp(&exact.abs()) {
        Some(std::cmp::Ordering::Less) if rounds_away => T::of_bits(nearest.bits() + 1),
        Some(std::cmp::Ordering::Greater) if !rounds_away => T::of_bits(nearest.bits() - 1),
        _ => nearest,
    }
}

/// Where the double is inexact it is odd, and so lies on the same side of every narrower float as
/// the true sum.
fn sum(a: f64, b: f64, rounding: u32) -> f64 {
    let sum = if rounding == DOWN { -(-a - b) } else { a + b };
    let part_of_b = sum - a;
    let error = (a - (sum - part_of_b)) + (b - part_of_b);
    match sum.is_finite() && sum.to_bits() & 1 == 0 {
        true if error > 0.0 => sum.next_up(),
        true if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// Returns false for an operation that it does not know.
fn run<T: Float>(operation: &str, wave: &mut Wave, instruction: &Instruction) -> bool {
    let rounding = wave.mode.rounding(T::TYPE);
    let rounded = |exact: f64| directed::<T>(exact, rounding);
    let added = |a: f64, b: f64| rounded(sum(a, b, rounding));
    match operation {
        "v_add" => wave.lanewise(instruction, |a: T, b: T, (): ()| {
            added(a.double(), b.double())
        }),
        "v_sub" => wave.lanewise(instruction, |a: T, b: T, (): ()| {
            added(a.double(), -b.double())
        }),
        "v_subrev" => wave.lanewise(instruction, |a: T, b: T, (): ()| {
            added(b.double(), -a.double())
        }),
        "v_mul" => wave.lanewise(instruction, |a: T, b: T, (): ()| {
            rounded(a.double() * b.double())
        }),
        "v_fma" | "v_fmac" => wave.lanewise(instruction, |a: T, b: T, c: T| {
            added(a.double() * b.double(), c.double())
        }),
        "i32" => wave.lanewise(instruction, |a: i32, (): (), (): ()| rounded(a.into())),
        "u32" => wave.lanewise(instruction, |a: u32, (): (), (): ()| rounded(a.into())),
        "f32" => wave.lanewise(instruction, |a: f32, (): (), (): ()| rounded(a.into())),
        "f64" => wave.lanewise(instruction, |a: f64, (): (), (): ()| rounded(a)),
        _ => return false,
    }
    true
}

/// Returns false if the rounding mode has no bearing on the instruction, which is then still to be
/// run.
pub fn run_if_directed(wave: &mut Wave, instruction: &Instruction, context: &mut Context) -> bool {
    let name = instruction.mnemonic;
    // A conversion names its result first, and goes here by the name of its source.
    let (operation, result) = match name
        .strip_prefix("v_cvt_")
        .and_then(|types| types.split_once('_'))
    {
        Some((result, source)) => (source, result),
        None => name.rsplit_once('_').unwrap_or_default(),
    };
    let of = match result {
        "f16" => Type::F16,
        "f32" => Type::F32,
        "f64" => Type::F64,
        _ => return false,
    };
    let is_exact = instruction.encoding == Encoding::Vopc
        || EXACT.iter().any(|start| name.starts_with(start))
        || name == "v_cvt_f32_f16"
        || name.contains("ubyte");
    if is_exact || wave.mode.rounding(of) == 0 {
        return false;
    }
    let is_known = match of {
        Type::F16 => run::<Half>(operation, wave, instruction),
        Type::F32 => run::<f32>(operation, wave, instruction),
        _ => false,
    };
    if !is_known {
        context.lacks(
            wave,
            format!("{name} with a rounding other than to nearest"),
        );
    }
    true
}
