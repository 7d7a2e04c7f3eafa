//! Holds what a command says that it has saved against what the host has afterwards.

use super::Run;
use std::path::PathBuf;

/// `run` runs a command. Returns the folders in which that could save.
#[track_caller]
pub fn assert_none_vanishes(run: impl FnOnce(&[&str]) -> Run) -> Vec<PathBuf> {
    let unique = tempfile::Builder::new()
        .prefix("dcuforge-test-saved-")
        .tempfile()
        .unwrap();
    let name = format!("{}.pt", unique.path().file_name().unwrap().display());
    let ran = run(&[
        "python",
        "-c",
        include_str!("../programs/save_everywhere.py"),
        &name,
    ]);
    let saved: Vec<_> = ran.stdout.lines().map(PathBuf::from).collect();
    let lost: Vec<_> = saved.iter().filter(|file| !file.exists()).collect();
    // One file may be there under two names.
    saved.iter().for_each(|file| _ = std::fs::remove_file(file));
    assert!(lost.is_empty(), "lost: {lost:?}");
    let folders: Vec<PathBuf> = saved
        .iter()
        .map(|file| file.parent().unwrap().into())
        .collect();
    for needed in ["/tmp", "/var/tmp", "/dev/shm"] {
        assert!(
            folders.contains(&needed.into()),
            "nothing in {needed}: {}{}",
            ran.stdout,
            ran.stderr
        );
    }
    folders
}
