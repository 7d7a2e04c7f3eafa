//! Writes a build's inputs into a lock, and reads a recipe back out of one.

use super::Job;
use super::compiling::Compiled;
use super::pins::pin_of;
use crate::error::{Error, Result};
use crate::model::{
    ArtifactKind, Env, ExtraSource, Fix, Lock, LockedArchive, LockedLayer, LockedPackages,
    LockedRecipe, LockedSource, Origin, Recipe, Secrets, Source, is_below, stays_inside,
};
use crate::source::Tree;
use crate::system::{digest, file_name};
use crate::toolchain::{Facts, Workspace};
use crate::versions::this_dcuforge;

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

pub(super) fn compiler_env(workspace: &Workspace) -> Env {
    let mut env = workspace.survey.env.clone();
    env.retain(|name, _| COMPILER_VARIABLES.contains(&name.as_str()));
    env
}

/// Arguments to a recipe's own steps choose what is built. A part must not take the name, and so the place, of the whole.
fn label_of_args(recipe: &Recipe) -> String {
    if recipe.steps.is_empty() || recipe.args.is_empty() {
        return String::new();
    }
    format!(".args{}", &digest::key(&recipe.args)[..8])
}

impl Job<'_> {
    pub(super) fn locked_source(&self, tree: &Tree) -> Result<LockedSource> {
        let (source, tree_sha256) = (&self.recipe.source, tree.sha256()?);
        // The same files from another place are the same input.
        let known = self
            .recipe
            .locked_source
            .clone()
            .filter(|locked| locked.tree_sha256 == tree_sha256);
        Ok(known.unwrap_or_else(|| {
            let origin = tree.pinned_origin(&source.origin);
            let archive_sha256 = source.sha256.clone().filter(|_| origin.is_some());
            LockedSource {
                origin,
                archive_sha256,
                tree_sha256,
                subdirectory: source.subdirectory.clone(),
                histories: tree.histories.clone(),
                extras: tree.extras.clone(),
            }
        }))
    }

    pub(super) fn lock(
        &self,
        workspace: &Workspace,
        facts: &Facts,
        tree: &Tree,
        compiled: &Compiled,
    ) -> Result<Lock> {
        let options = self.builder.options;
        let mut secrets = Secrets::among(&self.recipe.env, &options.env);
        let fixes = compiled
            .fixes
            .iter()
            .filter(|fix| !matches!(fix, Fix::Jobs(_)))
            .cloned()
            .collect();
        let mut env = secrets.public_variables(&self.recipe.env.overridden_by(&options.env));
        env.remove("MAX_JOBS");
        let mut compiler_env = compiler_env(workspace);
        compiler_env
            .values_mut()
            .for_each(|value| *value = secrets.public(value));
        let recipe = Recipe {
            fixes,
            ..self.recipe.clone()
        }
        .concealed(&mut secrets)?;
        let targets: Vec<_> = options
            .targets
            .iter()
            .map(|target| target.id.clone())
            .collect();
        let (maker, layer) = recipe
            .locked_by
            .clone()
            .unwrap_or_else(|| (this_dcuforge(), None));
        let layer = LockedLayer {
            lanes: options.lanes,
            ..layer.unwrap_or_default()
        };
        let toolchain_label = facts
            .fingerprint
            .local_version_without_torch(&targets, compiled.inspection.uses_hip());
        Ok(Lock {
            archive: recipe.is_archive().then(|| LockedArchive {
                name: file_name(&recipe.name),
                version: file_name(recipe.version.as_deref().unwrap_or("0")),
                local_version: toolchain_label + &label_of_args(&recipe),
            }),
            needs: self.needed.locked(),
            format: Lock::FORMAT,
            maker,
            source: self.locked_source(tree)?,
            patches: recipe.patches,
            recipe: LockedRecipe {
                text: recipe.text,
                steps: recipe.steps,
                args: recipe.args,
                scripts: recipe.scripts,
                gpu_code: recipe.expects_gpu_code,
            },
            fixes: recipe.fixes,
            shims: compiled.shims.clone(),
            lanes: compiled.lanes,
            cuda_layer: compiled.has_cuda_source.then_some(layer),
            targets,
            env,
            env_scripts: secrets.conceal(&options.env_scripts)?,
            compiler_env,
            packages: LockedPackages {
                os: recipe.os_packages,
                python: compiled
                    .recipe_packages
                    .iter()
                    .filter_map(|file| pin_of(file))
                    .collect(),
                files: compiled
                    .recipe_packages
                    .iter()
                    .chain(&compiled.fix_packages)
                    .cloned()
                    .collect(),
            },
            toolchain: facts.fingerprint.clone(),
            host_compiler: options.host_compiler,
            work_folder: workspace.sandbox.root().into(),
        })
    }
}

/// A lock is someone else's text, so it may lead only to remote sources and to plain packages.
pub fn recipe_of(lock: &Lock, name: &str, replacement: Option<Source>) -> Result<Recipe> {
    let LockedSource {
        origin,
        archive_sha256,
        subdirectory,
        ..
    } = lock.source.clone();
    let is_package = |name: &String| name.starts_with(char::is_alphanumeric);
    let is_sound_source =
        |origin: Option<&Origin>, sha256: &Option<String>, subdirectory: &Option<String>| {
            origin.is_none_or(Origin::is_remote)
                && subdirectory.as_deref().is_none_or(stays_inside)
                && sha256
                    .as_ref()
                    .is_none_or(|hash| hash.bytes().all(|it| it.is_ascii_hexdigit()))
        };
    let is_sound = is_sound_source(origin.as_ref(), &archive_sha256, &subdirectory)
        && lock
            .source
            .extras
            .iter()
            .all(|ExtraSource { folder, source }| {
                is_below(folder)
                    && is_sound_source(Some(&source.origin), &source.sha256, &source.subdirectory)
            })
        && lock
            .packages
            .os
            .iter()
            .chain(&lock.packages.python)
            .chain(&lock.packages.files)
            .all(is_package)
        && lock
            .fixes
            .iter()
            .all(|fix| !matches!(fix, Fix::PythonPackage(name) if !is_package(name)));
    if !is_sound {
        return Err(Error::usage(
            "its lock names a source or a package that dcuforge would not have written",
        )
        .hint("do not trust this file."));
    }
    let source = match (replacement, origin) {
        (Some(source), _) => Source {
            subdirectory,
            ..source
        },
        (None, Some(origin)) => Source {
            origin,
            sha256: archive_sha256,
            subdirectory,
        },
        (None, None) => {
            return Err(Error::usage(
                "it was built from a local source, which its lock cannot fetch",
            )
            .hint("name that source with --source DIR."));
        }
    };
    Ok(Recipe {
        text: lock.recipe.text.clone(),
        locked_source: Some(lock.source.clone()),
        locked_by: Some((lock.maker.clone(), lock.cuda_layer.clone())),
        locked_packages: lock.packages.files.clone(),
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
        fixes: lock.fixes.clone(),
        expects_gpu_code: lock.recipe.gpu_code,
        artifact: if lock.archive.is_some() {
            ArtifactKind::Archive
        } else {
            ArtifactKind::Wheel
        },
        version: lock.archive.as_ref().map(|archive| archive.version.clone()),
        extra_sources: lock.source.extras.clone(),
        needs: lock.needs.iter().map(|need| need.name.clone()).collect(),
        ..Recipe::bare(
            lock.archive
                .as_ref()
                .map_or(name.into(), |archive| file_name(&archive.name)),
            source,
        )
    })
}
