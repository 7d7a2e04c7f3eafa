//! The encoding of gfx9 instructions: words in, fields out. It knows nothing of execution.

mod access;
mod bits;
mod decode;
mod instruction;
mod opcodes;
pub mod operand;

pub use access::{Access, Direction, MemoryPath, Update};
pub use bits::{bit, bits};
pub use decode::decode;
pub use instruction::{Dpp, Encoding, Family, Instruction, Part, Rest};
