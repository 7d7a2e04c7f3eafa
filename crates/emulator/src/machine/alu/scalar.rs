//! The arithmetic of the scalar unit. SCC is its one flag.

use super::integer::{found, low_bits};
use crate::isa::Instruction;
use crate::isa::operand::{EXEC, M0};
use crate::machine::context::Handler;
use crate::machine::value::Value;
use crate::machine::wave::Wave;

/// `operation` is given the sources and SCC, and returns the result and the new SCC.
#[inline(always)]
fn run<A: Value, B: Value, R: Value>(
    wave: &mut Wave,
    it: &Instruction,
    operation: impl Fn(A, B, bool) -> (R, bool),
) {
    let (result, scc) = operation(wave.scalar(it, 0), wave.scalar(it, 1), wave.scc);
    wave.set(it.destination, result);
    wave.scc = scc;
}

/// The handler of an instruction that keeps SCC, sets it if the result is not zero, or gives it
/// itself.
macro_rules! scalar {
    ($flag:ident |$a:ident: $first:ty| $result:expr) => {
        scalar!($flag |$a: $first, _b: ()| $result)
    };
    (keep |$a:ident: $first:ty, $b:ident: $second:ty| $result:expr) => {
        |wave, it, _| run(wave, it, |$a: $first, $b: $second, scc| ($result, scc))
    };
    (nonzero |$a:ident: $first:ty, $b:ident: $second:ty| $result:expr) => {
        |wave, it, _| run(wave, it, |$a: $first, $b: $second, _| ($result, $result != 0))
    };
    (flagged |$a:ident: $first:ty, $b:ident: $second:ty| $result:expr) => {
        |wave, it, _| run(wave, it, |$a: $first, $b: $second, _| $result)
    };
}

/// The 33rd bit is the carry, or the borrow.
fn carried(wide: u64) -> (u32, bool) {
    (wide as u32, wide >> 32 != 0)
}

fn shifted_sum(a: u32, shift: u32, b: u32) -> (u32, bool) {
    carried((u64::from(a) << shift) + u64::from(b))
}

/// `layout` has the start in its low bits, and the width from bit 16 on.
fn field(value: i128, layout: u32, size: u32, is_signed: bool) -> i128 {
    let field = value >> (layout & (size - 1));
    let unused = 128 - (layout >> 16 & 127);
    match (unused, is_signed) {
        (128, _) => 0,
        (_, true) => field << unused >> unused,
        (_, false) => ((field as u128) << unused >> unused) as i128,
    }
}

fn doubled_bits(word: u32) -> u64 {
    (0..32)
        .filter(|bit| word >> bit & 1 == 1)
        .fold(0, |doubled, bit| doubled | 3 << (2 * bit))
}

pub fn bind(name: &str) -> Option<Handler> {
    [
        bind_arithmetic,
        bind_bits,
        bind_logic,
        bind_moves,
        bind_comparison,
    ]
    .iter()
    .find_map(|bind| bind(name))
}

fn bind_arithmetic(name: &str) -> Option<Handler> {
    Some(match name {
        "s_add_u32" => scalar!(flagged |a: u32, b: u32| a.overflowing_add(b)),
        "s_sub_u32" => scalar!(flagged |a: u32, b: u32| a.overflowing_sub(b)),
        "s_add_i32" => scalar!(flagged |a: i32, b: i32| a.overflowing_add(b)),
        "s_sub_i32" => scalar!(flagged |a: i32, b: i32| a.overflowing_sub(b)),
        "s_addc_u32" => {
            |wave, it, _| run(wave, it, |a: u32, b: u32, carry| a.carrying_add(b, carry))
        }
        "s_subb_u32" => |wave, it, _| {
            run(wave, it, |a: u32, b: u32, borrow| {
                a.borrowing_sub(b, borrow)
            })
        },
        "s_addk_i32" => {
            |wave, it, _| run(wave, it, |a: i32, (): (), _| a.overflowing_add(it.offset))
        }
        "s_mulk_i32" => |wave, it, _| {
            run(wave, it, |a: i32, (): (), scc| {
                (a.wrapping_mul(it.offset), scc)
            })
        },
        "s_lshl1_add_u32" => scalar!(flagged |a: u32, b: u32| shifted_sum(a, 1, b)),
        "s_lshl2_add_u32" => scalar!(flagged |a: u32, b: u32| shifted_sum(a, 2, b)),
        "s_lshl3_add_u32" => scalar!(flagged |a: u32, b: u32| shifted_sum(a, 3, b)),
        "s_lshl4_add_u32" => scalar!(flagged |a: u32, b: u32| shifted_sum(a, 4, b)),
        "s_min_i32" => scalar!(flagged |a: i32, b: i32| (a.min(b), a < b)),
        "s_min_u32" => scalar!(flagged |a: u32, b: u32| (a.min(b), a < b)),
        "s_max_i32" => scalar!(flagged |a: i32, b: i32| (a.max(b), a > b)),
        "s_max_u32" => scalar!(flagged |a: u32, b: u32| (a.max(b), a > b)),
        "s_mul_i32" => scalar!(keep |a: u32, b: u32| a.wrapping_mul(b)),
        "s_mul_hi_u32" => {
            scalar!(keep |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32)
        }
        "s_mul_hi_i32" => {
            scalar!(keep |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32)
        }
        "s_abs_i32" => scalar!(nonzero |a: i32| a.wrapping_abs()),
        "s_absdiff_i32" => scalar!(nonzero |a: i32, b: i32| a.wrapping_sub(b).wrapping_abs()),
        "s_sext_i32_i8" => scalar!(keep |a: u32| i32::from(a as i8)),
        "s_sext_i32_i16" => scalar!(keep |a: u32| i32::from(a as i16)),
        _ => return None,
    })
}

#[inline(always)]
fn change_bit<T: Value>(wave: &mut Wave, it: &Instruction, is_set: bool) {
    let bit = 1u64 << (wave.scalar::<u32>(it, 0) % if T::TYPE.is_wide() { 64 } else { 32 });
    let bits = if is_set {
        wave.pair(it.destination) | bit
    } else {
        wave.pair(it.destination) & !bit
    };
    wave.set(it.destination, T::get(bits as u32, (bits >> 32) as u32));
}

fn bind_bits(name: &str) -> Option<Handler> {
    Some(match name {
        "s_not_b32" => scalar!(nonzero |a: u32| !a),
        "s_not_b64" => scalar!(nonzero |a: u64| !a),
        "s_lshl_b32" => scalar!(nonzero |a: u32, count: u32| a.wrapping_shl(count)),
        "s_lshl_b64" => scalar!(nonzero |a: u64, count: u32| a.wrapping_shl(count)),
        "s_lshr_b32" => scalar!(nonzero |a: u32, count: u32| a.wrapping_shr(count)),
        "s_lshr_b64" => scalar!(nonzero |a: u64, count: u32| a.wrapping_shr(count)),
        "s_ashr_i32" => scalar!(nonzero |a: i32, count: u32| a.wrapping_shr(count)),
        "s_ashr_i64" => scalar!(nonzero |a: i64, count: u32| a.wrapping_shr(count)),
        "s_bfm_b32" => scalar!(keep |width: u32, start: u32| low_bits(width).wrapping_shl(start)),
        "s_bfm_b64" => {
            scalar!(keep |width: u32, start: u32| {
                (1u64.wrapping_shl(width) - 1).wrapping_shl(start)
            })
        }
        "s_bfe_u32" => {
            scalar!(nonzero |a: u32, layout: u32| field(a.into(), layout, 32, false) as u32)
        }
        "s_bfe_i32" => {
            scalar!(nonzero |a: i32, layout: u32| field(a.into(), layout, 32, true) as i32)
        }
        "s_bfe_u64" => {
            scalar!(nonzero |a: u64, layout: u32| field(a.into(), layout, 64, false) as u64)
        }
        "s_bfe_i64" => {
            scalar!(nonzero |a: i64, layout: u32| field(a.into(), layout, 64, true) as i64)
        }
        "s_brev_b32" => scalar!(keep |a: u32| a.reverse_bits()),
        "s_brev_b64" => scalar!(keep |a: u64| a.reverse_bits()),
        "s_bcnt0_i32_b32" => scalar!(nonzero |a: u32| a.count_zeros()),
        "s_bcnt0_i32_b64" => scalar!(nonzero |a: u64| a.count_zeros()),
        "s_bcnt1_i32_b32" => scalar!(nonzero |a: u32| a.count_ones()),
        "s_bcnt1_i32_b64" => scalar!(nonzero |a: u64| a.count_ones()),
        "s_ff0_i32_b32" => scalar!(keep |a: u32| found(a.trailing_ones(), 32)),
        "s_ff0_i32_b64" => scalar!(keep |a: u64| found(a.trailing_ones(), 64)),
        "s_ff1_i32_b32" => scalar!(keep |a: u32| found(a.trailing_zeros(), 32)),
        "s_ff1_i32_b64" => scalar!(keep |a: u64| found(a.trailing_zeros(), 64)),
        "s_flbit_i32_b32" => scalar!(keep |a: u32| found(a.leading_zeros(), 32)),
        "s_flbit_i32_b64" => scalar!(keep |a: u64| found(a.leading_zeros(), 64)),
        "s_flbit_i32" => scalar!(keep |a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        "s_flbit_i32_i64" => scalar!(keep |a: i64| found((a ^ a >> 63).leading_zeros(), 64)),
        "s_bitset0_b32" => |wave, it, _| change_bit::<u32>(wave, it, false),
        "s_bitset0_b64" => |wave, it, _| change_bit::<u64>(wave, it, false),
        "s_bitset1_b32" => |wave, it, _| change_bit::<u32>(wave, it, true),
        "s_bitset1_b64" => |wave, it, _| change_bit::<u64>(wave, it, true),
        "s_bitreplicate_b64_b32" => scalar!(keep |a: u32| doubled_bits(a)),
        "s_pack_ll_b32_b16" => scalar!(keep |a: u32, b: u32| a & 0xFFFF | b << 16),
        "s_pack_lh_b32_b16" => scalar!(keep |a: u32, b: u32| a & 0xFFFF | b & 0xFFFF_0000),
        "s_pack_hh_b32_b16" => scalar!(keep |a: u32, b: u32| a >> 16 | b & 0xFFFF_0000),
        _ => return None,
    })
}

/// Combines the source with EXEC, and keeps the old or the new EXEC in the destination.
#[inline(always)]
fn change_exec(
    wave: &mut Wave,
    it: &Instruction,
    keeps_old: bool,
    operation: impl Fn(u64, u64) -> u64,
) {
    let old = wave.exec();
    let new = operation(wave.scalar(it, 0), old);
    wave.set(it.destination, if keeps_old { old } else { new });
    wave.set(EXEC, new);
    wave.scc = new != 0;
}

fn bind_logic(name: &str) -> Option<Handler> {
    let (operation, form) = name.strip_prefix("s_")?.split_once('_')?;
    macro_rules! in_every_form {
        (|$a:ident, $b:ident| $result:expr) => {
            Some(match form {
                "b32" => scalar!(nonzero |$a: u32, $b: u32| $result),
                "b64" => scalar!(nonzero |$a: u64, $b: u64| $result),
                "saveexec_b64" => |wave, it, _| change_exec(wave, it, true, |$a, $b| $result),
                _ => |wave, it, _| change_exec(wave, it, false, |$a, $b| $result),
            })
        };
    }
    match operation {
        "and" => in_every_form!(|a, b| a & b),
        "or" => in_every_form!(|a, b| a | b),
        "xor" => in_every_form!(|a, b| a ^ b),
        "nand" => in_every_form!(|a, b| !(a & b)),
        "nor" => in_every_form!(|a, b| !(a | b)),
        "xnor" => in_every_form!(|a, b| !(a ^ b)),
        "andn1" => in_every_form!(|a, b| !a & b),
        "andn2" => in_every_form!(|a, b| a & !b),
        "orn1" => in_every_form!(|a, b| !a | b),
        "orn2" => in_every_form!(|a, b| a | !b),
        _ => None,
    }
}

fn relative(wave: &Wave, register: u16) -> u16 {
    register.wrapping_add(wave.scalars[usize::from(M0)] as u16) % 128
}

fn bind_moves(name: &str) -> Option<Handler> {
    Some(match name {
        "s_mov_b32" => scalar!(keep |a: u32| a),
        "s_mov_b64" => scalar!(keep |a: u64| a),
        "s_movk_i32" => |wave, it, _| wave.set(it.destination, it.offset),
        "s_cselect_b32" => |wave, it, _| {
            run(wave, it, |a: u32, b: u32, scc| {
                (if scc { a } else { b }, scc)
            })
        },
        "s_cselect_b64" => |wave, it, _| {
            run(wave, it, |a: u64, b: u64, scc| {
                (if scc { a } else { b }, scc)
            })
        },
        "s_cmov_b32" => |wave, it, _| move_if_scc(wave, it, wave.scalar::<u32>(it, 0)),
        "s_cmov_b64" => |wave, it, _| move_if_scc(wave, it, wave.scalar::<u64>(it, 0)),
        "s_cmovk_i32" => |wave, it, _| move_if_scc(wave, it, it.offset),
        "s_movrels_b32" => |wave, it, _| {
            wave.set(
                it.destination,
                wave.pair(relative(wave, it.sources[0])) as u32,
            )
        },
        "s_movrels_b64" => {
            |wave, it, _| wave.set(it.destination, wave.pair(relative(wave, it.sources[0])))
        }
        "s_movreld_b32" => {
            |wave, it, _| wave.set(relative(wave, it.destination), wave.scalar::<u32>(it, 0))
        }
        "s_movreld_b64" => {
            |wave, it, _| wave.set(relative(wave, it.destination), wave.scalar::<u64>(it, 0))
        }
        _ => return None,
    })
}

fn move_if_scc(wave: &mut Wave, it: &Instruction, value: impl Value) {
    if wave.scc {
        wave.set(it.destination, value);
    }
}

fn bind_comparison(name: &str) -> Option<Handler> {
    let [_, form, relation, of] = name.split('_').collect::<Vec<_>>()[..] else {
        return bind_bit_test(name);
    };
    macro_rules! in_every_form {
        ($relation:tt) => {
            Some(match (form, of) {
                ("cmp", "i32") => |wave, it, _| {
                    wave.scc = wave.scalar::<i32>(it, 0) $relation wave.scalar::<i32>(it, 1)
                },
                ("cmp", "u32") => |wave, it, _| {
                    wave.scc = wave.scalar::<u32>(it, 0) $relation wave.scalar::<u32>(it, 1)
                },
                ("cmp", "u64") => |wave, it, _| {
                    wave.scc = wave.scalar::<u64>(it, 0) $relation wave.scalar::<u64>(it, 1)
                },
                ("cmpk", "i32") => |wave, it, _| {
                    wave.scc = wave.scalar::<i32>(it, 0) $relation it.offset
                },
                ("cmpk", "u32") => |wave, it, _| {
                    wave.scc = wave.scalar::<u32>(it, 0) $relation u32::from(it.offset as u16)
                },
                _ => return None,
            })
        };
    }
    match relation {
        "eq" => in_every_form!(==),
        "lg" => in_every_form!(!=),
        "gt" => in_every_form!(>),
        "ge" => in_every_form!(>=),
        "lt" => in_every_form!(<),
        "le" => in_every_form!(<=),
        _ => None,
    }
}

fn bind_bit_test(name: &str) -> Option<Handler> {
    Some(match name {
        "s_bitcmp0_b32" => |wave, it, _| {
            wave.scc = wave.scalar::<u32>(it, 0).wrapping_shr(wave.scalar(it, 1)) & 1 == 0
        },
        "s_bitcmp1_b32" => |wave, it, _| {
            wave.scc = wave.scalar::<u32>(it, 0).wrapping_shr(wave.scalar(it, 1)) & 1 == 1
        },
        "s_bitcmp0_b64" => |wave, it, _| {
            wave.scc = wave.scalar::<u64>(it, 0).wrapping_shr(wave.scalar(it, 1)) & 1 == 0
        },
        "s_bitcmp1_b64" => |wave, it, _| {
            wave.scc = wave.scalar::<u64>(it, 0).wrapping_shr(wave.scalar(it, 1)) & 1 == 1
        },
        _ => return None,
    })
}
