//! The requirements that are not built.

use super::claims::Claims;
use crate::model::UrlText;
use serde::Serialize;
use std::collections::HashSet;
use std::hash::Hash;
use std::path::PathBuf;

/// The lists hold the lines as they were written, without logins.
#[derive(Default, Serialize)]
pub struct Others {
    pub cuda_only: Vec<String>,
    pub from_toolchain: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub from_vendor: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub for_conda: Vec<String>,
    pub for_pip: Vec<String>,
    /// Where the pins do not suit the toolchain, or each other.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub claims: Claims,
    #[serde(skip)]
    pub to_install: ToInstall,
}

/// What `install` does with them.
#[derive(Default)]
pub struct ToInstall {
    /// For pip, in any folder.
    pub lines: Vec<UrlText>,
    pub constraints: Vec<UrlText>,
    /// These are checked before they are installed.
    pub wheels: Vec<PathBuf>,
    /// The names of those that must come from the toolchain's maker.
    pub expected: Vec<String>,
}

fn add_new<T: Clone + Eq + Hash>(list: &mut Vec<T>, more: Vec<T>) {
    let mut seen: HashSet<_> = list.iter().cloned().collect();
    for item in more {
        if seen.insert(item.clone()) {
            list.push(item);
        }
    }
}

impl Others {
    pub fn take_in(&mut self, more: Self) {
        add_new(&mut self.cuda_only, more.cuda_only);
        add_new(&mut self.from_toolchain, more.from_toolchain);
        add_new(&mut self.from_vendor, more.from_vendor);
        add_new(&mut self.for_conda, more.for_conda);
        add_new(&mut self.for_pip, more.for_pip);
        add_new(&mut self.warnings, more.warnings);
        let (own, others) = (&mut self.to_install, more.to_install);
        add_new(&mut own.expected, others.expected);
        add_new(&mut own.lines, others.lines);
        add_new(&mut own.constraints, others.constraints);
    }
}
