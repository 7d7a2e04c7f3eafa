//! A recipe's steps as a script.

use super::source::{project_folder, subdirectory};
use crate::error::{Class, Error, Result};
use crate::model::{ARGS_VARIABLE, ArtifactKind, Recipe, takes_args};
use crate::recipe::{has_kernels, is_native_project, names_kernels, refusal};
use crate::source::Tree;
use crate::system::file_name;
use std::path::Path;

/// Whether an extension's own build is run, and must give GPU code.
pub fn is_plain_extension(recipe: &Recipe) -> bool {
    recipe.steps.is_empty() && recipe.expects_gpu_code && !recipe.is_archive()
}

/// Many archives in the index were packed on a machine where setup.py saw no card.
pub fn with_missing_kernels(error: Error, recipe: &Recipe, tree: &Tree) -> Error {
    if error.class != Class::Failed || !is_plain_extension(recipe) || has_kernels(tree.root()) {
        return error;
    }
    let origin = &recipe.source.origin;
    Error::failed(format!(
        "{origin} lacks its kernel files: setup.py asks for them, and it holds none\n{}",
        error.message
    ))
    .hint("build from the project's git URL, or fetch the checkout's submodules.")
}

pub fn steps_script(recipe: &Recipe, tree: &Tree) -> Result<String> {
    let project = project_folder(recipe, tree);
    let is_python = project.join("setup.py").is_file() || project.join("pyproject.toml").is_file();
    if is_plain_extension(recipe)
        && is_python
        && !names_kernels(&project)
        && !has_kernels(tree.root())
    {
        let origin = &recipe.source.origin;
        return Err(Error::usage(format!("{origin} has no GPU extension")).hint(
            "it has no kernel, and its setup.py asks for none. \
             `pip install --no-deps` can take it as it is.",
        ));
    }
    let args = shlex::try_join(recipe.args.iter().map(String::as_str)).unwrap_or_default();
    let steps = match &recipe.steps[..] {
        [] => default_step(recipe, &project, &args)?,
        steps if takes_args(steps) => format!("{ARGS_VARIABLE}=({args})\n{}", steps.join("\n")),
        steps => steps.join("\n"),
    };
    let folder = format!("./{}", subdirectory(recipe).display());
    let folder = shlex::try_quote(&folder).unwrap_or_default();
    Ok(format!("cd {folder}\n{steps}\n"))
}

/// The project's own build, for a recipe with no steps.
fn default_step(recipe: &Recipe, project: &Path, args: &str) -> Result<String> {
    let has = |name: &str| project.join(name).is_file();
    let origin = &recipe.source.origin;
    match recipe.artifact {
        ArtifactKind::Wheel if has("setup.py") => Ok(format!("python setup.py bdist_wheel {args}")),
        ArtifactKind::Wheel if has("pyproject.toml") => Ok(format!(
            "python -m pip wheel -v --no-deps --no-build-isolation -w dist . {args}"
        )),
        ArtifactKind::Wheel => Err(refusal(origin, None, &[])),
        ArtifactKind::Archive if is_native_project(project) => Ok(format!(
            "\"$PREFIX/../{}\" build '{}' {args}",
            protocol::LAUNCHER,
            file_name(&recipe.name)
        )),
        ArtifactKind::Archive => Err(Error::usage(format!(
            "{origin} has no CMakeLists.txt, Makefile or source file at its top"
        ))
        .hint("give the recipe a `subdirectory` or `steps`.")),
    }
}
