//! A recipe's steps as a script.

use super::Job;
use crate::error::{Class, Error, Result};
use crate::model::{ARGS_VARIABLE, takes_args};
use crate::recipe::{has_kernels, names_kernels};
use crate::source::Tree;
use std::path::{Path, PathBuf};

impl Job<'_> {
    pub(super) fn folder(&self) -> &Path {
        Path::new(self.recipe.source.subdirectory.as_deref().unwrap_or(""))
    }

    /// Where the steps run.
    pub(super) fn folder_in(&self, tree: &Tree) -> PathBuf {
        tree.root().join(self.folder())
    }

    /// Whether an extension's own build is run, and must give GPU code.
    pub(super) fn is_ordinary(&self) -> bool {
        self.recipe.steps.is_empty() && self.recipe.expects_gpu_code && !self.recipe.is_archive()
    }

    /// Many archives in the index were packed on a machine where setup.py saw no card.
    pub(super) fn with_missing_kernels(&self, error: Error, tree: &Tree) -> Error {
        if error.class != Class::Failed || !self.is_ordinary() || has_kernels(tree.root()) {
            return error;
        }
        let origin = &self.recipe.source.origin;
        Error::failed(format!(
            "{origin} lacks its kernel files: setup.py asks for them, and it holds none\n{}",
            error.message
        ))
        .hint("build from the project's git URL, or fetch the checkout's submodules.")
    }

    pub(super) fn steps(&self, tree: &Tree) -> Result<String> {
        let has = |name: &str| self.folder_in(tree).join(name).is_file();
        let is_project = has("setup.py") || has("pyproject.toml");
        if self.is_ordinary()
            && is_project
            && !names_kernels(&self.folder_in(tree))
            && !has_kernels(tree.root())
        {
            return Err(Error::usage(format!("{} has no GPU extension", self.recipe.source.origin)).hint(
                "it has no kernel, and its setup.py asks for none. `pip install --no-deps` can take it as it is.",
            ));
        }
        let steps = match &self.recipe.steps[..] {
            [] => self
                .recipe
                .artifact
                .steps(self.recipe, &self.folder_in(tree))?,
            steps if takes_args(steps) => {
                let args = shlex::try_join(self.recipe.args.iter().map(String::as_str))
                    .unwrap_or_default();
                format!("{ARGS_VARIABLE}=({args})\n{}", steps.join("\n"))
            }
            steps => steps.join("\n"),
        };
        let folder = format!("./{}", self.folder().display());
        Ok(format!(
            "cd {}\n{steps}\n",
            shlex::try_quote(&folder).unwrap_or_default()
        ))
    }
}
