//! The IR stage, on what clang makes of tiny sources.

mod arithmetic;
mod compiler;
mod lockstep;
mod modules;
mod threads;
