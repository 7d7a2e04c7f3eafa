//! Executes the instructions of one wavefront.

mod alu;
mod context;
mod dispatch;
mod interpreter;
pub mod lanes;
mod lds;
mod memory;
mod polls;
mod program;
mod shadow;
pub mod value;
pub mod wave;

pub use context::{BlockState, Context};
pub use dispatch::{Dispatch, Outcome};
pub use interpreter::{SLICE, run_slice};
pub use polls::Findings;
pub use program::Program;
#[cfg(test)]
pub use program::handler_of;
