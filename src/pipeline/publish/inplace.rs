//! Copies a wheel's libraries and generated files into the checkout, as `setup.py develop` would
//! leave them.

use crate::error::{Error, Result};
use crate::model::{InPlace, Origin, Recipe};
use crate::pipeline::options::Recorder;
use crate::pipeline::prepare::project_folder;
use crate::progress::Progress;
use crate::source::{Tree, ask_git, files_in, is_compiled, unpack};
use crate::system::delivery::{Delivery, Ledger, Owner};
use crate::system::scratch::Scratch;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

pub fn checkout_of(recipe: &Recipe) -> Result<PathBuf> {
    match &recipe.source.origin {
        _ if recipe.is_archive() => Err(Error::usage(format!(
            "--inplace is for extensions, and {} is none",
            recipe.name
        ))
        .hint("drop it, and unpack the archive where you want it.")),
        Origin::Folder(folder) => {
            Ok(folder.join(recipe.source.subdirectory.as_deref().unwrap_or("")))
        }
        other => Err(Error::usage(format!(
            "--inplace and -e need a folder, and {other} is none"
        ))
        .hint("clone or unpack it, and name that folder.")),
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    matches!((std::fs::read(one), std::fs::read(other)), (Ok(one), Ok(other)) if one == other)
}

/// Where in the project a top-level package of the wheel came from. `package_dir` may have given it
/// another name.
fn origin_of(package: &Path, project: &Path) -> PathBuf {
    let name = package.file_name().unwrap_or_default();
    let usual = ["", "src", "python", "lib"].map(|parent| project.join(parent).join(name));
    let modules: Vec<_> = files_in(package, 1).collect();
    let holding_a_module = files_in(project, 4)
        .filter(|path| modules.iter().any(|it| it.file_name() == path.file_name()));
    let others = holding_a_module.filter_map(|path| path.parent().map(Path::to_path_buf));
    // An empty `__init__.py` is in many folders, so it tells only where the name fits too.
    let likeness = |folder: &PathBuf| {
        let same: Vec<_> = modules
            .iter()
            .filter(|it| is_same(it, &folder.join(it.file_name().unwrap_or_default())))
            .collect();
        let with_text = same
            .iter()
            .filter(|it| it.metadata().is_ok_and(|it| it.len() > 0))
            .count();
        let usual_place = usual.iter().position(|it| it == folder && it.is_dir());
        (
            with_text,
            usual_place.map(|place| (same.len(), Reverse(place))),
        )
    };
    let best = usual
        .iter()
        .cloned()
        .chain(others)
        .map(|folder| (likeness(&folder), folder))
        .filter(|(it, _)| *it != (0, None))
        .max();
    best.and_then(|(_, folder)| Some(folder.strip_prefix(project).ok()?.into()))
        .unwrap_or_else(|| name.into())
}

fn is_tracked(path: &Path) -> bool {
    let pattern = format!(
        ":(literal){}",
        path.file_name().unwrap_or_default().to_string_lossy()
    );
    let folder = path.parent().unwrap_or(path);
    match ask_git(folder, &["ls-files", "--", &pattern]) {
        Some(listed) => !listed.is_empty(),
        // In a checkout that git cannot read, any file may be.
        None => path.exists() && folder.ancestors().any(|above| above.join(".git").exists()),
    }
}

fn is_library(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".so") || name.contains(".so.")
}

/// The top-level packages and modules of an unpacked wheel, each with its place in the project.
fn top_levels(wheel: &Path, project: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut tops: Vec<_> = fs_err::read_dir(wheel)?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    tops.retain(|top| {
        top.extension()
            .is_none_or(|suffix| suffix != "dist-info" && suffix != "data")
    });
    tops.sort();
    let place_of = |top: &Path| {
        if top.is_dir() {
            origin_of(top, project)
        } else {
            top.file_name().unwrap_or_default().into()
        }
    };
    Ok(tops
        .into_iter()
        .map(|top| (top.clone(), place_of(&top)))
        .collect())
}

/// Their libraries and modules that are not the project's own, each with its place in the project.
fn made_files(tops: &[(PathBuf, PathBuf)], project: &Path) -> Vec<(PathBuf, PathBuf)> {
    let mut made = Vec::new();
    for (top, to) in tops {
        let members = walkdir::WalkDir::new(top)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        for file in members
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
        {
            let place: PathBuf = to
                .iter()
                .chain(file.strip_prefix(top).unwrap_or(&file))
                .collect();
            let is_code = is_library(&file) || file.extension().is_some_and(|it| it == "py");
            if is_code && !is_same(&file, &project.join(&place)) {
                made.push((file, place));
            }
        }
    }
    made
}

/// It goes by the copy that was built, since the user may have changed the checkout meanwhile.
pub fn copy_in_place(
    recipe: &Recipe,
    wheel: &Path,
    tree: &Tree,
    recorder: Option<&dyn Recorder>,
    progress: &dyn Progress,
) -> Result<InPlace> {
    let checkout = checkout_of(recipe)?;
    let project = project_folder(recipe, tree);
    let scratch = Scratch::new()?;
    unpack(wheel, scratch.path(), &wheel.display())?;
    let tops = top_levels(scratch.path(), &project)?;
    let mut result = InPlace::default();
    for (top, place) in &tops {
        let name = top.file_name().unwrap_or_default().to_string_lossy();
        result.places.insert(name.into(), checkout.join(place));
    }
    let made = made_files(&tops, &project);
    let ledger = Ledger::of(&checkout);
    if let Some(recorder) = recorder
        && !made.is_empty()
    {
        let changed = made
            .iter()
            .flat_map(|(_, place)| ledger.changed_for(&checkout.join(place)));
        recorder.will_change(changed.collect())?;
    }
    for (file, place) in made {
        let target = checkout.join(&place);
        let is_users_module = !is_library(&file) && project.join(&place).exists();
        // `setup.py develop` has left such a library, and it must not hide the new one.
        let owner_of_unlisted = || {
            if is_compiled(&target).unwrap_or(false) {
                Owner::Unproven
            } else {
                Owner::User
            }
        };
        let delivery = if is_users_module || is_tracked(&target) {
            Delivery::Refused
        } else {
            ledger.deliver(&file, &target, owner_of_unlisted)?
        };
        match delivery {
            Delivery::Refused => result.kept.push(target),
            Delivery::Made { set_aside } => {
                if let Some(kept) = set_aside {
                    progress.note(&format!("an earlier library is now {}", kept.display()));
                }
                result.copied.push(target);
            }
        }
    }
    Ok(result)
}
