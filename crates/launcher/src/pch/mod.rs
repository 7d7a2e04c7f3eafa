//! Precompiled headers: which a compile can use, and how they are made and shared.

mod bitstream;
mod fill;
mod flags;
mod headers;
mod pass;
mod preamble;
mod pybind;
mod survey;

pub use fill::fill;
pub use headers::make_ready;
pub use pass::{Context, Pass, header_behind, passes_of};
