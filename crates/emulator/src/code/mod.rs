//! Loads a code object into memory, as a card's runtime does.

mod error;
mod image;
mod kernel;
mod module;
mod target;

pub use error::LoadError;
pub use kernel::{Argument, Kernel};
pub use module::Module;
