//! Operands are numbered as in the encodings: scalar registers, constants, vector registers.

pub const VCC: u16 = 106;
pub const M0: u16 = 124;
pub const EXEC: u16 = 126;
/// The constant 0.
pub const ZERO: u16 = 128;
pub const LITERAL: u16 = 255;
pub const VGPR: u16 = 256;
