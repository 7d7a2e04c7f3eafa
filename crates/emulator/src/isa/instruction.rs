//! A decoded instruction.

use super::access::{Access, MemoryPath};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Sop2,
    Sopk,
    Sop1,
    Sopc,
    Sopp,
    Smem,
    Vop2,
    Vop1,
    Vopc,
    Vop3,
    Vop3p,
    Ds,
    Flat,
    Mubuf,
    /// Images, exports, and words that are no instruction.
    Other,
}

/// The processors whose code runs. They share gfx906's encodings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Its mixed-precision instructions round twice, and it lacks those for deep learning.
    Gfx900,
    Gfx906,
}

/// A byte or a word of a register.
#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub shift: u8,
    pub width: u8,
}

/// What becomes of the rest of a register when a part of it is written.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Rest {
    #[default]
    Cleared,
    SignExtended,
    Kept,
}

/// Data-parallel primitives: the first source comes from another lane.
#[derive(Clone, Copy, PartialEq)]
pub struct Dpp {
    pub control: u16,
    /// The lanes of the rows and banks that are enabled.
    pub lanes: u64,
    /// Whether a lane with no source reads 0. Otherwise it is disabled.
    pub reads_zero: bool,
}

/// A field that is a `u8` has a bit for each source.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Modifiers {
    pub absolute: u8,
    pub negated: u8,
    pub high_half: u8,
    /// These two are of the upper result of a packed instruction.
    pub upper_negated: u8,
    pub upper_high_half: u8,
    pub sign_extended: u8,
    pub source_parts: [Option<Part>; 2],
    pub dpp: Option<Dpp>,
    pub clamps: bool,
    pub output_scale: u8,
    pub result_part: Option<Part>,
    pub rest: Rest,
    /// The half that a 16-bit result goes to, where the other one is kept.
    pub kept_half: Option<Part>,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub mnemonic: &'static str,
    pub encoding: Encoding,
    pub opcode: u16,
    pub bytes: u8,
    pub sources: [u16; 3],
    /// Counted from the first register of its kind.
    pub destination: u16,
    /// Where a vector instruction puts a bit for each lane.
    pub mask_destination: u16,
    pub literal: u32,
    pub offset: i32,
    /// Whether it has none, which is the quick case.
    pub is_plain: bool,
    pub modifiers: Modifiers,
    pub access: Access,
    /// None unless it moves data in a way that `access` can describe.
    pub path: Option<MemoryPath>,
}

impl Instruction {
    /// Whether it has a mnemonic.
    pub fn is_known(&self) -> bool {
        !self.mnemonic.is_empty()
    }

    pub fn is_vector_arithmetic(&self) -> bool {
        matches!(
            self.encoding,
            Encoding::Vop2 | Encoding::Vop1 | Encoding::Vopc | Encoding::Vop3 | Encoding::Vop3p
        )
    }
}
