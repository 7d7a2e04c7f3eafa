//! Copies a wheel's libraries and generated files into the checkout, as `setup.py develop` would leave them.

use crate::error::{Error, Result};
use crate::model::{InPlace, Origin, Recipe};
use crate::source::{ask_git, files_in, unpack};
use crate::system::scratch::{Scratch, publish_copy};
use std::path::{Path, PathBuf};

pub fn checkout_of(recipe: &Recipe) -> Result<PathBuf> {
    match &recipe.source.origin {
        _ if recipe.is_archive() => {
            Err(Error::usage(format!("--inplace is for extensions, and {} is none", recipe.name))
                .hint("drop it, and unpack the archive where you want it."))
        }
        Origin::Folder(folder) => Ok(folder.join(recipe.source.subdirectory.as_deref().unwrap_or(""))),
        other => Err(Error::usage(format!("--inplace needs a folder, and {other} is none"))
            .hint("clone or unpack it, and name that folder.")),
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    matches!((std::fs::read(one), std::fs::read(other)), (Ok(one), Ok(other)) if one == other)
}

/// Where a top-level package of the wheel came from. `package_dir` may have given it another name.
fn origin_of(package: &Path, checkout: &Path) -> PathBuf {
    let name = package.file_name().unwrap_or_default();
    let usual = ["", "src", "python", "lib"].into_iter().map(|parent| checkout.join(parent).join(name));
    let modules: Vec<_> = files_in(package, 1).filter(|path| path.metadata().is_ok_and(|it| it.len() > 0)).collect();
    let is_source =
        |path: &PathBuf| modules.iter().any(|module| module.file_name() == path.file_name() && is_same(module, path));
    let by_content = || files_in(checkout, 4).find(is_source).and_then(|path| Some(path.parent()?.to_path_buf()));
    usual.into_iter().find(|folder| folder.is_dir()).or_else(by_content).unwrap_or_else(|| checkout.join(name))
}

fn is_tracked(path: &Path) -> bool {
    let pattern = format!(":(literal){}", path.file_name().unwrap_or_default().to_string_lossy());
    let folder = path.parent().unwrap_or(path);
    match ask_git(folder, &["ls-files", "--", &pattern]) {
        Some(listed) => !listed.is_empty(),
        // In a checkout that git cannot read, any file may be.
        None => path.exists() && folder.ancestors().any(|above| above.join(".git").exists()),
    }
}

pub fn copy(wheel: &Path, checkout: &Path) -> Result<InPlace> {
    let scratch = Scratch::new()?;
    unpack(wheel, scratch.path(), &wheel.display())?;
    let has_git = ask_git(checkout, &["rev-parse", "--git-dir"]).is_some();
    let mut result = InPlace::default();
    let mut tops: Vec<_> = fs_err::read_dir(scratch.path())?.flatten().map(|entry| entry.path()).collect();
    tops.retain(|top| top.extension().is_none_or(|suffix| suffix != "dist-info" && suffix != "data"));
    tops.sort();
    for top in tops {
        let (from, to) =
            if top.is_dir() { (top.as_path(), origin_of(&top, checkout)) } else { (scratch.path(), checkout.into()) };
        let members = walkdir::WalkDir::new(&top).sort_by_file_name().into_iter().flatten();
        for file in members.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path) {
            let (name, target) = (file.to_string_lossy(), to.join(file.strip_prefix(from).unwrap_or(&file)));
            let is_library = name.ends_with(".so") || name.contains(".so.");
            if !is_library && (!name.ends_with(".py") || is_same(&file, &target)) {
                continue;
            }
            // Without git, nothing tells a generated module from the user's own.
            if is_tracked(&target) || target.exists() && !is_library && !has_git {
                result.kept.push(target);
            } else {
                publish_copy(&file, &target)?;
                result.copied.push(target);
            }
        }
    }
    Ok(result)
}
