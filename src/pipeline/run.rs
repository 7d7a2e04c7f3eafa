//! Runs a program of a finished archive, on this machine's card or on an emulated one.

use super::job::Job;
use super::packages::{Downloader, request_of_recipe};
use super::visit::{Access, Start, UserFolders};
use super::{Builder, Built};
use crate::artifact::{self, Inspection};
use crate::emulation::{Account, Severity};
use crate::error::{Class, Error, Result};
use crate::gpu::Devices;
use crate::model::Recipe;
use crate::sandbox::{Command, Needs, Visit};
use crate::system::folders;
use crate::toolchain::Workspace;
use std::path::Path;

pub enum Program<'a> {
    /// It has dcuforge's own input and output. `starting` is called just before it starts.
    Interactive {
        name: Option<&'a str>,
        args: &'a [String],
        access: Access<'a>,
        starting: &'a dyn Fn(),
    },
    /// The recipe's card test. What it prints is kept.
    CardTest,
}

pub struct Ran {
    pub code: i32,
    /// The end of a card test's output.
    pub tail: String,
    /// Empty unless the run was emulated.
    pub account: Account,
}

impl Ran {
    /// The program's own, unless that would hide what the emulator found.
    pub fn exit_code(&self) -> u8 {
        match self.account.gravest().map(|fault| fault.severity) {
            Some(Severity::Unsupported) => Class::Environment as u8,
            Some(Severity::Fault) if self.code == 0 => Class::Failed as u8,
            _ => self.code as u8,
        }
    }
}

/// The one that is asked for, or the only one, or the one with the recipe's name.
fn chosen<'a>(inspection: &'a Inspection, asked: Option<&str>, recipe: &str) -> Result<&'a str> {
    let all: Vec<_> = inspection.programs.iter().map(String::as_str).collect();
    let named = |name: &str| all.iter().copied().find(|program| *program == name);
    match (asked, &all[..]) {
        (_, []) => Err(Error::usage(format!(
            "{recipe} has no program: its archive has nothing in bin/"
        ))
        .hint("give one of its files a `main`. `dcuforge build` builds a library.")),
        (None, [only]) => Ok(only),
        _ => named(asked.unwrap_or(recipe)).ok_or_else(|| {
            Error::usage(format!("the programs of {recipe} are {}", all.join(", ")))
                .hint("name one of them with --program.")
        }),
    }
}

impl Builder<'_> {
    /// The card that a run gets, which is none if it is emulated.
    pub fn devices_for_run(&self) -> Result<Option<Devices>> {
        if self.options.emulation.is_some() {
            return Ok(None);
        }
        let none = || {
            Error::environment("there is no card to run on")
                .hint("--emulate runs it on an emulated one. `dcuforge doctor` tells what this host lacks.")
        };
        Devices::find(&folders::host_root())
            .filter(|_| self.engine.is_local())
            .map(Some)
            .ok_or_else(none)
    }

    pub fn run(
        &self,
        recipe: &Recipe,
        built: &Built,
        archive: &Path,
        program: &Program,
    ) -> Result<Ran> {
        let _stage = tracing::info_span!("run").entered();
        let inspection = artifact::inspect(archive)?;
        let job = self.job(recipe, built.needed_by(recipe)?)?;
        let own_name = match program {
            Program::Interactive { name, .. } => chosen(&inspection, *name, &recipe.name)?,
            Program::CardTest => "",
        };
        let opened = match program {
            Program::Interactive { access, .. } => {
                job.with_users_folders(Start::InUsersFolder, *access, |visit| {
                    job.with_archive(archive, Some(visit))
                })
            }
            Program::CardTest => job
                .with_archive(archive, None)
                .map(|workspace| (workspace, None)),
        };
        let (workspace, folders) = opened.map_err(|error| job.log.named_in(error))?;
        let command = match program {
            Program::Interactive { args, .. } => {
                Command::new([workspace.sandbox.path(&format!("prefix/bin/{own_name}"))])
                    .args(*args)
            }
            Program::CardTest => Command::script(&recipe.card_test.join("\n")),
        };
        let mut command = command.in_env(&job.env_of_installed(&workspace));
        let emulation = self.options.emulation.as_ref();
        if let Some(emulation) = emulation {
            command = job.emulated(
                command,
                emulation,
                &workspace,
                inspection.is_compile_only().then_some(&inspection),
            )?;
        }
        let (code, tail) = match program {
            Program::Interactive { starting, .. } => {
                starting();
                (
                    job.run_for_user(command, &workspace, folders.as_ref())?,
                    String::new(),
                )
            }
            Program::CardTest => workspace
                .run(&command, |_| Ok(()))
                .map(|it| (it.code, it.tail))?,
        };
        let account = emulation
            .map(|_| Account::of(&workspace, &recipe.known_faults))
            .transpose()?
            .unwrap_or_default();
        Ok(Ran {
            code,
            tail,
            account,
        })
    }
}

impl Job<'_> {
    fn run_for_user(
        &self,
        command: Command,
        workspace: &Workspace,
        folders: Option<&UserFolders>,
    ) -> Result<i32> {
        let Some(folders) = folders else {
            return workspace.sandbox.visit(&command, &[]);
        };
        let mut env = command.env;
        folders.set_tmpdir(&mut env);
        folders.set_home(&mut env);
        let entering = workspace
            .program("run/in_folder.sh")
            .args([folders.current.to_string_lossy()]);
        let code = workspace
            .sandbox
            .visit(&entering.args(command.argv).in_env(&env), &[])?;
        folders.explain_failure(code, &self.log);
        Ok(code)
    }

    /// A fresh sandbox with the archive unpacked in it.
    fn with_archive(&self, archive: &Path, visit: Option<&Visit>) -> Result<Workspace> {
        let devices = self.builder.devices_for_run()?;
        let caches = self.caches_of_program()?;
        let memory = self.builder.options.memory;
        let mut workspace = self.workspace(Needs {
            devices: devices.as_ref(),
            visit,
            memory,
            ..caches.added_to(self.needs())
        })?;
        let tree = self
            .recipe
            .has_scripts_in_source()
            .then(|| self.tree())
            .transpose()?;
        let packages = Downloader::new(self).fetch(&request_of_recipe(self, &workspace, None)?)?;
        self.prepare(&mut workspace, &packages, tree.as_ref())?;
        let (inside, archive) = (
            Path::new("artifact/archive.tar.gz"),
            fs_err::canonicalize(archive)?,
        );
        workspace
            .sandbox
            .put_with(&mut |tarball| tarball.add_path(inside, &archive))?;
        workspace.must(
            &self.recipe.artifact.install(&workspace, inside).command,
            "unpack the archive",
            &self.log,
        )?;
        Ok(workspace)
    }
}
