//! Starts compilers, and tells their own failures from the machine's.

use crate::patterns::Lazy;
use anyhow::{Context, Result, bail};
use protocol::Env;
use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Output};

const SIGKILL: i32 = 9;

/// Variables that can change what a compiler makes.
static TOOL_VARIABLE: Lazy = Lazy::new(concat!(
    "^(HIP|HCC|ROC|DTK|AMD|CUDA|CLANG|CCC|LLVM|GCC|COMPILER_|DEVICE_LIB|LD_|SOURCE_DATE_EPOCH",
    r"|C\w*PATH$|PATH$)",
));
/// Such a failure may be gone next time.
static OF_MACHINE: Lazy = Lazy::new(concat!(
    "(?m)(^|command: )Killed$|ERROR: out of memory|Cannot allocate memory",
    "|No space left on device|Disk quota exceeded|error: unable to (open output|rename temporary)",
));

pub fn is_tool_variable(name: &str) -> bool {
    TOOL_VARIABLE.matches(name)
}

fn as_text((name, value): &(OsString, OsString)) -> Option<(String, String)> {
    Some((name.to_str()?.into(), value.to_str()?.into()))
}

/// This process's variables. Those that are not UTF-8 reach a compiler unseen, by `command`.
pub fn variables() -> Result<Env> {
    let mut env = Env::new();
    for variable in std::env::vars_os() {
        let name = variable.0.to_string_lossy();
        match as_text(&variable) {
            Some((name, value)) => _ = env.insert(name, value),
            None if is_tool_variable(&name) => {
                bail!("the value of {name} is not UTF-8: rename the folder that it names")
            }
            None => {}
        }
    }
    Ok(env)
}

pub fn command(program: &str, env: &Env) -> Command {
    let not_text = std::env::vars_os().filter(|variable| as_text(variable).is_none());
    let mut command = Command::new(program);
    command.env_clear().envs(not_text).envs(env);
    command
}

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

pub fn status(command: &mut Command) -> Result<ExitStatus> {
    command.status().with_context(|| cannot_run(command))
}

pub fn output(command: &mut Command) -> Result<Output> {
    command.output().with_context(|| cannot_run(command))
}

/// It returns only if the program could not take this one's place.
pub fn exec(command: &mut Command) -> anyhow::Error {
    anyhow::Error::new(command.exec()).context(cannot_run(command))
}

/// As a shell gives it.
pub fn exit_code(status: ExitStatus) -> u8 {
    let signal = status.signal().unwrap_or(0);
    status.code().unwrap_or(128 + signal) as u8
}

/// With what a shell would add.
pub fn messages(status: ExitStatus, stderr: &[u8]) -> String {
    let mut messages = String::from_utf8_lossy(stderr).into_owned();
    if status.signal() == Some(SIGKILL) {
        messages += "Killed\n";
    }
    messages
}

pub fn blames_the_machine(messages: &str) -> bool {
    OF_MACHINE.matches(messages)
}

/// A fault of the machine is an error, since that must not lead to another way with other bytes.
pub fn output_unless_machine_fails(command: &mut Command) -> Result<Output> {
    let output = output(command)?;
    let messages = messages(output.status, &output.stderr);
    if !output.status.success() && blames_the_machine(&messages) {
        bail!("{} failed\n{messages}", command.get_program().display());
    }
    Ok(output)
}

pub fn succeeds(command: &mut Command) -> Result<bool> {
    Ok(output_unless_machine_fails(command)?.status.success())
}
