//! The home folder that a project folder's commands have in a container. It is the user's data.
//!
//! Version 0.2 kept a home in each environment, in the cache. Those are moved here.

pub use super::cache::LABEL;

use super::cache::Part;
use super::moving::{move_tree, while_writable};
use super::process_lock::ProcessLock;
use super::scratch::{HIDDEN_PREFIX, cached_json, remove_tree, save_json, sweep_inside};
use super::{digest, file_name, name_of};
use crate::error::{Error, Result};
use crate::progress::Progress;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

const HOME: &str = "home";
/// What dcuforge, venv and pip put in an environment, and can make again.
const OF_ENVIRONMENT: [&str; 4] = [LABEL, HOME, "python", "extensions"];
const OF_PYTHON: [&str; 8] = [
    "bin",
    "etc",
    "include",
    "lib",
    "lib64",
    "share",
    "constraints.txt",
    "pyvenv.cfg",
];

pub struct Home {
    project: PathBuf,
    /// It holds the label and the home. No command can write here.
    parent: PathBuf,
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    fs_err::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect()
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The path itself, or else with a number.
fn unused_path(path: PathBuf) -> PathBuf {
    let numbered = (2..).map(|number| path.with_added_extension(number.to_string()));
    std::iter::once(path.clone())
        .chain(numbered)
        .find(|it| !is_taken(it))
        .expect("endless")
}

fn project_of(environment: &Path) -> Option<PathBuf> {
    cached_json(&environment.join(LABEL))
}

/// The home that version 0.2 left in an environment.
pub fn old_home_in(environment: &Path) -> Option<PathBuf> {
    let home = environment.join(HOME);
    let is_folder = home.symlink_metadata().is_ok_and(|it| it.is_dir());
    is_folder.then_some(home)
}

/// Such as the checkouts of `pip install -e git+URL`, which users edit.
fn users_files_in(environment: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let python = environment.join("python");
    for (folder, known) in [(environment, &OF_ENVIRONMENT[..]), (&python, &OF_PYTHON)] {
        let is_ours = |name: &str| known.contains(&name) || name.starts_with(HIDDEN_PREFIX);
        let found = entries(folder)?.into_iter();
        files.extend(found.filter(|path| !is_ours(&name_of(path))));
    }
    Ok(files)
}

/// Moves what is the user's to the home, so that the environment can be removed.
pub fn empty_environment(environment: &Path, progress: &dyn Progress) -> Result<()> {
    let environment = &fs_err::canonicalize(environment)?;
    let files = users_files_in(environment)?;
    if files.is_empty() && old_home_in(environment).is_none() {
        return Ok(());
    }
    let Some(project) = project_of(environment) else {
        return Ok(());
    };
    let home = Home::open(&project, progress)?;
    let target = home.join(format!("from-environment-{}", &name_of(environment)[..8]));
    for file in &files {
        while_writable(&[&home], || Ok(fs_err::create_dir_all(&target)?))?;
        let moved = unused_path(target.join(file.file_name().unwrap_or_default()));
        move_tree(file, &moved, home.parent().unwrap_or(&home))
            .map_err(|it| not_moved(file, it))?;
        progress.note(&format!("{} is now {}", file.display(), moved.display()));
    }
    Ok(())
}

fn not_moved(path: &Path, error: Error) -> Error {
    Error::environment(format!(
        "cannot move {} out of the cache: {}",
        path.display(),
        error.message
    ))
    .hint("it is still there, whole. Make it readable, or set XDG_DATA_HOME to a disk with room.")
}

impl Home {
    /// Returns the home of a project folder, with all that its earlier homes held.
    pub fn open(project: &Path, progress: &dyn Progress) -> Result<PathBuf> {
        let home = Self::made_for(project).map_err(|error| {
            error.hint("commands have their homes there. Set XDG_DATA_HOME to a folder of yours.")
        })?;
        let _lock = ProcessLock::take(&home.parent, || {
            progress.stage("waiting for the home to be moved")
        });
        sweep_inside(&home.parent);
        for environment in home.environments_with_old_homes()? {
            let old = environment.join(HOME);
            let outcome = home.migrate(&old, &name_of(&environment)[..8], progress);
            // Another machine that shares these folders may have been quicker.
            if old_home_in(&environment).is_some() {
                outcome.map_err(|error| not_moved(&old, error))?;
            }
        }
        fs_err::create_dir_all(home.path())?;
        Ok(home.path())
    }

    fn made_for(project: &Path) -> Result<Self> {
        let name = format!("{}-{}", file_name(&name_of(project)), digest::key(&project));
        let parent = Part::Homes.folder().join(name);
        if project_of(&parent).is_none() {
            save_json(&parent.join(LABEL), &project)?;
        }
        Ok(Self {
            project: project.into(),
            parent: fs_err::canonicalize(parent)?,
        })
    }

    fn path(&self) -> PathBuf {
        self.parent.join(HOME)
    }

    /// The one that was used last comes first, since each run wrote the label.
    fn environments_with_old_homes(&self) -> Result<Vec<PathBuf>> {
        let mut found = Part::Environments.entries();
        found.retain(|it| {
            old_home_in(it).is_some() && project_of(it).as_ref() == Some(&self.project)
        });
        let last_use = |it: &PathBuf| it.join(LABEL).metadata().and_then(|it| it.modified()).ok();
        found.sort_by_key(|it| std::cmp::Reverse(last_use(it)));
        found
            .iter()
            .map(|it| Ok(fs_err::canonicalize(it)?))
            .collect()
    }

    /// The old home becomes the home, or else a folder in it.
    fn migrate(&self, old: &Path, name: &str, progress: &dyn Progress) -> Result<()> {
        if entries(old)?.is_empty() {
            return Ok(remove_tree(old)?);
        }
        progress.stage("moving the home out of the cache");
        let home = self.path();
        let target = if is_taken(&home) {
            unused_path(home.join(format!("earlier-home-{name}")))
        } else {
            home.clone()
        };
        move_tree(old, &target, &self.parent)?;
        // What pip has installed in the environment may name the old path.
        let _ = symlink(&target, old);
        progress.note(&format!(
            "the home {} is now {}",
            old.display(),
            target.display()
        ));
        if target != home {
            lift_free_names(&target, &home)?;
        }
        Ok(())
    }
}

/// Puts each entry back where programs look for it, unless that name is taken. Folders are never
/// merged, since that could mix the files of two checkpoints. A link leads from its former place.
fn lift_free_names(earlier: &Path, home: &Path) -> Result<()> {
    for entry in entries(earlier)? {
        let name = entry.file_name().unwrap_or_default();
        let lifted = home.join(name);
        if is_taken(&lifted) {
            continue;
        }
        while_writable(&[home, earlier, &entry], || {
            // A relative link must go on meaning an entry of its own home.
            if entry.is_symlink() {
                let relative = entry.strip_prefix(home).unwrap_or(&entry);
                return Ok(symlink(relative, &lifted)?);
            }
            fs_err::rename(&entry, &lifted)?;
            Ok(symlink(Path::new("..").join(name), &entry)?)
        })?;
    }
    Ok(())
}
