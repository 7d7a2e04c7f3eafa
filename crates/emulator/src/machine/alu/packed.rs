//! Instructions on two halves in a register: packed arithmetic, mixed precision and dot products.

use super::float::{extreme, fused_halves, unfused};
use super::operands::finish;
use crate::isa::Instruction;
use crate::isa::operand::VGPR;
use crate::machine::context::{Context, Handler};
use crate::machine::lanes::{blend, row_of};
use crate::machine::value::{Float, Half, Type, Value};
use crate::machine::wave::{LANES, Row, Wave};

/// A source as its register or constant has it. These instructions give the modifiers meanings of
/// their own.
fn whole(wave: &Wave, instruction: &Instruction, index: usize, of: Type) -> Row {
    match instruction.sources[index] {
        register @ VGPR.. => *wave.row(register),
        scalar => [wave.scalar_bits(scalar, instruction.literal, of) as u32; LANES],
    }
}

/// The half of a source that goes into the lower or the upper result.
fn half(wave: &Wave, instruction: &Instruction, index: usize, is_upper: bool, of: Type) -> Row {
    let modifiers = &instruction.modifiers;
    let (high, negated) = match is_upper {
        true => (modifiers.upper_high_half, modifiers.upper_negated),
        false => (modifiers.high_half, modifiers.negated),
    };
    let shift = 16 * (high >> index & 1);
    let sign = u32::from(negated >> index & 1) << 15;
    let row = whole(wave, instruction, index, of);
    let halves = row_of(|lane| row[lane] >> shift & 0xFFFF ^ sign);
    if wave.mode.flushes_input(of) {
        row_of(|lane| Half(halves[lane] as u16).flushed().0.into())
    } else {
        halves
    }
}

fn write(wave: &mut Wave, instruction: &Instruction, result: &Row) {
    let active = wave.exec();
    blend(
        &mut wave.vectors[usize::from(instruction.destination)],
        result,
        active,
    );
}

#[inline(always)]
fn packed<T: Value>(wave: &mut Wave, instruction: &Instruction, operation: impl Fn(T, T, T) -> T) {
    let mut result = [0; LANES];
    for is_upper in [true, false] {
        let [a, b, c] = [0, 1, 2].map(|index| half(wave, instruction, index, is_upper, T::TYPE));
        let value = |row: &Row, lane: usize| T::get(row[lane], 0);
        let mut halves = row_of(|lane| {
            operation(value(&a, lane), value(&b, lane), value(&c, lane)).bits() as u32
        });
        finish(
            instruction,
            wave.mode,
            T::TYPE,
            &mut halves,
            &mut [0; LANES],
        );
        result = row_of(|lane| result[lane] << 16 | halves[lane]);
    }
    write(wave, instruction, &result);
}

fn packed_extreme<const GREATER: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let is_ieee = wave.mode.is_ieee();
    packed(wave, instruction, |a: Half, b, _| {
        extreme::<Half, GREATER>(a, b, is_ieee)
    });
}

/// Here the upper result's modifiers say which sources are halves, and which are taken without
/// their sign.
fn mixed_source(wave: &Wave, instruction: &Instruction, index: usize) -> Row {
    let modifiers = &instruction.modifiers;
    let is_set = |bits: u8| bits >> index & 1 == 1;
    let of = if is_set(modifiers.upper_high_half) {
        Type::F16
    } else {
        Type::F32
    };
    let row = whole(wave, instruction, index, of);
    let shift = if is_set(modifiers.high_half) { 16 } else { 0 };
    let flushes = wave.mode.flushes_input(of);
    let float = |word: u32| match (of, Half((word >> shift) as u16), f32::from_bits(word)) {
        (Type::F16, half, _) => if flushes { half.flushed() } else { half }.float(),
        (_, _, float) => {
            if flushes {
                float.flushed()
            } else {
                float
            }
        }
    };
    let [cleared, flipped] =
        [modifiers.upper_negated, modifiers.negated].map(|it| u32::from(is_set(it)) << 31);
    row_of(|lane| (float(row[lane]).to_bits() & !cleared) ^ flipped)
}

/// `half_shift` is where a result of 16 bits goes. None stands for a whole float.
fn mixed(
    wave: &mut Wave,
    instruction: &Instruction,
    operation: fn(f32, f32, f32) -> f32,
    half_shift: Option<u32>,
) {
    let [a, b, c] = [0, 1, 2].map(|index| mixed_source(wave, instruction, index));
    let float = |lane: usize| {
        operation(
            f32::from_bits(a[lane]),
            f32::from_bits(b[lane]),
            f32::from_bits(c[lane]),
        )
    };
    let (of, mut result) = match half_shift {
        Some(_) => (
            Type::F16,
            row_of(|lane| Half::nearest(float(lane)).0.into()),
        ),
        None => (Type::F32, row_of(|lane| float(lane).to_bits())),
    };
    finish(instruction, wave.mode, of, &mut result, &mut [0; LANES]);
    if let Some(shift) = half_shift {
        let before = &wave.vectors[usize::from(instruction.destination)];
        result = row_of(|lane| before[lane] & !(0xFFFF << shift) | result[lane] << shift);
    }
    write(wave, instruction, &result);
}

/// Of the parts of `WIDTH` bits in two words.
fn integer_dot<const WIDTH: u32, const SIGNED: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let source = |index| match WIDTH == 16 && index < 2 {
        true => {
            let [low, high] =
                [false, true].map(|is_upper| half(wave, instruction, index, is_upper, Type::Short));
            row_of(|lane| high[lane] << 16 | low[lane])
        }
        false => whole(wave, instruction, index, Type::Word),
    };
    let [a, b, c] = [0, 1, 2].map(source);
    let top = |word: u32, width: u32| {
        let extended = if SIGNED {
            i64::from(word as i32)
        } else {
            i64::from(word)
        };
        extended >> (32 - width)
    };
    let (least, most) = if SIGNED {
        (i32::MIN.into(), i32::MAX.into())
    } else {
        (0, u32::MAX.into())
    };
    let result = row_of(|lane| {
        let product = |part: u32| {
            top(a[lane] << (part * WIDTH), WIDTH) * top(b[lane] << (part * WIDTH), WIDTH)
        };
        let sum = (0..32 / WIDTH).map(product).sum::<i64>() + top(c[lane], 32);
        (if instruction.modifiers.clamps {
            sum.clamp(least, most)
        } else {
            sum
        }) as u32
    });
    write(wave, instruction, &result);
}

/// Its float has no denormals, whatever the mode.
fn half_dot(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let halves = |is_upper| [0, 1].map(|index| half(wave, instruction, index, is_upper, Type::F16));
    let low = halves(false);
    let high = halves(true);
    let added = whole(wave, instruction, 2, Type::F32);
    let product = |rows: &[Row; 2], lane: usize| {
        rows.iter()
            .map(|row| Half(row[lane] as u16).double())
            .product::<f64>()
    };
    let sign = u32::from(instruction.modifiers.negated >> 2) << 31;
    let mut result = row_of(|lane| {
        let added = f32::from_bits(added[lane] ^ sign).flushed();
        ((product(&low, lane) + product(&high, lane) + added.double()) as f32)
            .flushed()
            .to_bits()
    });
    finish(
        instruction,
        wave.mode,
        Type::F32,
        &mut result,
        &mut [0; LANES],
    );
    write(wave, instruction, &result);
}

pub fn bind(name: &str, clamps: bool) -> Option<Handler> {
    macro_rules! halves {
        ($type:ty, $operation:expr) => {
            |wave, instruction, _| packed::<$type>(wave, instruction, $operation)
        };
    }
    Some(match (name, clamps) {
        ("v_pk_add_f16", _) => halves!(Half, |a, b, _| Half::nearest(a.float() + b.float())),
        ("v_pk_mul_f16", _) => halves!(Half, |a, b, _| Half::nearest(a.float() * b.float())),
        ("v_pk_fma_f16", _) => halves!(Half, fused_halves),
        ("v_pk_min_f16", _) => packed_extreme::<false>,
        ("v_pk_max_f16", _) => packed_extreme::<true>,
        ("v_pk_add_u16" | "v_pk_add_i16", false) => halves!(u16, |a, b, _| a.wrapping_add(b)),
        ("v_pk_sub_u16" | "v_pk_sub_i16", false) => halves!(u16, |a, b, _| a.wrapping_sub(b)),
        ("v_pk_mad_u16" | "v_pk_mad_i16", false) => {
            halves!(u16, |a, b, c| a.wrapping_mul(b).wrapping_add(c))
        }
        ("v_pk_mul_lo_u16", false) => halves!(u16, |a, b, _| a.wrapping_mul(b)),
        ("v_pk_add_u16", true) => halves!(u16, |a, b, _| a.saturating_add(b)),
        ("v_pk_add_i16", true) => halves!(i16, |a, b, _| a.saturating_add(b)),
        ("v_pk_sub_u16", true) => halves!(u16, |a, b, _| a.saturating_sub(b)),
        ("v_pk_sub_i16", true) => halves!(i16, |a, b, _| a.saturating_sub(b)),
        ("v_pk_min_u16", _) => halves!(u16, |a, b, _| a.min(b)),
        ("v_pk_max_u16", _) => halves!(u16, |a, b, _| a.max(b)),
        ("v_pk_min_i16", _) => halves!(i16, |a, b, _| a.min(b)),
        ("v_pk_max_i16", _) => halves!(i16, |a, b, _| a.max(b)),
        ("v_pk_lshlrev_b16", _) => halves!(u16, |count, b, _| b.wrapping_shl(count.into())),
        ("v_pk_lshrrev_b16", _) => halves!(u16, |count, b, _| b.wrapping_shr(count.into())),
        ("v_pk_ashrrev_i16", _) => halves!(i16, |count, b, _| b.wrapping_shr(count as u32)),
        ("v_fma_mix_f32", _) => |wave, instruction, _| mixed(wave, instruction, f32::mul_add, None),
        ("v_fma_mixlo_f16", _) => {
            |wave, instruction, _| mixed(wave, instruction, f32::mul_add, Some(0))
        }
        ("v_fma_mixhi_f16", _) => {
            |wave, instruction, _| mixed(wave, instruction, f32::mul_add, Some(16))
        }
        ("v_mad_mix_f32", _) => |wave, instruction, _| mixed(wave, instruction, unfused, None),
        ("v_mad_mixlo_f16", _) => |wave, instruction, _| mixed(wave, instruction, unfused, Some(0)),
        ("v_mad_mixhi_f16", _) => {
            |wave, instruction, _| mixed(wave, instruction, unfused, Some(16))
        }
        ("v_dot2_f32_f16", _) => half_dot,
        ("v_dot2_i32_i16", _) => integer_dot::<16, true>,
        ("v_dot2_u32_u16", _) => integer_dot::<16, false>,
        ("v_dot4_i32_i8", _) => integer_dot::<8, true>,
        ("v_dot4_u32_u8", _) => integer_dot::<8, false>,
        ("v_dot8_i32_i4", _) => integer_dot::<4, true>,
        ("v_dot8_u32_u4", _) => integer_dot::<4, false>,
        _ => return None,
    })
}
