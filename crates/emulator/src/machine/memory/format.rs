//! Loads that convert a buffer's elements as its descriptor says. `tex1Dfetch` is one.

use super::buffer::Buffer;
use super::transfer::Transfer;
use crate::isa::{Access, Instruction, bits};
use crate::machine::context::Context;
use crate::machine::lanes::{blend, row_of};
use crate::machine::value::{Half, Value};
use crate::machine::wave::{LANES, TEMPORARIES, Wave};

/// What a result is taken from, if not from a channel.
const CONSTANT_ONE: u32 = 1;
const FIRST_CHANNEL: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Number {
    /// An integer that reads as a float from 0 or -1 to 1.
    Normalised,
    Integer,
    Float,
}

struct Format {
    channels: usize,
    /// Of each channel.
    bytes: u8,
    number: Number,
    is_signed: bool,
}

impl Format {
    /// From a descriptor's last word. None for the packed and scaled formats, which only graphics
    /// uses.
    fn of(word: u32) -> Option<Self> {
        let (channels, bytes) = match bits(word, 18, 15) {
            1 => (1, 1),
            2 => (1, 2),
            3 => (2, 1),
            4 => (1, 4),
            5 => (2, 2),
            10 => (4, 1),
            11 => (2, 4),
            12 => (4, 2),
            14 => (4, 4),
            _ => return None,
        };
        let (number, is_signed) = match bits(word, 14, 12) {
            0 if bytes < 4 => (Number::Normalised, false),
            1 if bytes < 4 => (Number::Normalised, true),
            4 => (Number::Integer, false),
            5 => (Number::Integer, true),
            7 if bytes > 1 => (Number::Float, false),
            _ => return None,
        };
        Some(Self {
            channels,
            bytes,
            number,
            is_signed,
        })
    }

    fn converted(&self, channel: u32) -> u32 {
        match self.number {
            Number::Normalised => {
                let largest = (1 << (8 * self.bytes - u8::from(self.is_signed))) - 1;
                (channel as i32 as f32 / largest as f32).max(-1.0).to_bits()
            }
            Number::Float if self.bytes == 2 => Half::get(channel, 0).float().to_bits(),
            _ => channel,
        }
    }

    fn one(&self) -> u32 {
        if self.number == Number::Integer {
            1
        } else {
            1f32.to_bits()
        }
    }
}

pub fn load<const RESULTS: usize>(
    wave: &mut Wave,
    instruction: &Instruction,
    context: &mut Context,
) {
    let word = wave.scalars[usize::from(instruction.access.descriptor) + 3];
    let Some(format) = Format::of(word) else {
        return context.lacks(wave, format!("the buffer format {:#x}", bits(word, 18, 12)));
    };
    let buffer = Buffer::of(wave, instruction);
    let access = Access {
        bytes: format.bytes,
        is_signed: format.is_signed,
        ..instruction.access
    };
    for channel in 0..format.channels {
        let transfer = Transfer {
            access,
            destination: TEMPORARIES + channel,
            ..Transfer::of(instruction)
        };
        buffer.reach(
            wave,
            context,
            &transfer,
            channel as u32 * u32::from(format.bytes),
        );
    }
    for result in 0..RESULTS {
        let selector = word >> (3 * result) & 7;
        let row = match selector
            .checked_sub(FIRST_CHANNEL)
            .map(|channel| channel as usize)
        {
            Some(channel) if channel < format.channels => {
                row_of(|lane| format.converted(wave.vectors[TEMPORARIES + channel][lane]))
            }
            _ if selector == CONSTANT_ONE => [format.one(); LANES],
            _ => [0; LANES],
        };
        let active = wave.exec();
        blend(
            &mut wave.vectors[usize::from(instruction.destination) + result],
            &row,
            active,
        );
    }
}
