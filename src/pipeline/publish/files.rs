//! Names a build's files, and delivers them to the user's folder.

use crate::artifact::ARCHIVE_ENDING;
use crate::error::Result;
use crate::model::Artifact;
use crate::pipeline::claims::{claim, name_collision};
use crate::pipeline::options::Options;
use crate::progress::Progress;
use crate::source::{files_in, is_as_we_packed_it};
use crate::system::delivery::{Ledger, Owner, deliver};
use crate::system::digest;
use crate::system::scratch::Scratch;
use std::path::{Path, PathBuf};

/// A file that is ready for the user's folder.
pub struct Staged {
    pub file: PathBuf,
    /// With its path from that folder.
    pub artifact: Artifact,
}

fn name_of(file: &Path) -> String {
    file.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// The artifact is the first.
pub fn stage_files(
    packed: &Path,
    sha256: String,
    listings: Option<&Scratch>,
) -> Result<Vec<Staged>> {
    let name = name_of(packed);
    let stem = name
        .trim_end_matches(ARCHIVE_ENDING)
        .trim_end_matches(".whl");
    let folder = format!("{stem}.asm");
    let mut staged = vec![Staged {
        file: packed.into(),
        artifact: Artifact { path: name, sha256 },
    }];
    if let Some(scratch) = listings {
        for file in files_in(&scratch.join("listings"), 1) {
            let artifact = Artifact {
                path: format!("{folder}/{}", name_of(&file)),
                sha256: digest::of_file(&file)?,
            };
            staged.push(Staged { file, artifact });
        }
    }
    Ok(staged)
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
        return Err(name_collision(&artifacts[0]));
    }
    for (index, Staged { file, artifact }) in staged.iter().enumerate().rev() {
        let target = out.join(&artifact.path);
        let delivery = match index {
            0 => deliver(file, &target, || owner_of_artifact(&target, options))?,
            _ => Ledger::of(&out).deliver(file, &target, || Owner::Unproven)?,
        };
        if let Some(kept) = delivery.or_error(&target)? {
            progress.note(&format!(
                "the earlier file of that name is now {}",
                kept.display()
            ));
        }
    }
    Ok(artifacts)
}

fn owner_of_artifact(path: &Path, options: &Options) -> Owner {
    if is_as_we_packed_it(path) {
        Owner::Dcuforge
    } else if options.wheelhouse.is_some() {
        // A wheelhouse mends itself, and no one is there to ask.
        Owner::Unproven
    } else {
        Owner::User
    }
}
