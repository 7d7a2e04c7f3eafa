//! What dcuforge and its launcher tell each other, as JSON. These are plain types, with no I/O.

mod fixes;
mod history;
mod plan;

pub use fixes::{Compiler, Edit, FlagChange};
pub use history::{Histories, History};
pub use plan::{CudaLayer, Plan, Target};

pub type Env = std::collections::BTreeMap<String, String>;

/// The launcher's place below a sandbox's root. It finds the root by that.
pub const LAUNCHER: &str = "runtime/dcuforge-launcher";
