//! The stages take one source at a time. So a call with more to do becomes a compile for each
//! source, and their link.

use super::dialect::Dialect;
use crate::command_line::{CommandLine, Flag, words_of};
use crate::fixes::{NOT_LINKING, fixed_env};
use crate::patterns::Lazy;
use crate::{digest, paths, work};
use anyhow::Result;
use protocol::{Env, Plan};

static FOR_LINKER: Lazy = Lazy::new("^(-o|-[lL].*|-Wl,.*|-Xlinker|-shared|--hip-link|[^-].*)$");
const FOR_DEVICE_ALONE: [&str; 3] = ["--genco", "--cuda-device-only", "--offload-device-only"];

/// A call to make. Finding its dialect may have taken a run of the preprocessor.
pub struct Part {
    pub command: CommandLine,
    pub dialect: Dialect,
}

impl Part {
    pub fn of(command: CommandLine, env: &Env, plan: &Plan) -> Result<Self> {
        let dialect = Dialect::of(&command, &fixed_env(env, plan), plan)?;
        Ok(Self { command, dialect })
    }

    fn plain(command: CommandLine) -> Self {
        let dialect = Dialect::Plain;
        Self { command, dialect }
    }
}

fn with_source_alone(command: &CommandLine, source: &str) -> CommandLine {
    let flags = command.flags().iter();
    let kept = flags.filter(|flag| !flag.is_source() || flag.name == source);
    command.with_args(words_of(kept))
}

/// `-MD` names its file and its target after the output, which is no longer the compile's.
fn depfile_of_link(command: &CommandLine) -> Vec<String> {
    let mut flags = Vec::new();
    let output = command.output();
    if let Some(output) = output.filter(|_| command.has_any(&["-MD", "-MMD"])) {
        if command.depfile().is_none() {
            flags.extend(["-MF".into(), paths::with_extension(output, "d")]);
        }
        if !command.has_any(&["-MT", "-MQ"]) {
            flags.extend(["-MQ".into(), output.into()]);
        }
    }
    flags
}

/// `alone` has a part for each source, in their order.
fn compiles_and_link(command: &CommandLine, alone: &[Part]) -> Result<Vec<Part>> {
    let key = digest::key(&(paths::current_folder(), command.words()));
    let folder = paths::join(&work::objects(), &key);
    fs_err::create_dir_all(&folder)?;
    let flags = command.flags();
    let for_compiles = flags.iter().filter(|flag| !FOR_LINKER.matches(&flag.name));
    let compiler = command.with_args(words_of(for_compiles));
    let (mut calls, mut for_link) = (Vec::new(), Vec::new());
    for flag in flags.iter().filter(|flag| !flag.starts_with(&["-x"])) {
        if flag.is_source() {
            let object = format!("{folder}/{}.o", calls.len());
            let compile = compiler.followed_by(["-c", &flag.name, "-o", &object]);
            calls.push(Part {
                command: compile.followed_by(depfile_of_link(command)),
                dialect: alone[calls.len()].dialect,
            });
            for_link.push(Flag::new(object));
        } else {
            for_link.push(flag.clone());
        }
    }
    calls.push(Part::plain(command.with_args(words_of(&for_link))));
    Ok(calls)
}

pub fn one_call_per_source(command: &CommandLine, env: &Env, plan: &Plan) -> Result<Vec<Part>> {
    let sources = command.sources();
    let links = !command.has_any(&NOT_LINKING) && !command.has_any(&FOR_DEVICE_ALONE);
    if !command.is_hip() || sources.len() == 1 && !links {
        return Ok(vec![Part::of(command.clone(), env, plan)?]);
    }
    let alone = |source: &&str| Part::of(with_source_alone(command, source), env, plan);
    let alone = sources.iter().map(alone).collect::<Result<Vec<_>>>()?;
    if alone.iter().all(|part| part.dialect == Dialect::Plain) {
        Ok(vec![Part::plain(command.clone())])
    } else if links {
        compiles_and_link(command, &alone)
    } else {
        Ok(alone)
    }
}
