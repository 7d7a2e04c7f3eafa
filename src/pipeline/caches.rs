//! Which folders of the cache the sandbox of a user's command or program gets.

use super::Job;
use crate::error::Result;
use crate::sandbox::{Mount, Needs};
use crate::system::cache::Part;
use crate::toolchain::Workspace;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Caches {
    pub writable: Option<PathBuf>,
    pub read_only: Vec<PathBuf>,
    /// For a command alone, since its engine is on this machine.
    pub mounts: Vec<Mount>,
}

impl Caches {
    pub fn added_to<'a>(&'a self, needs: Needs<'a>) -> Needs<'a> {
        Needs { cache: self.writable.as_deref(), read_only: &self.read_only, ..needs }
    }
}

fn made(part: Part) -> Result<PathBuf> {
    fs_err::create_dir_all(part.folder())?;
    Ok(part.folder())
}

impl Job<'_> {
    /// For a command that runs in the user's `folder`.
    pub(super) fn caches_of_command(&self, _folder: &Path) -> Result<Caches> {
        let writable = self.builder.options.cache_bytes.map(|_| made(Part::Compiled)).transpose()?;
        let mounts = vec![Mount::of(&made(Part::Emulator)?)];
        Ok(Caches { writable, mounts, ..Caches::default() })
    }

    /// Where a command's sandbox has the cache's part for the emulator.
    pub(super) fn emulator_of_command(&self, _workspace: &Workspace) -> String {
        Part::Emulator.folder().to_string_lossy().into()
    }

    /// For a program of a finished archive.
    pub(super) fn caches_of_program(&self) -> Result<Caches> {
        let writable = self.builder.options.emulation.as_ref().map(|_| made(Part::Emulator)).transpose()?;
        Ok(Caches { writable, ..Caches::default() })
    }

    /// Where a program's sandbox has the cache's part for the emulator.
    pub(super) fn emulator_of_program(&self, workspace: &Workspace) -> String {
        workspace.sandbox.cache().unwrap_or(workspace.sandbox.root()).into()
    }
}
