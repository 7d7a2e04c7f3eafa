//! The one rule that chooses a project's route. dcuforge asks it before a build, and the launcher
//! for each extension of a user's command. docs/concepts/routes.md tells it to users.

mod files;
mod script;
mod sources;
#[cfg(test)]
mod tests;

use files::{Files, Sighting};
use protocol::{ChosenRoute, Route};
use script::Script;
use sources::Needs;
use std::path::{Path, PathBuf};

pub struct Choice {
    pub route: ChosenRoute,
    /// Whether a branch for ROCm is all that speaks for the HIP route. Then the CUDA route may
    /// serve where that branch does not.
    pub is_by_branch: bool,
}

/// For the project in `folder`, which may use any file below `root`.
pub fn of_project(root: &Path, folder: &Path) -> Choice {
    let files = Files::below(root);
    let script = Script::of_project(folder, &files);
    let sources = sources::of_project(folder, &script.named_sources(), &files);
    let needs = Needs::of(&sources, &[], &files);
    choose(&script, &needs, root)
}

/// For a call of torch's `load`. `caller` is the Python file that makes it.
pub fn of_load(caller: &Path, sources: &[PathBuf], include_folders: &[PathBuf]) -> Choice {
    let needs = Needs::of(sources, include_folders, &Files::default());
    choose(&Script::of_caller(caller), &needs, Path::new(""))
}

fn choose(script: &Script, needs: &Needs, root: &Path) -> Choice {
    let choice = |name, reason| Choice {
        route: ChosenRoute { name, reason },
        is_by_branch: false,
    };
    let at = |sighting: &Sighting| sighting.place(root);
    if let Some(found) = &needs.hip {
        return choice(Route::Hip, format!("{} is HIP source", at(found)));
    }
    // Only torch brings hipify along.
    if script.uses_torch {
        if let Some(found) = &needs.library {
            let (place, library) = (at(found), &found.text);
            let reason = format!("{place} uses {library}, which the CUDA toolkit lacks");
            return choice(Route::Hip, reason);
        }
        if let Some(found) = &needs.removed_api {
            let (place, name) = (at(found), &found.text);
            let reason = format!("{place} uses {name}, which only a shim gives back");
            return choice(Route::Hip, reason);
        }
    }
    let Some(branch) = script.branch_for_rocm() else {
        let reason = "the project has no HIP source and no branch for ROCm";
        return choice(Route::Cuda, reason.into());
    };
    if let Some(found) = script.extension_for_cuda_alone() {
        let reason = format!("{} leaves out an extension on ROCm", at(&found));
        return choice(Route::Cuda, reason);
    }
    let reason = format!("{} has a branch for ROCm", at(&branch));
    Choice {
        is_by_branch: true,
        ..choice(Route::Hip, reason)
    }
}
