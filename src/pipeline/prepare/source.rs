//! A recipe's source: how it is fetched, where its project lies, and what a lock says of it.

use super::sandboxes::Sandboxes;
use crate::error::Result;
use crate::model::{LockedSource, Recipe};
use crate::pipeline::options::Options;
use crate::progress::Progress;
use crate::sandbox::Needs;
use crate::source::{Fetcher, Omitted, Tree};
use std::path::{Path, PathBuf};

pub fn with_fetcher<T>(
    sandboxes: &Sandboxes,
    options: &Options,
    progress: &dyn Progress,
    fetch: impl FnOnce(&Fetcher) -> Result<T>,
) -> Result<T> {
    let _stage = tracing::info_span!("fetch").entered();
    let ask_toolchain = &|argv: &[&str]| sandboxes.open(Needs::default())?.output_of(argv);
    fetch(&Fetcher {
        offline: options.offline,
        timeout: options.timeout,
        progress,
        ask_toolchain,
        indexes: None,
    })
}

/// A patched copy, without the results of earlier builds.
pub fn fetch_source(
    recipe: &Recipe,
    sandboxes: &Sandboxes,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Tree> {
    let all_results = options
        .results_folder
        .as_ref()
        .or(options.wheelhouse.as_ref());
    let omitted = Omitted::of(recipe, all_results.unwrap_or(&options.out));
    with_fetcher(sandboxes, options, progress, |fetcher| {
        fetcher.tree_of(recipe, &omitted)
    })
}

/// Where the steps run, from the source's root.
pub fn subdirectory(recipe: &Recipe) -> &Path {
    Path::new(recipe.source.subdirectory.as_deref().unwrap_or(""))
}

/// That folder in a copy of the source.
pub fn project_folder(recipe: &Recipe, tree: &Tree) -> PathBuf {
    tree.root().join(subdirectory(recipe))
}

pub fn locked_source(recipe: &Recipe, tree: &Tree) -> Result<LockedSource> {
    let tree_sha256 = tree.sha256()?;
    // The same files from another place are the same input.
    if let Some(locked) = &recipe.locked_source
        && locked.tree_sha256 == tree_sha256
    {
        return Ok(locked.clone());
    }
    let source = &recipe.source;
    let origin = tree.pinned_origin(&source.origin);
    Ok(LockedSource {
        archive_sha256: source.sha256.clone().filter(|_| origin.is_some()),
        origin,
        tree_sha256,
        subdirectory: source.subdirectory.clone(),
        histories: tree.histories.clone(),
        extras: tree.extras.clone(),
    })
}
