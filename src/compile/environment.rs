//! The environment of the steps, in which every compiler leads to the launcher.

use super::settings::Settings;
use crate::error::Result;
use crate::model::Env;
use crate::system::tarball::EPOCH;
use crate::toolchain::Workspace;

pub const ROOT_VARIABLES: [&str; 3] = ["ROCM_HOME", "ROCM_PATH", "HIP_PATH"];
const STEPS_CACHE: &str = "DCUFORGE_STEPS_CACHE";
/// Each variable, with the folders of a prefix that belong in it.
const SEARCH_PATHS: [(&str, &[&str]); 6] = [
    ("PATH", &["/bin"]),
    ("CPATH", &["/include"]),
    ("LIBRARY_PATH", &["/lib", "/lib64"]),
    ("LD_LIBRARY_PATH", &["/lib", "/lib64"]),
    (
        "PKG_CONFIG_PATH",
        &["/lib/pkgconfig", "/lib64/pkgconfig", "/share/pkgconfig"],
    ),
    ("CMAKE_PREFIX_PATH", &[""]),
];

pub fn prepend(env: &mut Env, name: &str, folders: &[String]) {
    let mut entries = folders.to_vec();
    entries.extend(env.remove(name).filter(|value| !value.is_empty()));
    env.insert(name.into(), entries.join(":"));
}

/// Puts a prefix ahead of all else for the shell, compilers, the loader, pkg-config and CMake.
pub fn search_first(env: &mut Env, prefix: &str) {
    for (name, folders) in SEARCH_PATHS {
        let in_prefix = |folder| format!("{prefix}{folder}");
        prepend(env, name, &Vec::from_iter(folders.iter().map(in_prefix)));
    }
    env.insert("PREFIX".into(), prefix.into());
}

/// The toolchain's variables, then dcuforge's, and then the recipe's and the user's.
fn variables(workspace: &Workspace, settings: &Settings) -> Env {
    let mut env = workspace.survey.env.clone();
    let mut set = |name: &str, value: &str| env.insert(name.into(), value.into());
    let targets: Vec<_> = settings.targets.iter().map(|it| it.id.as_str()).collect();
    set("PYTORCH_ROCM_ARCH", &targets.join(";"));
    set("MAX_JOBS", &settings.job_count(workspace).to_string());
    set("SOURCE_DATE_EPOCH", &EPOCH.to_string());
    set("PYTHONHASHSEED", "0");
    set("PYTHONUNBUFFERED", "1");
    set("PIP_NO_INDEX", "1");
    // Cython's old output may be newer than its source by chance, as in a fresh clone.
    set("CYTHON_FORCE_REGEN", "1");
    if settings.plain {
        set("DCUFORGE_PLAIN", "1");
    }
    if let Some(clang) = &settings.facts.clang {
        set("DCUFORGE_CLANG", clang);
    }
    if let Some(cache) = workspace.sandbox.cache()
        && settings.steps.contains(STEPS_CACHE)
    {
        set(
            STEPS_CACHE,
            &format!("{cache}/steps-{}", settings.toolchain_key(workspace)),
        );
    }
    env.extend(settings.env.clone());
    env
}

/// Makes the shadow root and the wrappers. Returns the variables that name the host's compilers.
fn make_shadow(workspace: &Workspace, settings: &Settings, env: &Env) -> Result<Env> {
    let clang = [&settings.facts.clang, &settings.facts.device_libraries];
    let command = workspace
        .launcher("shadow")
        .args([workspace.hip_root(settings.targets)?])
        .args(clang.map(|path| path.as_deref().unwrap_or("")))
        .args(&workspace.survey.python_compilers)
        .args((!settings.histories.is_empty()).then_some("--git"))
        .args(settings.is_archive.then_some("--archive"));
    workspace.ask(&command.in_env(env), "shadow the HIP root")
}

pub fn set_up(workspace: &Workspace, settings: &Settings) -> Result<Env> {
    let path = |name| workspace.sandbox.path(name);
    let mut env = variables(workspace, settings);
    env.extend(make_shadow(workspace, settings, &env)?);
    let hip_path = env
        .get("HIP_PATH")
        .map_or("", |it| it.trim_end_matches('/'));
    let has_hip_folder = hip_path.ends_with("/hip");
    if !workspace.hip_root(settings.targets)?.is_empty() {
        env.extend(ROOT_VARIABLES.map(|name| (name.into(), path("shadow"))));
    }
    if has_hip_folder {
        env.insert("HIP_PATH".into(), path("shadow/hip"));
    }
    if settings.is_archive {
        env.insert("PREFIX".into(), path("prefix"));
    } else {
        env.entry("CUDA_HOME".into()).or_insert(path("shadow"));
    }
    prepend(&mut env, "PATH", &[path("packages/bin")]);
    if settings.searches_prefix {
        search_first(&mut env, &path("prefix"));
    }
    prepend(
        &mut env,
        "PATH",
        &["python", "tools", "shadow/bin"].map(path),
    );
    prepend(
        &mut env,
        "PYTHONPATH",
        &["runtime/hook", "packages"].map(path),
    );
    Ok(env)
}
