//! Packs installed files as a .tar.gz with our lock, and with no trace of time, owner or order.

use super::sbom;
use crate::error::Result;
use crate::model::{Lock, LockedArchive};
use crate::system::scratch::Scratch;
use crate::system::tarball::Tarball;
use flate2::{Compression, write::GzEncoder};
use std::path::PathBuf;

pub const ENDING: &str = ".tar.gz";
/// Each archive has a folder of its own in it, since several are unpacked into one prefix.
pub(super) const OWN_FOLDER: &str = "share/dcuforge";

pub struct Archive {
    scratch: Scratch,
    root: PathBuf,
}

impl Archive {
    /// `root` is in `scratch`.
    pub fn new(scratch: Scratch, root: PathBuf) -> Self {
        Self { scratch, root }
    }

    /// Returns the file's path, which lasts as long as `self`.
    pub fn pack(&self, lock: &Lock, about: &LockedArchive) -> Result<PathBuf> {
        let own = self.root.join(OWN_FOLDER).join(&about.name);
        let ours = [
            (own.join(Lock::FILE_NAME), lock.to_json()?),
            (
                own.join(sbom::FILE_NAME),
                sbom::of(&about.name, &about.full_version(), lock),
            ),
        ];
        for (path, json) in ours {
            fs_err::create_dir_all(path.parent().unwrap_or(&own))?;
            fs_err::write(path, json)?;
        }
        let stem = format!("{}-{}", about.name, about.full_version());
        let path = self.scratch.join(format!("{stem}{ENDING}"));
        let mut compressed = GzEncoder::new(fs_err::File::create(&path)?, Compression::default());
        let mut tarball = Tarball::to(&mut compressed);
        tarball.add_tree(&stem, &self.root)?;
        tarball.finish()?;
        compressed.finish()?;
        Ok(path)
    }
}
