//! Which folders of the cache a sandbox gets. One that runs a package's code can write only to
//! that package's own.

use crate::compile::trim_cache;
use crate::error::Result;
use crate::model::Recipe;
use crate::sandbox::{Engine, Needs};
use crate::system::cache::{Part, remove_entry};
use crate::system::digest;
use crate::system::scratch::{cached_json, save_json, size_of};
use crate::toolchain::Workspace;
use serde::Serialize;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Results may take one part in this many of `--cache-size`, and objects the rest.
const RESULTS_SHARE: u64 = 4;

/// The folders of one sandbox.
pub struct CacheMounts {
    pub writable: Option<PathBuf>,
    read_only: Vec<PathBuf>,
}

impl CacheMounts {
    /// Makes the folders, and marks them as used.
    fn new(writable: Option<PathBuf>, read_only: Vec<PathBuf>) -> Result<Self> {
        for folder in writable.iter().chain(&read_only) {
            fs_err::create_dir_all(folder)?;
            let _ = std::fs::File::open(folder).and_then(|it| it.set_modified(SystemTime::now()));
        }
        Ok(Self {
            writable,
            read_only,
        })
    }

    pub fn added_to<'a>(&'a self, needs: Needs<'a>) -> Needs<'a> {
        Needs {
            cache: self.writable.as_deref(),
            read_only: &self.read_only,
            ..needs
        }
    }
}

/// It has the size of a folder whose files the engine keeps elsewhere.
fn size_file(folder: &Path) -> PathBuf {
    folder.with_extension("size")
}

fn bytes_in(folder: &Path) -> u64 {
    size_of(folder).max(cached_json(&size_file(folder)).unwrap_or(0))
}

/// Brings the sandbox's writable cache, which is `folder`, within its limit.
pub fn trim_cache_folder(workspace: &Workspace, folder: &Path) {
    match trim_cache(workspace) {
        Some(bytes) if bytes > size_of(folder) => _ = save_json(&size_file(folder), &bytes),
        _ => _ = std::fs::remove_file(size_file(folder)),
    }
}

/// The folders of one toolchain's sandboxes.
pub struct CacheFolders {
    pub toolchain_key: String,
    /// `--cache-size`. None with the caches off.
    pub limit: Option<u64>,
    pub is_emulated: bool,
}

impl CacheFolders {
    pub fn result_bytes(&self) -> Option<u64> {
        self.limit.map(|bytes| bytes / RESULTS_SHARE)
    }

    /// The limit of all objects and precompiled headers.
    fn compiled_bytes(&self) -> u64 {
        self.limit.map_or(0, |bytes| bytes - bytes / RESULTS_SHARE)
    }

    /// The limit of one package's folder, and of one toolchain's.
    pub fn folder_bytes(&self) -> u64 {
        self.compiled_bytes() / 2
    }

    /// None with the caches off.
    fn compiled_folder(&self, name: String) -> Option<PathBuf> {
        self.limit.map(|_| Part::Compiled.folder().join(name))
    }

    fn own_folder(&self, owner: &impl Serialize) -> Option<PathBuf> {
        self.compiled_folder(format!("package-{}", digest::key(owner)))
    }

    pub fn shared_headers(&self) -> Option<PathBuf> {
        self.compiled_folder(format!("toolchain-{}", self.toolchain_key))
    }

    pub fn shared_emulator(&self) -> PathBuf {
        Part::Emulator
            .folder()
            .join(format!("emulator-{}", self.toolchain_key))
    }

    /// Any package can take another's name, so it is known by where its source and its recipe are.
    pub fn objects_of(&self, recipe: &Recipe) -> Option<PathBuf> {
        // The recipe of a bundle or of a Slurm job has no place of its own.
        let frozen = recipe.is_patched.then_some(recipe);
        let source = &recipe.source;
        self.own_folder(&(
            &recipe.name,
            &source.origin,
            &source.subdirectory,
            &recipe.file,
            frozen,
        ))
    }

    pub fn for_build(&self, recipe: &Recipe) -> Result<CacheMounts> {
        CacheMounts::new(
            self.objects_of(recipe),
            Vec::from_iter(self.shared_headers()),
        )
    }

    /// For a command that runs in the user's `folder`.
    pub fn for_command(&self, folder: &Path) -> Result<CacheMounts> {
        let mut read_only = Vec::from_iter(self.shared_headers());
        read_only.extend(self.for_program()?.read_only);
        CacheMounts::new(self.own_folder(&folder), read_only)
    }

    /// For a program or a test of a finished artifact.
    pub fn for_program(&self) -> Result<CacheMounts> {
        let emulator = self.is_emulated.then(|| self.shared_emulator());
        CacheMounts::new(None, Vec::from_iter(emulator))
    }

    /// Removes the least recently used folders, until the rest fit beside `own` once that has been
    /// trimmed.
    pub fn make_room_beside(&self, own: &Path, engine: &dyn Engine) {
        let mut others = Part::Compiled.entries();
        others.retain(|path| path.is_dir() && path != own);
        others.sort_by_cached_key(|folder| {
            Reverse(folder.metadata().and_then(|it| it.modified()).ok())
        });
        let mut total = bytes_in(own).min(self.folder_bytes());
        for folder in others {
            let bytes = bytes_in(&folder);
            if total.saturating_add(bytes) <= self.compiled_bytes() {
                total += bytes;
            } else {
                engine.remove_cache(&folder);
                let _ = remove_entry(&folder);
                let _ = std::fs::remove_file(size_file(&folder));
            }
        }
    }
}
