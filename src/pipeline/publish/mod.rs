//! The last stage: puts a checked artifact, and the files of `--emit`, in the user's folder.

mod files;
mod inplace;
mod lock;
mod results;

pub use files::{Staged, publish, stage_files};
pub use inplace::{checkout_of, copy_in_place};
pub use lock::lock_of;
pub use results::{ResultCache, StoredResult};
