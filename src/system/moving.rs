//! Moves a user's file or folder, also to another disk. At every moment one of the two places has
//! all of it.

use super::process;
use super::scratch::Scratch;
use crate::error::{Error, Result};
use std::fs::{File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

const OWNER_WRITES: u32 = 0o200;

/// Lets `work` change those of the paths that are read-only folders. It may rename them.
pub fn while_writable<T>(paths: &[&Path], work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut unlocked = Vec::new();
    for path in paths {
        let Ok(status) = path.symlink_metadata() else {
            continue;
        };
        if status.is_dir() && status.mode() & OWNER_WRITES == 0 {
            let folder = File::open(path)?;
            folder.set_permissions(Permissions::from_mode(status.mode() | OWNER_WRITES))?;
            unlocked.push((folder, status.permissions()));
        }
    }
    let outcome = work();
    for (folder, before) in unlocked {
        folder.set_permissions(before)?;
    }
    outcome
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn rename(from: &Path, to: &Path) -> Result<()> {
    while_writable(&[from, parent_of(from), parent_of(to)], || {
        Ok(fs_err::rename(from, to)?)
    })
}

/// Makes the tree's absolute links to something in `from` lead to the same in `to`.
fn redirect_links(tree: &Path, from: &Path, to: &Path) -> Result<()> {
    let entries = walkdir::WalkDir::new(tree)
        .follow_root_links(false)
        .into_iter()
        .flatten();
    let links: Vec<_> = entries
        .filter(|it| it.path_is_symlink())
        .map(|it| it.into_path())
        .collect();
    for link in links {
        let target = fs_err::read_link(&link)?;
        let Ok(inside) = target.strip_prefix(from) else {
            continue;
        };
        while_writable(&[parent_of(&link)], || {
            let make = |path: &Path| symlink(to.join(inside), path);
            let new = tempfile::Builder::new().make_in(parent_of(&link), make)?;
            Ok(new.persist(&link).map_err(|failure| failure.error)?)
        })?;
    }
    Ok(())
}

/// cp keeps links, hard links, modes, times, holes and extended attributes.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let mut cp = process::command("cp");
    cp.arg("-aT").arg(from).arg(to);
    let outcome = process::by_line(|sink| process::run(&mut cp, None, sink), |_, _| Ok(()))?;
    if outcome.code != 0 {
        return Err(Error::environment(outcome.tail));
    }
    Ok(rustix::fs::syncfs(File::open(parent_of(to))?).map_err(std::io::Error::from)?)
}

/// `to` must be free. A copy is made in `staging`, a folder on the disk of `to`.
pub fn move_tree(from: &Path, to: &Path, staging: &Path) -> Result<()> {
    if fs_err::symlink_metadata(from)?.dev() == fs_err::metadata(staging)?.dev() {
        redirect_links(from, from, to)?;
        // Two mounts of one disk refuse this.
        if rename(from, to).is_ok() {
            return Ok(());
        }
    }
    let leaving = Scratch::inside(parent_of(from))?;
    let arriving = Scratch::inside(staging)?;
    copy(from, &arriving.join("copy"))?;
    redirect_links(&arriving.join("copy"), from, to)?;
    rename(&arriving.join("copy"), to)?;
    // A half-removed original must not pass for a whole one.
    rename(from, &leaving.join("original"))
}
