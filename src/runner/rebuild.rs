//! Builds the plan of an artifact's lock, and compares the result with that artifact.

use super::Runner;
use crate::artifact::{self, Difference};
use crate::error::{Class, Error, Result};
use crate::model::{Lock, Report};
use crate::source::is_as_we_packed_it;
use crate::system::delivery::{Owner, deliver};
use crate::system::digest;
use crate::versions::OtherVersion;
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Comparison {
    pub identical: bool,
    /// Of the original.
    pub sha256: String,
    #[serde(flatten)]
    pub difference: Difference,
    /// Set if the bytes differ, and another dcuforge made the original.
    pub made_by: Option<OtherVersion>,
    pub builds: [Report; 1],
}

impl Runner<'_> {
    /// The new artifact is kept in `out`, if that is given.
    pub fn rebuild(&self, original: &Path, lock: &Lock, out: Option<&Path>) -> Result<Comparison> {
        let mut report = self.run().remove(0).report;
        let other_version = OtherVersion::of(&lock.maker);
        if let Some(error) = report.error.take() {
            let advice = other_version
                .filter(|_| error.class == Class::Failed)
                .map(|it| it.advice());
            let hints: Vec<_> = error.hint.iter().cloned().chain(advice).collect();
            return Err(error.hint(hints.join("\n")));
        }
        let sha256 = digest::of_file(original)?;
        let rebuilt = PathBuf::from(&report.artifacts[0].path);
        let identical = report.artifacts[0].sha256 == sha256;
        let difference = match identical {
            true => Difference::default(),
            false => {
                let new_lock = artifact::inspect(&rebuilt)?.own_lock(&rebuilt)?;
                artifact::differences((original, lock), (&rebuilt, &new_lock))?
            }
        };
        report.artifacts[0].path = keep(&rebuilt, out, original)?;
        let made_by = other_version.filter(|_| !identical);
        Ok(Comparison {
            identical,
            sha256,
            difference,
            made_by,
            builds: [report],
        })
    }
}

/// Returns where the new wheel is, or just its name if it is not kept.
fn keep(rebuilt: &Path, out: Option<&Path>, original: &Path) -> Result<String> {
    let name = rebuilt.file_name().unwrap_or_default();
    let Some(out) = out else {
        return Ok(name.to_string_lossy().into());
    };
    let path = std::path::absolute(out.join(name))?;
    if path.canonicalize().ok() == original.canonicalize().ok() {
        return Err(
            Error::usage("--out would overwrite the file that is being checked")
                .hint("name another folder."),
        );
    }
    deliver(rebuilt, &path, || {
        if is_as_we_packed_it(&path) {
            Owner::Dcuforge
        } else {
            Owner::User
        }
    })?
    .or_error(&path)?;
    Ok(path.display().to_string())
}
