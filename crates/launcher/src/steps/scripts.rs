//! The scripts that stand in for a toolchain's programs.

use crate::shell::shell_words;
use crate::work;
use anyhow::Result;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// A script that starts the launcher with these words before its own arguments.
pub fn write_wrapper(path: &Path, words: &[&str]) -> Result<()> {
    // Writing through a link would change the toolchain.
    if path.is_symlink() {
        fs_err::remove_file(path)?;
    }
    let launcher = work::path(protocol::LAUNCHER);
    let command = shell_words(&[&[&*launcher], words].concat());
    fs_err::write(path, format!("#!/bin/sh\nexec {command} \"$@\"\n"))?;
    fs_err::set_permissions(path, Permissions::from_mode(0o755))?;
    Ok(())
}
