//! Reads the sources of a vector instruction and writes its result, each with its modifiers.

use super::dpp::move_lanes;
use crate::isa::operand::VGPR;
use crate::isa::{Instruction, Part, Rest};
use crate::machine::lanes::{blend, row_of};
use crate::machine::value::{Float, Half, Type, Value};
use crate::machine::wave::{ALL_LANES, LANES, Mode, Row, TEMPORARIES, Wave};

/// The registers that hold a source, ready to be read.
#[derive(Clone, Copy)]
pub struct Source(usize);

impl Wave {
    #[inline(always)]
    pub fn lanewise<A: Value, B: Value, C: Value, R: Value>(
        &mut self,
        instruction: &Instruction,
        operation: impl Fn(A, B, C) -> R,
    ) {
        let (sources, active) = self.sources(instruction, [A::TYPE, B::TYPE, C::TYPE]);
        let a = self.values(sources[0]);
        let b = self.values(sources[1]);
        let c = self.values(sources[2]);
        let mut low = [0; LANES];
        let mut high = [0; LANES];
        for lane in 0..LANES {
            let result = operation(a(lane), b(lane), c(lane)).bits();
            low[lane] = result as u32;
            high[lane] = (result >> 32) as u32;
        }
        match R::TYPE.is_wide() {
            true => self.write_wide(instruction, R::TYPE, &mut low, &mut high, active),
            false => self.write(instruction, R::TYPE, &mut low, active),
        }
    }

    /// A source's value by lane.
    #[inline(always)]
    pub fn values<T: Value>(&self, source: Source) -> impl Fn(usize) -> T + Copy {
        let low = &self.vectors[source.0];
        let high = &self.vectors[source.0 + 1];
        move |lane| T::get(low[lane], high[lane])
    }

    /// Also returns the lanes to write, since DPP may take some out.
    #[inline(always)]
    pub fn sources(&mut self, instruction: &Instruction, types: [Type; 3]) -> ([Source; 3], u64) {
        let mut active = self.exec();
        let first = self.source(instruction, 0, types[0], &mut active);
        let second = self.source(instruction, 1, types[1], &mut active);
        (
            [
                first,
                second,
                self.source(instruction, 2, types[2], &mut active),
            ],
            active,
        )
    }

    #[inline(always)]
    fn source(
        &mut self,
        instruction: &Instruction,
        index: usize,
        of: Type,
        active: &mut u64,
    ) -> Source {
        let operand = instruction.sources[index];
        match of {
            Type::Unused => Source(0),
            _ if !instruction.is_plain || self.mode.flushes_input(of) => {
                self.prepare(instruction, index, of, active)
            }
            _ if operand >= VGPR => Source((operand - VGPR).into()),
            _ => self.broadcast(instruction, index, of),
        }
    }

    /// Gives every lane of the source's temporaries its scalar value.
    fn broadcast(&mut self, instruction: &Instruction, index: usize, of: Type) -> Source {
        let bits = self.scalar_bits(instruction.sources[index], instruction.literal, of);
        let place = TEMPORARIES + 2 * index;
        self.vectors[place] = [bits as u32; LANES];
        if of.is_wide() {
            self.vectors[place + 1] = [(bits >> 32) as u32; LANES];
        }
        Source(place)
    }

    /// Puts the source in its temporaries.
    fn prepare(
        &mut self,
        instruction: &Instruction,
        index: usize,
        of: Type,
        active: &mut u64,
    ) -> Source {
        let operand = instruction.sources[index];
        let place = TEMPORARIES + 2 * index;
        if operand >= VGPR {
            let register = usize::from(operand - VGPR);
            self.vectors[place] = self.vectors[register];
            if of.is_wide() {
                self.vectors[place + 1] = self.vectors[register + 1];
            }
        } else {
            self.broadcast(instruction, index, of);
        }
        if !instruction.is_plain {
            self.modify(instruction, index, of, active);
        }
        if self.mode.flushes_input(of) {
            let [low, high] = self
                .vectors
                .get_disjoint_mut([place, place + 1])
                .expect("two rows");
            flush(of, low, high);
        }
        Source(place)
    }

    fn modify(&mut self, instruction: &Instruction, index: usize, of: Type, active: &mut u64) {
        let modifiers = &instruction.modifiers;
        let exec = self.exec();
        let is_set = |bits: u8| bits >> index & 1 == 1;
        // The sign of a wide value is in its second register.
        let row = &mut self.vectors[TEMPORARIES + 2 * index + usize::from(of.is_wide())];
        if let Some(dpp) = modifiers.dpp.filter(|_| index == 0) {
            *active &= move_lanes(row, dpp, exec);
        }
        if let Some(Some(Part { shift, width })) = modifiers.source_parts.get(index) {
            let (up, down) = (32 - width - shift, 32 - width);
            *row = match is_set(modifiers.sign_extended) {
                true => row_of(|lane| ((row[lane] << up) as i32 >> down) as u32),
                false => row_of(|lane| row[lane] << up >> down),
            };
        }
        let shift = if of.is_short() && is_set(modifiers.high_half) {
            16
        } else {
            0
        };
        let [cleared, flipped] = [modifiers.absolute, modifiers.negated]
            .map(|it| if is_set(it) { of.sign_bit() } else { 0 });
        *row = row_of(|lane| (row[lane] >> shift & !cleared) ^ flipped);
    }

    /// In the usual case the result goes from the host's registers to its row.
    #[inline(always)]
    pub fn write(&mut self, instruction: &Instruction, of: Type, result: &mut Row, active: u64) {
        if active == ALL_LANES && instruction.is_plain && !self.mode.flushes_output(of) {
            self.vectors[usize::from(instruction.destination)] = *result;
        } else {
            self.write_in_part(instruction, of, &mut { *result }, active);
        }
    }

    #[inline(never)]
    fn write_in_part(
        &mut self,
        instruction: &Instruction,
        of: Type,
        result: &mut Row,
        active: u64,
    ) {
        let destination = usize::from(instruction.destination);
        if !instruction.is_plain || self.mode.flushes_output(of) {
            finish(instruction, self.mode, of, result, &mut [0; LANES]);
            let modifiers = &instruction.modifiers;
            match (
                modifiers.result_part,
                modifiers.kept_half.filter(|_| of.is_short()),
            ) {
                (Some(part), _) => place(result, &self.vectors[destination], part, modifiers.rest),
                (None, Some(half)) => place(result, &self.vectors[destination], half, Rest::Kept),
                (None, None) => {}
            }
        }
        blend(&mut self.vectors[destination], result, active);
    }

    pub fn write_wide(
        &mut self,
        instruction: &Instruction,
        of: Type,
        low: &mut Row,
        high: &mut Row,
        active: u64,
    ) {
        finish(instruction, self.mode, of, low, high);
        blend(
            &mut self.vectors[usize::from(instruction.destination)],
            low,
            active,
        );
        blend(
            &mut self.vectors[usize::from(instruction.destination) + 1],
            high,
            active,
        );
    }
}

fn flush(of: Type, low: &mut Row, high: &mut Row) {
    let (sign, exponent) = (of.sign_bit(), of.exponent_bits());
    if of.is_wide() {
        *low = row_of(|lane| {
            if high[lane] & exponent == 0 {
                0
            } else {
                low[lane]
            }
        });
    }
    let top = if of.is_wide() { high } else { low };
    *top = row_of(|lane| {
        if top[lane] & exponent == 0 {
            top[lane] & sign
        } else {
            top[lane]
        }
    });
}

/// Scales, clamps and flushes a float result.
#[inline]
pub fn finish(instruction: &Instruction, mode: Mode, of: Type, low: &mut Row, high: &mut Row) {
    let modifiers = &instruction.modifiers;
    if modifiers.clamps || modifiers.output_scale != 0 {
        // The hardware ignores the scale in IEEE mode, and where it keeps denormals.
        let is_scaled = !mode.is_ieee() && mode.flushes_output(of);
        let scale = if is_scaled {
            [1.0, 2.0, 4.0, 0.5][usize::from(modifiers.output_scale)]
        } else {
            1.0
        };
        let adjusted = |value: f64| match value * scale {
            scaled if !modifiers.clamps || scaled.is_nan() && !mode.clamps_nan_to_zero() => scaled,
            scaled if scaled > 0.0 => scaled.min(1.0),
            _ => 0.0,
        };
        match of {
            Type::F16 => adjust::<Half>(low, high, &adjusted),
            Type::F32 => adjust::<f32>(low, high, &adjusted),
            Type::F64 => adjust::<f64>(low, high, &adjusted),
            _ => {}
        }
    }
    if mode.flushes_output(of) {
        flush(of, low, high);
    }
}

fn adjust<T: Float>(low: &mut Row, high: &mut Row, adjusted: &dyn Fn(f64) -> f64) {
    for (low, high) in low.iter_mut().zip(high) {
        let bits = T::of_double(adjusted(T::get(*low, *high).double())).bits();
        *low = bits as u32;
        *high = (bits >> 32) as u32;
    }
}

/// Moves a result to its part of the register.
fn place(result: &mut Row, before: &Row, Part { shift, width }: Part, rest: Rest) {
    let part = ((1 << width) - 1) << shift;
    *result = match rest {
        Rest::Cleared => row_of(|lane| result[lane] << shift & part),
        Rest::Kept => row_of(|lane| result[lane] << shift & part | before[lane] & !part),
        Rest::SignExtended => {
            row_of(|lane| (((result[lane] << (32 - width)) as i32 >> (32 - width)) as u32) << shift)
        }
    };
}

/// The handler of an instruction whose result in each lane is this function of its sources there.
macro_rules! vector {
    (|$a:ident: $first:ty| $result:expr) => {
        vector!(|$a: $first, _b: (), _c: ()| $result)
    };
    (|$a:ident: $first:ty, $b:ident: $second:ty| $result:expr) => {
        vector!(|$a: $first, $b: $second, _c: ()| $result)
    };
    (|$a:ident: $first:ty, $b:ident: $second:ty, $c:ident: $third:ty| $result:expr) => {
        |wave, instruction, _| {
            wave.lanewise(instruction, |$a: $first, $b: $second, $c: $third| $result)
        }
    };
}
pub(super) use vector;
