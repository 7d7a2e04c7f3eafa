//! Fills the shared cache. It runs in a sandbox that has nothing of any package, for a request that
//! dcuforge has checked.

use super::headers::{IfMissing, gather, lock_path};
use super::pass::{Context, DEVICE_ONLY, HOST_ONLY, Pass};
use super::preamble::Preamble;
use super::pybind::Core;
use super::survey::Survey;
use crate::cache::disk::Snapshot;
use crate::cache::shared::{self, Caches};
use crate::command_line::CommandLine;
use crate::compilation::{Compilation, Stdout};
use crate::files::Lock;
use crate::fixes::fixed_env;
use crate::process;
use anyhow::Result;
use protocol::{EXIT_NOT_COMPILING, HeaderRequest, Plan, Wanted};
use rustix::process::{Signal, getpid, kill_process_group, setpgid};

/// A build that has failed does not wait for headers.
fn end_with_the_requests() {
    // It fails only for the leader of a session, which has a group of its own already.
    let _ = setpgid(None, None);
    std::thread::spawn(|| {
        shared::wait_until_closed();
        kill_process_group(getpid(), Signal::KILL)
    });
}

fn call_of(request: &HeaderRequest, plan: &Plan) -> Result<Compilation> {
    let mut env = fixed_env(&process::variables(), plan);
    let folders = request.folders.iter();
    let lists = folders.map(|(name, folders)| (name.as_str(), folders.join(":")));
    let date = (
        "SOURCE_DATE_EPOCH",
        request.date.clone().unwrap_or_default(),
    );
    for (name, value) in lists.chain([date]) {
        env.remove(name);
        if !value.is_empty() {
            env.insert(name.into(), value);
        }
    }
    let command = CommandLine::new(&request.compiler, request.flags.concat());
    let is_hip = command.has_any(&[DEVICE_ONLY, HOST_ONLY]);
    Ok(Compilation {
        command,
        env,
        stdout: Stdout::Inherited,
        is_hip,
    })
}

/// Returns the exit code.
pub fn fill(request: HeaderRequest, plan: &Plan) -> Result<u8> {
    end_with_the_requests();
    std::env::set_current_dir("/")?;
    let Some(caches) = &Caches::of(plan) else {
        return Ok(0);
    };
    let context = Context {
        plan,
        caches,
        disk: &Snapshot::take(plan),
    };
    let call = call_of(&request, plan)?;
    let flags = call.command.flags().to_vec();
    let preamble = Preamble {
        includes: request.includes,
        ..Preamble::default()
    };
    let pass = Pass::new(context, call, flags, preamble)?;
    // The package's compiler has other variables or programs, so it would not look for this.
    if pass.key != request.key {
        return Ok(0);
    }
    let lock = Lock::wait_for(&lock_path(&pass))?;
    let survey = match Survey::stored(&pass) {
        None => Survey::take(&pass, true)?,
        stored => stored,
    };
    let Some(survey) = survey else { return Ok(0) };
    if request.wanted == Wanted::Headers && gather(&pass, &survey, IfMissing::Make)?.is_none() {
        return Ok(EXIT_NOT_COMPILING);
    }
    drop(lock);
    if request.wanted == Wanted::Core
        && let Some(core) = Core::of(&pass, &survey)?
    {
        core.object()?;
    }
    Ok(0)
}
