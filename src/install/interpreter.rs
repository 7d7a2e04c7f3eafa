//! The user's Python, before its packages are looked at: those count only under the environment's
//! lock.

use super::processes::MARK_VARIABLE;
use super::undo::Spared;
use crate::error::Result;
use crate::model::Env;
use crate::request::Request;
use crate::sandbox::{Command, EngineName, Needs};
use crate::system::{network, variable};
use crate::toolchain::{self, Choice, Python, Workspace};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

pub struct Interpreter {
    pub workspace: Workspace,
    env: Env,
}

fn active_python() -> Option<PathBuf> {
    ["VIRTUAL_ENV", "CONDA_PREFIX"]
        .into_iter()
        .find_map(variable)
        .map(|prefix| Path::new(&prefix).join("bin/python"))
}

impl Interpreter {
    /// Leaves the request to build in that environment, unless it names a container.
    pub fn find(request: &mut Request) -> Result<Self> {
        let choice = &mut request.choice;
        let options = &mut request.options;
        if !choice.is_for_host {
            options.env_scripts.splice(
                0..0,
                toolchain::loading_scripts(&[], None, active_python().as_deref()),
            );
        }
        let on_host = Choice {
            engine: Some(EngineName::Host),
            toolchain: None,
            image: None,
            ..choice.clone()
        };
        let mut scripts = options.env_scripts.clone();
        if choice
            .engine
            .map_or(choice.names_image(), |engine| engine != EngineName::Host)
        {
            (scripts, options.env_scripts) =
                scripts.into_iter().partition(toolchain::loads_toolchain);
            choice.is_for_host = false;
            choice.is_loaded_by_scripts = false;
        } else {
            choice.engine = Some(EngineName::Host);
        }
        let (engine, toolchain) = toolchain::choose(&on_host)?;
        let sandbox = engine.start(&Needs {
            timeout: options.timeout,
            ..Needs::default()
        })?;
        let workspace =
            Workspace::open(sandbox, &toolchain, &scripts, Python::WithTorch).map_err(|error| {
                error.hint(
                    "activate the environment that has the vendor's torch, or name its Python with \
                     --python.",
                )
            })?;
        // A sandbox leaves these out.
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let of_pip = names.filter(|name| name.starts_with("PIP_") && network::is_setting(name));
        let mut env: Env = of_pip
            .filter_map(|name| Some((name.clone(), variable(&name)?)))
            .collect();
        env.extend(workspace.survey.env.clone());
        env.extend(options.env.exposed().clone());
        // Those files could not be taken back.
        env.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
        Ok(Self { workspace, env })
    }

    pub fn path(&self) -> &str {
        &self.workspace.survey.python
    }

    /// From now on, its programs can be told from all others.
    pub fn mark_programs(&mut self, mark: String) {
        self.env.insert(MARK_VARIABLE.into(), mark);
    }

    /// A command that runs one of the programs in runtime/.
    pub fn program(&self, name: &str) -> Command {
        self.workspace.program(name).in_env(&self.env)
    }

    pub fn with_args<'a>(&'a self, args: impl IntoIterator<Item = &'a str>) -> Command {
        Command::new([self.path()]).args(args).in_env(&self.env)
    }

    /// The folder of the lock and the journal. None if this user can install nowhere.
    pub fn state_folder(&self) -> Result<Option<PathBuf>> {
        self.workspace.ask(
            &self.program("install/state_folder.py"),
            "look at the environment",
        )
    }

    pub fn installed_since(&self, time: SystemTime) -> Result<Spared> {
        let seconds = time
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs_f64();
        let command = self
            .program("install/installed_since.py")
            .args([seconds.to_string()]);
        let mut spared: Spared = self.workspace.ask(&command, "look at the environment")?;
        spared.since = Some(time);
        Ok(spared)
    }
}
