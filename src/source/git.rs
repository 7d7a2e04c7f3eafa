//! Sources and patches through the host's git, which has the user's logins and mirrors.

use super::{Fetcher, history};
use crate::error::{Class, Error, Result};
use crate::model::UrlText;
use crate::system::process::{self, Outcome};
use crate::system::{scratch::Scratch, tarball::Tarball};
use std::path::Path;
use std::time::Duration;

/// Where an archive of a commit keeps its histories: the one name that no commit can hold.
pub const HISTORIES: &str = ".git";

pub fn run(
    folder: &Path,
    args: &[&str],
    timeout: Option<Duration>,
    each_line: &dyn Fn(&str),
) -> Result<Outcome> {
    if process::find_program("git").is_none() {
        return Err(Error::environment(
            "git is not installed, and this recipe's source or patches need it",
        )
        .hint("install git, or pass a ready folder with --source."));
    }
    let mut command = process::command("git");
    command
        .args(["-c", "core.autocrlf=false"])
        .args(args)
        .current_dir(folder)
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap_or(folder))
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE");
    let show = |_, line: &str| {
        each_line(line);
        Ok(())
    };
    process::by_line(|sink| process::run(&mut command, timeout, sink), show)
}

/// Writes the files of one commit, with its submodules', to a tar file, in a folder named by the
/// commit.
pub fn archive(
    url: &UrlText,
    reference: Option<&str>,
    submodules: bool,
    tar: &Path,
    fetcher: &Fetcher,
) -> Result<()> {
    let checkout = Scratch::new()?;
    let show = |line: &str| fetcher.progress.output(line);
    let git = |args: &[&str]| run(checkout.path(), args, fetcher.timeout, &show);
    let checked = |args: &[&str], class: Class, what: &str, hint: &str| match git(args)? {
        Outcome { code: 0, .. } => Ok(()),
        Outcome { tail, .. } => Err(Error::new(class, format!("{what} {url}\n{tail}"))
            .hint(hint)
            .unless_disk_full()),
    };
    let hint = "check the address, the network and your git login. With a checkout at hand, pass \
                --source DIR.";
    let fetch = |args: &[&str]| checked(args, Class::Environment, "cannot fetch", hint);
    fetch(&["init", "-q"])?;
    fetch(&["remote", "add", "origin", url.exposed()])?;
    let mut wanted = "FETCH_HEAD";
    let reference = reference.unwrap_or("HEAD");
    if git(&["fetch", "-q", "--depth=1", "origin", reference])?.code != 0 {
        // A short commit id, or a server that sends whole histories only.
        fetch(&["fetch", "-q", "origin"])?;
        if git(&["fetch", "-q", "origin", reference])?.code != 0 {
            wanted = reference;
        }
    }
    let missing = format!("there is no branch, tag or commit `{reference}` in");
    checked(
        &["checkout", "-q", wanted, "--"],
        Class::Usage,
        &missing,
        "`git ls-remote URL` lists them.",
    )?;
    if submodules {
        // Only a repository that is itself local may lead to other local ones.
        let is_local = ["/", "file://"]
            .iter()
            .any(|start| url.exposed().starts_with(start));
        let allowed = if is_local { "always" } else { "user" };
        let policy = format!("protocol.file.allow={allowed}");
        let update = [
            "-c",
            &policy,
            "submodule",
            "-q",
            "update",
            "--init",
            "--recursive",
        ];
        let what = "cannot fetch the submodules of";
        checked(&update, Class::Environment, what, hint)?;
    }
    let commit = history::ask_git(checkout.path(), &["rev-parse", "HEAD"])
        .ok_or_else(|| Error::environment(format!("git names no commit for {url}")).hint(hint))?;
    let mut tarball = Tarball::create(tar)?;
    if history::is_asked_for(checkout.path()) {
        // Only a version needs the tags, and the commits since them.
        if git(&["fetch", "-q", "--tags", "--unshallow", "origin", &commit])?.code != 0 {
            fetch(&["fetch", "-q", "--tags", "origin"])?;
        }
        let histories = history::read(checkout.path());
        let json = serde_json::to_vec(&histories).map_err(std::io::Error::from)?;
        tarball.add_files(&[(format!("{commit}/{HISTORIES}"), json)].into())?;
    }
    add_working_tree(&mut tarball, checkout.path(), Path::new(&commit))?;
    tarball.finish()
}

fn add_working_tree(tarball: &mut Tarball, checkout: &Path, name: &Path) -> Result<()> {
    let files = walkdir::WalkDir::new(checkout)
        .sort_by_file_name()
        .into_iter();
    for entry in files.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        let relative = entry.path().strip_prefix(checkout).unwrap_or(entry.path());
        tarball.add_path(&name.join(relative), entry.path())?;
    }
    Ok(())
}
