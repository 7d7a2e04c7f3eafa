//! What prepares and surrounds a build's steps or a user's command, apart from the compilers.

mod check_fix;
pub mod edits;
mod file_times;
mod native;
mod shadow;
mod stubs;
mod supervise;

use crate::{paths, work};
use anyhow::{Result, bail};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

/// As a shell's.
const EXIT_NOT_FOUND: u8 = 127;

/// Returns the subcommand's exit code.
pub fn run(subcommand: &str, args: &[String]) -> Result<u8> {
    match (subcommand, args) {
        ("apply-edits", []) => print(edits::apply_in_place_of_earlier(&work::read_plan()?)?)?,
        ("check-fix", pairs) => print_json(&check_fix::first_flaw(pairs))?,
        ("set-times", [ages, tree]) => file_times::set(ages.as_ref(), tree.as_ref())?,
        ("shadow", _) => print_json(&shadow::make(args)?)?,
        ("collect", []) => native::collect::collect(work::root().as_ref())?,
        ("build", [name, args @ ..]) => return native::build::run(name, args),
        ("cmake", _) => return native::cmake::run(args),
        ("stub", _) => return stubs::run(args),
        ("supervise", _) => return supervise::run(args),
        _ => bail!("there is no subcommand `{subcommand}` with the arguments {args:?}"),
    }
    Ok(0)
}

/// A reader that has seen enough, as `head` does, is no error.
fn print(output: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(output.as_ref()).and(stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value)? + "\n")
}

/// As a shell reads them. shlex would also quote each flag that has a `=`.
fn shell_words(words: &[&str]) -> String {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "_@%+=:,./-".contains(it);
    let quoted = |word: &&str| {
        if !word.is_empty() && word.chars().all(is_plain) {
            return word.to_string();
        }
        format!("'{}'", word.replace('\'', r#"'"'"'"#))
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn search_path() -> Vec<String> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = path.to_string_lossy();
    path.split(':').map(String::from).collect()
}

fn find_on_path(program: &str) -> Option<String> {
    find_in(&search_path(), program)
}

fn find_in(folders: &[String], program: &str) -> Option<String> {
    let found = which::which_in(program, Some(folders.join(":")), paths::current_folder()).ok()?;
    Some(found.to_string_lossy().into())
}

/// The files and links at any depth, relative to the folder and in order. It follows no link.
fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    (entries.into_iter().flatten())
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.into()))
        .collect()
}

/// The time that dcuforge gives each file that it uploads: the source's, and this program.
fn upload_time() -> Result<SystemTime> {
    Ok(fs_err::metadata(work::path(protocol::LAUNCHER))?.modified()?)
}

#[cfg(test)]
fn write_files(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = folder.join(name);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
    }
}
