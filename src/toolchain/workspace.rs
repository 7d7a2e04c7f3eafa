//! A sandbox with dcuforge's programs in it and the toolchain's scripts sourced.

use super::Toolchain;
use crate::data;
use crate::error::{Error, Result};
use crate::model::{Env, Script, Target};
use crate::progress::Progress;
use crate::sandbox::{Command, Sandbox};
use crate::system::network;
use crate::system::process::{Outcome, Stream, by_line};
use serde::{Deserialize, de::DeserializeOwned};
use std::path::Path;

/// enter.sh's code for a toolchain that lacks what was asked for.
const EXIT_LACKING: i32 = 64;

/// The scripts by which enter.sh loads a toolchain of the host.
pub fn loading_scripts(
    modules: &[String],
    root: Option<&Path>,
    python: Option<&Path>,
) -> Vec<Script> {
    let modules = modules
        .iter()
        .map(|name| vec!["module".into(), "load".into(), name.clone()]);
    let using = |(word, path): (&str, Option<&Path>)| {
        Some(vec![word.into(), path?.to_string_lossy().into()])
    };
    modules
        .chain(
            [("use-root", root), ("use-python", python)]
                .into_iter()
                .filter_map(using),
        )
        .collect()
}

/// `/usr/local/bin/fastpt -T` is a script with an argument; `/opt/my env.sh` is a path with a
/// space.
pub fn script(text: &str) -> Script {
    match text.split_once(" -") {
        Some((path, rest)) => [path.to_string()]
            .into_iter()
            .chain(format!("-{rest}").split_whitespace().map(String::from))
            .collect(),
        None => vec![text.into()],
    }
}

/// The flag and the value that gave a script.
pub fn flag_of(script: &Script) -> [String; 2] {
    let (flag, value) = match script.first().map(String::as_str) {
        Some("module") => ("--module", script.get(2..)),
        Some("use-root") => ("--dtk-root", script.get(1..)),
        Some("use-python") => ("--python", script.get(1..)),
        _ => ("--env-script", script.get(..)),
    };
    [flag.into(), value.unwrap_or_default().join(" ")]
}

pub fn loads_toolchain(script: &Script) -> bool {
    script
        .first()
        .is_some_and(|word| ["module", "use-root", "use-python"].contains(&word.as_str()))
}

/// What python/survey.py prints.
#[derive(Deserialize)]
pub struct Survey {
    pub env: Env,
    pub python: String,
    /// Where that Python has its own headers and library.
    pub python_prefix: String,
    /// The commands for C and for C++ that built that Python. distutils uses them by default.
    pub python_compilers: [String; 2],
    pub hip_root: Option<String>,
    /// The folders that hold CUDA's own headers.
    pub facade: Vec<String>,
    pub cores: u32,
    pub memory_bytes: u64,
    pub stamp: String,
    installed: Installed,
}

/// Digests of the packages that are installed, the same under every engine.
#[derive(Clone, Deserialize)]
pub struct Installed {
    python: String,
    all: String,
}

impl Installed {
    /// A login node and its compute nodes share a Python, and differ in their OS packages.
    pub fn bearing_on(&self, os_packages: &[String]) -> String {
        if os_packages.is_empty() {
            &self.python
        } else {
            &self.all
        }
        .clone()
    }
}

pub struct Workspace {
    pub sandbox: Box<dyn Sandbox>,
    pub survey: Survey,
    /// What was installed before dcuforge added anything.
    pub installed: Installed,
    pub python: Python,
    toolchain_scripts: Vec<String>,
    card_env: Env,
}

/// What the work asks of the toolchain's Python.
#[derive(Clone, Copy, PartialEq)]
pub enum Python {
    WithTorch,
    Any,
}

impl Workspace {
    pub fn open(
        sandbox: Box<dyn Sandbox>,
        toolchain: &Toolchain,
        scripts: &[Script],
        python: Python,
    ) -> Result<Self> {
        sandbox.put_with(&mut |tarball| {
            tarball.add_files(&data::under("runtime", data::runtime()))?;
            tarball.add_program(protocol::LAUNCHER, data::LAUNCHER)
        })?;
        let survey = survey(
            &*sandbox,
            python,
            &toolchain.scripts,
            scripts,
            sandbox.root(),
        )?;
        Ok(Self {
            sandbox,
            installed: survey.installed.clone(),
            survey,
            python,
            toolchain_scripts: toolchain.scripts.clone(),
            card_env: Env::new(),
        })
    }

    /// The host's choice of a card wins over the image's.
    pub fn with_card_env(mut self, card_env: Env) -> Self {
        self.survey.env.extend(card_env.clone());
        Self { card_env, ..self }
    }

    /// Starts again from the toolchain's own scripts. Relative paths begin at `folder`.
    pub fn source_again(&mut self, scripts: &[Script], folder: &str) -> Result<()> {
        self.survey = survey(
            &*self.sandbox,
            self.python,
            &self.toolchain_scripts,
            scripts,
            folder,
        )?;
        self.survey.env.extend(self.card_env.clone());
        Ok(())
    }

    /// Empty if there is none, and no target to compile for.
    pub fn hip_root(&self, targets: &[Target]) -> Result<&str> {
        match &self.survey.hip_root {
            Some(root) => Ok(root),
            None if targets.is_empty() => Ok(""),
            None => Err(Error::usage(
                "the toolchain has no hipcc: not under ROCM_PATH, /opt/dtk or /opt/rocm, and not \
                 on PATH",
            )
            .hint(
                "name the script that sets it up with --env-script, or use a DTK or ROCm image.",
            )),
        }
    }

    /// A command that runs one of the scripts of runtime/ or python/.
    pub fn program(&self, name: &str) -> Command {
        let interpreter = if name.ends_with(".sh") {
            "bash"
        } else {
            &self.survey.python
        };
        Command::new([interpreter, &self.sandbox.path(&format!("runtime/{name}"))])
            .in_env(&self.survey.env)
    }

    /// One of the launcher's subcommands.
    pub fn launcher(&self, subcommand: &str) -> Command {
        Command::new([&self.sandbox.path(protocol::LAUNCHER), subcommand]).in_env(&self.survey.env)
    }

    pub fn run(
        &self,
        command: &Command,
        mut each_line: impl FnMut(&str) -> Result<()>,
    ) -> Result<Outcome> {
        by_line(
            |sink| self.sandbox.exec(command, sink),
            |_, line| each_line(line),
        )
    }

    /// Runs a step that fails only if something is wrong with the machine or the toolchain.
    pub fn must(&self, command: &Command, doing: &str, progress: &dyn Progress) -> Result<()> {
        let outcome = self.run(command, |line| {
            progress.output(line);
            Ok(())
        })?;
        if outcome.code == 0 {
            Ok(())
        } else {
            Err(step_error(doing, &outcome))
        }
    }

    /// All that a program prints, secrets too, whether or not it fails.
    pub fn output_of(&self, argv: &[&str]) -> Result<String> {
        let mut output = Vec::new();
        let command = Command::new(["env"])
            .args(argv.iter().copied())
            .in_env(&self.survey.env);
        self.sandbox.exec(&command, &mut |_, chunk| {
            Ok(std::io::Write::write_all(&mut output, chunk)?)
        })?;
        Ok(String::from_utf8_lossy(&output).into())
    }

    /// What hipcc's preprocessor prints for lines of C. That is nothing if there is no hipcc.
    pub fn preprocess(&self, lines: &[String]) -> Result<String> {
        let script = self.sandbox.path("runtime/preprocess.sh");
        let mut argv = vec!["bash", &script, self.hip_root(&[])?];
        argv.extend(lines.iter().map(String::as_str));
        self.output_of(&argv)
    }

    pub fn python_version(&self) -> Result<String> {
        let said = self.output_of(&[&self.survey.python, "--version"])?;
        Ok(said.split_whitespace().last().unwrap_or_default().into())
    }

    /// Runs a program that answers in JSON.
    pub fn ask<T: DeserializeOwned>(&self, command: &Command, doing: &str) -> Result<T> {
        ask(&*self.sandbox, command)?.map_err(|outcome| step_error(doing, &outcome))
    }
}

fn ask<T: DeserializeOwned>(
    sandbox: &dyn Sandbox,
    command: &Command,
) -> Result<std::result::Result<T, Outcome>> {
    let mut stdout = Vec::new();
    let outcome = by_line(
        |stderr| {
            sandbox.exec(command, &mut |stream, chunk| match stream {
                Stream::Out => Ok(std::io::Write::write_all(&mut stdout, chunk)?),
                Stream::Err => stderr(stream, chunk),
            })
        },
        |_, line| {
            tracing::debug!("{line}");
            Ok(())
        },
    )?;
    // An image's own start-up files may print a banner first.
    let last_line = stdout
        .trim_ascii_end()
        .rsplit(|byte| *byte == b'\n')
        .next()
        .unwrap_or_default();
    Ok(serde_json::from_slice(last_line)
        .ok()
        .filter(|_| outcome.code == 0)
        .ok_or(outcome))
}

fn step_error(doing: &str, outcome: &Outcome) -> Error {
    Error::environment(format!(
        "cannot {doing} (exit code {})\n{}",
        outcome.code, outcome.tail
    ))
    .hint("`dcuforge diagnose -` explains such lines. -v shows all of them.")
    .unless_disk_full()
}

fn survey(
    sandbox: &dyn Sandbox,
    python: Python,
    optional: &[String],
    required: &[Script],
    folder: &str,
) -> Result<Survey> {
    let optional = optional
        .iter()
        .map(|path| ("optional", std::slice::from_ref(path)));
    let python = if python == Python::Any {
        "any"
    } else {
        "torch"
    };
    let mut command = Command::new(["bash", &sandbox.path("runtime/enter.sh"), folder, python]);
    for (need, words) in optional.chain(required.iter().map(|script| ("required", &script[..]))) {
        command = command.args([need.to_string(), shell_words(words)?]);
    }
    ask(sandbox, &command)?.map_err(|outcome| match outcome.code {
        EXIT_LACKING => Error::usage(outcome.tail.lines().last().unwrap_or("")).hint(
            "scripts are paths inside the toolchain. --env-script can also activate the \
             environment that has torch.",
        ),
        _ => step_error(
            "set up the toolchain's environment: a script ended the shell, or Python failed",
            &outcome,
        ),
    })
}

fn shell_words(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|_| Error::usage("a script's name holds a NUL character").hint("remove it."))
}

/// Lends a sandbox the host's mirrors, proxies and certificates.
pub struct Online<'a> {
    sandbox: &'a dyn Sandbox,
    progress: &'a dyn Progress,
    pub env: Env,
}

impl<'a> Online<'a> {
    pub fn new(sandbox: &'a dyn Sandbox, progress: &'a dyn Progress) -> Result<Self> {
        sandbox.put_files(&data::under("network", network::files()))?;
        let mut env = network::variables();
        env.insert("DCUFORGE_NETWORK".into(), sandbox.path("network"));
        Ok(Self {
            sandbox,
            progress,
            env,
        })
    }

    /// The settings travel as additions to the environment, never as arguments, which anyone can
    /// list.
    pub fn around(&self, command: Command) -> Command {
        let argv = [
            vec!["bash".into(), self.sandbox.path("runtime/online.sh")],
            command.argv,
        ]
        .concat();
        Command {
            argv,
            env: command.env.into_iter().chain(self.env.clone()).collect(),
            exact_env: false,
        }
    }

    pub fn run(&self, command: Command, doing: &str) -> Result<()> {
        let command = self.around(command);
        let show = |_, line: &str| {
            self.progress.output(line);
            Ok(())
        };
        match by_line(|sink| self.sandbox.exec(&command, sink), show)? {
            Outcome { code: 0, .. } => Ok(()),
            Outcome { tail, .. } => Err(Error::environment(format!("cannot {doing}\n{tail}"))
                .hint(
                    "check the packages' names, and that pip and apt reach their mirrors on this \
                     host.",
                )
                .unless_disk_full()),
        }
    }
}
