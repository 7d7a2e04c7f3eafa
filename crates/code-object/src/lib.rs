//! Reads AMDGPU code objects, their metadata, and clang's offload bundles, for `inspect` and the
//! emulator alike. Nothing in a file is trusted: every offset, count and size is checked.

mod bundle;
mod compressed;
mod cursor;
mod elf;
mod error;
mod metadata;
mod target;
mod value;

pub use bundle::{Bundle, Entry, bundles_in, is_bundle};
pub use elf::{Elf, Relocation, RelocationValue, Segment, Symbol, is_code_object};
pub use error::{Error, Result};
pub use metadata::{Fields, Metadata};
pub use target::{processor_of, target_of};
