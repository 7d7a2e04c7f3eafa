//! Runs a user's own command in the toolchain, in their folder. What it compiles goes to served.rs.

use super::caches::{Caches, trim};
use super::job::Job;
use super::packages::{Downloader, request_of_recipe};
use super::served::Server;
use super::{Builder, Built, Ran};
use crate::attempts::Observer;
use crate::compile::{Compiler, search_first};
use crate::emulation::{self, Account};
use crate::error::{Error, Result};
use crate::gpu::Devices;
use crate::model::{Env, Recipe};
use crate::progress::Progress;
use crate::sandbox::{Mount, Needs, Paths, Visit};
use crate::system::cache::Part;
use crate::system::scratch::{Scratch, save_json};
use crate::system::{digest, folders, variable};
use crate::toolchain::{Facts, Online, Workspace};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

/// Of the user's environment, what a job in a container should see too.
const PASSED_ON: [&str; 4] = ["TERM", "TZ", "USER", "LOGNAME"];
const PASSED_ON_ENDING: &str = "_VISIBLE_DEVICES";
/// What makes a build repeatable and keeps it offline. A user's program must not get it.
const ONLY_FOR_BUILDS: [&str; 3] = ["SOURCE_DATE_EPOCH", "PYTHONHASHSEED", "PIP_NO_INDEX"];
/// Mounted, these would hide the toolchain's own.
const SYSTEM_FOLDERS: [&str; 9] = ["/", "/bin", "/dev", "/etc", "/lib", "/opt", "/proc", "/usr", "/usr/local"];

pub struct UserCommand<'a> {
    pub argv: &'a [String],
    pub mounts: &'a [Mount],
    pub shared_memory: Option<u64>,
    /// Called just before the command starts.
    pub starting: &'a dyn Fn(),
    /// Is told of the compiles, while the command has the terminal.
    pub observer: &'a (dyn Observer + Sync),
}

/// The host's folders that a command's sandbox has, each at its own path.
struct Folders {
    current: PathBuf,
    environments: PathBuf,
    /// It holds the socket.
    exchange: Scratch,
}

impl Folders {
    fn new() -> Result<Self> {
        let made =
            |part: Part| fs_err::create_dir_all(part.folder()).and_then(|()| fs_err::canonicalize(part.folder()));
        let environments = made(Part::Environments)?;
        let current = std::env::current_dir()?;
        if let Some(path) = [&current, &environments].into_iter().find(|path| path.to_str().is_none()) {
            return Err(Error::usage(format!("{} has no UTF-8 name", path.display())).hint("rename it."));
        }
        Ok(Self { current, environments, exchange: Scratch::for_sockets()? })
    }

    /// The user's own come last, and win.
    fn mounts(&self, more: &[Mount]) -> Vec<Mount> {
        let own = [&*self.current, &self.environments, self.exchange.path()].map(Mount::of);
        let mut mounts: Vec<Mount> = Vec::new();
        for mount in own.iter().chain(more) {
            mounts.retain(|earlier| Path::new(&earlier.inside) != Path::new(&mount.inside));
            mounts.push(mount.clone());
        }
        mounts.sort_by_key(|mount| mount.inside.len());
        mounts
    }

    /// What the current folder's commands have installed in this toolchain, and their home.
    fn environment(&self, job: &Job, workspace: &Workspace) -> Result<String> {
        let toolchain = (&job.image, &workspace.survey.python, workspace.python_version()?);
        let folder = self.environments.join(digest::key(&(&self.current, toolchain)));
        save_json(&folder.join("folder.json"), &self.current)?;
        Ok(folder.to_string_lossy().into())
    }
}

impl Builder<'_> {
    /// `recipe` has the packages and the needs that the command is to find installed.
    pub fn run_command(&self, recipe: &Recipe, built: &Built, command: &UserCommand) -> Result<Ran> {
        let _stage = tracing::info_span!("run").entered();
        let folders = Folders::new()?;
        let visit = Visit { mounts: folders.mounts(command.mounts), shared_memory: command.shared_memory };
        self.must_allow(&visit)?;
        let job = self.job(recipe, built.needed_by(recipe)?)?;
        let caches = job.caches_of_command(&folders.current)?;
        let (workspace, facts) = job.for_visit(&visit, &caches).map_err(|error| job.log.named_in(error))?;
        let compiler = Compiler::install(&workspace, job.settings(&facts))?.visiting(&visit);
        let emulation = self.options.emulation.as_ref();
        let fixed = job.standing_fixes(&facts).into_iter().chain(emulation.map(|_| emulation::line_tables())).collect();

        let socket = folders.exchange.join("socket");
        let mut env = job.env_of_command(&workspace, compiler.put_plan(&fixed)?);
        env.insert("DCUFORGE_SOCKET".into(), socket.to_string_lossy().into());
        let places = [folders.current.to_string_lossy().into(), folders.environment(&job, &workspace)?];
        let home = if self.engine.images().is_some() { "own-home" } else { "users-home" };
        let mut whole = workspace.program("run/supervise.py").args(places).args([home]).args(command.argv).in_env(&env);
        if let Some(emulation) = emulation {
            whole = job.emulated(whole, emulation, &workspace, None)?;
        }
        let mut online = Online::new(&*workspace.sandbox, &job.log)?;
        online.env.retain(|name, _| !self.options.env.contains_key(name));
        let whole = online.around(whole);

        let server = Server {
            compiler: &compiler,
            workspace: &workspace,
            rules: self.rules,
            options: self.options,
            fixed,
            setting_key: digest::key(&(job.setting_key(&workspace), &folders.current)),
            program_key: super::program_key(self.rules)?,
            observer: command.observer,
        };
        let listener = UnixListener::bind(&socket)?;
        (command.starting)();
        let serve = || server.serve(&listener, &socket, || workspace.sandbox.interact(&whole));
        let code = job.sharing_headers(&workspace, &facts, serve)?;
        if let Some(objects) = &caches.writable {
            job.make_room_beside(objects);
            trim(&workspace, objects);
        }
        let account = emulation.map(|_| Account::of(&workspace, &recipe.known_faults)).transpose()?.unwrap_or_default();
        Ok(Ran { code, tail: String::new(), account })
    }

    fn must_allow(&self, visit: &Visit) -> Result<()> {
        if !self.engine.is_local() {
            return Err(Error::usage("the engine is on another machine, so a command cannot see this folder")
                .hint("run dcuforge on that machine, or unset DOCKER_HOST."));
        }
        let hides_toolchain =
            |mount: &&Mount| SYSTEM_FOLDERS.iter().any(|it| Path::new(it) == Path::new(&mount.inside));
        match visit.mounts.iter().find(hides_toolchain).filter(|_| self.engine.images().is_some()) {
            Some(mount) => Err(Error::usage(format!("{} would hide the toolchain's own", mount.inside))
                .hint("run the command in your project's folder, and mount only folders of your own.")),
            None => Ok(()),
        }
    }
}

impl Job<'_> {
    fn for_visit(&self, visit: &Visit, caches: &Caches) -> Result<(Workspace, Facts)> {
        let options = self.builder.options;
        let devices = Devices::find(&folders::host_root()).filter(|_| options.emulation.is_none());
        if devices.is_none() && options.emulation.is_none() {
            self.log.note("this host has no card. --emulate gives the command an emulated one");
        }
        let (mut workspace, facts) = self.probed(Needs {
            network: !options.offline,
            devices: devices.as_ref(),
            visit: Some(visit),
            paths: options.work_dir.as_deref().map_or(Paths::Usual, Paths::Within),
            memory: options.memory,
            ..caches.added_to(self.needs())
        })?;
        let packages = Downloader::new(self).fetch(&request_of_recipe(self, &workspace, None)?)?;
        self.prepare(&mut workspace, &packages, None)?;
        Ok((workspace, facts))
    }

    /// From that of a build's steps.
    fn env_of_command(&self, workspace: &Workspace, mut env: Env) -> Env {
        let asked = self.env();
        for name in ONLY_FOR_BUILDS.into_iter().filter(|name| !asked.contains_key(*name)) {
            match workspace.survey.env.get(name) {
                Some(own) => env.insert(name.into(), own.clone()),
                None => env.remove(name),
            };
        }
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let passed_on = names.filter(|name| PASSED_ON.contains(&name.as_str()) || name.ends_with(PASSED_ON_ENDING));
        env.extend(
            passed_on
                .filter(|name| !asked.contains_key(name))
                .filter_map(|name| Some((name.clone(), variable(&name)?))),
        );
        env.entry("USER".into()).or_insert_with(|| rustix::process::getuid().as_raw().to_string());
        env.insert("DCUFORGE_ROLE".into(), "run".into());
        if self.needed.has_archives() {
            search_first(&mut env, &workspace.sandbox.path("needs"));
        }
        env
    }
}
