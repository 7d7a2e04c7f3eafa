//! Runs a user's own command in the toolchain, in their folder. What it compiles goes to served.rs.

use super::caches::{Caches, trim};
use super::job::Job;
use super::packages::{Downloader, request_of_recipe};
use super::served::Server;
use super::visit::{Access, Start, UserFolders, must_be_utf8};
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
use crate::system::{digest, folders, home, variable};
use crate::toolchain::{Facts, Online, Workspace};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

/// Of the user's environment, what a job in a container should see too.
const PASSED_ON: [&str; 4] = ["TERM", "TZ", "USER", "LOGNAME"];
const PASSED_ON_ENDING: &str = "_VISIBLE_DEVICES";
/// What makes a build repeatable and keeps it offline. A user's program must not get it.
const ONLY_FOR_BUILDS: [&str; 3] = ["SOURCE_DATE_EPOCH", "PYTHONHASHSEED", "PIP_NO_INDEX"];

pub struct UserCommand<'a> {
    pub argv: &'a [String],
    pub access: Access<'a>,
    /// Called just before the command starts.
    pub starting: &'a dyn Fn(),
    /// Is told of the compiles, while the command has the terminal.
    pub observer: &'a (dyn Observer + Sync),
}

/// The folder of all environments.
fn environments() -> Result<PathBuf> {
    fs_err::create_dir_all(Part::Environments.folder())?;
    let folder = fs_err::canonicalize(Part::Environments.folder())?;
    must_be_utf8(&folder).map(|()| folder)
}

/// What a project folder's commands have installed in this toolchain.
fn environment_of(project: &Path, job: &Job, workspace: &Workspace) -> Result<PathBuf> {
    let toolchain = (
        &job.image,
        &workspace.survey.python,
        workspace.python_version()?,
    );
    let folder = environments()?.join(digest::key(&(project, toolchain)));
    save_json(&folder.join(home::LABEL), &project).map(|()| folder)
}

impl Builder<'_> {
    /// `recipe` has the packages and the needs that the command is to find installed.
    pub fn run_command(
        &self,
        recipe: &Recipe,
        built: &Built,
        command: &UserCommand,
    ) -> Result<Ran> {
        let _stage = tracing::info_span!("run").entered();
        self.must_allow(command.access)?;
        let job = self.job(recipe, built.needed_by(recipe)?)?;
        let (folders, exchange) = (UserFolders::new(&job)?, Scratch::for_sockets()?);
        let caches = job.caches_of_command(&folders.current)?;
        // Which of the environments is this command's shows only once the toolchain has been asked.
        let own = [&environments()?, exchange.path()].map(|folder| Mount {
            is_read_only: true,
            ..Mount::of(folder)
        });
        let visit = folders.visit(&job, Start::InUsersFolder, &own, command.access);
        let (workspace, facts) = job
            .for_visit(&visit, &caches)
            .map_err(|error| job.log.named_in(error))?;
        let compiler = Compiler::install(&workspace, job.settings(&facts))?.visiting(&visit);
        let emulation = self.options.emulation.as_ref();
        let fixed = job
            .standing_fixes(&facts)
            .into_iter()
            .chain(emulation.map(|_| emulation::line_tables()))
            .collect();

        let socket = exchange.join("socket");
        let mut env = job.env_of_command(&workspace, compiler.put_plan(&fixed)?);
        env.insert("DCUFORGE_SOCKET".into(), socket.to_string_lossy().into());
        folders.set_tmpdir(&mut env);
        let environment = environment_of(&folders.current, &job, &workspace)?;
        let places = [
            &*folders.current,
            &environment,
            folders.home.as_deref().unwrap_or("".as_ref()),
        ];
        let supervisor = workspace
            .program("run/supervise.py")
            .args(places.map(Path::to_string_lossy));
        let mut whole = supervisor.args(command.argv).in_env(&env);
        if let Some(emulation) = emulation {
            whole = job.emulated(whole, emulation, &workspace, None)?;
        }
        let mut online = Online::new(&*workspace.sandbox, &job.log)?;
        online
            .env
            .retain(|name, _| !self.options.env.contains_key(name));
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
        let serve = || {
            server.serve(&listener, &socket, || {
                workspace.sandbox.visit(&whole, &[Mount::of(&environment)])
            })
        };
        let code = job.sharing_headers(&workspace, &facts, serve)?;
        folders.explain_failure(code, &job.log);
        if let Some(objects) = &caches.writable {
            job.make_room_beside(objects);
            trim(&workspace, objects);
        }
        let account = emulation
            .map(|_| Account::of(&workspace, &recipe.known_faults))
            .transpose()?
            .unwrap_or_default();
        Ok(Ran {
            code,
            tail: String::new(),
            account,
        })
    }

    fn must_allow(&self, access: Access) -> Result<()> {
        if !self.engine.is_local() {
            return Err(Error::usage(
                "the engine is on another machine, so a command cannot see this folder",
            )
            .hint("run dcuforge on that machine, or unset DOCKER_HOST."));
        }
        self.must_hide_nothing(Some(&std::env::current_dir()?), access)
    }
}

impl Job<'_> {
    fn for_visit(&self, visit: &Visit, caches: &Caches) -> Result<(Workspace, Facts)> {
        let options = self.builder.options;
        let devices = Devices::find(&folders::host_root()).filter(|_| options.emulation.is_none());
        if devices.is_none() && options.emulation.is_none() {
            self.log
                .note("this host has no card. --emulate gives the command an emulated one");
        }
        let (mut workspace, facts) = self.probed(Needs {
            network: !options.offline,
            devices: devices.as_ref(),
            visit: Some(visit),
            paths: options
                .work_dir
                .as_deref()
                .map_or(Paths::Usual, Paths::Within),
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
        for name in ONLY_FOR_BUILDS
            .into_iter()
            .filter(|name| !asked.contains_key(*name))
        {
            match workspace.survey.env.get(name) {
                Some(own) => env.insert(name.into(), own.clone()),
                None => env.remove(name),
            };
        }
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let passed_on = names
            .filter(|name| PASSED_ON.contains(&name.as_str()) || name.ends_with(PASSED_ON_ENDING));
        env.extend(
            passed_on
                .filter(|name| !asked.contains_key(name))
                .filter_map(|name| Some((name.clone(), variable(&name)?))),
        );
        env.entry("USER".into())
            .or_insert_with(|| rustix::process::getuid().as_raw().to_string());
        env.insert("DCUFORGE_ROLE".into(), "run".into());
        if self.needed.has_archives() {
            search_first(&mut env, &workspace.sandbox.path("needs"));
        }
        env
    }
}
