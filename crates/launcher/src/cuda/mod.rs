//! Brings the CUDA layer into a compile. Its translator is `cuda_port`, in Python.

mod porting;
mod source_copy;
mod translator;

pub use porting::{Porting, one_call_per_source};
pub use source_copy::SourceCopy;
pub use translator::{hipified_from, pristine};
