//! Reads a recipe back out of a lock.

use crate::error::{Error, Result};
use crate::model::{
    ArtifactKind, ExtraSource, Fix, Lock, Origin, Recipe, Source, is_below, stays_inside,
};
use crate::system::file_name;

fn is_sound_source(
    origin: Option<&Origin>,
    sha256: Option<&str>,
    subdirectory: Option<&str>,
) -> bool {
    origin.is_none_or(Origin::is_remote)
        && subdirectory.is_none_or(stays_inside)
        && sha256.is_none_or(|hash| hash.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn is_sound_extra(ExtraSource { folder, source }: &ExtraSource) -> bool {
    is_below(folder)
        && is_sound_source(
            Some(&source.origin),
            source.sha256.as_deref(),
            source.subdirectory.as_deref(),
        )
}

/// A lock is someone else's text, so it may lead only to remote sources and to plain packages.
fn is_sound(lock: &Lock) -> bool {
    let Lock {
        source,
        packages,
        fixes,
        ..
    } = lock;
    let is_package = |name: &String| name.starts_with(char::is_alphanumeric);
    let mut names = packages
        .os
        .iter()
        .chain(&packages.python)
        .chain(&packages.files);
    is_sound_source(
        source.origin.as_ref(),
        source.archive_sha256.as_deref(),
        source.subdirectory.as_deref(),
    ) && source.extras.iter().all(is_sound_extra)
        && names.all(is_package)
        && !fixes
            .iter()
            .any(|fix| matches!(fix, Fix::PythonPackage(name) if !is_package(name)))
}

pub fn recipe_of(lock: &Lock, name: &str, replacement: Option<Source>) -> Result<Recipe> {
    if !is_sound(lock) {
        let message = "its lock names a source or a package that dcuforge would not have written";
        return Err(Error::usage(message).hint("do not trust this file."));
    }
    let subdirectory = lock.source.subdirectory.clone();
    let source = match (replacement, lock.source.origin.clone()) {
        (Some(source), _) => Source {
            subdirectory,
            ..source
        },
        (None, Some(origin)) => Source {
            origin,
            sha256: lock.source.archive_sha256.clone(),
            subdirectory,
        },
        (None, None) => {
            let message = "it was built from a local source, which its lock cannot fetch";
            return Err(Error::usage(message).hint("name that source with --source DIR."));
        }
    };
    let (name, artifact) = match &lock.archive {
        Some(archive) => (file_name(&archive.name), ArtifactKind::Archive),
        None => (name.into(), ArtifactKind::Wheel),
    };
    Ok(Recipe {
        text: lock.recipe.text.clone(),
        locked_source: Some(lock.source.clone()),
        patches: lock.patches.clone(),
        os_packages: lock.packages.os.clone(),
        python_packages: lock
            .packages
            .python
            .iter()
            .map(|pin| pin.as_str().into())
            .collect(),
        scripts: lock.recipe.scripts.clone(),
        env: lock.env.clone().into(),
        steps: lock.recipe.steps.clone(),
        args: lock.recipe.args.clone(),
        route: Some(lock.route),
        fixes: lock.fixes.clone(),
        expects_gpu_code: lock.recipe.gpu_code,
        artifact,
        version: lock.archive.as_ref().map(|archive| archive.version.clone()),
        extra_sources: lock.source.extras.clone(),
        needs: lock.needs.iter().map(|need| need.name.clone()).collect(),
        ..Recipe::bare(name, source)
    })
}
