//! Writes a build's inputs into a lock.

use crate::error::Result;
use crate::model::{
    Fix, Lock, LockedArchive, LockedLayer, LockedPackages, LockedRecipe, Recipe, Secrets,
};
use crate::pipeline::compile::Compiled;
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Environment, Prepared, compiler_env, locked_source, pin_of};
use crate::system::{digest, file_name};
use crate::versions::this_dcuforge;

/// Arguments to a recipe's own steps choose what is built. A part must not take the name, and so
/// the place, of the whole.
fn label_of_args(recipe: &Recipe) -> String {
    if recipe.steps.is_empty() || recipe.args.is_empty() {
        return String::new();
    }
    format!(".args{}", &digest::key(&recipe.args)[..8])
}

pub fn lock_of(
    environment: &Environment,
    options: &Options,
    prepared: &Prepared,
    compiled: &Compiled,
) -> Result<Lock> {
    let mut recipe = Recipe {
        fixes: compiled.fixes.clone(),
        ..environment.recipe.clone()
    };
    recipe.fixes.retain(|fix| !matches!(fix, Fix::Jobs(_)));

    let mut secrets = Secrets::among(&recipe.env, &options.env);
    let mut env = secrets.public_variables(&recipe.env.overridden_by(&options.env));
    env.remove("MAX_JOBS");
    let mut compiler_env = compiler_env(&prepared.workspace);
    for value in compiler_env.values_mut() {
        *value = secrets.public(value);
    }
    let recipe = recipe.concealed(&mut secrets)?;

    let targets: Vec<_> = options
        .targets
        .iter()
        .map(|target| target.id.clone())
        .collect();
    let (maker, locked_layer) = match options.locked.clone() {
        Some(locked) => (locked.maker, locked.cuda_layer),
        None => (this_dcuforge(), None),
    };
    let layer = LockedLayer {
        lanes: options.lanes,
        ..locked_layer.unwrap_or_default()
    };
    let fingerprint = &prepared.facts.fingerprint;
    let toolchain_label =
        fingerprint.local_version_without_torch(&targets, compiled.inspection.uses_hip());
    let package_files = compiled
        .recipe_packages
        .iter()
        .chain(&compiled.fix_packages);
    Ok(Lock {
        archive: recipe.is_archive().then(|| LockedArchive {
            name: file_name(&recipe.name),
            version: file_name(recipe.version.as_deref().unwrap_or("0")),
            local_version: toolchain_label + &label_of_args(&recipe),
        }),
        needs: environment.needed.locked(),
        format: Lock::FORMAT,
        maker,
        source: locked_source(environment.recipe, &prepared.tree)?,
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
        route: compiled.route,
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
            files: package_files.cloned().collect(),
        },
        toolchain: fingerprint.clone(),
        host_compiler: options.host_compiler,
        work_folder: prepared.workspace.sandbox.root().into(),
    })
}
