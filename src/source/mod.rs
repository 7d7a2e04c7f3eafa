//! Fetches, verifies, unpacks and patches a source.

mod ages;
mod copy;
mod debian;
mod download;
mod fetcher;
mod files;
mod git;
mod history;
mod index;
mod indexes;
mod offers;
mod packed;
pub mod store;
mod tree;
mod unpack;

pub use ages::{Ages, is_compiled};
pub use copy::Omitted;
pub use fetcher::Fetcher;
pub use files::{files_in, is_empty_folder, text_of};
pub use history::ask_git;
pub use indexes::{Format, Indexes, Search};
pub use offers::{Standing, local_links, remote_links};
pub use packed::is_as_we_packed_it;
pub use tree::Tree;
pub use unpack::{open_zip, unpack};

use crate::error::{Error, Result};
use crate::model::{ExtraSource, Origin, Patch, Recipe, Source};
use crate::system::{digest, scratch::Scratch};
use pep440_rs::{Version, VersionSpecifiers};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const SOURCE_SUFFIXES: [&str; 5] = ["hip", "cu", "cpp", "cc", "cxx"];
const INCLUDED_SUFFIXES: [&str; 12] = [
    "c", "h", "hh", "hpp", "hxx", "cuh", "inl", "inc", "ipp", "tpp", "tcc", "def",
];

fn has_suffix(path: &Path, suffixes: &[&str]) -> bool {
    let Some(suffix) = path.extension() else {
        return false;
    };
    suffixes.iter().any(|it| suffix.eq_ignore_ascii_case(it))
}

/// Whether hipcc would compile a file of that name.
pub fn is_source_file(path: &Path) -> bool {
    has_suffix(path, &SOURCE_SUFFIXES)
}

/// A source or a header in C, C++, CUDA or HIP.
pub fn is_code(path: &Path) -> bool {
    is_source_file(path) || has_suffix(path, &INCLUDED_SUFFIXES)
}

pub fn origin_of_path(path: &Path) -> Option<Origin> {
    Some(match path.canonicalize().ok()? {
        path if path.is_dir() => Origin::Folder(path),
        path if is_source_file(&path) => Origin::File(path),
        path => Origin::Archive(path),
    })
}

/// What this process has fetched. A project's extensions are all built from one state of a branch.
static FETCHED: Mutex<Vec<String>> = Mutex::new(Vec::new());

impl Fetcher<'_> {
    /// For the store: another index may have another project of that name.
    fn qualified_name(&self, name: &str) -> String {
        match self.indexes {
            Some(indexes) if indexes.names_an_index() => {
                format!("{name} in {}", digest::key(indexes))
            }
            _ => name.into(),
        }
    }

    /// The answer is kept for --offline.
    pub fn newest_release(
        &self,
        name: &str,
        wanted: &VersionSpecifiers,
        python: Option<&Version>,
    ) -> Result<index::Newest> {
        let project = self.qualified_name(name);
        let store_key = |subject: &str| {
            let subject = match python {
                Some(python) => format!("{subject} for {python}"),
                None => subject.into(),
            };
            (subject, &project, wanted.to_string())
        };
        let of_release = store_key("release");
        let of_dependence = store_key("depends on python");
        if self.offline {
            let release = store::recall(&of_release)
                .ok_or_else(|| store::not_fetched(&format!("the versions of {name}")))?;
            return Ok(index::Newest {
                release,
                depends_on_python: store::recall(&of_dependence).unwrap_or(false),
            });
        }
        self.progress.stage(&format!("looking {name} up"));
        let newest = index::newest(name, wanted, python, self)?;
        store::remember(&of_release, &newest.release)?;
        store::remember(&of_dependence, &newest.depends_on_python)?;
        Ok(newest)
    }

    /// Whether a source needs no index.
    pub fn has_fetched(&self, source: &Source) -> bool {
        let stored = || match &source.sha256 {
            Some(sha256) => store::by_hash(sha256),
            None => store::by_name(&source.origin),
        };
        !matches!(source.origin, Origin::Index { .. }) || stored().is_some()
    }

    /// The source with the hash or the commit of what it is today.
    pub fn pinned(&self, source: &Source) -> Result<Source> {
        let mut pinned = source.clone();
        match &mut pinned.origin {
            Origin::Folder(_) | Origin::File(_) | Origin::Shipped(_) => {}
            Origin::Archive(path) => pinned.sha256 = Some(digest::of_file(path)?),
            Origin::Git { reference, .. } => *reference = self.tree(source)?.commit(),
            _ => pinned.sha256 = Some(digest::of_file(&self.stored(source)?)?),
        }
        Ok(pinned)
    }

    pub fn tree(&self, source: &Source) -> Result<Tree> {
        self.assembled(source, &[], &[], &Omitted::default())
    }

    /// A copy of all of a recipe's sources, patched.
    pub fn tree_of(&self, recipe: &Recipe, omitted: &Omitted) -> Result<Tree> {
        if recipe.is_patched {
            return self.assembled(&recipe.source, &[], &[], omitted);
        }
        let (extras, patches) = (&recipe.extra_sources, &recipe.patches);
        self.assembled(&recipe.source, extras, patches, omitted)
    }

    fn assembled(
        &self,
        source: &Source,
        extras: &[ExtraSource],
        patches: &[Patch],
        omitted: &Omitted,
    ) -> Result<Tree> {
        let mut tree = match &source.origin {
            Origin::File(file) => Tree::of_file(file)?,
            Origin::Shipped(folder) => Tree::of_shipped(folder)?,
            Origin::Folder(folder) => Tree::copy_of(folder, omitted)?,
            Origin::Archive(archive) => {
                verify(source, archive)?;
                Tree::of_archive(archive, &source.origin)?
            }
            remote => Tree::of_archive(&self.stored(source)?, remote)?,
        };
        for extra in extras {
            tree.add_extra_source(extra, self.assembled(&extra.source, &[], &[], omitted)?)?;
        }
        tree.apply_all(patches)?;
        if let Some(folder) = &source.subdirectory
            && !tree.root().join(folder).is_dir()
        {
            let message = format!("{} has no folder `{folder}`", source.origin);
            return Err(Error::usage(message).hint("check `subdirectory`."));
        }
        Ok(tree)
    }

    fn stored(&self, source: &Source) -> Result<PathBuf> {
        let origin = &source.origin;
        let mut fetched = FETCHED
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner);
        let known_as = &match origin {
            Origin::Index { name, version } => Origin::Index {
                name: self.qualified_name(name),
                version: version.clone(),
            },
            other => other.clone(),
        };
        let is_fresh = fetched.contains(&digest::key(known_as));
        let known = match &source.sha256 {
            Some(sha256) => store::by_hash(sha256),
            None => {
                store::by_name(known_as).filter(|_| origin.is_fixed() || is_fresh || self.offline)
            }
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
        self.download(source, &file)?;
        verify(source, &file)?;
        let stored = store::add(known_as, &file)?;
        fetched.push(digest::key(known_as));
        Ok(stored)
    }

    fn download(&self, source: &Source, file: &Path) -> Result<()> {
        match &source.origin {
            Origin::Git {
                url,
                reference,
                submodules,
            } => git::archive(url, reference.as_deref(), *submodules, file, self),
            Origin::Index { name, version } => {
                let (url, listed_hash) = index::find_archive(name, version, self)?;
                download::to_file(&url, file, self.timeout)?;
                let as_listed = Source {
                    sha256: listed_hash.filter(|_| source.sha256.is_none()),
                    ..source.clone()
                };
                verify(&as_listed, file)
            }
            Origin::Url(url) => {
                download::to_file(&download::parse(url.exposed())?, file, self.timeout)
            }
            Origin::Debian {
                name,
                version,
                component,
            } => {
                let url = debian::find_archive(name, version, component.as_deref(), self)?;
                download::to_file(&url, file, self.timeout)
            }
            _ => unreachable!("local sources are not stored"),
        }
    }
}

fn verify(source: &Source, file: &Path) -> Result<()> {
    let Some(expected) = &source.sha256 else {
        return Ok(());
    };
    let actual = digest::of_file(file)?;
    if actual == *expected {
        return Ok(());
    }
    Err(Error::usage(format!(
        "{} has the wrong hash\n  expected sha256 {expected}\n  found    sha256 {actual}",
        source.origin
    ))
    .hint(
        "the file changed, or the hash is mistyped. If you trust the file, put the hash that was \
         found in the recipe.",
    ))
}
