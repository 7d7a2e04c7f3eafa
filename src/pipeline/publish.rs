//! Puts a checked artifact in the user's folder.

use crate::artifact::ARCHIVE_ENDING;
use crate::error::{Error, Result};
use crate::model::Artifact;
use crate::source::files_in;
use crate::system::digest;
use crate::system::scratch::{Scratch, publish_copy};
use std::path::Path;

pub fn must_be_folder(out: &Path) -> Result<()> {
    if out.exists() && !out.is_dir() {
        return Err(Error::usage(format!("{} is not a folder", out.display())).hint("name another with --out."));
    }
    Ok(())
}

/// The artifact comes last, so that it is there only if all is.
pub fn publish(packed: &Path, sha256: String, listings: Option<&Scratch>, out: &Path) -> Result<Vec<Artifact>> {
    let path = std::path::absolute(out)?.join(packed.file_name().unwrap_or_default());
    let name = path.display().to_string();
    let folder = format!("{}.asm", name.trim_end_matches(ARCHIVE_ENDING).trim_end_matches(".whl"));
    let mut artifacts = vec![Artifact { sha256, path: name }];
    for listing in listings.iter().flat_map(|scratch| files_in(&scratch.join("listings"), 1).collect::<Vec<_>>()) {
        let path = Path::new(&folder).join(listing.file_name().unwrap_or_default());
        publish_copy(&listing, &path)?;
        artifacts.push(Artifact { sha256: digest::of_file(&listing)?, path: path.display().to_string() });
    }
    publish_copy(packed, &path)?;
    Ok(artifacts)
}
