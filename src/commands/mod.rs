//! The commands that use a toolchain and do not build: `fetch`, `run`, `shell` and `test`. Each is
//! put together from the pipeline's stages.

mod fetch;
mod run;
mod shell;
mod test;
mod user_folders;

pub use fetch::{Fetched, fetch};
pub use run::{Program, RunOutcome, UserCommand, devices_for_run, run_command, run_program};
pub use shell::shell;
pub use test::{TestOptions, test};
pub use user_folders::Access;
