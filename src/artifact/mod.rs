//! Wheels, archives and the GPU code in them: reading, judging, packing, comparing, indexing.

mod archive;
mod audit;
mod compare;
mod device_code;
mod fitness;
mod inspect;
mod inspection;
mod kernel;
mod library;
mod listing;
mod mapped;
mod modules;
mod processor;
mod rocblas;
mod sbom;
#[cfg(test)]
mod tests;
mod wheel;

pub use archive::{Archive, ENDING as ARCHIVE_ENDING};
pub use audit::{CUDA_LAUNCH_BOUND, gpu_code};
pub use compare::{Difference, differences};
pub use fitness::{Platform, fitness, misfits};
pub use inspect::{inspect, inspect_tree};
pub use inspection::Inspection;
pub use kernel::{Kernel, demangled};
pub use library::Library;
pub use modules::as_installed;
pub use processor::runs_on;
pub use rocblas::{KernelLibrary, Kernels};
pub use wheel::Wheel;
