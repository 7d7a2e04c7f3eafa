//! Loads code objects. Nothing in one is trusted: every offset and count is checked.

mod bundle;
mod elf;
mod kernel;
mod message_pack;
mod module;
mod reader;

pub use kernel::{Argument, Kernel};
pub use module::Module;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// It says what is wrong.
    Corrupt(&'static str),
    /// It names what the emulator lacks.
    Unsupported(String),
}

pub type Result<T> = std::result::Result<T, Refusal>;
