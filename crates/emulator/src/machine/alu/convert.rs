//! Vector conversions. Rust's `as` saturates, and takes NaN to 0, as the card does.

use super::operands::vector;
use super::rounding::{TOWARDS_ZERO, directed};
use crate::machine::context::Handler;
use crate::machine::value::{Float, Half};

fn packed(low: u16, high: u16) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}

fn truncated(value: f32) -> u16 {
    directed::<Half>(value.into(), TOWARDS_ZERO).0
}

fn saturated(value: i32) -> u16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as u16
}

fn signed_norm(value: f64) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f64) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}

fn with_byte(word: u32, place: u32, value: f32) -> u32 {
    let shift = 8 * (place & 3);
    word & !(0xFF << shift) | u32::from(value.round_ties_even() as u8) << shift
}

pub fn bind(name: &str) -> Option<Handler> {
    Some(match name {
        "v_cvt_f32_i32" => vector!(|a: i32| a as f32),
        "v_cvt_f32_u32" => vector!(|a: u32| a as f32),
        "v_cvt_f64_i32" => vector!(|a: i32| f64::from(a)),
        "v_cvt_f64_u32" => vector!(|a: u32| f64::from(a)),
        "v_cvt_f16_i16" => vector!(|a: i16| Half::nearest(a.into())),
        "v_cvt_f16_u16" => vector!(|a: u16| Half::nearest(a.into())),
        "v_cvt_i32_f32" => vector!(|a: f32| a as i32),
        "v_cvt_u32_f32" => vector!(|a: f32| a as u32),
        "v_cvt_i32_f64" => vector!(|a: f64| a as i32),
        "v_cvt_u32_f64" => vector!(|a: f64| a as u32),
        "v_cvt_i16_f16" => vector!(|a: Half| a.float() as i16),
        "v_cvt_u16_f16" => vector!(|a: Half| a.float() as u16),
        "v_cvt_flr_i32_f32" => vector!(|a: f32| a.floor() as i32),
        "v_cvt_rpi_i32_f32" => vector!(|a: f32| (a.double() + 0.5).floor() as i32),
        "v_cvt_f16_f32" => vector!(|a: f32| Half::nearest(a)),
        "v_cvt_f32_f16" => vector!(|a: Half| a.float()),
        "v_cvt_f32_f64" => vector!(|a: f64| a as f32),
        "v_cvt_f64_f32" => vector!(|a: f32| a.double()),
        "v_cvt_f32_ubyte0" => vector!(|a: u32| f32::from(a as u8)),
        "v_cvt_f32_ubyte1" => vector!(|a: u32| f32::from((a >> 8) as u8)),
        "v_cvt_f32_ubyte2" => vector!(|a: u32| f32::from((a >> 16) as u8)),
        "v_cvt_f32_ubyte3" => vector!(|a: u32| f32::from((a >> 24) as u8)),
        "v_cvt_off_f32_i4" => vector!(|a: i32| (a << 28 >> 28) as f32 / 16.0),
        "v_cvt_norm_i16_f16" => vector!(|a: Half| signed_norm(a.double())),
        "v_cvt_norm_u16_f16" => vector!(|a: Half| unsigned_norm(a.double())),
        "v_cvt_pk_u8_f32" => vector!(|a: f32, place: u32, word: u32| with_byte(word, place, a)),
        "v_cvt_pk_u16_u32" => {
            vector!(|a: u32, b: u32| packed(a.min(0xFFFF) as u16, b.min(0xFFFF) as u16))
        }
        "v_cvt_pk_i16_i32" => vector!(|a: i32, b: i32| packed(saturated(a), saturated(b))),
        "v_cvt_pkrtz_f16_f32" => vector!(|a: f32, b: f32| packed(truncated(a), truncated(b))),
        "v_cvt_pknorm_i16_f32" => {
            vector!(|a: f32, b: f32| packed(signed_norm(a.double()), signed_norm(b.double())))
        }
        "v_cvt_pknorm_u16_f32" => {
            vector!(|a: f32, b: f32| packed(unsigned_norm(a.double()), unsigned_norm(b.double())))
        }
        "v_cvt_pknorm_i16_f16" => {
            vector!(|a: Half, b: Half| packed(signed_norm(a.double()), signed_norm(b.double())))
        }
        "v_cvt_pknorm_u16_f16" => {
            vector!(|a: Half, b: Half| packed(unsigned_norm(a.double()), unsigned_norm(b.double())))
        }
        "v_pack_b32_f16" => vector!(|a: Half, b: Half| packed(a.0, b.0)),
        _ => return None,
    })
}
