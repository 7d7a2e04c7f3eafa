//! Tells whether the user's files stayed as they were while a compiler ran. If not, its object is
//! of neither state.
//!
//! The files that a scan of the source finds are compared before and after. That needs no clock,
//! and a file server's may be behind. Any other file must be older than the compile.

use super::disk::{SECOND, Snapshot, changed_at};
use super::inputs::name_of;
use crate::compilation::Compilation;
use crate::paths;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

/// The clock that gives files their times lags by up to this.
const TICK: i64 = SECOND / 100;

#[derive(PartialEq)]
struct State {
    inode: u64,
    changed: i64,
    text: Vec<u8>,
}

/// By real path.
type States = BTreeMap<String, State>;

fn files_named(name: &str, first_folder: &str, folders: &[String]) -> Vec<String> {
    let folders = std::iter::once(first_folder).chain(folders.iter().map(String::as_str));
    let places = folders.map(|folder| paths::join(folder, name));
    places.filter(|path| paths::is_file(path)).collect()
}

/// The source, and each of the user's files that one of its includes may mean.
fn scan(call: &Compilation, disk: &Snapshot) -> Result<States> {
    let mut folders = call.search_path();
    folders.retain(|folder| disk.is_own_folder(folder));
    let mut pending: VecDeque<_> = call
        .command
        .sources()
        .into_iter()
        .map(String::from)
        .collect();
    for name in call.command.forced_includes() {
        pending.extend(files_named(name, ".", &folders));
    }
    let mut states = States::new();
    while let Some(path) = pending.pop_front() {
        let real = paths::real(&path);
        if states.contains_key(&real) || !disk.is_own(&path) {
            continue;
        }
        let (metadata, text) = (fs_err::metadata(&real)?, fs_err::read(&real)?);
        for name in includes::scan(&text).map(name_of) {
            pending.extend(files_named(&name, paths::folder(&path), &folders));
        }
        let (inode, changed) = (metadata.ino(), changed_at(&metadata));
        states.insert(
            real,
            State {
                inode,
                changed,
                text,
            },
        );
    }
    Ok(states)
}

pub struct Watch<'a> {
    call: &'a Compilation,
    began: i64,
    before: States,
}

impl<'a> Watch<'a> {
    pub fn begin(call: &'a Compilation, disk: &Snapshot) -> Result<Self> {
        let began = UNIX_EPOCH.elapsed()?.as_nanos().try_into()?;
        let before = scan(call, disk)?;
        Ok(Self {
            call,
            began,
            before,
        })
    }

    fn is_older(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|metadata| {
            let changed = changed_at(&metadata);
            // Some file systems keep whole seconds, or even only every other.
            let margin = if changed % SECOND == 0 {
                2 * SECOND
            } else {
                TICK
            };
            changed < self.began - margin
        })
    }

    /// `files` are those of the user's that the compile read, or might have.
    pub fn saw_no_change(&self, files: &BTreeSet<String>, disk: &Snapshot) -> Result<bool> {
        let real_files = files.iter().map(|file| paths::real(file));
        let mut unscanned = real_files.filter(|real| !self.before.contains_key(real));
        let on_the_way: BTreeSet<_> = files
            .iter()
            .flat_map(|it| Path::new(it).ancestors())
            .collect();
        let mut links = on_the_way.into_iter().filter(|step| step.is_symlink());
        Ok(scan(self.call, disk)? == self.before
            && unscanned.all(|file| self.is_older(file.as_ref()))
            && links.all(|link| self.is_older(link)))
    }
}
