//! Vector instructions on integers and bits.

use super::operands::vector;
use crate::machine::context::Handler;

fn low_24(word: u32) -> u32 {
    word & 0xFF_FFFF
}

fn signed_24(word: u32) -> i32 {
    (word << 8) as i32 >> 8
}

pub fn low_bits(count: u32) -> u32 {
    (1 << (count & 31)) - 1
}

/// Instructions that look for a bit give -1 where there is none.
pub fn found(place: u32, width: u32) -> u32 {
    if place == width { u32::MAX } else { place }
}

fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

fn signed_field(word: i32, start: u32, width: u32) -> i32 {
    let unused = width.wrapping_neg() & 31;
    if width & 31 == 0 {
        0
    } else {
        word >> (start & 31) << unused >> unused
    }
}

fn both(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Each byte of `selectors` picks one of the eight, the sign of a 16-bit part, or a constant.
fn permuted(bytes: u64, selectors: u32) -> u32 {
    u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => ((bytes >> (16 * (selector - 8) + 15)) as u8 & 1).wrapping_neg(),
        12 => 0,
        _ => 0xFF,
    }))
}

fn byte_pairs(a: u32, b: u32) -> impl Iterator<Item = (u8, u8)> {
    a.to_le_bytes().into_iter().zip(b.to_le_bytes())
}

fn byte_differences(a: u32, b: u32) -> u32 {
    byte_pairs(a, b)
        .map(|(a, b)| u32::from(a.abs_diff(b)))
        .sum()
}

/// A zero byte of the reference does not count.
fn masked_byte_differences(a: u32, reference: u32) -> u32 {
    byte_pairs(a, reference)
        .filter(|pair| pair.1 != 0)
        .map(|(a, b)| u32::from(a.abs_diff(b)))
        .sum()
}

fn half_differences(a: u32, b: u32) -> u32 {
    (a >> 16).abs_diff(b >> 16) + (a & 0xFFFF).abs_diff(b & 0xFFFF)
}

fn byte_means(a: u32, b: u32, rounding: u32) -> u32 {
    let mean = |shift: u32| {
        ((a >> shift & 0xFF) + (b >> shift & 0xFF) + (rounding >> shift & 1)) >> 1 << shift
    };
    mean(0) | mean(8) | mean(16) | mean(24)
}

fn saturated_bytes(halves: u32) -> u16 {
    ((halves as i16).clamp(0, 255) | ((halves >> 16) as i16).clamp(0, 255) << 8) as u16
}

pub fn bind(name: &str) -> Option<Handler> {
    bind_arithmetic(name)
        .or_else(|| bind_order(name))
        .or_else(|| bind_bits(name))
}

fn bind_arithmetic(name: &str) -> Option<Handler> {
    Some(match name {
        "v_add_u32" | "v_add_i32" => vector!(|a: u32, b: u32| a.wrapping_add(b)),
        "v_sub_u32" | "v_sub_i32" => vector!(|a: u32, b: u32| a.wrapping_sub(b)),
        "v_subrev_u32" => vector!(|a: u32, b: u32| b.wrapping_sub(a)),
        "v_add_u16" | "v_add_i16" => vector!(|a: u16, b: u16| a.wrapping_add(b)),
        "v_sub_u16" | "v_sub_i16" => vector!(|a: u16, b: u16| a.wrapping_sub(b)),
        "v_subrev_u16" => vector!(|a: u16, b: u16| b.wrapping_sub(a)),
        "v_add3_u32" => vector!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        "v_xad_u32" => vector!(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        "v_lshl_add_u32" => vector!(|a: u32, b: u32, c: u32| a.wrapping_shl(b).wrapping_add(c)),
        "v_add_lshl_u32" => vector!(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_shl(c)),
        "v_mul_lo_u16" => vector!(|a: u16, b: u16| a.wrapping_mul(b)),
        "v_mul_lo_u32" => vector!(|a: u32, b: u32| a.wrapping_mul(b)),
        "v_mul_hi_u32" => vector!(|a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        "v_mul_hi_i32" => vector!(|a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32),
        "v_mul_u32_u24" => vector!(|a: u32, b: u32| low_24(a).wrapping_mul(low_24(b))),
        "v_mul_i32_i24" => vector!(|a: u32, b: u32| signed_24(a).wrapping_mul(signed_24(b))),
        "v_mul_hi_u32_u24" => {
            vector!(|a: u32, b: u32| ((u64::from(low_24(a)) * u64::from(low_24(b))) >> 32) as u32)
        }
        "v_mul_hi_i32_i24" => {
            vector!(
                |a: u32, b: u32| ((i64::from(signed_24(a)) * i64::from(signed_24(b))) >> 32) as i32
            )
        }
        "v_mad_u32_u24" => {
            vector!(|a: u32, b: u32, c: u32| low_24(a).wrapping_mul(low_24(b)).wrapping_add(c))
        }
        "v_mad_i32_i24" => vector!(|a: u32, b: u32, c: i32| signed_24(a)
            .wrapping_mul(signed_24(b))
            .wrapping_add(c)),
        "v_mad_u16" | "v_mad_i16" | "v_mad_legacy_u16" | "v_mad_legacy_i16" => {
            vector!(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        "v_mad_u32_u16" => {
            vector!(|a: u16, b: u16, c: u32| (u32::from(a) * u32::from(b)).wrapping_add(c))
        }
        "v_mad_i32_i16" => {
            vector!(|a: i16, b: i16, c: i32| (i32::from(a) * i32::from(b)).wrapping_add(c))
        }
        "v_sad_u32" => vector!(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        "v_sad_u16" => vector!(|a: u32, b: u32, c: u32| half_differences(a, b).wrapping_add(c)),
        "v_sad_u8" => vector!(|a: u32, b: u32, c: u32| byte_differences(a, b).wrapping_add(c)),
        "v_sad_hi_u8" => {
            vector!(|a: u32, b: u32, c: u32| (byte_differences(a, b) << 16).wrapping_add(c))
        }
        "v_msad_u8" => {
            vector!(|a: u32, b: u32, c: u32| masked_byte_differences(a, b).wrapping_add(c))
        }
        "v_lerp_u8" => vector!(|a: u32, b: u32, c: u32| byte_means(a, b, c)),
        "v_sat_pk_u8_i16" => vector!(|a: u32| saturated_bytes(a)),
        _ => return None,
    })
}

/// With the clamp bit, an integer result saturates.
pub fn bind_saturating(name: &str) -> Option<Handler> {
    Some(match name {
        "v_add_u32" => vector!(|a: u32, b: u32| a.saturating_add(b)),
        "v_sub_u32" => vector!(|a: u32, b: u32| a.saturating_sub(b)),
        "v_subrev_u32" => vector!(|a: u32, b: u32| b.saturating_sub(a)),
        "v_add_i32" => vector!(|a: i32, b: i32| a.saturating_add(b)),
        "v_sub_i32" => vector!(|a: i32, b: i32| a.saturating_sub(b)),
        "v_add_u16" => vector!(|a: u16, b: u16| a.saturating_add(b)),
        "v_sub_u16" => vector!(|a: u16, b: u16| a.saturating_sub(b)),
        "v_subrev_u16" => vector!(|a: u16, b: u16| b.saturating_sub(a)),
        "v_add_i16" => vector!(|a: i16, b: i16| a.saturating_add(b)),
        "v_sub_i16" => vector!(|a: i16, b: i16| a.saturating_sub(b)),
        _ => return None,
    })
}

fn bind_order(name: &str) -> Option<Handler> {
    macro_rules! of_type {
        ($operation:expr, $type:ty) => {
            Some(match $operation {
                "v_min" => vector!(|a: $type, b: $type| a.min(b)),
                "v_max" => vector!(|a: $type, b: $type| a.max(b)),
                "v_min3" => vector!(|a: $type, b: $type, c: $type| a.min(b).min(c)),
                "v_max3" => vector!(|a: $type, b: $type, c: $type| a.max(b).max(c)),
                "v_med3" => vector!(|a: $type, b: $type, c: $type| median(a, b, c)),
                _ => return None,
            })
        };
    }
    match name.rsplit_once('_')? {
        (operation, "u32") => of_type!(operation, u32),
        (operation, "i32") => of_type!(operation, i32),
        (operation, "u16") => of_type!(operation, u16),
        (operation, "i16") => of_type!(operation, i16),
        _ => None,
    }
}

fn bind_bits(name: &str) -> Option<Handler> {
    Some(match name {
        "v_mov_b32" => vector!(|a: u32| a),
        "v_not_b32" => vector!(|a: u32| !a),
        "v_and_b32" => vector!(|a: u32, b: u32| a & b),
        "v_or_b32" => vector!(|a: u32, b: u32| a | b),
        "v_xor_b32" => vector!(|a: u32, b: u32| a ^ b),
        "v_xnor_b32" => vector!(|a: u32, b: u32| !(a ^ b)),
        "v_or3_b32" => vector!(|a: u32, b: u32, c: u32| a | b | c),
        "v_and_or_b32" => vector!(|a: u32, b: u32, c: u32| a & b | c),
        "v_lshl_or_b32" => vector!(|a: u32, b: u32, c: u32| a.wrapping_shl(b) | c),
        "v_lshlrev_b16" => vector!(|count: u16, b: u16| b.wrapping_shl(count.into())),
        "v_lshrrev_b16" => vector!(|count: u16, b: u16| b.wrapping_shr(count.into())),
        "v_ashrrev_i16" => vector!(|count: u16, b: i16| b.wrapping_shr(count.into())),
        "v_lshlrev_b32" => vector!(|count: u32, b: u32| b.wrapping_shl(count)),
        "v_lshrrev_b32" => vector!(|count: u32, b: u32| b.wrapping_shr(count)),
        "v_ashrrev_i32" => vector!(|count: u32, b: i32| b.wrapping_shr(count)),
        "v_lshlrev_b64" => vector!(|count: u32, b: u64| b.wrapping_shl(count)),
        "v_lshrrev_b64" => vector!(|count: u32, b: u64| b.wrapping_shr(count)),
        "v_ashrrev_i64" => vector!(|count: u32, b: i64| b.wrapping_shr(count)),
        "v_bfrev_b32" => vector!(|a: u32| a.reverse_bits()),
        "v_bcnt_u32_b32" => vector!(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        "v_ffbh_u32" => vector!(|a: u32| found(a.leading_zeros(), 32)),
        "v_ffbh_i32" => vector!(|a: i32| found((a ^ a >> 31).leading_zeros(), 32)),
        "v_ffbl_b32" => vector!(|a: u32| found(a.trailing_zeros(), 32)),
        "v_bfe_u32" => {
            vector!(|a: u32, start: u32, width: u32| a.wrapping_shr(start) & low_bits(width))
        }
        "v_bfe_i32" => vector!(|a: i32, start: u32, width: u32| signed_field(a, start, width)),
        "v_bfi_b32" => vector!(|mask: u32, b: u32, c: u32| mask & b | !mask & c),
        "v_bfm_b32" => vector!(|width: u32, start: u32| low_bits(width).wrapping_shl(start)),
        "v_alignbit_b32" => vector!(|a: u32, b: u32, c: u32| (both(a, b) >> (c & 31)) as u32),
        "v_alignbyte_b32" => vector!(|a: u32, b: u32, c: u32| (both(a, b) >> (8 * (c & 3))) as u32),
        "v_perm_b32" => vector!(|a: u32, b: u32, selectors: u32| permuted(both(a, b), selectors)),
        _ => return None,
    })
}
