//! Fetches, verifies, unpacks and patches a source.

mod download;
mod files;
mod git;
mod history;
mod index;
pub mod store;
mod tree;
mod unpack;

pub use files::{files_in, text_of};
pub use history::{Histories, ask_git};
pub use tree::{Patch, Tree};
pub use unpack::{open_zip, unpack};

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::system::network::without_credentials;
use crate::system::{digest, scratch::Scratch};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A source archive in the user's Python index.
    Index {
        name: String,
        version: String,
    },
    Url(String),
    Git {
        url: String,
        reference: Option<String>,
        submodules: bool,
    },
    Folder(PathBuf),
    Archive(PathBuf),
}

/// Python takes `Torch_Scatter` and `torch-scatter` for one name.
pub fn normalized_name(name: &str) -> String {
    Regex::new("[-_.]+").expect("valid").replace_all(name, "-").to_lowercase()
}

impl Origin {
    pub fn of_pin(pin: &str) -> Option<Self> {
        let parts = Regex::new(r"^([A-Za-z0-9][\w.-]*) *== *([\w.!+-]+)$").expect("valid").captures(pin)?;
        Some(Self::Index { name: parts[1].into(), version: parts[2].into() })
    }

    /// Whether another machine could fetch it.
    pub fn is_remote(&self) -> bool {
        let address = Regex::new(r"^(?:(?:https?|ssh|git)://[^-]|[\w.]+@\w[\w.-]*:[^:])").expect("valid");
        match self {
            Self::Index { name, version } => Self::of_pin(&format!("{name}=={version}")).is_some(),
            Self::Url(url) => address.is_match(url),
            Self::Git { url, reference, .. } => {
                address.is_match(url) && reference.as_deref().is_none_or(|it| !it.starts_with('-'))
            }
            Self::Folder(_) | Self::Archive(_) => false,
        }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        let path = path.canonicalize().ok()?;
        Some(if path.is_dir() { Self::Folder(path) } else { Self::Archive(path) })
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Index { name, version } => write!(out, "{name}=={version}"),
            Self::Url(url) | Self::Git { url, .. } => out.write_str(&without_credentials(url)),
            Self::Folder(path) | Self::Archive(path) => write!(out, "{}", path.display()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub origin: Origin,
    pub sha256: Option<String>,
    /// Where in the source the steps run.
    pub subdirectory: Option<String>,
}

pub struct Fetcher<'a> {
    pub offline: bool,
    pub timeout: Option<std::time::Duration>,
    pub progress: &'a dyn Progress,
    /// Asks the toolchain's pip for its help text, on a host that has no pip.
    pub pip_help: &'a dyn Fn() -> Result<String>,
}

/// What this process has fetched. A project's extensions are all built from one state of a branch.
static FETCHED: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl Fetcher<'_> {
    /// The answer is kept for --offline.
    pub fn newest_release(&self, name: &str, wanted: &pep440_rs::VersionSpecifiers) -> Result<Option<index::Release>> {
        let request = ("release", name, wanted.to_string());
        if self.offline {
            return store::recall(&request).ok_or_else(|| store::not_fetched(&format!("the versions of {name}")));
        }
        self.progress.stage(&format!("looking {name} up"));
        let release = index::newest(name, wanted, self.pip_help)?;
        store::remember(&request, &release)?;
        Ok(release)
    }

    /// The source with the hash or the commit of what it is today.
    pub fn pinned(&self, source: &Source) -> Result<Source> {
        let mut pinned = source.clone();
        match &mut pinned.origin {
            Origin::Folder(_) => {}
            Origin::Archive(path) => pinned.sha256 = Some(digest::of_file(path)?),
            Origin::Git { reference, .. } => *reference = self.tree(source, &[], Path::new(""))?.commit(),
            _ => pinned.sha256 = Some(digest::of_file(&self.stored(source)?)?),
        }
        Ok(pinned)
    }

    /// `skip` is a folder to leave out of a local source: the one that wheels go to.
    pub fn tree(&self, source: &Source, patches: &[Patch], skip: &Path) -> Result<Tree> {
        let tree = match &source.origin {
            Origin::Folder(folder) => Tree::copy_of(folder, skip)?,
            Origin::Archive(archive) => {
                verify(source, archive)?;
                Tree::of_archive(archive, &source.origin)?
            }
            remote => Tree::of_archive(&self.stored(source)?, remote)?,
        };
        patches.iter().try_for_each(|patch| tree.apply(patch))?;
        if let Some(missing) = source.subdirectory.as_ref().filter(|it| !tree.root().join(it).is_dir()) {
            return Err(
                Error::usage(format!("{} has no folder `{missing}`", source.origin)).hint("check `subdirectory`.")
            );
        }
        Ok(tree)
    }

    fn stored(&self, source: &Source) -> Result<PathBuf> {
        let origin = &source.origin;
        // A branch or a plain address may hold something else today.
        let is_fixed = match origin {
            Origin::Git { reference, .. } => reference.as_deref().is_some_and(git::is_commit),
            other => matches!(other, Origin::Index { .. }),
        };
        let mut fetched = FETCHED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let is_fresh = fetched.contains(&digest::key(origin));
        let known = match &source.sha256 {
            Some(sha256) => store::by_hash(sha256),
            None => store::by_name(origin).filter(|_| is_fixed || is_fresh || self.offline),
        };
        if let Some(path) = known {
            return Ok(path);
        }
        if self.offline {
            return Err(store::not_fetched(origin));
        }
        self.progress.stage(&format!("fetching {origin}"));
        let scratch = Scratch::new()?;
        let file = scratch.join("source");
        match origin {
            Origin::Git { url, reference, submodules } => {
                git::archive(url, reference.as_deref(), *submodules, &file, self)?
            }
            Origin::Index { name, version } => {
                let (url, listed) = index::find_archive(name, version, self.pip_help)?;
                download::to_file(&url, &file, self.timeout)?;
                verify(&Source { sha256: listed.filter(|_| source.sha256.is_none()), ..source.clone() }, &file)?;
            }
            Origin::Url(url) => download::to_file(&download::parse(url)?, &file, self.timeout)?,
            Origin::Folder(_) | Origin::Archive(_) => unreachable!("local sources are not stored"),
        }
        verify(source, &file)?;
        let stored = store::add(origin, &file)?;
        fetched.push(digest::key(origin));
        Ok(stored)
    }
}

fn verify(source: &Source, file: &Path) -> Result<()> {
    let Some(expected) = &source.sha256 else { return Ok(()) };
    let actual = digest::of_file(file)?;
    if actual == *expected {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{} has the wrong hash\n  expected sha256 {expected}\n  found    sha256 {actual}",
        source.origin
    ))
    .hint(
        "the file changed, or the hash is mistyped. If you trust the file, put the hash that was found in the recipe.",
    ))
}
