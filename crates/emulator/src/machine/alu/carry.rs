//! Vector instructions that read or write a bit for each lane, beside their registers: carries and
//! selections.

use crate::isa::Instruction;
use crate::machine::context::{Context, Handler};
use crate::machine::lanes::{gather, lanes_where, row_of, spread};
use crate::machine::value::{Type, Value};
use crate::machine::wave::Wave;

const TWO_WORDS: [Type; 3] = [Type::Word, Type::Word, Type::Unused];

fn sum<const SUBTRACTS: bool, const REVERSED: bool, const CHAINED: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let (sources, active) = wave.sources(instruction, TWO_WORDS);
    let carries_in = spread(if CHAINED {
        wave.scalar(instruction, 2)
    } else {
        0
    });
    let (mut result, carries) = {
        let a = wave.values::<u32>(sources[usize::from(REVERSED)]);
        let b = wave.values::<u32>(sources[usize::from(!REVERSED)]);
        // A carry is all ones in its lane, which is -1.
        let result = row_of(|lane| match SUBTRACTS {
            true => a(lane).wrapping_sub(b(lane)).wrapping_add(carries_in[lane]),
            false => a(lane).wrapping_add(b(lane)).wrapping_sub(carries_in[lane]),
        });
        let carries = row_of(|lane| match (a(lane), b(lane), result[lane]) {
            (a, b, difference) if SUBTRACTS => !a & b | !(a ^ b) & difference,
            (a, b, sum) => a & b | (a | b) & !sum,
        });
        (result, gather(&carries))
    };
    if instruction.modifiers.clamps {
        let beyond = spread(carries);
        result = row_of(|lane| {
            if SUBTRACTS {
                result[lane] & !beyond[lane]
            } else {
                result[lane] | beyond[lane]
            }
        });
    }
    wave.write(instruction, Type::Word, &mut result, active);
    wave.set(instruction.mask_destination, carries & active);
}

/// The bit for each lane is the 65th of the sum.
fn wide_product_and_sum<const SIGNED: bool>(
    wave: &mut Wave,
    instruction: &Instruction,
    _: &mut Context,
) {
    let (sources, active) = wave.sources(
        instruction,
        [
            Type::Word,
            Type::Word,
            if SIGNED { Type::I64 } else { Type::U64 },
        ],
    );
    let (mut low, mut high, beyond) = {
        let a = wave.values::<u32>(sources[0]);
        let b = wave.values::<u32>(sources[1]);
        let c = wave.values::<u64>(sources[2]);
        let widened = |word: u32| {
            if SIGNED {
                word as i32 as u64
            } else {
                word.into()
            }
        };
        let product = |lane| widened(a(lane)).wrapping_mul(widened(b(lane)));
        let sum = |lane| product(lane).wrapping_add(c(lane));
        let signs_differ = |lane| SIGNED && (product(lane) ^ c(lane)) >> 63 == 1;
        let beyond = lanes_where(|lane| (sum(lane) < c(lane)) != signs_differ(lane));
        (
            row_of(|lane| sum(lane) as u32),
            row_of(|lane| (sum(lane) >> 32) as u32),
            beyond,
        )
    };
    wave.write_wide(instruction, Type::U64, &mut low, &mut high, active);
    wave.set(instruction.mask_destination, beyond & active);
}

fn select(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    let (sources, active) = wave.sources(instruction, TWO_WORDS);
    let chosen = spread(wave.scalar(instruction, 2));
    let mut result = {
        let a = wave.values::<u32>(sources[0]);
        let b = wave.values::<u32>(sources[1]);
        row_of(|lane| b(lane) & chosen[lane] | a(lane) & !chosen[lane])
    };
    wave.write(instruction, Type::Word, &mut result, active);
}

/// `v_div_fixup` has both operands of the division and divides exactly, so nothing need be scaled
/// on the way to it.
fn leave_unscaled<T: Value>(wave: &mut Wave, instruction: &Instruction, _: &mut Context) {
    wave.lanewise(instruction, |value: T, (): (), (): ()| value);
    wave.set(instruction.mask_destination, 0u64);
}

pub fn bind(name: &str) -> Option<Handler> {
    Some(match name {
        "v_add_co_u32" => sum::<false, false, false>,
        "v_sub_co_u32" => sum::<true, false, false>,
        "v_subrev_co_u32" => sum::<true, true, false>,
        "v_addc_co_u32" => sum::<false, false, true>,
        "v_subb_co_u32" => sum::<true, false, true>,
        "v_subbrev_co_u32" => sum::<true, true, true>,
        "v_mad_u64_u32" => wide_product_and_sum::<false>,
        "v_mad_i64_i32" => wide_product_and_sum::<true>,
        "v_cndmask_b32" => select,
        "v_div_scale_f32" => leave_unscaled::<f32>,
        "v_div_scale_f64" => leave_unscaled::<f64>,
        _ => return None,
    })
}
