//! A shell where a build runs, or where it stopped.

use super::memory::Memory;
use super::visit::{Access, Start};
use super::{Builder, Built, packages};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Fix, Recipe};
use crate::system::folders;
use crate::toolchain::Workspace;

/// A failed call is run again with the variables that it had, and by then the image's /tmp is out of reach.
fn put_tmpdir_beside_copy(workspace: &mut Workspace) -> Result<()> {
    workspace
        .sandbox
        .put_files(&[("tmp/.keep".into(), Vec::new())].into())?;
    workspace
        .survey
        .env
        .insert("TMPDIR".into(), workspace.sandbox.path("tmp"));
    Ok(())
}

impl Builder<'_> {
    /// Returns the exit code of `argv`, or of the shell. `greet` is given the fixes in force and the failed command.
    pub fn shell(
        &self,
        recipe: &Recipe,
        built: &Built,
        argv: &[String],
        greet: impl Fn(&[String], Option<String>),
    ) -> Result<i32> {
        let job = self.job(recipe, built.needed_by(recipe)?)?;
        let devices = Devices::find(&folders::host_root()).filter(|_| self.engine.is_local());
        let (mut prepared, users) = job
            .with_users_folders(Start::InCopy, Access::default(), |it| {
                job.prepared(devices.as_ref(), Some(it), None)
            })
            .map_err(|error| job.log.named_in(error))?;
        if self.engine.images().is_some() {
            put_tmpdir_beside_copy(&mut prepared.workspace)?;
        }
        let memory = Memory::of(&job, &prepared.workspace);
        let stopped = memory.recall_failure();
        let has_failed_call = stopped.as_ref().is_some_and(|it| it.has_failed_call);
        let fixes = job
            .repairs(
                &prepared.facts,
                stopped.map_or_else(|| memory.fixes(), |it| it.fixes),
            )
            .in_force();
        for fix in &fixes {
            if let Fix::PythonPackage(requirement) = fix {
                packages::install_for_fix(&job, &prepared.workspace, requirement)?;
            }
        }
        let lanes = job.scan(&prepared)?.0;
        let compiler = job.compiler(&prepared, &lanes)?;
        let mut failed = None;
        if has_failed_call {
            // The failed command reads files that only the steps make, such as hipify's.
            self.observer.stage("running the steps up to their failure");
            compiler.attempt(&fixes, |_| Ok(()))?;
            let calls = compiler.calls()?.into_iter().filter(|call| call.failed);
            failed = calls.min_by_key(|call| call.place_in_pool.is_none());
        } else {
            compiler.make_tree(&fixes)?;
        }
        let folder = recipe.source.subdirectory.as_deref().unwrap_or("");
        let mut command = compiler.shell(&fixes, failed.as_ref(), folder, argv)?;
        if let Some(users) = &users {
            users.set_tmpdir(&mut command.env);
            users.set_home(&mut command.env);
        }
        greet(
            &fixes.iter().map(ToString::to_string).collect::<Vec<_>>(),
            failed.map(|call| call.command_line()),
        );
        prepared.workspace.sandbox.visit(&command, &[])
    }
}
