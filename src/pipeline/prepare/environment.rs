//! What each sandbox of a recipe is given: packages, the artifacts that it needs, scripts and
//! variables.

use super::needs::{Built, Needed};
use super::packages::Packages;
use crate::artifact::KernelLibrary;
use crate::compile::{prepend, search_first};
use crate::error::Result;
use crate::model::{Env, Recipe, Script};
use crate::pipeline::options::Options;
use crate::progress::Progress;
use crate::sandbox::{Changes, Command, Needs};
use crate::source::Tree;
use crate::toolchain::{self, Workspace};

/// What compilers and distutils read from the environment.
const COMPILER_VARIABLES: [&str; 14] = [
    "CC",
    "CXX",
    "CFLAGS",
    "CXXFLAGS",
    "CPPFLAGS",
    "LDFLAGS",
    "LDSHARED",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "LD_RUN_PATH",
    "HIPCC_COMPILE_FLAGS_APPEND",
    "HIPCC_LINK_FLAGS_APPEND",
];

pub fn compiler_env(workspace: &Workspace) -> Env {
    let mut env = workspace.survey.env.clone();
    env.retain(|name, _| COMPILER_VARIABLES.contains(&name.as_str()));
    env
}

pub struct Environment<'a> {
    pub recipe: &'a Recipe,
    pub needed: Needed,
    /// The recipe's variables, and the user's on top.
    pub variables: Env,
    /// Those of `--env-script` and its kin.
    pub user_scripts: &'a [Script],
}

impl<'a> Environment<'a> {
    /// It is an error if `built` lacks a recipe that this one needs.
    pub fn new(recipe: &'a Recipe, built: &Built, options: &'a Options) -> Result<Self> {
        Ok(Self {
            recipe,
            needed: built.needed_by(recipe)?,
            variables: recipe.env.overridden_by(&options.env).exposed().clone(),
            user_scripts: &options.env_scripts,
        })
    }

    /// What every sandbox that gets the recipe's packages needs.
    pub fn needs(&self) -> Needs<'_> {
        Needs {
            changes: Changes::for_packages(&self.recipe.os_packages),
            ..Needs::default()
        }
    }

    /// For commands that use the installed artifact.
    pub fn variables_of_installed(&self, workspace: &Workspace) -> Env {
        let sandbox = &workspace.sandbox;
        let mut env = workspace.survey.env.clone();
        env.extend(self.variables.clone());
        env.insert("DCUFORGE_SOURCE".into(), sandbox.path("source"));
        prepend(
            &mut env,
            "PYTHONPATH",
            &[sandbox.path("installed"), sandbox.path("packages")],
        );
        if self.recipe.is_archive() || self.needed.has_archives() {
            search_first(&mut env, &sandbox.path("prefix"));
        }
        env
    }

    /// The recipe's scripts come last, since they may be part of its packages or of the source.
    pub fn install(
        &self,
        workspace: &mut Workspace,
        packages: &Packages,
        tree: Option<&Tree>,
        progress: &dyn Progress,
    ) -> Result<()> {
        packages.install(workspace, "packages", progress)?;
        self.needed.install(workspace, progress)?;
        if let Some(tree) = tree {
            workspace
                .sandbox
                .put_with(&mut |tarball| tarball.add_tree("source", tree.root()))?;
        }
        if !self.recipe.scripts.is_empty() {
            let (loading, others): (Vec<_>, Vec<_>) = self
                .user_scripts
                .iter()
                .cloned()
                .partition(toolchain::loads_toolchain);
            let scripts = [loading, self.recipe.scripts.clone(), others].concat();
            workspace.source_again(&scripts, &workspace.sandbox.path("source"))?;
        }
        if self.needed.has_archives() {
            use_needed_rocblas_kernels(workspace)?;
        }
        Ok(())
    }
}

/// If the needed archives have kernels for rocBLAS, every later command uses them.
fn use_needed_rocblas_kernels(workspace: &mut Workspace) -> Result<()> {
    let folder = workspace
        .sandbox
        .path(&format!("needs/{}", KernelLibrary::IN_ARCHIVE));
    let origins = format!("{folder}/{}", KernelLibrary::ORIGINS);
    let exists = Command::new(["test", "-f", &origins]).in_env(&workspace.survey.env);
    if workspace.run(&exists, |_| Ok(()))?.code == 0 {
        workspace
            .survey
            .env
            .insert(KernelLibrary::VARIABLE.into(), folder);
    }
    Ok(())
}
