//! What a setup.py may ask git for its version. The build gets these answers in place of `.git`.

use super::{files_in, text_of};
use crate::model::{Histories, History};
use regex::Regex;
use std::path::Path;
use std::process::{Command, Stdio};

const MAX_DEPTH: usize = 8;

/// Other sources get none, so that a commit that changes no file changes no byte.
pub fn is_asked_for(root: &Path) -> bool {
    let asks = Regex::new(
        r#"["']git["' ]|["'/]\.git["']|setuptools[_-]scm|use_scm_version|versioneer|hatch-vcs"#,
    )
    .expect("valid");
    let is_script = |path: &Path| {
        ["setup.py", "setup.cfg", "pyproject.toml"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    files_in(root, MAX_DEPTH)
        .any(|path| is_script(&path) && text_of(&path).is_some_and(|text| asks.is_match(&text)))
}

/// Reads a checkout, and writes nothing to it.
pub fn ask_git(folder: &Path, args: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"])
        .args(["-c", "log.showSignature=false"])
        .args(args)
        .current_dir(folder)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

fn history_of(folder: &Path) -> Option<History> {
    let ask = |args: &[&str]| ask_git(folder, args);
    Some(History {
        commit: ask(&["rev-parse", "HEAD"])?,
        describe: ask(&["describe", "--tags", "--long", "--abbrev=7"]),
        commits: ask(&["rev-list", "--count", "HEAD"])?,
        date: ask(&["log", "-1", "--format=%cI"])?.replace('Z', "+00:00"),
        is_dirty: !ask(&["status", "--porcelain", "--untracked-files=no"])?.is_empty(),
    })
}

pub fn read(root: &Path) -> Histories {
    let folders = walkdir::WalkDir::new(root).max_depth(MAX_DEPTH).into_iter();
    let folders = folders
        .filter_entry(|entry| entry.file_type().is_dir() && entry.file_name() != ".git")
        .flatten();
    let repositories =
        folders.filter(|entry| entry.depth() == 0 || entry.path().join(".git").exists());
    let named = |folder: &Path| {
        let name = folder.strip_prefix(root).ok()?.to_str()?;
        Some((name.to_string(), history_of(folder)?))
    };
    repositories
        .filter_map(|entry| named(entry.path()))
        .collect()
}
