//! Puts back what a journal has noted. It can be cut short at any point, and done again.

use super::journal::{Before, Entry, Journal, copy_as_it_is, is_bytecode};
use crate::system::digest;
use crate::system::scratch::remove_tree;
use serde::Deserialize;
use std::collections::{BTreeSet, HashSet};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

/// What the user has done since the installation was killed. python/install/installed_since.py
/// prints most of it.
#[derive(Default, Deserialize)]
pub struct Spared {
    pub names: BTreeSet<String>,
    files: HashSet<PathBuf>,
    /// A file that was written after this time is the user's too.
    #[serde(skip)]
    pub since: Option<SystemTime>,
}

impl Spared {
    fn holds(&self, path: &Path) -> bool {
        let is_newer = |since| {
            path.symlink_metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|time| time > since)
        };
        let is_cache = is_bytecode(&path.to_string_lossy());
        self.files.contains(path) || !is_cache && !path.is_dir() && self.since.is_some_and(is_newer)
    }

    fn holds_part_of(&self, tree: &Path) -> bool {
        WalkDir::new(tree)
            .follow_root_links(false)
            .into_iter()
            .flatten()
            .any(|entry| self.holds(entry.path()))
    }
}

fn is_unchanged(path: &Path, copy: &Path) -> bool {
    let (Ok(now), Ok(then)) = (path.symlink_metadata(), copy.symlink_metadata()) else {
        return false;
    };
    if (now.dev(), now.ino()) == (then.dev(), then.ino()) {
        return true;
    }
    if then.is_symlink() {
        return path.read_link().ok() == copy.read_link().ok();
    }
    now.is_file()
        && now.modified().ok() == then.modified().ok()
        && digest::of_file(path).ok() == digest::of_file(copy).ok()
}

/// A folder goes only if it is empty.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if !found.is_dir() => fs_err::remove_file(path),
        Ok(_) => fs_err::remove_dir(path).or_else(|it| {
            if it.kind() == ErrorKind::DirectoryNotEmpty {
                Ok(())
            } else {
                Err(it)
            }
        }),
    }
}

/// Renaming needs no room on the disk.
fn put_back(copy: &Path, path: &Path) -> io::Result<()> {
    fs_err::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::rename(copy, path).or_else(|_| remove(path).and_then(|()| copy_as_it_is(copy, path)))
}

fn undo_entry(
    Entry { path, before }: &Entry,
    journal: &Journal,
    spared: &Spared,
) -> io::Result<()> {
    match before {
        Before::Leftovers { of, names } => {
            let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
            let is_new = |name: &str| of.may_leave(name) && !names.contains(name);
            let new = entries
                .filter(|it| is_new(&it.file_name().to_string_lossy()))
                .map(|it| it.path());
            let mut ours = new.filter(|it| !spared.holds_part_of(it));
            ours.try_for_each(|it| {
                if it.is_dir() {
                    remove_tree(&it)
                } else {
                    remove(&it)
                }
            })
        }
        _ if spared.holds(path) => Ok(()),
        Before::Nothing => remove(path),
        Before::Folder { .. } if path.is_dir() => Ok(()),
        Before::Folder { mode } => {
            remove(path).and_then(|()| fs_err::create_dir_all(path))?;
            fs_err::set_permissions(path, PermissionsExt::from_mode(*mode))
        }
        Before::File { copy, package } => match journal.copy(*copy) {
            // An undoing that was cut short has put it back.
            copy if copy.symlink_metadata().is_err() => Ok(()),
            copy if is_unchanged(path, &copy) => Ok(()),
            _ if package
                .as_ref()
                .is_some_and(|name| spared.names.contains(name)) =>
            {
                remove(path)
            }
            copy => put_back(&copy, path),
        },
    }
}

/// Goes on after a failure, and returns the first.
pub fn undo(journal: &Journal, spared: &Spared) -> io::Result<()> {
    let mut entries: Vec<_> = journal.entries.iter().collect();
    // A folder is emptied before it is removed, and made before it is filled.
    entries.sort_by_key(|entry| {
        let depth = entry.path.components().count() as isize;
        match entry.before {
            Before::Leftovers { .. } => (0, 0),
            Before::Nothing => (1, -depth),
            Before::Folder { .. } => (2, depth),
            Before::File { .. } => (3, 0),
        }
    });
    let was_missing =
        |it: &&&Entry| matches!(it.before, Before::Folder { .. }) && !it.path.is_dir();
    let remade: Vec<_> = entries
        .iter()
        .filter(was_missing)
        .map(|it| &it.path)
        .collect();
    let outcomes: Vec<_> = entries
        .iter()
        .map(|entry| undo_entry(entry, journal, spared))
        .collect();
    // An old release that stays away needs no folders.
    for folder in remade.iter().rev().filter(|_| !spared.names.is_empty()) {
        let _ = std::fs::remove_dir(folder);
    }
    outcomes.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::super::journal::{Batch, Tool};
    use super::*;

    fn write(root: &Path, names: &[&str], text: &str) {
        for path in names.iter().map(|name| root.join(name)) {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            let _ = std::fs::remove_file(&path);
            std::fs::write(path, text).unwrap();
        }
    }

    fn listing(root: &Path) -> Vec<String> {
        let entries = WalkDir::new(root)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let described = |path: PathBuf| {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            format!("{} {text}", path.strip_prefix(root).unwrap().display())
        };
        entries.map(|entry| described(entry.into_path())).collect()
    }

    #[test]
    fn only_what_was_noted_is_taken_back_also_in_an_environment_that_has_moved() {
        let parent = tempfile::tempdir().unwrap();
        let first = parent.path().join("first");
        let moved = parent.path().join("moved");
        write(
            &first,
            &["old/a.py", "shared.py", "turns", "~earlier/a.py"],
            "old",
        );
        std::fs::create_dir(first.join("state")).unwrap();
        let mut expected = listing(&first);
        let names = [
            "old/a.py",
            "shared.py",
            "new/deep/b.py",
            "used/c.py",
            "turns",
            "turns/d.py",
        ];
        let files = names.map(|name| (first.join(name), None)).into();
        let folders = vec![(first.clone(), Tool::Pip), (first.join("new"), Tool::Pip)];
        Journal::new(&first.join("state"), "mark".into())
            .note(&Batch { files, folders })
            .unwrap();

        std::fs::rename(first.join("old"), first.join("~ld")).unwrap();
        std::fs::remove_file(first.join("turns")).unwrap();
        let written = [
            "shared.py",
            "new/deep/b.py",
            "new/RECORDab12.tmp",
            "used/c.py",
            "used/notes.txt",
            "turns/d.py",
        ];
        write(&first, &written, "new");
        std::fs::rename(&first, &moved).unwrap();
        let mut journal = Journal::left_in(&moved.join("state")).unwrap();
        for _ in 0..2 {
            undo(&journal, &Spared::default()).unwrap();
        }
        journal.end().unwrap();

        expected.extend(["used ".into(), "used/notes.txt new".into()]);
        expected.sort();
        assert_eq!(listing(&moved), expected);
        assert!(!first.exists());
    }

    #[test]
    fn what_the_user_wrote_after_a_kill_stays_whatever_its_name() {
        let state = tempfile::tempdir().unwrap();
        let root = tempfile::tempdir().unwrap();
        let mut journal = Journal::new(state.path(), "mark".into());
        let root = root.path();
        write(root, &["a.so"], "old");
        let files = [(root.join("a.so"), None)].into();
        let folders = vec![(root.into(), Tool::Setuptools)];
        journal.note(&Batch { files, folders }).unwrap();
        write(
            root,
            &["a.so", "build/notes.txt", "a.egg-info/PKG-INFO"],
            "new",
        );
        let killed = SystemTime::UNIX_EPOCH;
        std::fs::File::open(root.join("a.egg-info/PKG-INFO"))
            .unwrap()
            .set_modified(killed)
            .unwrap();

        undo(
            &journal,
            &Spared {
                since: Some(killed),
                ..Spared::default()
            },
        )
        .unwrap();
        assert_eq!(listing(root), ["a.so new", "build ", "build/notes.txt new"]);
    }
}
