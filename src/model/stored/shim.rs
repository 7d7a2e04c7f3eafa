//! A shim as it reaches a compile: headers that go ahead of the toolchain's own.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct Shim {
    /// Names in the overlay that lead into the toolchain, whose root is `${rocm}`.
    pub links: BTreeMap<String, String>,
    /// A header that every C++ and HIP compile reads first.
    pub force_include: Option<String>,
    /// Whether it goes ahead of the -I folders too.
    pub first: bool,
    pub hides_facade: bool,
    /// Whether it needs DCUFORGE_LANES.
    pub takes_lanes: bool,
    pub requires: Vec<String>,
    /// What the shim's `include` folder holds.
    pub headers: BTreeMap<String, String>,
}
