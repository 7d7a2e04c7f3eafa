//! Vector instructions on floats.
//!
//! The card's reciprocal, root, exponential, logarithm, sine and cosine may be wrong in the last
//! place. These are not.

use super::operands::vector;
use crate::isa::Instruction;
use crate::machine::context::{Context, Handler};
use crate::machine::value::{Float, Half};
use crate::machine::wave::Wave;
use std::f64::consts::TAU;

/// The first 1201 bits of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

unsafe extern "C" {
    safe fn ldexp(value: f64, exponent: i32) -> f64;
    safe fn frexp(value: f64, exponent: &mut i32) -> f64;
}

/// The product is rounded before the sum, and denormals count as zero whatever the mode.
#[inline(always)]
pub fn unfused(a: f32, b: f32, c: f32) -> f32 {
    ((a.flushed() * b.flushed()).flushed() + c.flushed()).flushed()
}

fn unfused_halves(a: Half, b: Half, c: Half) -> Half {
    let product = Half::nearest(a.flushed().float() * b.flushed().float()).flushed();
    Half::nearest(product.float() + c.flushed().float()).flushed()
}

/// A double holds the product exactly, and as much of the sum as can decide the rounding.
#[inline(always)]
pub fn fused_halves(a: Half, b: Half, c: Half) -> Half {
    Half::nearest_to_double(a.double() * b.double() + c.double())
}

/// Direct3D 9's product, in which zero times anything is zero.
fn legacy_product(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// A quiet NaN loses to a number, and minus zero is below zero. In IEEE mode a signalling NaN wins,
/// made quiet.
#[inline(always)]
pub fn extreme<T: Float, const GREATER: bool>(a: T, b: T, is_ieee: bool) -> T {
    let rank = |value: T| {
        if value.bits() & T::SIGN == 0 {
            value.bits() as i64
        } else {
            !(value.bits() & !T::SIGN) as i64
        }
    };
    if is_ieee && (a.is_signalling() || b.is_signalling()) {
        return T::of_bits(if a.is_signalling() { a } else { b }.bits() | T::QUIET);
    }
    let takes_second =
        a.is_not_a_number() || !b.is_not_a_number() && (rank(b) > rank(a)) == GREATER;
    if takes_second { b } else { a }
}

fn extreme_of_two<T: Float, const GREATER: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let is_ieee = wave.mode.is_ieee();
    wave.lanewise(instruction, |a: T, b: T, (): ()| {
        extreme::<T, GREATER>(a, b, is_ieee)
    });
}

fn extreme_of_three<T: Float, const GREATER: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let is_ieee = wave.mode.is_ieee();
    let pick = |a, b| extreme::<T, GREATER>(a, b, is_ieee);
    wave.lanewise(instruction, |a: T, b: T, c: T| pick(pick(a, b), c));
}

fn median<T: Float>(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let is_ieee = wave.mode.is_ieee();
    let (lesser, greater) = (
        |a, b| extreme::<T, false>(a, b, is_ieee),
        |a, b| extreme::<T, true>(a, b, is_ieee),
    );
    wave.lanewise(instruction, |a: T, b: T, c: T| {
        match [a, b, c].iter().any(|it| it.is_not_a_number()) {
            true => lesser(lesser(a, b), c),
            false => greater(lesser(a, b), lesser(greater(a, b), c)),
        }
    });
}

/// Always below one, though the difference may round to it.
fn fraction<T: Float>(value: T) -> T {
    let fraction = T::of_double(value.double() - value.double().floor());
    if fraction.double() == 1.0 {
        T::of_bits(fraction.bits() - 1)
    } else {
        fraction
    }
}

fn exponent_of(value: f64) -> i32 {
    let mut exponent = 0;
    frexp(value, &mut exponent);
    if value.is_finite() { exponent } else { 0 }
}

/// The argument is in whole turns, so the quarters are exact.
fn sine(turns: f64) -> f64 {
    let within_half = turns - turns.round_ties_even();
    let within_quarter = if within_half.abs() > 0.25 {
        0.5f64.copysign(within_half) - within_half
    } else {
        within_half
    };
    if turns == 0.0 {
        turns
    } else {
        (within_quarter * TAU).sin()
    }
}

fn cosine(turns: f64) -> f64 {
    sine(0.25 - (turns - turns.round_ties_even()).abs())
}

/// 53 bits of 2/π, from where they matter to the reduction of `value`.
fn two_over_pi_segment(value: f64, segment: u32) -> f64 {
    let exponent = (value.to_bits() >> 52 & 0x7FF) as i32;
    let start = (segment & 31) as i32 * 53 + (exponent - 1077).max(0);
    let bit = |place: usize| {
        TWO_OVER_PI
            .get(place / 64)
            .map_or(0, |word| word >> (63 - place % 64) & 1)
    };
    let digits = (start..start + 53).fold(0, |digits, place| digits << 1 | bit(place as usize));
    ldexp(
        digits as f64,
        -53 - start + if exponent >= 1968 { 128 } else { 0 },
    )
}

/// Those that are alike for all three widths. A double is wide enough to round each of them
/// rightly.
fn bind_for<T: Float>(operation: &str) -> Option<Handler> {
    Some(match operation {
        "v_min" => extreme_of_two::<T, false>,
        "v_max" => extreme_of_two::<T, true>,
        "v_min3" => extreme_of_three::<T, false>,
        "v_max3" => extreme_of_three::<T, true>,
        "v_med3" => median::<T>,
        "v_trunc" => vector!(|a: T| T::of_double(a.double().trunc())),
        "v_ceil" => vector!(|a: T| T::of_double(a.double().ceil())),
        "v_floor" => vector!(|a: T| T::of_double(a.double().floor())),
        "v_rndne" => vector!(|a: T| T::of_double(a.double().round_ties_even())),
        "v_fract" => vector!(|a: T| fraction(a)),
        "v_frexp_mant" => vector!(|a: T| T::of_double(frexp(a.double(), &mut 0))),
        "v_frexp_exp_i32" => vector!(|a: T| exponent_of(a.double())),
        "v_sin" => vector!(|a: T| T::of_double(sine(a.double()))),
        "v_cos" => vector!(|a: T| T::of_double(cosine(a.double()))),
        "v_div_fixup" | "v_div_fixup_legacy" => {
            vector!(|_estimate: T, divisor: T, dividend: T| T::of_double(
                dividend.double() / divisor.double()
            ))
        }
        _ => return None,
    })
}

pub fn bind(name: &str) -> Option<Handler> {
    match name.rsplit_once('_')? {
        (operation, "f16") => bind_halves(operation).or_else(|| bind_for::<Half>(operation)),
        (operation, "f32") => bind_floats(operation).or_else(|| bind_for::<f32>(operation)),
        (operation, "f64") => bind_doubles(operation).or_else(|| bind_for::<f64>(operation)),
        _ => None,
    }
}

fn bind_halves(operation: &str) -> Option<Handler> {
    Some(match operation {
        "v_add" => vector!(|a: Half, b: Half| Half::nearest(a.float() + b.float())),
        "v_sub" => vector!(|a: Half, b: Half| Half::nearest(a.float() - b.float())),
        "v_subrev" => vector!(|a: Half, b: Half| Half::nearest(b.float() - a.float())),
        "v_mul" => vector!(|a: Half, b: Half| Half::nearest(a.float() * b.float())),
        "v_fma" | "v_fma_legacy" => vector!(|a: Half, b: Half, c: Half| fused_halves(a, b, c)),
        "v_mad" | "v_mad_legacy" | "v_mac" | "v_madmk" | "v_madak" => {
            vector!(|a: Half, b: Half, c: Half| unfused_halves(a, b, c))
        }
        "v_ldexp" => {
            vector!(|a: Half, exponent: i16| Half::of_double(ldexp(a.double(), exponent.into())))
        }
        "v_frexp_exp_i16" => vector!(|a: Half| exponent_of(a.double()) as i16),
        "v_rcp" => vector!(|a: Half| Half::nearest(a.float().recip())),
        "v_sqrt" => vector!(|a: Half| Half::nearest(a.float().sqrt())),
        "v_rsq" => vector!(|a: Half| Half::of_double(a.double().sqrt().recip())),
        "v_exp" => vector!(|a: Half| Half::of_double(a.double().exp2())),
        "v_log" => vector!(|a: Half| Half::of_double(a.double().log2())),
        _ => return None,
    })
}

/// The transcendental unit has no denormals of this width.
fn bind_floats(operation: &str) -> Option<Handler> {
    Some(match operation {
        "v_add" => vector!(|a: f32, b: f32| a + b),
        "v_sub" => vector!(|a: f32, b: f32| a - b),
        "v_subrev" => vector!(|a: f32, b: f32| b - a),
        "v_mul" => vector!(|a: f32, b: f32| a * b),
        "v_mul_legacy" => vector!(|a: f32, b: f32| legacy_product(a, b)),
        "v_fma" | "v_fmac" | "v_div_fmas" => vector!(|a: f32, b: f32, c: f32| a.mul_add(b, c)),
        "v_mad" | "v_mac" | "v_madmk" | "v_madak" => {
            vector!(|a: f32, b: f32, c: f32| unfused(a, b, c))
        }
        "v_mad_legacy" => vector!(|a: f32, b: f32, c: f32| unfused(
            legacy_product(a.flushed(), b.flushed()),
            1.0,
            c
        )),
        "v_ldexp" => vector!(|a: f32, exponent: i32| ldexp(a.into(), exponent) as f32),
        "v_rcp" | "v_rcp_iflag" => vector!(|a: f32| a.flushed().recip().flushed()),
        "v_sqrt" => vector!(|a: f32| a.flushed().sqrt()),
        "v_rsq" => vector!(|a: f32| a.flushed().double().sqrt().recip() as f32),
        "v_exp" | "v_exp_legacy" => vector!(|a: f32| (a.double().exp2() as f32).flushed()),
        "v_log" | "v_log_legacy" => vector!(|a: f32| a.flushed().double().log2() as f32),
        _ => return None,
    })
}

fn bind_doubles(operation: &str) -> Option<Handler> {
    Some(match operation {
        "v_add" => vector!(|a: f64, b: f64| a + b),
        "v_mul" => vector!(|a: f64, b: f64| a * b),
        "v_fma" | "v_div_fmas" => vector!(|a: f64, b: f64, c: f64| a.mul_add(b, c)),
        "v_ldexp" => vector!(|a: f64, exponent: i32| ldexp(a, exponent)),
        "v_rcp" => vector!(|a: f64| a.recip()),
        "v_sqrt" => vector!(|a: f64| a.sqrt()),
        "v_rsq" => vector!(|a: f64| a.sqrt().recip()),
        "v_trig_preop" => vector!(|a: f64, segment: u32| two_over_pi_segment(a, segment)),
        _ => return None,
    })
}
