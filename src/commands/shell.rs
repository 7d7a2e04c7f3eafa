//! A shell where a build runs, or where it stopped.

use super::user_folders::{Access, Start, with_user_folders};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Fix, Recipe};
use crate::pipeline::compile::{self, FixCache, initial_fixes, install_compiler, scan_source};
use crate::pipeline::prepare::{Downloader, Environment, prepare};
use crate::pipeline::{Builder, Built};
use crate::repair::Repairs;
use crate::sandbox::{Needs, Visit};
use crate::system::folders;
use crate::toolchain::Workspace;

/// Returns the exit code of `argv`, or of the shell. `greet` is given the fixes in force and the
/// failed command.
pub fn shell(
    builder: &Builder,
    recipe: &Recipe,
    built: &Built,
    argv: &[String],
    greet: impl Fn(&[String], Option<String>),
) -> Result<i32> {
    let Builder {
        engine,
        rules,
        options,
        ..
    } = *builder;
    let environment = Environment::new(recipe, built, options)?;
    let (sandboxes, log) = builder.start(recipe)?;
    let devices = Devices::find(&folders::host_root()).filter(|_| engine.is_local());
    let open = |visit: &Visit| {
        let extra = Needs {
            devices: devices.as_ref(),
            visit: Some(visit),
            ..Needs::default()
        };
        prepare(&sandboxes, &environment, options, extra, None, &log)
    };
    let (mut prepared, user_folders) = with_user_folders(
        engine,
        &environment,
        Start::InCopy,
        Access::default(),
        &log,
        open,
    )
    .map_err(|error| log.named_in(error))?;
    if engine.images().is_some() {
        put_tmpdir_beside_copy(&mut prepared.workspace)?;
    }

    let fix_cache = FixCache::of_package(&sandboxes, &environment, options, &prepared.workspace);
    let (cached, has_failed_call) = match fix_cache.recall_failure() {
        Some(failed) => (failed.fixes, failed.has_failed_call),
        None => (fix_cache.fixes(), false),
    };
    let initial = initial_fixes(recipe, options, &prepared.facts);
    let fixes = Repairs::recalling(rules, initial, cached).in_force();
    let downloader = Downloader::new(&sandboxes, options, &log);
    for fix in &fixes {
        if let Fix::PythonPackage(requirement) = fix {
            downloader.install_for_fix(&prepared.workspace, requirement)?;
        }
    }

    let route = compile::choose_route(recipe, &prepared.tree, options).route;
    let (lanes, _warnings) = scan_source(recipe, &prepared, rules, options)?;
    let settings = compile::settings(&sandboxes, &environment, rules, options, &prepared.facts);
    let compiler = install_compiler(settings, &environment, &prepared, route.name, &lanes)?;
    let mut failed = None;
    if has_failed_call {
        // The failed command reads files that only the steps make, such as hipify's.
        builder
            .observer
            .stage("running the steps up to their failure");
        compiler.attempt(&fixes, |_| Ok(()))?;
        let calls = compiler.calls()?.into_iter().filter(|call| call.failed);
        failed = calls.min_by_key(|call| call.place_in_pool.is_none());
    } else {
        compiler.make_tree(&fixes)?;
    }

    let folder = recipe.source.subdirectory.as_deref().unwrap_or("");
    let mut command = compiler.shell(&fixes, failed.as_ref(), folder, argv)?;
    if let Some(user_folders) = &user_folders {
        user_folders.set_tmpdir(&mut command.env);
        user_folders.set_home(&mut command.env);
    }
    let fix_names: Vec<_> = fixes.iter().map(ToString::to_string).collect();
    greet(&fix_names, failed.map(|call| call.command_line()));
    prepared.workspace.sandbox.visit(&command, &[])
}

/// A failed call is run again with the variables that it had, and by then the image's /tmp is out
/// of reach.
fn put_tmpdir_beside_copy(workspace: &mut Workspace) -> Result<()> {
    workspace
        .sandbox
        .put_files(&[("tmp/.keep".into(), Vec::new())].into())?;
    let tmpdir = workspace.sandbox.path("tmp");
    workspace.survey.env.insert("TMPDIR".into(), tmpdir);
    Ok(())
}
