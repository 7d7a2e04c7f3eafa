//! Temporary folders, and files that appear whole or not at all.

use super::cleanup::{Guard, guarded};
use super::{digest, entries_of};
use crate::error::Result;
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{DirEntry, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

const PREFIX: &str = "dcuforge-scratch-";
pub(super) const HIDDEN_PREFIX: &str = ".dcuforge-";
const EXPIRY: Duration = Duration::from_secs(3600);
/// A folder may be the user's own whatever its name, unless it holds this file.
const MARKER: &str = ".dcuforge-scratch";
/// Below the marked folder, so that its user finds an empty one. Short, for the sake of sockets.
const CONTENTS: &str = "in";

pub struct Scratch {
    path: PathBuf,
    _removal: Guard,
    /// Tells other processes that the folder is in use. The system releases it when this one dies.
    _lock: File,
}

/// Without a working lock there is no telling, and the folder counts as in use.
fn is_abandoned(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|folder| folder.try_lock().is_ok())
}

/// The marker states its folder's name, so a copy that the user keeps under another is not ours.
fn is_marked(entry: &DirEntry) -> bool {
    std::fs::read(entry.path().join(MARKER))
        .is_ok_and(|name| name == entry.file_name().as_encoded_bytes())
}

/// Removes what killed processes left.
fn sweep(parent: &Path, prefix: &str) {
    let is_old = |entry: &DirEntry| {
        let modified = entry.metadata().and_then(|it| it.modified());
        modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > EXPIRY))
    };
    for entry in entries_of(parent) {
        let is_ours = entry.file_name().to_string_lossy().starts_with(prefix) && is_marked(&entry);
        if is_ours && is_old(&entry) && is_abandoned(&entry.path()) {
            let _ = remove_tree(&entry.path());
        }
    }
}

/// Removes what killed processes left of `Scratch::inside`.
pub fn sweep_inside(parent: &Path) {
    sweep(parent, HIDDEN_PREFIX);
}

/// Also where a folder in it is read-only.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    if std::fs::remove_dir_all(folder).is_ok() {
        return Ok(());
    }
    let mut entries = walkdir::WalkDir::new(folder)
        .follow_root_links(false)
        .into_iter();
    while let Some(entry) = entries.next() {
        if let Ok(entry) = entry
            && entry.file_type().is_dir()
            && std::fs::set_permissions(entry.path(), PermissionsExt::from_mode(0o700)).is_err()
        {
            entries.skip_current_dir();
        }
    }
    fs_err::remove_dir_all(folder)
}

/// The room that a file or folder takes on the disk.
pub fn size_of(path: &Path) -> u64 {
    walkdir::WalkDir::new(path)
        .into_iter()
        .flatten()
        .filter_map(|it| it.metadata().ok())
        .map(|it| it.blocks() * 512)
        .sum()
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(|| sweep(&std::env::temp_dir(), PREFIX));
        Self::within(&std::env::temp_dir(), PREFIX)
    }

    /// A socket's path has room for 107 bytes.
    pub fn for_sockets() -> Result<Self> {
        let is_short = std::env::temp_dir()
            .to_str()
            .is_some_and(|it| it.len() < 64 && !it.contains([' ', '%', '#', '?']));
        if is_short {
            Self::new()
        } else {
            Self::within(Path::new("/tmp"), PREFIX)
        }
    }

    /// For what is too large for TMPDIR, or is to be renamed into `parent`.
    pub fn inside(parent: &Path) -> Result<Self> {
        sweep_inside(parent);
        Self::within(parent, HIDDEN_PREFIX)
    }

    fn within(parent: &Path, prefix: &str) -> Result<Self> {
        let mut scratch = Self::made_by(parent, |parent| {
            let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?;
            Ok(folder.keep())
        })?;
        scratch.path.push(CONTENTS);
        fs_err::create_dir(&scratch.path)?;
        Ok(scratch)
    }

    /// A folder of a given name; None if there is one that is in use, or is not dcuforge's.
    pub fn at(parent: &Path, name: &str) -> Result<Option<Self>> {
        let path = parent.join(name);
        if path.join(MARKER).exists() && is_abandoned(&path) {
            let _ = std::fs::remove_dir_all(path);
        }
        let mut is_taken = false;
        let made = Self::made_by(parent, |parent| {
            let path = parent.join(name);
            let Err(error) = std::fs::DirBuilder::new().mode(0o700).create(&path) else {
                return Ok(path);
            };
            is_taken = error.kind() == io::ErrorKind::AlreadyExists;
            let message = format!("cannot create {}: {error}", path.display());
            Err(io::Error::new(error.kind(), message))
        });
        if is_taken { Ok(None) } else { made.map(Some) }
    }

    /// As `at`, but waits while another of this user's builds has the folder.
    pub fn once_free(parent: &Path, name: &str, on_waiting: impl FnOnce()) -> Result<Option<Self>> {
        let mut on_waiting = Some(on_waiting);
        let mut unmarked = 0;
        // A folder has no marker for a moment, as it comes and as it goes.
        while unmarked < 3 {
            if let Some(made) = Self::at(parent, name)? {
                return Ok(Some(made));
            }
            let is_marked = parent.join(name).join(MARKER).exists();
            unmarked = if is_marked { 0 } else { unmarked + 1 };
            if let Some(tell) = on_waiting.take() {
                tell();
            }
            std::thread::sleep(Duration::from_secs(1));
        }
        Ok(None)
    }

    fn made_by(parent: &Path, make: impl FnOnce(PathBuf) -> io::Result<PathBuf>) -> Result<Self> {
        fs_err::create_dir_all(parent)?;
        let (path, _removal) = guarded(|| {
            let path = make(fs_err::canonicalize(parent)?)?;
            let made = path.clone();
            // After a signal the main thread may still be writing here, so one try may not do.
            let remove = move || {
                for _ in 0..5 {
                    if remove_tree(&path).is_ok() {
                        break;
                    }
                }
            };
            Ok((made, remove))
        })?;
        let _lock = File::open(&path)?;
        let _ = _lock.try_lock();
        let name = path.file_name().unwrap_or_default();
        fs_err::write(path.join(MARKER), name.as_encoded_bytes())?;
        Ok(Self {
            path,
            _removal,
            _lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }
}

/// Writes beside `target` and renames, since a cluster's shared folder may have no working lock.
pub fn publish(target: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let beside = Scratch::within(target.parent().unwrap_or(Path::new(".")), HIDDEN_PREFIX)?;
    let part = beside.join("part");
    write(&part)?;
    Ok(fs_err::rename(part, target)?)
}

pub fn publish_copy(from: &Path, target: &Path) -> Result<()> {
    publish(target, |part| fs_err::copy(from, part).map(drop))
}

/// Writes a cache entry: a line of JSON, and a line with its digest.
pub fn save_json(target: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(io::Error::from)?;
    publish(target, |part| {
        fs_err::write(part, format!("{json}\n{}", digest::key(&json)))
    })
}

/// A cache entry that is missing or damaged is simply made again.
pub fn cached_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let text = std::fs::read_to_string(path).ok()?;
    let (json, stated_digest) = text.split_once('\n')?;
    if digest::key(&json) != stated_digest {
        return None;
    }
    serde_json::from_str(json).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(folder: &Path) {
        File::open(folder)
            .unwrap()
            .set_modified(std::time::SystemTime::now() - 2 * EXPIRY)
            .unwrap();
    }

    #[test]
    fn only_an_abandoned_folder_with_its_own_marker_is_swept() {
        let parent = tempfile::tempdir().unwrap();
        let folder = |name: &str, marker: Option<&str>| {
            let path = parent.path().join(name);
            std::fs::create_dir(&path).unwrap();
            if let Some(text) = marker {
                std::fs::write(path.join(MARKER), text).unwrap();
            }
            age(&path);
            path
        };
        let notes = folder(".dcuforge-notes", None);
        let copy = folder(".dcuforge-copy", Some(".dcuforge-killed"));
        let in_use = Scratch::inside(parent.path()).unwrap();
        age(in_use.path().parent().unwrap());
        let killed = folder(".dcuforge-killed", Some(".dcuforge-killed"));
        drop(Scratch::inside(parent.path()).unwrap());
        assert_eq!(
            [&notes, &copy, in_use.path(), &killed].map(Path::exists),
            [true, true, true, false]
        );
    }
}
