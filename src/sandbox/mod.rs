//! Where a build runs. Callers ask a sandbox what it can do, never which engine it is.

mod apptainer;
mod connect;
mod docker;
mod engine;
mod folder;
mod host;
mod layout;
mod needs;
mod registry;
mod running;

pub use connect::first_working;
pub use engine::{Engine, EngineName, Image, ImageFormat, Images};
pub use layout::{SHARED_MEMORY_FOLDER, TEMPORARY_FOLDERS};
pub use needs::{Changes, Mount, Needs, Paths, Visit};
pub use running::{Command, Sandbox};
