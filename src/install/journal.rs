//! What an installation is about to change, with the old files. It lies in the environment, and
//! outlives a kill.
//!
//! The file `journal` has a line of JSON for its header, and one for each batch of entries. A batch
//! is on the disk before any of its paths changes. Removing that file ends the journal. It names
//! paths and packages, and no address.

use super::heartbeat::Heartbeat;
use super::lock::share;
use crate::system::scratch::remove_tree;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const FORMAT: u32 = 1;
const JOURNAL: &str = "journal";
const HEARTBEAT: &str = "heartbeat";
const COPIES: &str = "copies";

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// Where the journal was written.
    folder: PathBuf,
    mark: String,
}

/// Who leaves temporary files in a folder.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Pip,
    Setuptools,
}

impl Tool {
    pub fn may_leave(self, name: &str) -> bool {
        match self {
            // The old release that it has moved aside, a file that it is writing, and bytecode.
            Self::Pip => name.starts_with('~') || name.ends_with(".tmp") || is_bytecode(name),
            Self::Setuptools => {
                name.ends_with(".egg-info") || name.ends_with(".so") || name == "build"
            }
        }
    }
}

/// Python writes `NAME.pyc.NUMBER` first.
pub fn is_bytecode(name: &str) -> bool {
    name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
        .ends_with(".pyc")
}

/// What was at a path.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Before {
    Nothing,
    Folder {
        mode: u32,
    },
    File {
        copy: usize,
        /// The package whose old release it belongs to.
        package: Option<String>,
    },
    /// A folder's entries that look like the tool's, and are not from this installation.
    Leftovers {
        of: Tool,
        names: BTreeSet<String>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub path: PathBuf,
    pub before: Before,
}

/// What is about to change.
#[derive(Default)]
pub struct Batch {
    /// Each with the package whose old release it belongs to.
    pub files: BTreeMap<PathBuf, Option<String>>,
    pub folders: Vec<(PathBuf, Tool)>,
}

pub struct Journal {
    folder: PathBuf,
    /// The value of the variable by which this installation's programs are known.
    pub mark: String,
    pub entries: Vec<Entry>,
    noted: HashSet<PathBuf>,
    heartbeat: Option<Heartbeat>,
}

/// With its owner, and with its time, which Python compares a .pyc file with.
pub fn copy_as_it_is(from: &Path, to: &Path) -> io::Result<()> {
    let original = fs_err::symlink_metadata(from)?;
    if original.is_symlink() {
        fs_err::os::unix::fs::symlink(fs_err::read_link(from)?, to)?;
    } else {
        fs_err::copy(from, to)?;
        let copy = std::fs::File::open(to)?;
        copy.set_modified(original.modified()?)
            .and_then(|()| copy.sync_all())?;
    }
    let _ = lchown(to, Some(original.uid()), Some(original.gid()));
    Ok(())
}

/// pip replaces a file by another, so a hard link keeps the old one, and takes no room. setuptools
/// writes into these.
fn is_written_in_place(file: &Path) -> bool {
    let has_ending = |path: &Path| {
        path.extension()
            .is_some_and(|it| it == "pth" || it == "egg-link" || it == "egg-info")
    };
    file.ancestors().take(2).any(has_ending)
}

/// Some file systems cannot do that for a folder.
fn sync_folder(folder: &Path) {
    let _ = std::fs::File::open(folder).and_then(|it| it.sync_all());
}

/// An environment may have been moved or copied, or be mounted elsewhere. Returns its old and its
/// new root.
fn roots<'a>(mut then: &'a Path, mut now: &'a Path) -> (&'a Path, &'a Path) {
    while let (Some(above_then), Some(above_now)) = (then.parent(), now.parent())
        && then.file_name() == now.file_name()
    {
        then = above_then;
        now = above_now;
    }
    (then, now)
}

impl Journal {
    /// Nothing is written before the first batch.
    pub fn new(folder: &Path, mark: String) -> Self {
        Self {
            folder: folder.into(),
            mark,
            entries: Vec::new(),
            noted: HashSet::new(),
            heartbeat: None,
        }
    }

    pub fn lies_in(folder: &Path) -> bool {
        folder.join(JOURNAL).exists()
    }

    /// That of an installation that did not finish. It has no entries if there is none.
    pub fn left_in(folder: &Path) -> io::Result<Self> {
        let bytes = if Self::lies_in(folder) {
            fs_err::read(folder.join(JOURNAL))?
        } else {
            Vec::new()
        };
        // Nothing was done on the strength of a line that was cut short.
        let mut lines = bytes
            .split_inclusive(|byte| *byte == b'\n')
            .filter(|line| line.ends_with(b"\n"));
        let Some(first) = lines.next() else {
            return Ok(Self::new(folder, String::new()));
        };
        let header: Header = serde_json::from_slice(first)?;
        if header.format != FORMAT {
            return Err(io::Error::other("a newer dcuforge wrote its journal"));
        }
        let mut journal = Self::new(folder, header.mark);
        let (then, now) = roots(&header.folder, folder);
        for line in lines {
            let moved = |it: Entry| {
                Some(Entry {
                    path: now.join(it.path.strip_prefix(then).ok()?),
                    ..it
                })
            };
            journal.entries.extend(
                serde_json::from_slice::<Vec<Entry>>(line)?
                    .into_iter()
                    .filter_map(moved),
            );
        }
        // The programs of the original environment are not this one's to end.
        if then != now {
            journal.mark.clear();
        }
        Ok(journal)
    }

    pub fn copy(&self, number: usize) -> PathBuf {
        self.folder.join(COPIES).join(number.to_string())
    }

    pub fn heartbeat_file(&self) -> PathBuf {
        self.folder.join(HEARTBEAT)
    }

    pub fn last_alive(&self) -> io::Result<SystemTime> {
        fs_err::File::open(self.heartbeat_file())?
            .metadata()?
            .modified()
    }

    /// Of two notes on one path, the first counts.
    pub fn note(&mut self, batch: &Batch) -> io::Result<()> {
        if self.heartbeat.is_none() {
            self.begin()?;
        }
        let first = self.entries.len();
        for (file, package) in &batch.files {
            self.note_path(file, package)?;
            let folders = file.ancestors().skip(1).filter(|it| !it.is_symlink());
            for folder in folders {
                self.note_path(folder, &None)?;
            }
        }
        for (folder, tool) in &batch.folders {
            let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
            let names = entries.map(|it| it.file_name().to_string_lossy().into_owned());
            let before = Before::Leftovers {
                of: *tool,
                names: names.filter(|it| tool.may_leave(it)).collect(),
            };
            self.entries.push(Entry {
                path: folder.clone(),
                before,
            });
        }
        sync_folder(&self.folder.join(COPIES));
        self.append(&self.entries[first..])
    }

    fn begin(&mut self) -> io::Result<()> {
        fs_err::create_dir(self.folder.join(COPIES))?;
        self.heartbeat = Some(Heartbeat::start(
            fs_err::File::create(self.heartbeat_file())?.into(),
        ));
        fs_err::File::create(self.folder.join(JOURNAL))?;
        for name in [COPIES, HEARTBEAT, JOURNAL] {
            share(&self.folder.join(name))?;
        }
        for folder in self.folder.ancestors().take(2) {
            sync_folder(folder);
        }
        self.append(&Header {
            format: FORMAT,
            folder: self.folder.clone(),
            mark: self.mark.clone(),
        })
    }

    fn append(&self, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
        let mut file = fs_err::OpenOptions::new()
            .append(true)
            .open(self.folder.join(JOURNAL))?;
        file.write_all((serde_json::to_string(value)? + "\n").as_bytes())?;
        file.sync_all()
    }

    fn note_path(&mut self, path: &Path, package: &Option<String>) -> io::Result<()> {
        if !self.noted.insert(path.into()) {
            return Ok(());
        }
        let before = match fs_err::symlink_metadata(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Before::Nothing
            }
            Err(error) => return Err(error),
            Ok(found) if found.is_dir() => Before::Folder { mode: found.mode() },
            Ok(_) => {
                let copy = self.entries.len();
                if is_written_in_place(path) || std::fs::hard_link(path, self.copy(copy)).is_err() {
                    copy_as_it_is(path, &self.copy(copy))?;
                }
                Before::File {
                    copy,
                    package: package.clone(),
                }
            }
        };
        self.entries.push(Entry {
            path: path.into(),
            before,
        });
        Ok(())
    }

    /// From here on, the environment stays as it is.
    pub fn end(&mut self) -> io::Result<()> {
        if Self::lies_in(&self.folder) {
            fs_err::remove_file(self.folder.join(JOURNAL))?;
            sync_folder(&self.folder);
        }
        *self = Self::new(&self.folder, self.mark.clone());
        let _ = (
            std::fs::remove_file(self.heartbeat_file()),
            remove_tree(&self.folder.join(COPIES)),
        );
        Ok(())
    }
}
