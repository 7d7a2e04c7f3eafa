//! Starts compilers, and tells their own failures from the machine's.

use crate::os_text::{self, os};
use crate::patterns::Lazy;
use anyhow::{Context, Result, bail};
use protocol::Env;
use std::ffi::OsStr;
use std::ops::{Deref, DerefMut};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitStatus, Output};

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

pub fn variables() -> Env {
    let as_text = |(name, value)| (os_text::of(name), os_text::of(value));
    std::env::vars_os().map(as_text).collect()
}

/// The standard one, but it gives a program the bytes that each `os_text` stands for.
pub struct Command(std::process::Command);

impl Command {
    pub fn new(program: impl AsRef<str>) -> Self {
        Self(std::process::Command::new(os(program)))
    }

    pub fn arg(&mut self, arg: impl AsRef<OsStr>) -> &mut Self {
        let arg = arg.as_ref();
        self.0.arg(arg.to_str().map_or_else(|| arg.into(), os));
        self
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        args.into_iter().fold(self, Self::arg)
    }
}

impl Deref for Command {
    type Target = std::process::Command;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Command {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// With those variables alone.
pub fn command(program: &str, env: &Env) -> Command {
    let mut command = Command::new(program);
    let variables = env.iter().map(|(name, value)| (os(name), os(value)));
    command.env_clear().envs(variables);
    command
}

fn cannot_run(command: &std::process::Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

pub fn status(command: &mut std::process::Command) -> Result<ExitStatus> {
    command.status().with_context(|| cannot_run(command))
}

pub fn output(command: &mut std::process::Command) -> Result<Output> {
    command.output().with_context(|| cannot_run(command))
}

/// It returns only if the program could not take this one's place.
pub fn exec(command: &mut std::process::Command) -> anyhow::Error {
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
pub fn output_unless_machine_fails(command: &mut std::process::Command) -> Result<Output> {
    let output = output(command)?;
    let messages = messages(output.status, &output.stderr);
    if !output.status.success() && blames_the_machine(&messages) {
        bail!("{} failed\n{messages}", command.get_program().display());
    }
    Ok(output)
}

pub fn succeeds(command: &mut std::process::Command) -> Result<bool> {
    Ok(output_unless_machine_fails(command)?.status.success())
}
