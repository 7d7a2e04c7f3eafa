//! What was found in a wheel, an archive or a binary.

use super::library::Library;
use super::modules::Modules;
use super::rocblas::KernelLibrary;
use crate::error::{Error, Result};
use crate::model::{Lock, normalized_name};
use serde::Serialize;
use std::path::Path;

#[derive(Default, Serialize)]
pub struct Inspection {
    pub libraries: Vec<Library>,
    pub problems: Vec<Problem>,
    /// A wheel's tags, as in `cp38-cp38-linux_x86_64`.
    pub tags: Vec<String>,
    /// rocBLAS's kernels, where an archive holds them. Their folder is given from the archive's
    /// top.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rocblas: Option<KernelLibrary>,
    #[serde(skip)]
    pub is_archive: bool,
    /// The names in an archive's bin/.
    #[serde(skip)]
    pub programs: Vec<String>,
    #[serde(skip)]
    pub modules: Modules,
    #[serde(skip)]
    pub metadata: Option<Vec<u8>>,
    #[serde(skip)]
    pub(super) lock: Option<Vec<u8>>,
}

#[derive(Serialize)]
pub struct Problem {
    pub kind: &'static str,
    /// The library; None for the file as a whole.
    pub path: Option<String>,
    pub message: String,
}

impl std::fmt::Display for Problem {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{path}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl Inspection {
    /// A field of a wheel's METADATA.
    pub fn field(&self, name: &str) -> Option<String> {
        self.fields(name).into_iter().next()
    }

    pub fn fields(&self, name: &str) -> Vec<String> {
        header_values(self.metadata.as_deref().unwrap_or_default(), name)
    }

    /// For a command that needs the lock of the file at `path`.
    pub fn own_lock(&self, path: &Path) -> Result<Lock> {
        self.lock()?.ok_or_else(|| {
            Error::usage(format!(
                "{} has no lock: dcuforge did not build it",
                path.display()
            ))
            .hint("`dcuforge inspect` reads any wheel.")
        })
    }

    /// Safe as part of a file's name.
    pub fn package_name(&self) -> String {
        normalized_name(&self.field("Name").unwrap_or_default()).replace('/', "-")
    }

    pub fn is_compile_only(&self) -> bool {
        self.field("Version")
            .is_some_and(|version| version.contains("compileonly"))
    }

    pub fn lock(&self) -> Result<Option<Lock>> {
        self.lock.as_deref().map(Lock::parse).transpose()
    }
}

pub(super) fn header_values(file: &[u8], name: &str) -> Vec<String> {
    let text = String::from_utf8_lossy(file);
    let fields = text
        .lines()
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split_once(':'));
    fields
        .filter(|(field, _)| field.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.trim().into())
        .collect()
}
