//! A fix is typed data.

use crate::redaction::redacted;
use serde::{Deserialize, Serialize};
use std::fmt;

use protocol::Edit;
pub use protocol::{Compiler, FlagChange};

/// Ordered, so that a set of fixes gives the same bytes in whatever order it was found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fix {
    Shim(String),
    /// Takes CUDA's header folders off the include variables and flags.
    HideFacade,
    Flags(FlagChange),
    Env {
        name: String,
        value: String,
    },
    Edit(Edit),
    /// A requirement for pip, installed ahead of the toolchain's packages for the steps alone.
    PythonPackage(String),
    Jobs(Jobs),
    /// Translates the files of that name, which hipify skipped.
    Translated(String),
    /// Keeps hipify out of the folders whose path ends so.
    Untranslated(String),
}

impl Fix {
    /// Whether it changes what setup.py does before any compile, so that no trial on one file can
    /// judge it.
    pub fn needs_attempt(&self) -> bool {
        matches!(self, Self::Untranslated(_))
    }

    pub fn changes_files(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Translated(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Jobs {
    Half,
    One,
}

/// What must be true of a compile, beyond its error being gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// Code built with CUDA's thrust compiles, and is wrong.
    NoFacadeHeaders,
}

impl fmt::Display for Fix {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shim(name) => write!(out, "shim {name}"),
            Self::HideFacade => out.write_str("hide the CUDA facade"),
            Self::Env { name, value } => out.write_str(&redacted(&format!("set {name}={value}"))),
            Self::Edit(edit) => write!(out, "edit {}", edit.name),
            Self::PythonPackage(requirement) => write!(out, "install {}", redacted(requirement)),
            Self::Translated(name) => write!(out, "translate {name}"),
            Self::Untranslated(folder) => write!(out, "leave {folder} untranslated"),
            Self::Jobs(Jobs::Half) => out.write_str("half the jobs"),
            Self::Jobs(Jobs::One) => out.write_str("one job at a time"),
            Self::Flags(change) => match &change.name {
                Some(name) => out.write_str(name),
                None => out.write_str(&redacted(&in_words(change))),
            },
        }
    }
}

/// As in `drop -a -b, add -c`.
fn in_words(change: &FlagChange) -> String {
    let dropped = [&change.drop[..], &change.drop_with_value].concat();
    let replaced: Vec<_> = change.replace.keys().cloned().collect();
    let mut clauses = Vec::new();
    for (verb, flags) in [
        ("drop", &dropped),
        ("replace", &replaced),
        ("add", &change.add),
    ] {
        if !flags.is_empty() {
            clauses.push(format!("{verb} {}", flags.join(" ")));
        }
    }
    clauses.join(", ")
}
