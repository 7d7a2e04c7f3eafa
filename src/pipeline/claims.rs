//! Keeps two builds of one run from publishing different files under one name.

use crate::error::{Error, Result};
use crate::model::Artifact;
use crate::system::digest;
use crate::system::scratch::{Scratch, cached_json, save_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// The hash of each result of this run, by its path.
static CLAIMED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A setup.py may make up its wheel's name, so some collisions show only here.
pub fn claim(artifact: &Artifact) -> Result<()> {
    let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    let sha256 = claimed
        .entry(artifact.path.clone())
        .or_insert_with(|| artifact.sha256.clone());
    if *sha256 != artifact.sha256 {
        return Err(name_collision(artifact));
    }
    Ok(())
}

pub(super) fn name_collision(artifact: &Artifact) -> Error {
    let path = &artifact.path;
    Error::usage(format!("another build of this run has the name {path} too"))
        .hint("build them one at a time, each with an --out of its own.")
}

/// As `claim`, for a run whose builds are jobs on several machines.
#[derive(Clone, Serialize, Deserialize)]
pub struct SharedClaims {
    pub folder: PathBuf,
    /// The name of the build. A job that is run again may replace its own result.
    pub claimant: String,
}

impl SharedClaims {
    /// Whether the name is this build's. Of two folders that are renamed to one, only the first
    /// arrives, even on a file system with no working lock.
    pub fn claim(&self, artifact: &Artifact) -> Result<bool> {
        let place = self.folder.join(digest::key(&artifact.path));
        let scratch = Scratch::inside(&self.folder)?;
        save_json(
            &scratch.join("own/claim"),
            &(&self.claimant, &artifact.sha256),
        )?;
        let Err(error) = fs_err::rename(scratch.join("own"), &place) else {
            return Ok(true);
        };
        let is_taken = matches!(
            error.kind(),
            ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists
        );
        match cached_json::<(String, String)>(&place.join("claim")) {
            Some((claimant, sha256)) => Ok(claimant == self.claimant || sha256 == artifact.sha256),
            None if is_taken => Ok(false),
            None => Err(error.into()),
        }
    }
}
