//! What it takes to compile CUDA as CUDA, but for the headers. It runs no program.

pub mod ir;
pub mod nvcc;
mod stop;
pub mod tokens;
pub mod width;

pub use stop::{LEAD, Location, Stop};
