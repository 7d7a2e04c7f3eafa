//! A cache folder. It has a bucket for each key, and in that a file for each set of inputs. Files
//! appear by renaming, since a shared folder may have no lock that works.

use crate::patterns::Lazy;
use crate::{digest, files, paths, work};
use anyhow::Result;
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use serde::{Serialize, de::DeserializeOwned};
use std::cmp::Reverse;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, chown};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Older entries of a key are not tried, so that a miss stays quick.
const TRIED_ENTRIES: usize = 8;
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
/// The user chooses the cache's place, so only what has one of our names may be removed.
static BUCKET_NAME: Lazy = Lazy::new("^((object|headers)-[0-9a-f]{32}|steps-[0-9a-f]{20})$");
/// A recipe's steps name their files by a SHA-256.
static WHOLE_NAME: Lazy = Lazy::new(r"^([0-9a-f]{32}(\.entry|-[0-9a-f]{8}\.pch)|[0-9a-f]{64})$");
/// The longer form is clang's, while it writes a precompiled header.
static PART_NAME: Lazy = Lazy::new(r"^[0-9a-f]{16}(\.part|-[0-9a-f]{8}\.part\.tmp)$");

fn used_at(path: impl AsRef<Path>) -> SystemTime {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.unwrap_or(UNIX_EPOCH)
}

pub struct Entry<Facts> {
    pub path: String,
    pub facts: Facts,
    pub payload: Vec<u8>,
}

/// None for a damaged one, which zlib's checksum finds.
fn read_entry<Facts: DeserializeOwned>(path: String) -> Option<Entry<Facts>> {
    let mut content = Vec::new();
    let file = fs::File::open(&path).ok()?;
    ZlibDecoder::new(file).read_to_end(&mut content).ok()?;
    let payload = content.split_off(memchr::memchr(b'\n', &content)? + 1);
    let facts = serde_json::from_slice(&content).ok()?;
    Some(Entry {
        path,
        facts,
        payload,
    })
}

pub struct Bucket {
    folder: String,
    /// Then only dcuforge changes it, when it is asked to.
    pub is_read_only: bool,
}

impl Bucket {
    pub fn new(cache: &str, name: &str) -> Self {
        let folder = paths::join(cache, name);
        Self {
            folder,
            is_read_only: false,
        }
    }

    pub fn read_only(cache: &str, name: &str) -> Self {
        Self {
            is_read_only: true,
            ..Self::new(cache, name)
        }
    }

    pub fn name(&self) -> &str {
        paths::name(&self.folder)
    }

    /// The files whose names begin and end so, in the order of their names.
    pub fn files(&self, start: &str, end: &str) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let wanted = names.filter(|name| name.starts_with(start) && name.ends_with(end));
        let mut files: Vec<_> = wanted
            .map(|name| paths::join(&self.folder, &name))
            .collect();
        files.sort();
        files
    }

    /// The one that was used last comes first.
    pub fn entries<Facts: DeserializeOwned>(&self) -> impl Iterator<Item = Entry<Facts>> {
        let mut files = self.files("", ".entry");
        files.sort_by_cached_key(|file| Reverse(used_at(file)));
        files.into_iter().take(TRIED_ENTRIES).filter_map(read_entry)
    }

    /// Keeps it from being trimmed. Where that fails, the file only goes sooner.
    pub fn mark_used(&self, path: &str) {
        if self.is_read_only {
            let name = format!("{}/{}", self.name(), paths::name(path));
            let request = format!("{}/{}.used", protocol::REQUESTS, digest::key(&name));
            let _ = files::write_whole(&work::path(&request), name);
            return;
        }
        // Any user who may write to a file may set its times to now, but to no other time.
        let now = rustix::fs::Timespec {
            tv_sec: 0,
            tv_nsec: rustix::fs::UTIME_NOW,
        };
        let times = rustix::fs::Timestamps {
            last_access: now,
            last_modification: now,
        };
        let _ = rustix::fs::utimensat(rustix::fs::CWD, path, &times, rustix::fs::AtFlags::empty());
    }

    pub fn discard(&self, path: &str) -> Result<()> {
        if !self.is_read_only {
            fs_err::remove_file(path)?;
        }
        Ok(())
    }

    /// In a container we may be root, and the cache is the user's.
    fn give_to_owner(&self, path: &str) {
        if let Ok(cache) = fs::metadata(paths::folder(&self.folder)) {
            let _ = chown(path, Some(cache.uid()), Some(cache.gid()));
        }
    }

    /// A path to write to, before `publish` gives the file its name.
    pub fn new_part(&self) -> Result<String> {
        fs_err::create_dir_all(&self.folder)?;
        self.give_to_owner(&self.folder);
        Ok(format!(
            "{}/{}.part",
            self.folder,
            files::random_digits::<8>()
        ))
    }

    pub fn publish(&self, part: &str, name: &str) -> Result<()> {
        self.give_to_owner(part);
        Ok(fs_err::rename(part, paths::join(&self.folder, name))?)
    }

    /// It replaces an entry of the same identity. A cache that is full or read-only fails no build.
    pub fn add(&self, identity: &impl Serialize, facts: &impl Serialize, payload: &[u8]) {
        let write = || -> Result<()> {
            let part = self.new_part()?;
            let mut file = ZlibEncoder::new(fs::File::create(&part)?, Compression::fast());
            file.write_all((serde_json::to_string(facts)? + "\n").as_bytes())?;
            file.write_all(payload)?;
            file.finish()?;
            self.publish(&part, &format!("{}.entry", digest::key(identity)))
        };
        let _ = write();
    }
}

/// We make no links here, so one leads to what is not ours.
fn own_files_in(folder: &Path, name: &Lazy) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| name.matches(&entry.file_name().to_string_lossy()));
    let paths = named.map(|entry| entry.path());
    paths.filter(|path| !path.is_symlink()).collect()
}

/// Its bucket goes too, if that leaves it empty. Another build may be trimming too.
fn remove(file: &Path) {
    let _ = fs::remove_file(file);
    let _ = fs::remove_dir(file.parent().unwrap_or(file));
}

/// Removes what was abandoned half written, and then what was used longest ago. Returns the size of
/// the rest.
pub fn trim(cache: &str, limit: u64) -> u64 {
    let buckets = own_files_in(cache.as_ref(), &BUCKET_NAME);
    let named = |name| buckets.iter().flat_map(move |it| own_files_in(it, name));
    for part in named(&PART_NAME) {
        if used_at(&part)
            .elapsed()
            .is_ok_and(|age| age > ABANDONED_AFTER)
        {
            remove(&part);
        }
    }
    let mut files: Vec<_> = named(&WHOLE_NAME).collect();
    files.sort_by_cached_key(|file| Reverse(used_at(file)));
    let (mut total, mut kept) = (0, 0);
    for file in files {
        total += file.metadata().map_or(0, |metadata| metadata.len());
        if total > limit {
            remove(&file);
        } else {
            kept = total;
        }
    }
    kept
}
