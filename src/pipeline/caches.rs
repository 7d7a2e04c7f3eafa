//! Which folders of the cache a sandbox gets. One that runs a package's code can write only to that package's own.

use super::Job;
use crate::compile::trim_cache;
use crate::error::Result;
use crate::sandbox::Needs;
use crate::system::cache::{Part, remove_entry};
use crate::system::digest;
use crate::system::scratch::{cached_json, save_json, size_of};
use crate::toolchain::Workspace;
use serde::Serialize;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Default)]
pub struct Caches {
    pub writable: Option<PathBuf>,
    pub read_only: Vec<PathBuf>,
}

impl Caches {
    pub fn added_to<'a>(&'a self, needs: Needs<'a>) -> Needs<'a> {
        Needs {
            cache: self.writable.as_deref(),
            read_only: &self.read_only,
            ..needs
        }
    }

    /// Makes the folders, and marks them as used.
    fn made(self) -> Result<Self> {
        for folder in self.writable.iter().chain(&self.read_only) {
            fs_err::create_dir_all(folder)?;
            let _ = std::fs::File::open(folder).and_then(|it| it.set_modified(SystemTime::now()));
        }
        Ok(self)
    }
}

/// It has the size of a folder whose files the engine keeps elsewhere.
fn size_file(folder: &Path) -> PathBuf {
    folder.with_extension("size")
}

/// Brings the sandbox's writable cache, which is `folder`, within its limit.
pub(super) fn trim(workspace: &Workspace, folder: &Path) {
    match trim_cache(workspace).filter(|bytes| *bytes > size_of(folder)) {
        Some(bytes) => _ = save_json(&size_file(folder), &bytes),
        None => _ = std::fs::remove_file(size_file(folder)),
    }
}

impl Job<'_> {
    /// A digest of all that a sandbox has before a package comes into it.
    pub(super) fn toolchain_key(&self) -> String {
        digest::key(&(&self.image, &self.builder.options.env_scripts))
    }

    /// The limit of all objects and precompiled headers.
    fn compiled_bytes(&self) -> u64 {
        self.builder
            .options
            .cache_bytes
            .map_or(0, |bytes| bytes - bytes / super::results::SHARE)
    }

    /// The limit of one package's folder, and of one toolchain's.
    pub(super) fn folder_bytes(&self) -> u64 {
        self.compiled_bytes() / 2
    }

    /// None with the caches off.
    fn compiled_folder(&self, name: String) -> Option<PathBuf> {
        self.builder
            .options
            .cache_bytes
            .map(|_| Part::Compiled.folder().join(name))
    }

    fn own_folder(&self, owner: &impl Serialize) -> Option<PathBuf> {
        self.compiled_folder(format!("package-{}", digest::key(owner)))
    }

    pub(super) fn shared_headers(&self) -> Option<PathBuf> {
        self.compiled_folder(format!("toolchain-{}", self.toolchain_key()))
    }

    pub(super) fn shared_emulator(&self) -> PathBuf {
        Part::Emulator
            .folder()
            .join(format!("emulator-{}", self.toolchain_key()))
    }

    /// Any package can take another's name, so it is known by where its source and its recipe are.
    pub(super) fn objects_of_package(&self) -> Option<PathBuf> {
        let recipe = self.recipe;
        // The recipe of a bundle or a ticket has no place of its own.
        let frozen = recipe.is_patched.then_some(recipe);
        self.own_folder(&(
            &recipe.name,
            &recipe.source.origin,
            &recipe.source.subdirectory,
            &recipe.file,
            frozen,
        ))
    }

    pub(super) fn caches_of_build(&self) -> Result<Caches> {
        Caches {
            writable: self.objects_of_package(),
            read_only: Vec::from_iter(self.shared_headers()),
        }
        .made()
    }

    /// For a command that runs in the user's `folder`.
    pub(super) fn caches_of_command(&self, folder: &Path) -> Result<Caches> {
        let read_only = self
            .shared_headers()
            .into_iter()
            .chain(self.caches_of_program()?.read_only)
            .collect();
        Caches {
            writable: self.own_folder(&folder),
            read_only,
        }
        .made()
    }

    /// For a program or a test of a finished artifact.
    pub(super) fn caches_of_program(&self) -> Result<Caches> {
        let emulator = self
            .builder
            .options
            .emulation
            .as_ref()
            .map(|_| self.shared_emulator());
        Caches {
            writable: None,
            read_only: Vec::from_iter(emulator),
        }
        .made()
    }

    /// Removes the folders that were used longest ago, until the rest fit beside `own`, which `trim` is to follow for.
    pub(super) fn make_room_beside(&self, own: &Path) {
        let bytes_of =
            |folder: &Path| size_of(folder).max(cached_json(&size_file(folder)).unwrap_or(0));
        let mut others = Part::Compiled.entries();
        others.retain(|path| path.is_dir() && path != own);
        others.sort_by_cached_key(|folder| {
            Reverse(folder.metadata().and_then(|it| it.modified()).ok())
        });
        let mut total = bytes_of(own).min(self.folder_bytes());
        for folder in others {
            let bytes = bytes_of(&folder);
            if total.saturating_add(bytes) <= self.compiled_bytes() {
                total += bytes;
            } else {
                self.builder.engine.remove_cache(&folder);
                let _ = (
                    remove_entry(&folder),
                    std::fs::remove_file(size_file(&folder)),
                );
            }
        }
    }
}
