//! Tells whether the user's files stayed as they were while a compiler ran. If not, its object is
//! of neither state.
//!
//! The files and links that a scan of the source finds are compared before and after. That needs no
//! clock, and a file server's may be behind. Any other file must be older than the compile.

use super::disk::{SECOND, Snapshot, changed_at};
use super::inputs::name_of;
use crate::compilation::Compilation;
use crate::os_text::os;
use crate::paths;
use anyhow::Result;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// The clock that gives files their times lags by up to this.
const TICK: i64 = SECOND / 100;

#[derive(PartialEq)]
struct State {
    inode: u64,
    changed: i64,
    /// A file's text, or where a link leads.
    content: Vec<u8>,
}

/// Files by their real paths, and links by their own.
type States = BTreeMap<PathBuf, State>;

fn state_of(path: &Path) -> Result<State> {
    let metadata = fs_err::symlink_metadata(path)?;
    let content = match metadata.is_symlink() {
        true => fs_err::read_link(path)?.into_os_string().into_vec(),
        false => fs_err::read(path)?,
    };
    let (inode, changed) = (metadata.ino(), changed_at(&metadata));
    Ok(State {
        inode,
        changed,
        content,
    })
}

fn links_on_the_way(file: &str) -> Vec<PathBuf> {
    let file = os(file);
    let links = file.ancestors().filter(|step| step.is_symlink());
    links.map(PathBuf::from).collect()
}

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
    let (mut states, mut seen) = (States::new(), BTreeSet::new());
    while let Some(path) = pending.pop_front() {
        if !disk.is_own(&path) || !seen.insert(path.clone()) {
            continue;
        }
        for link in links_on_the_way(&path) {
            let state = state_of(&link)?;
            states.insert(link, state);
        }
        if let Entry::Vacant(entry) = states.entry(os(paths::real(&path))) {
            let state = state_of(entry.key())?;
            for name in includes::scan(&state.content).map(name_of) {
                pending.extend(files_named(&name, paths::folder(&path), &folders));
            }
            entry.insert(state);
        }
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
        let mut on_the_way = BTreeSet::new();
        for file in files {
            on_the_way.insert(os(paths::real(file)));
            on_the_way.extend(links_on_the_way(file));
        }
        let is_known = |path: &PathBuf| self.before.contains_key(path) || self.is_older(path);
        Ok(scan(self.call, disk)? == self.before && on_the_way.iter().all(is_known))
    }
}
