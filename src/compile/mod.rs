//! Drives the launcher and the hook. They carry out a plan, and report each compiler call.

mod call;
mod places;
mod plan;
mod request;
mod waiting;

pub use call::{Call, objects_of};
pub use plan::package_folder;
pub use protocol::{Ported, Way};
pub use request::Request;
pub use waiting::WaitingCall;

use crate::error::{Error, Result};
use crate::model::{Env, Files, Fix, Histories, HostCompiler, Shim, Target, Warning};
use crate::progress::Progress;
use crate::sandbox::{Command, Visit};
use crate::source::{Ages, unpack};
use crate::system::digest;
use crate::toolchain::{Facts, Workspace};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// A compile with torch's headers takes up to this much.
pub const MEMORY_PER_JOB: u64 = 2 << 30;
const ROOT_VARIABLES: [&str; 3] = ["ROCM_HOME", "ROCM_PATH", "HIP_PATH"];
const STEPS_CACHE: &str = "DCUFORGE_STEPS_CACHE";

pub struct Settings<'a> {
    pub image: Option<&'a str>,
    /// In the order of setup.py, and one at a time unless `jobs` says otherwise.
    pub plain: bool,
    /// The host's folder of what all packages share. The sandbox has it read-only.
    pub shared_cache: Option<PathBuf>,
    /// The limit of that, and of the sandbox's own.
    pub cache_bytes: u64,
    pub host_compiler: HostCompiler,
    pub facts: &'a Facts,
    pub histories: Histories,
    pub shims: &'a BTreeMap<String, Shim>,
    /// What `--lanes` said.
    pub asked_lanes: Option<u32>,
    pub targets: &'a [Target],
    pub jobs: Option<u32>,
    /// The user's limit, which the engine may not enforce.
    pub memory: Option<u64>,
    /// Asked only when a shim needs it, since it may be an error.
    pub lanes: Box<dyn Fn() -> Result<u32> + Sync + 'a>,
    /// The recipe's and the user's variables.
    pub env: Env,
    /// The shell script of the recipe's steps.
    pub steps: String,
    pub ages: Ages,
    pub is_archive: bool,
    /// Whether needed recipes have installed files in the prefix.
    pub searches_prefix: bool,
}

impl Settings<'_> {
    /// What tells this toolchain's entries in a cache from another's.
    fn toolchain_key(&self, workspace: &Workspace) -> String {
        digest::key(&(self.image, &self.facts.fingerprint, &workspace.survey.stamp))
    }
}

pub struct Compiler<'a> {
    workspace: &'a Workspace,
    settings: Settings<'a>,
    /// The environment of the steps.
    env: Env,
    jobs: u32,
    /// Where the sandbox has folders of the host.
    mounted: Vec<String>,
    host_clang: Option<String>,
    cuda_layer: protocol::CudaLayer,
    /// They go with the first plan, since each upload takes a tenth of a second.
    unsent: Mutex<Files>,
    /// The folders of those that have been uploaded.
    overlays: Mutex<BTreeSet<String>>,
    /// From then on each trial begins by taking the edits back.
    has_edited: AtomicBool,
}

impl<'a> Compiler<'a> {
    /// The source must be in the sandbox's folder `source`.
    pub fn install(workspace: &'a Workspace, settings: Settings<'a>) -> Result<Self> {
        let (sandbox, survey) = (&workspace.sandbox, &workspace.survey);
        let mut env = survey.env.clone();
        let targets: Vec<_> = settings
            .targets
            .iter()
            .map(|target| target.id.as_str())
            .collect();
        let memory = settings.memory.unwrap_or(u64::MAX).min(survey.memory_bytes);
        let cores = if settings.plain { 1 } else { survey.cores };
        let jobs = settings
            .jobs
            .unwrap_or(cores.min((memory / MEMORY_PER_JOB) as u32).max(1));
        env.extend(
            [
                ("PYTORCH_ROCM_ARCH", targets.join(";")),
                ("MAX_JOBS", jobs.to_string()),
                (
                    "SOURCE_DATE_EPOCH",
                    crate::system::tarball::EPOCH.to_string(),
                ),
                ("PYTHONHASHSEED", "0".into()),
                ("PYTHONUNBUFFERED", "1".into()),
                ("PIP_NO_INDEX", "1".into()),
            ]
            .map(|(name, value)| (name.to_string(), value)),
        );
        env.extend(
            settings
                .plain
                .then(|| ("DCUFORGE_PLAIN".into(), "1".into())),
        );
        // Cython's old output may be newer than its source by chance, as in a fresh clone.
        env.insert("CYTHON_FORCE_REGEN".into(), "1".into());
        env.extend(
            settings
                .facts
                .clang
                .clone()
                .map(|clang| ("DCUFORGE_CLANG".into(), clang)),
        );
        if let Some(cache) = sandbox
            .cache()
            .filter(|_| settings.steps.contains(STEPS_CACHE))
        {
            env.insert(
                STEPS_CACHE.into(),
                format!("{cache}/steps-{}", settings.toolchain_key(workspace)),
            );
        }
        env.extend(settings.env.clone());

        let root = workspace.hip_root(settings.targets)?;
        let has_history = (!settings.histories.is_empty()).then_some("--git");
        let clang = [&settings.facts.clang, &settings.facts.device_libraries]
            .map(|it| it.as_deref().unwrap_or(""));
        let command = workspace
            .launcher("shadow")
            .args([root])
            .args(clang)
            .args(&workspace.survey.python_compilers)
            .args(has_history)
            .args(settings.is_archive.then_some("--archive"))
            .in_env(&env);
        let host_compilers: Env = workspace.ask(&command, "shadow the HIP root")?;
        env.extend(host_compilers);
        let shadow = sandbox.path("shadow");
        let has_hip_folder = env
            .get("HIP_PATH")
            .is_some_and(|path| path.trim_end_matches('/').ends_with("/hip"));
        if !root.is_empty() {
            env.extend(ROOT_VARIABLES.map(|name| (name.to_string(), shadow.clone())));
        }
        if settings.is_archive {
            env.insert("PREFIX".into(), sandbox.path("prefix"));
        } else {
            env.entry("CUDA_HOME".into()).or_insert(shadow.clone());
        }
        prepend(&mut env, "PATH", &[sandbox.path("packages/bin")]);
        if settings.searches_prefix {
            search_first(&mut env, &sandbox.path("prefix"));
        }
        if has_hip_folder {
            env.insert("HIP_PATH".into(), format!("{shadow}/hip"));
        }
        prepend(
            &mut env,
            "PATH",
            &[
                sandbox.path("python"),
                sandbox.path("tools"),
                format!("{shadow}/bin"),
            ],
        );
        prepend(
            &mut env,
            "PYTHONPATH",
            &[sandbox.path("runtime/hook"), sandbox.path("packages")],
        );
        let mut files = files_for(&settings)?;
        let cuda_layer = plan::add_layer(&mut files, &**sandbox, &settings);
        let wants_clang = settings.host_compiler == HostCompiler::Clang;
        let host_clang = wants_clang.then(|| clang_of(settings.facts)).transpose()?;
        Ok(Self {
            workspace,
            settings,
            env,
            jobs,
            mounted: Vec::new(),
            host_clang,
            cuda_layer,
            unsent: Mutex::new(files),
            overlays: Mutex::default(),
            has_edited: false.into(),
        })
    }

    /// For a user's command. No file that it has from the host counts as the toolchain's.
    pub fn visiting(self, visit: &Visit) -> Self {
        Self {
            mounted: visit
                .mounts
                .iter()
                .map(|mount| mount.inside.clone())
                .collect(),
            ..self
        }
    }

    /// What the hook could not attach to in the last attempt.
    pub fn unhooked(&self) -> Vec<Warning> {
        if self.settings.is_archive {
            return Vec::new();
        }
        let read = Command::script("[ ! -f unhooked ] || sort -u unhooked")
            .in_env(&self.workspace.survey.env);
        let notes = self
            .workspace
            .run(&read, |_| Ok(()))
            .map(|outcome| outcome.tail)
            .unwrap_or_default();
        let warning = |note| {
            let message = format!("{note}. The fault is dcuforge's, and not the source's");
            Warning {
                kind: "unhooked".into(),
                message,
                places: Vec::new(),
            }
        };
        notes.lines().map(warning).collect()
    }

    /// Runs the steps in a clean tree, and returns their exit code.
    pub fn attempt(
        &self,
        fixes: &BTreeSet<Fix>,
        each_line: impl FnMut(&str) -> Result<()>,
    ) -> Result<i32> {
        let env = self.put_plan(fixes)?;
        let command = self
            .workspace
            .program("attempt.sh")
            .args([self.workspace.sandbox.root()])
            .in_env(&env);
        Ok(self.workspace.run(&command, each_line)?.code)
    }

    /// Leaves a clean tree with the fixes' edits, as an attempt begins with.
    pub fn make_tree(&self, fixes: &BTreeSet<Fix>) -> Result<()> {
        let env = self.put_plan(fixes)?;
        let command = self
            .workspace
            .program("attempt.sh")
            .args([self.workspace.sandbox.root(), "--no-steps"]);
        self.workspace
            .run(&command.in_env(&env), |_| Ok(()))
            .map(drop)
    }

    /// A command that runs `argv`, or else a shell, in the tree and in the environment of the steps.
    pub fn shell(
        &self,
        fixes: &BTreeSet<Fix>,
        failed: Option<&Call>,
        folder: &str,
        argv: &[String],
    ) -> Result<Command> {
        let mut env = self.put_plan(fixes)?;
        env.extend(crate::system::variable("TERM").map(|name| ("TERM".into(), name)));
        env.extend(failed.map(|call| ("DCUFORGE_FAILED_COMMAND".into(), call.command_line())));
        let record = failed.map_or("", |call| &call.record);
        Ok(self
            .workspace
            .program("shell.sh")
            .args([record, folder])
            .args(argv)
            .in_env(&env))
    }

    /// The compiler calls of the last attempt, in the order of the build.
    pub fn calls(&self) -> Result<Vec<Call>> {
        call::read_all(&*self.workspace.sandbox, &self.workspace.survey.facade)
    }

    /// Writes the device assembly of the last attempt's HIP files to a folder's `listings`.
    pub fn write_listings(&self, folder: &Path, progress: &dyn Progress) -> Result<()> {
        progress.stage("writing the device assembly");
        self.workspace.must(
            &self.workspace.launcher("listings"),
            "write the assembly",
            progress,
        )?;
        self.workspace
            .sandbox
            .get("listings", &folder.join("listings.tar"))?;
        unpack(&folder.join("listings.tar"), folder, &"the assembly")
    }

    /// Why one of the fix's regular expressions is refused.
    pub fn flaw_of(&self, fix: &Fix) -> Result<Option<String>> {
        let words: Vec<_> = fix.patterns().into_iter().flatten().collect();
        if words.is_empty() {
            return Ok(None);
        }
        self.workspace.ask(
            &self.workspace.launcher("check-fix").args(words),
            "check a fix",
        )
    }

    /// Makes what another sandbox has asked for, in this one's cache. False if the headers do not compile.
    pub fn fill(&self, request: &Request, env: &Env) -> Result<bool> {
        let json = serde_json::to_string(request).map_err(std::io::Error::from)?;
        self.put_overlays_named_in(&json)?;
        let command = self.workspace.launcher("fill").args([json]);
        let each_line = |line: &str| {
            tracing::debug!("{line}");
            Ok(())
        };
        let outcome = self.workspace.run(&command.in_env(env), each_line)?;
        Ok(outcome.code != i32::from(protocol::EXIT_NOT_COMPILING))
    }

    /// Runs one call of the last attempt again, with other fixes.
    pub fn trial(&self, call: &Call, fixes: &BTreeSet<Fix>) -> Result<Call> {
        self.put_plan(fixes)?;
        if self.has_edited.load(Ordering::Relaxed) {
            let outcome = self
                .workspace
                .run(&self.workspace.launcher("apply-edits"), |_| Ok(()))?;
            if outcome.code != 0 {
                let message = format!(
                    "dcuforge could not edit its copy of the source\n{}",
                    outcome.tail
                );
                return Err(Error::environment(message)
                    .hint("--no-repair names the failure that it was for.")
                    .unless_disk_full());
            }
        }
        let command = self.workspace.launcher("replay").args([&call.record]);
        let record = self.workspace.ask(&command, "try a fix")?;
        Ok(Call::of(
            record,
            call.record.clone(),
            &self.workspace.survey.facade,
        ))
    }
}

fn files_for(settings: &Settings) -> Result<Files> {
    let mut files = Files::from([("steps.sh".into(), settings.steps.clone().into())]);
    if !settings.ages.is_empty() {
        files.insert(
            "ages.json".into(),
            serde_json::to_vec(&settings.ages).map_err(std::io::Error::from)?,
        );
    }
    files.extend(settings.image.map(|_| ("has-image".into(), Vec::new())));
    Ok(files)
}

fn clang_of(facts: &Facts) -> Result<String> {
    facts.clang.clone().ok_or_else(|| {
        Error::usage(
            "this toolchain's clang cannot compile host files: hipcc does not say where it is",
        )
        .hint("drop --host-compiler.")
    })
}

/// Brings the sandbox's cache within its limit, and returns its size. It follows an attempt, which has left a plan.
pub fn trim_cache(workspace: &Workspace) -> Option<u64> {
    workspace
        .ask(&workspace.launcher("trim"), "trim the cache")
        .ok()
}

/// Puts a prefix ahead of all else for the shell, compilers, the loader, pkg-config and CMake.
pub fn search_first(env: &mut Env, prefix: &str) {
    let paths: [(_, &[_]); 6] = [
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
    for (name, folders) in paths {
        prepend(
            env,
            name,
            &folders
                .iter()
                .map(|folder| format!("{prefix}{folder}"))
                .collect::<Vec<_>>(),
        );
    }
    env.insert("PREFIX".into(), prefix.into());
}

pub fn prepend(env: &mut Env, name: &str, folders: &[String]) {
    let entries: Vec<_> = folders
        .iter()
        .chain(env.get(name).filter(|it| !it.is_empty()))
        .cloned()
        .collect();
    env.insert(name.into(), entries.join(":"));
}
