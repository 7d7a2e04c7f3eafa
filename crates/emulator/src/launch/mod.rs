//! Runs a kernel's grid to its end.

mod arguments;
mod counters;
mod device;
mod hostcall;
mod job;
mod printf;
mod request;
mod worker;
mod workgroup;

pub use device::Device;
pub use request::{Arguments, Launch};
