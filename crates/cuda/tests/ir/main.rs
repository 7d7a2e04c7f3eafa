//! The IR stage, on what clang makes of tiny sources.

mod arithmetic;
mod compiler;
mod modules;
mod threads;
