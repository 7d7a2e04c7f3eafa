//! Lists, writes and locks files, which several launchers may use at once.

use anyhow::Result;
use fs_err::File;
use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

pub fn random_digits<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the kernel has random bytes");
    hex::encode(bytes)
}

/// By renaming, since another compile may be reading it, and the pool may end this one at any time.
pub fn write_whole(path: &str, content: impl AsRef<[u8]>) -> Result<()> {
    let part = format!("{path}.{}", random_digits::<8>());
    fs_err::write(&part, content)?;
    Ok(fs_err::rename(part, path)?)
}

/// It is held until it is dropped. On a file system without locks, each process has it at once.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn wait_for(path: &str) -> Result<Self> {
        let file = File::create(path)?;
        let _ = file.file().lock();
        Ok(Self { _file: file })
    }

    /// None if another process holds it.
    pub fn try_to_take(path: &str) -> Result<Option<Self>> {
        let file = File::create(path)?;
        let is_held = matches!(file.file().try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_held).then_some(Self { _file: file }))
    }
}

/// The files and links at any depth, relative to the folder and in order. It follows no link.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    (entries.into_iter().flatten())
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.into()))
        .collect()
}
