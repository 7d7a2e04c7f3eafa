//! Puts a checked artifact, and the files of `--emit`, in the user's folder.

use super::Options;
use crate::artifact::ARCHIVE_ENDING;
use crate::error::{Error, Result};
use crate::model::Artifact;
use crate::progress::Progress;
use crate::source::{files_in, is_as_we_packed_it};
use crate::system::delivery::{Ledger, Owner, deliver};
use crate::system::digest;
use crate::system::scratch::{Scratch, cached_json, save_json};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// The hash of each result of this run, by its path.
static CLAIMED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A file that is ready for the user's folder.
pub struct Staged {
    pub file: PathBuf,
    /// With its path from that folder.
    pub artifact: Artifact,
}

pub fn must_be_folder(out: &Path) -> Result<()> {
    if out.exists() && !out.is_dir() {
        return Err(Error::usage(format!("{} is not a folder", out.display()))
            .hint("name another with --out."));
    }
    Ok(())
}

/// The artifact is the first.
pub(super) fn staged(
    packed: &Path,
    sha256: String,
    listings: Option<&Scratch>,
) -> Result<Vec<Staged>> {
    let name_of = |file: &Path| {
        file.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let folder = format!(
        "{}.asm",
        name_of(packed)
            .trim_end_matches(ARCHIVE_ENDING)
            .trim_end_matches(".whl")
    );
    let mut staged = vec![Staged {
        file: packed.into(),
        artifact: Artifact {
            path: name_of(packed),
            sha256,
        },
    }];
    for file in listings
        .iter()
        .flat_map(|scratch| files_in(&scratch.join("listings"), 1).collect::<Vec<_>>())
    {
        let artifact = Artifact {
            path: format!("{folder}/{}", name_of(&file)),
            sha256: digest::of_file(&file)?,
        };
        staged.push(Staged { file, artifact });
    }
    Ok(staged)
}

/// A setup.py may make up its wheel's name, so some namesakes show only here.
pub fn claim(artifact: &Artifact) -> Result<()> {
    let mut claimed = CLAIMED.lock().unwrap_or_else(PoisonError::into_inner);
    if *claimed
        .entry(artifact.path.clone())
        .or_insert_with(|| artifact.sha256.clone())
        == artifact.sha256
    {
        return Ok(());
    }
    Err(namesake_of(artifact))
}

fn namesake_of(artifact: &Artifact) -> Error {
    Error::usage(format!(
        "another build of this run has the name {} too",
        artifact.path
    ))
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

/// The artifact comes last, so that it is there only if all is.
pub fn publish(
    staged: &[Staged],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Vec<Artifact>> {
    let out = std::path::absolute(&options.out)?;
    let in_out = |it: &Staged| Artifact {
        path: out.join(&it.artifact.path).display().to_string(),
        ..it.artifact.clone()
    };
    let artifacts: Vec<_> = staged.iter().map(in_out).collect();
    claim(&artifacts[0])?;
    if let Some(claims) = &options.shared_claims
        && !claims.claim(&artifacts[0])?
    {
        return Err(namesake_of(&artifacts[0]));
    }
    // A wheelhouse mends itself, and no one is there to ask.
    let of_changed = if options.wheelhouse.is_some() {
        Owner::Unproven
    } else {
        Owner::User
    };
    for (place, Staged { file, artifact }) in staged.iter().enumerate().rev() {
        let target = out.join(&artifact.path);
        let delivery = match place {
            0 => deliver(file, &target, || {
                if is_as_we_packed_it(&target) {
                    Owner::Dcuforge
                } else {
                    of_changed
                }
            }),
            _ => Ledger::of(&out).deliver(file, &target, || Owner::Unproven),
        };
        if let Some(kept) = delivery?.or_error(&target)? {
            progress.note(&format!(
                "the earlier file of that name is now {}",
                kept.display()
            ));
        }
    }
    Ok(artifacts)
}
