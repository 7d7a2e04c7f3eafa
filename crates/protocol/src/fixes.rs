//! The fixes that the launcher carries out. Rules and locks store them, so their keys never change.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A change to dcuforge's copy of the source, in Python's regular expressions.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub name: String,
    pub files: String,
    pub find: String,
    pub replace: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "kebab-case")]
pub struct FlagChange {
    /// For people, where the flags are too many to show.
    pub name: Option<String>,
    pub compiler: Compiler,
    /// Whether `add` goes to links, not to compiles.
    pub link: bool,
    /// `${rocm}` stands for the toolchain's root. A flag with `${targets}` or `${libstdc++}` is
    /// repeated for each.
    pub add: Vec<String>,
    /// Python regular expressions for whole arguments.
    pub drop: Vec<String>,
    /// The same, for flags whose value is the next argument.
    pub drop_with_value: Vec<String>,
    /// The same, each with what takes the argument's place.
    pub replace: BTreeMap<String, String>,
    /// Whether `add` goes before the compile's own flags, which then win.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub first: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compiler {
    #[default]
    All,
    Hip,
    Host,
}
