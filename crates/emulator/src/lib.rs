//! An emulated gfx906: the part of the stand-in for libamdhip64 that knows nothing of HIP's headers.
//!
//! build.rs compiles this with the standard library alone, and dcuforge carries the object. Inside a toolchain it is
//! linked with hip/, which calls api.rs. docs/internals/architecture.md has the whole picture.

mod alu;
mod api;
mod code;
mod isa;
mod lanes;
mod launch;
mod memory;
mod report;
mod settings;
mod value;
mod wave;

#[cfg(test)]
mod tests;
