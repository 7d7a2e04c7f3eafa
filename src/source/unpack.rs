//! Unpacks tar and zip files, and refuses those that reach outside their folder or have no end.

use crate::error::{Error, Result};
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use tar::EntryType;

const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: u64 = 1_000_000;
const MAX_ZIP_RATIO: u64 = 200;
const ANY_RATIO_BYTES: u64 = 1 << 30;
const MAX_DEPTH: usize = 128;
const MAX_LINK_BYTES: u64 = 4096;

pub struct Budget {
    label: String,
    bytes: u64,
    entries: u64,
}

impl Budget {
    pub fn new(label: &dyn Display) -> Self {
        Self {
            label: label.to_string(),
            bytes: 0,
            entries: 0,
        }
    }

    fn damaged(&self, why: &dyn Display) -> Error {
        let why: String = why
            .to_string()
            .chars()
            .filter(|it| !it.is_control())
            .take(200)
            .collect();
        Error::usage(format!(
            "{} is damaged, or is not a tar or zip archive: {why}",
            self.label
        ))
        .hint("copy or download it again. If it is a recipe, its name must end in .toml.")
        .unless_disk_full()
    }

    /// Blames the archive for an error of its reader.
    fn checked<T>(&self, result: std::result::Result<T, impl Display>) -> Result<T> {
        result.map_err(|error| self.damaged(&error))
    }

    pub fn spend(&mut self, path: &Path, bytes: u64) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.entries += 1;
        if self.bytes > MAX_BYTES
            || self.entries > MAX_ENTRIES
            || path.components().count() > MAX_DEPTH
        {
            let limits = format!(
                "{} GiB, {MAX_ENTRIES} files, {MAX_DEPTH} folders deep",
                MAX_BYTES >> 30
            );
            return Err(
                Error::usage(format!("{} is over the limits ({limits})", self.label))
                    .hint("leave out data sets and checkpoints."),
            );
        }
        Ok(())
    }
}

enum Member<'a> {
    Folder,
    /// `time` is in any unit: only the order of the files counts.
    File {
        contents: &'a mut dyn Read,
        size: u64,
        mode: u32,
        time: u64,
    },
    Symlink(PathBuf),
    Hardlink(PathBuf),
}

struct Unpacker<'a> {
    root: &'a Path,
    budget: Budget,
}

pub fn unpack(archive: &Path, into: &Path, label: &dyn Display) -> Result<()> {
    fs_err::create_dir_all(into)?;
    let mut unpacker = Unpacker {
        root: into,
        budget: Budget::new(label),
    };
    let mut file = BufReader::new(fs_err::File::open(archive)?);
    match file.fill_buf()? {
        [] => Err(unpacker.budget.damaged(&"it is empty")),
        [b'P', b'K', 3 | 5, ..] => unpacker.zip(open_zip(archive, label)?),
        [0x1f, 0x8b, ..] => unpacker.tar(flate2::bufread::MultiGzDecoder::new(file)),
        [b'B', b'Z', b'h', ..] => unpacker.tar(bzip2::bufread::MultiBzDecoder::new(file)),
        [0xfd, b'7', b'z', ..] => unpacker.tar(lzma_rust2::XzReader::new(file, true)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => match ruzstd::decoding::StreamingDecoder::new(file) {
            Ok(decoder) => unpacker.tar(decoder),
            Err(error) => Err(unpacker.budget.damaged(&error)),
        },
        _ => unpacker.tar(file),
    }
}

type Zip = zip::ZipArchive<BufReader<fs_err::File>>;

/// A zip file states its sizes up front, so one that is too large is refused before anything is
/// expanded.
pub fn open_zip(path: &Path, label: &dyn Display) -> Result<Zip> {
    let mut budget = Budget::new(label);
    let file = BufReader::new(fs_err::File::open(path)?);
    let mut zip = budget.checked(zip::ZipArchive::new(file))?;
    for index in 0..zip.len() {
        let entry = budget.checked(zip.by_index_raw(index))?;
        budget.spend(Path::new(""), entry.size())?;
    }
    if budget.bytes > ANY_RATIO_BYTES
        && budget.bytes / MAX_ZIP_RATIO > fs_err::metadata(path)?.len()
    {
        return Err(Error::usage(format!(
            "{label} expands past the limit of {MAX_ZIP_RATIO} times its size"
        ))
        .hint("no real source or wheel does: get it from a source that you trust."));
    }
    Ok(zip)
}

impl Unpacker<'_> {
    fn tar(&mut self, reader: impl Read) -> Result<()> {
        let mut archive = tar::Archive::new(reader);
        for entry in self.budget.checked(archive.entries())? {
            let mut entry = self.budget.checked(entry)?;
            let name = self.budget.checked(entry.path())?.into_owned();
            let link = self.budget.checked(entry.link_name())?;
            let link = link.unwrap_or_default().into_owned();
            let size = entry.size();
            let mode = entry.header().mode().unwrap_or(0);
            let time = entry.header().mtime().unwrap_or(0);
            let member = match entry.header().entry_type() {
                EntryType::Directory => Member::Folder,
                EntryType::Symlink => Member::Symlink(link),
                EntryType::Link => Member::Hardlink(link),
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => Member::File {
                    contents: &mut entry,
                    size,
                    mode,
                    time,
                },
                _ => continue,
            };
            self.write(&name, member)?;
        }
        Ok(())
    }

    fn zip(&mut self, mut archive: Zip) -> Result<()> {
        for index in 0..archive.len() {
            let mut entry = self.budget.checked(archive.by_index(index))?;
            let name = PathBuf::from(self.budget.checked(entry.name())?.replace('\\', "/"));
            let size = entry.size();
            let mode = entry.unix_mode().unwrap_or(0);
            let time = entry.last_modified().map_or(0, |it| {
                u64::from(it.datepart()) << 16 | u64::from(it.timepart())
            });
            let member = if entry.is_dir() {
                Member::Folder
            } else if entry.is_symlink() {
                let link = io::read_to_string((&mut entry).take(MAX_LINK_BYTES));
                Member::Symlink(self.budget.checked(link)?.into())
            } else {
                Member::File {
                    contents: &mut entry,
                    size,
                    mode,
                    time,
                }
            };
            self.write(&name, member)?;
        }
        Ok(())
    }

    /// Where a member goes. No folder on the way may be a link, since that could lead anywhere.
    fn place(&self, name: &Path) -> Result<PathBuf> {
        let mut path = self.root.to_path_buf();
        for part in name.components() {
            match part {
                Component::CurDir => {}
                Component::Normal(part) if !path.is_symlink() => path.push(part),
                _ => return Err(self.escapes(name)),
            }
        }
        Ok(path)
    }

    fn escapes(&self, name: &Path) -> Error {
        Error::usage(format!(
            "{} has a member that escapes its folder: {name:?}",
            self.budget.label
        ))
        .hint("nothing was written outside. Get the archive from a source that you trust.")
    }

    fn write(&mut self, name: &Path, member: Member) -> Result<()> {
        let size = match member {
            Member::File { size, .. } => size,
            _ => 0,
        };
        self.budget.spend(name, size)?;
        let path = self.place(name)?;
        let original = match &member {
            Member::Symlink(link) if leaves_root(name, link) => return Err(self.escapes(name)),
            Member::Hardlink(original) => Some(self.place(original)?).filter(|it| !it.is_symlink()),
            _ => None,
        };
        let write = || {
            fs_err::create_dir_all(path.parent().unwrap_or(self.root))?;
            if path.is_symlink() {
                fs_err::remove_file(&path)?;
            }
            match member {
                Member::Folder => fs_err::create_dir_all(&path),
                Member::Symlink(link) => fs_err::os::unix::fs::symlink(link, &path),
                Member::Hardlink(_) => {
                    fs_err::hard_link(original.ok_or(io::ErrorKind::InvalidData)?, &path)
                }
                Member::File {
                    contents,
                    size,
                    mode,
                    time,
                } => write_file(&path, contents, size, mode, time),
            }
        };
        write().map_err(|error| Error::reading(error, |error| self.budget.damaged(&error)))
    }
}

fn write_file(path: &Path, contents: impl Read, size: u64, mode: u32, time: u64) -> io::Result<()> {
    // One byte more, so that a zip member is read to its end and its checksum is compared.
    let written = io::copy(
        &mut contents.take(size + 1),
        &mut fs_err::File::create(path)?,
    )?;
    if written != size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let seconds = time.min(u32::MAX.into());
    super::ages::set_time(path, UNIX_EPOCH + Duration::from_secs(seconds))?;
    let is_executable = mode & 0o100 != 0;
    let mode = if is_executable { 0o755 } else { 0o644 };
    fs_err::set_permissions(path, PermissionsExt::from_mode(mode))
}

/// `..` may only lead a link's text: after a name, which may be a link, it could climb anywhere.
fn leaves_root(name: &Path, link: &Path) -> bool {
    let depth = name
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .count();
    let parts = || link.components().filter(|part| *part != Component::CurDir);
    let climbs = parts()
        .take_while(|part| *part == Component::ParentDir)
        .count();
    climbs >= depth
        || parts()
            .skip(climbs)
            .any(|part| !matches!(part, Component::Normal(_)))
}
