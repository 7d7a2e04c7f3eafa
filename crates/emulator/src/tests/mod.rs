//! Runs kernels that LLVM assembles. Expected values are worked out from the Vega 7 nm manual and
//! IEEE 754.

mod arithmetic;
mod census;
mod cross_lane;
mod decoding;
mod loading;
mod memory;
mod support;
mod waiting;
