//! Plain data, which every other part may use. Nothing here reads, writes or runs anything.

mod check;
mod finding;
mod known_fault;
mod names;
mod recipe;
mod recipe_secrets;
mod report;
mod resolution;
mod secrets;
mod shortfall;
mod situation;
mod stored;
mod target;
mod warning;

pub use check::{Check, Verdict};
pub use finding::{Finding, Sighting};
pub use known_fault::KnownFault;
pub use names::{is_below, is_variable_name, normalized_name, stays_inside};
pub use protocol::{ChosenRoute, Env, Place, Route, Width};
pub use recipe::{ARGS_VARIABLE, ArtifactKind, OwnCheck, Recipe, Suite, takes_args};
pub use report::{
    Artifact, Attempt, InPlace, Objects, Report, SlurmJob, Status, Times, Trial, seconds_since,
};
pub use resolution::Resolution;
pub use secrets::{Secrets, UrlText, Variables, with_secrets_exposed};
pub use shortfall::{Shortfall, ShortfallKind};
pub use situation::Situation;
pub use stored::*;
pub use target::Target;
pub use warning::{NEEDS_PORT, Warning, listed, place_of};

use std::collections::BTreeMap;

/// Contents by relative path.
pub type Files = BTreeMap<String, Vec<u8>>;
