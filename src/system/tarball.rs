//! Writes tar files whose bytes depend on names, contents and the executable bit alone.

use crate::error::{Error, Result};
use crate::model::Files;
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tar::{EntryType, Header};

/// 2020-01-01. Zip files cannot hold a time before 1980.
pub const EPOCH: u64 = 1_577_836_800;

pub struct Tarball<'a>(tar::Builder<BufWriter<Box<dyn Write + 'a>>>);

fn header(kind: EntryType, executable: bool, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(if executable { 0o755 } else { 0o644 });
    header.set_size(size);
    header.set_mtime(EPOCH);
    header.set_uid(0);
    header.set_gid(0);
    header
}

impl<'a> Tarball<'a> {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self::to(fs_err::File::create(path)?))
    }

    pub fn to(writer: impl Write + 'a) -> Self {
        Self(tar::Builder::new(BufWriter::new(Box::new(writer))))
    }

    pub fn add_files(&mut self, files: &Files) -> Result<()> {
        for (name, bytes) in files {
            let mut header = header(EntryType::Regular, false, bytes.len() as u64);
            self.0.append_data(&mut header, name, &bytes[..])?;
        }
        Ok(())
    }

    pub fn add_program(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut header = header(EntryType::Regular, true, bytes.len() as u64);
        Ok(self.0.append_data(&mut header, name, bytes)?)
    }

    pub fn add_link(&mut self, name: &Path, target: &Path) -> Result<()> {
        let mut header = header(EntryType::Symlink, true, 0);
        Ok(self.0.append_link(&mut header, name, target)?)
    }

    /// Adds one file, link or empty folder. Sockets and devices are left out.
    pub fn add_path(&mut self, name: &Path, path: &Path) -> Result<()> {
        self.add_ranked_path(name, path, 0)
    }

    fn add_ranked_path(&mut self, name: &Path, path: &Path, rank: u64) -> Result<()> {
        let metadata = fs_err::symlink_metadata(path)?;
        if metadata.is_dir() {
            let mut header = header(EntryType::Directory, true, 0);
            self.0.append_data(&mut header, name, io::empty())?;
        } else if metadata.is_symlink() {
            self.add_link(name, &fs_err::read_link(path)?)?;
        } else if metadata.is_file() {
            let executable = metadata.permissions().mode() & 0o100 != 0;
            let contents = fs_err::File::open(path)?.take(metadata.len());
            let mut header = header(EntryType::Regular, executable, metadata.len());
            header.set_mtime(EPOCH + rank);
            self.0.append_data(&mut header, name, contents)?;
        }
        Ok(())
    }

    pub fn add_tree(&mut self, name: &str, root: &Path) -> Result<()> {
        self.add_ranked_tree(name, root, &BTreeMap::new())
    }

    /// A file with a rank is that many seconds newer than the rest.
    pub fn add_ranked_tree(
        &mut self,
        name: &str,
        root: &Path,
        ranks: &BTreeMap<&Path, u64>,
    ) -> Result<()> {
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let entry = entry?;
            let relative = entry
                .path()
                .strip_prefix(root)
                .map_err(|error| Error::environment(error.to_string()))?;
            let rank = *ranks.get(relative).unwrap_or(&0);
            self.add_ranked_path(&Path::new(name).join(relative), entry.path(), rank)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.0.into_inner()?.flush()?)
    }
}
