//! Copies a user's folder, without what builds have left in it.

use super::files::is_leftover;
use super::packed::is_packed_by_us;
use super::unpack::Budget;
use crate::error::Result;
use crate::model::{Recipe, normalized_name};
use crate::system::delivery::{Ledger, OWN_FOLDER, Owner, is_own_name};
use std::path::{Path, PathBuf};

/// What of a local source is left out.
#[derive(Clone, Default)]
pub struct Omitted {
    /// Where the artifacts go.
    out: PathBuf,
    /// Elsewhere, only artifacts whose names begin so. A recipe's own steps may use another
    /// package's.
    own_name: String,
}

impl Omitted {
    pub fn of(recipe: &Recipe, out: &Path) -> Self {
        let own_name = if recipe.steps.is_empty() {
            String::new()
        } else {
            normalized_name(&recipe.name)
        };
        Self {
            out: out.canonicalize().unwrap_or_default(),
            own_name,
        }
    }

    fn holds(&self, path: &Path) -> bool {
        self.out.is_absolute() && path.starts_with(&self.out)
    }

    fn is_artifact(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let could_be = name.contains('+')
            && (self.holds(path) || normalized_name(&name).starts_with(&self.own_name));
        could_be && is_packed_by_us(path)
    }
}

pub(super) struct Copier<'a> {
    omitted: &'a Omitted,
    /// Of the folders above the file at hand, each with its depth.
    ledgers: Vec<(usize, Ledger)>,
    /// Folders of the copy that may be there only because dcuforge wrote into them.
    emptied: Vec<PathBuf>,
}

impl Copier<'_> {
    /// Files keep their times. `root` may lie inside `folder`.
    pub fn copy(folder: &Path, root: &Path, omitted: &Omitted) -> Result<()> {
        let mut copier = Copier {
            omitted,
            ledgers: Vec::new(),
            emptied: vec![root.join("dist")],
        };
        let mut budget = Budget::new(&folder.display());
        let mut pending = vec![(folder.to_path_buf(), root.to_path_buf())];
        while let Some((from, to)) = pending.pop() {
            let mut entries = walkdir::WalkDir::new(&from).into_iter();
            while let Some(entry) = entries.next().transpose()? {
                let mut target = to.clone();
                target.extend(entry.path().strip_prefix(&from).unwrap_or(entry.path()));
                if Some(entry.path()) == root.parent() || !copier.should_copy(&entry, &target) {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    continue;
                }
                budget.spend(&target, entry.metadata()?.len())?;
                if let Some(real) = copy_entry(&entry, &from, &target)? {
                    pending.push((real, target));
                }
            }
        }
        for folder in &copier.emptied {
            // Only empty folders go.
            for ancestor in folder.ancestors().take_while(|it| *it != root) {
                if std::fs::remove_dir(ancestor).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn should_copy(&mut self, entry: &walkdir::DirEntry, target: &Path) -> bool {
        let path = entry.path();
        self.ledgers.retain(|(depth, _)| *depth < entry.depth());
        if entry.file_type().is_dir() && path.join(OWN_FOLDER).exists() {
            self.ledgers.push((entry.depth(), Ledger::of(path)));
        }
        if path == self.omitted.out {
            self.emptied.push(target.into());
        }
        if entry.depth() == 0 {
            return true;
        }
        let is_ours = is_own_name(&entry.file_name().to_string_lossy())
            || self.omitted.is_artifact(path)
            || self
                .ledgers
                .iter()
                .any(|(_, ledger)| ledger.owner(path) == Some(Owner::Dcuforge));
        if is_ours && let Some(parent) = target.parent() {
            self.emptied.push(parent.into());
        }
        !is_ours && !is_leftover(path)
    }
}

/// Returns what a link leads to, if that is to be copied in its place: the link would dangle in a
/// container.
fn copy_entry(entry: &walkdir::DirEntry, from: &Path, target: &Path) -> Result<Option<PathBuf>> {
    if entry.file_type().is_dir() {
        fs_err::create_dir_all(target)?;
    } else if entry.file_type().is_file() {
        fs_err::copy(entry.path(), target)?;
        super::ages::set_time(target, entry.metadata()?.modified()?)?;
    } else if entry.path_is_symlink() {
        let link = fs_err::read_link(entry.path())?;
        if let Ok(real) = entry.path().canonicalize() {
            let would_dangle = link.is_absolute() || !real.starts_with(from);
            let would_recurse = from.starts_with(&real);
            if would_dangle && !would_recurse {
                return Ok(Some(real));
            }
        }
        fs_err::os::unix::fs::symlink(link, target)?;
    }
    Ok(None)
}
