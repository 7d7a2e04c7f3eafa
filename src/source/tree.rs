//! dcuforge's own copy of a source: the user's is never written to.

use super::files::is_leftover;
use super::history::{self, Histories};
use super::{Origin, git, unpack};
use crate::error::{Error, Result};
use crate::system::network::without_login;
use crate::system::{digest, scratch::Scratch, tarball::Tarball};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    pub name: String,
    pub text: String,
}

pub struct Tree {
    scratch: Scratch,
    root: PathBuf,
    pub histories: Histories,
}

impl Tree {
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn sha256(&self) -> Result<String> {
        let mut hashing = digest::Hashing::new(std::io::sink());
        let mut tarball = Tarball::to(&mut hashing);
        tarball.add_tree("source", &self.root)?;
        tarball.finish()?;
        Ok(hex::encode(hashing.finish()))
    }

    /// Of a tree that came from git.
    pub(super) fn commit(&self) -> Option<String> {
        self.root.file_name().map(|name| name.to_string_lossy().into())
    }

    /// Where another machine gets these very files, with no login in it.
    pub fn pinned_origin(&self, origin: &Origin) -> Option<Origin> {
        let pinned = match origin {
            Origin::Git { url, submodules, .. } => {
                Origin::Git { url: without_login(url), reference: self.commit(), submodules: *submodules }
            }
            Origin::Url(url) => Origin::Url(without_login(url)),
            other => other.clone(),
        };
        Some(pinned).filter(Origin::is_remote)
    }

    /// An archive's single top folder is the tree.
    pub(super) fn of_archive(archive: &Path, origin: &Origin) -> Result<Self> {
        let scratch = Scratch::new()?;
        let mut root = scratch.join("tree");
        unpack(archive, &root, origin)?;
        let top: Vec<_> =
            fs_err::read_dir(&root)?.flatten().filter(|it| it.file_name() != "__MACOSX").take(2).collect();
        if let [only] = &top[..]
            && only.file_type()?.is_dir()
        {
            root = only.path();
        }
        let mut histories = Histories::new();
        if matches!(origin, Origin::Git { .. })
            && let Ok(json) = std::fs::read(root.join(git::HISTORIES))
        {
            histories = serde_json::from_slice(&json).map_err(std::io::Error::from)?;
            fs_err::remove_file(root.join(git::HISTORIES))?;
        }
        Ok(Self { scratch, root, histories })
    }

    pub(super) fn copy_of(folder: &Path, skip: &Path) -> Result<Self> {
        let scratch = Scratch::new()?;
        let root = scratch.join("tree");
        let skip = [skip.canonicalize().unwrap_or_default(), scratch.path().into()];
        let mut budget = unpack::Budget::new(&folder.display());
        let mut pending = vec![(folder.to_path_buf(), root.clone())];
        while let Some((from, to)) = pending.pop() {
            let entries = walkdir::WalkDir::new(&from).into_iter();
            let is_wanted = |path: &Path| !is_leftover(path) && !skip.iter().any(|it| it == path);
            for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_wanted(entry.path())) {
                let entry = entry?;
                let mut target = to.clone();
                target.extend(entry.path().strip_prefix(&from).unwrap_or(entry.path()));
                budget.spend(&target, entry.metadata()?.len())?;
                if entry.file_type().is_dir() {
                    fs_err::create_dir_all(target)?;
                } else if entry.file_type().is_file() {
                    fs_err::copy(entry.path(), target)?;
                } else if entry.path_is_symlink() {
                    let link = fs_err::read_link(entry.path())?;
                    match entry.path().canonicalize() {
                        // It would dangle in a container, so what it leads to is copied.
                        Ok(real) if (link.is_absolute() || !real.starts_with(&from)) && !from.starts_with(&real) => {
                            pending.push((real, target));
                        }
                        _ => fs_err::os::unix::fs::symlink(link, target)?,
                    }
                }
            }
        }
        let histories = if history::is_asked_for(&root) { history::read(folder) } else { Histories::new() };
        Ok(Self { scratch, root, histories })
    }

    pub(super) fn apply(&self, patch: &Patch) -> Result<()> {
        let file = self.scratch.join("patch");
        fs_err::write(&file, &patch.text)?;
        let args = ["apply", "--ignore-whitespace", "--whitespace=nowarn", &file.to_string_lossy()];
        let outcome = git::run(&self.root, &args, None, &|_| {})?;
        if outcome.code != 0 {
            return Err(Error::usage(format!("patch {} does not apply\n{}", patch.name, outcome.tail))
                .hint("make it again with `git diff` against this version of the source.")
                .unless_disk_full());
        }
        Ok(())
    }
}
