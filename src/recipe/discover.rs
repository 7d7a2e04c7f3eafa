//! Finds the GPU extensions of a source by reading its files. No setup.py runs outside a sandbox.

use super::Recipe;
use crate::error::Result;
use crate::source::{Fetcher, Origin, Source, files_in, text_of};
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;

/// Deeper down, a setup.py is some library's own.
const MAX_DEPTH: usize = 8;
/// Projects in such folders are there to be read or tested, not to be installed.
const IGNORED_FOLDERS: [&str; 8] =
    ["test", "tests", "example", "examples", "docs", "build", "site-packages", "node_modules"];

static MAKES_GPU_EXTENSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"CUDAExtension|HIPExtension|\.(cu|hip)["']|\b(nvcc|hipcc)\b"#).expect("valid"));

/// Whether the project in a folder means to compile kernels.
pub fn names_kernels(folder: &Path) -> bool {
    text_of(&folder.join("setup.py")).is_some_and(|text| MAKES_GPU_EXTENSION.is_match(&text))
}

/// A kernel may also be in a C++ file, or in a script that generates one.
pub fn has_kernels(root: &Path) -> bool {
    let is_source = |path: &Path, suffixes: &[&str]| {
        path.extension().is_some_and(|it| suffixes.iter().any(|known| it.eq_ignore_ascii_case(known)))
    };
    files_in(root, usize::MAX).any(|path| {
        is_source(&path, &["cu", "hip"])
            || is_source(&path, &["cpp", "cc", "c", "h", "hpp", "cuh", "in", "py", "jinja"])
                && text_of(&path).is_some_and(|text| text.contains("__global__"))
    })
}

fn folders_in(root: &Path, depth: usize) -> Vec<String> {
    let scripts = files_in(root, depth).filter(|path| path.ends_with("setup.py"));
    let folders = scripts.filter_map(|script| Some(script.parent()?.strip_prefix(root).ok()?.to_str()?.to_string()));
    let is_ignored = |folder: &String| folder.split('/').any(|part| IGNORED_FOLDERS.contains(&part));
    folders.filter(|folder| !is_ignored(folder) && names_kernels(&root.join(folder))).collect()
}

/// A recipe for each GPU extension in a bare source; none if it has none.
pub fn gpu_projects(recipe: &Recipe, fetcher: &Fetcher) -> Result<Vec<Recipe>> {
    let tree;
    let root = match &recipe.source.origin {
        Origin::Folder(folder) => folder,
        _ => {
            tree = fetcher.tree(&recipe.source, &[], Path::new(""))?;
            tree.root()
        }
    };
    // An archive in the index is one package, whatever it has bundled.
    let is_whole = recipe.source.subdirectory.is_none() && !matches!(recipe.source.origin, Origin::Index { .. });
    if !is_whole {
        let folder = root.join(recipe.source.subdirectory.as_deref().unwrap_or(""));
        return Ok(Vec::from_iter(names_kernels(&folder).then(|| recipe.clone())));
    }
    let folders = folders_in(root, MAX_DEPTH);
    let last = |folder: &str| folder.rsplit('/').next().unwrap_or(folder).to_string();
    let of_folder = |folder: &String| {
        if folder.is_empty() {
            return recipe.clone();
        }
        let is_unique = folders.iter().filter(|other| last(other) == last(folder)).count() == 1;
        Recipe {
            name: if is_unique { last(folder) } else { folder.replace('/', "-") },
            source: Source { subdirectory: Some(folder.clone()), ..recipe.source.clone() },
            ..recipe.clone()
        }
    };
    Ok(folders.iter().map(of_folder).collect())
}

/// What is not a whole project stays as it is, and so does one that cannot be fetched: its build says why.
pub fn expanded(recipe: Recipe, fetcher: &Fetcher) -> Vec<Recipe> {
    let is_bare = recipe.text.is_none() && recipe.source.subdirectory.is_none();
    if !is_bare || matches!(recipe.source.origin, Origin::Index { .. }) {
        return vec![recipe];
    }
    gpu_projects(&recipe, fetcher).ok().filter(|found| !found.is_empty()).unwrap_or_else(|| vec![recipe])
}
