//! Carries a plan out: finds the cells that are unchanged, and builds the others. Every command
//! that builds comes here.

mod collisions;
mod commands;
mod kept;
mod keys;
mod local;
mod plan;
mod rebuild;
mod record;
mod setup;
mod state;
mod watcher;

pub use kept::Action;
pub use plan::{Axes, Cell, Exclusion, Plan};
pub use rebuild::Comparison;
pub use record::{Record, Slot, lines_before};
pub use setup::{Setup, Site};
pub use state::Runner;
pub use watcher::{OfCell, Watcher};
