//! One run of a compiler, and the headers that it reports.

use crate::command_line::CommandLine;
use crate::os_text::{self, os};
use crate::patterns::Lazy;
use crate::process::Command;
use crate::{paths, process};
use anyhow::Result;
use protocol::{Env, INCLUDE_VARIABLES, Place, Way};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;

static GCC: Lazy = Lazy::new(r"^(.*-)?(gcc|g\+\+|cc|c\+\+)(-[\d.]+)?$");

/// What the CUDA layer's stages have found in a source.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    pub uses_lanes: bool,
    pub ptx: Vec<Place>,
    pub matrices: Vec<Place>,
    pub turn_takers: Vec<Place>,
    /// The statements of PTX, before and after.
    pub diff: String,
}

#[derive(Default)]
pub struct Outcome {
    pub status: u8,
    pub messages: String,
    pub headers: Vec<String>,
    /// Whether the compiler wrote its list of headers, even an empty one.
    pub has_listing: bool,
    pub way: Way,
    /// A digest of all that it depended on, if that is known.
    pub inputs: Option<String>,
    /// Whether it was the launcher that failed, and not the compiler.
    pub is_launchers_fault: bool,
    pub findings: Findings,
}

impl Outcome {
    /// A failure of the launcher's, in the form of a compiler's.
    pub fn of_error(error: &anyhow::Error) -> Self {
        let messages = format!("error: {error:#}\n");
        Self {
            status: 1,
            is_launchers_fault: true,
            messages,
            ..Self::default()
        }
    }

    /// With the messages of the step before it.
    pub fn after(mut self, earlier: Self) -> Self {
        self.messages.insert_str(0, &earlier.messages);
        self
    }

    pub fn has_succeeded(&self) -> bool {
        self.status == 0
    }

    /// Such a failure says nothing of the source, so it must not choose a way with other bytes.
    pub fn is_the_machines_fault(&self) -> bool {
        self.is_launchers_fault
            || !self.has_succeeded() && process::blames_the_machine(&self.messages)
    }
}

/// Where a compiler's stdout goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stdout {
    Inherited,
    Discarded,
}

#[derive(Clone)]
pub struct Compilation {
    pub command: CommandLine,
    pub env: Env,
    pub stdout: Stdout,
    pub is_hip: bool,
}

/// The prerequisites in a rule for make.
pub fn headers_in_depfile(text: &str) -> Vec<String> {
    let (_, prerequisites) = text.split_once(": ").unwrap_or_default();
    let (mut headers, mut name) = (Vec::new(), String::new());
    let mut rest = prerequisites.chars().chain(['\n']).peekable();
    while let Some(character) = rest.next() {
        match (character, rest.peek()) {
            ('\\', Some(' ' | '#')) | ('$', Some('$')) => name.extend(rest.next()),
            ('\\', Some('\n')) => {}
            _ if character.is_ascii_whitespace() => headers.push(std::mem::take(&mut name)),
            _ => name.push(character),
        }
    }
    // -MP adds a target for each header.
    headers.retain(|name| !name.is_empty() && !name.ends_with(':'));
    headers
}

/// What clang's `-header-include-file` has.
fn headers_in_list(text: &str) -> Vec<String> {
    let each_once: BTreeSet<_> = text.lines().collect();
    let unescaped = |line: &str| line.replace("\\\"", "\"").replace(r"\\", r"\");
    each_once.into_iter().map(unescaped).collect()
}

/// The files whose paths begin so, and those in the folder of that path.
fn programs_with_prefix(prefix: &str) -> Vec<String> {
    let (parent, start) = paths::split(prefix);
    let mut programs = Vec::new();
    for (folder, start) in [(parent, start), (prefix, "")] {
        let entries = std::fs::read_dir(os(paths::join(".", folder)));
        for entry in entries.into_iter().flatten().flatten() {
            let name = os_text::of(entry.file_name());
            if name.starts_with(start) && entry.path().is_file() {
                programs.push(paths::join(folder, &name));
            }
        }
    }
    programs
}

impl Compilation {
    pub fn new(command: CommandLine, env: Env, stdout: Stdout) -> Self {
        let is_hip = command.is_hip();
        Self {
            command,
            env,
            stdout,
            is_hip,
        }
    }

    pub fn with_command(&self, command: CommandLine) -> Self {
        Self::new(command, self.env.clone(), self.stdout)
    }

    /// Any program, in the compiler's environment.
    pub fn tool(&self, program: &str) -> Command {
        process::command(program, &self.env)
    }

    pub fn is_gcc(&self) -> bool {
        !self.is_hip && GCC.matches(paths::name(&paths::real(&self.command.program)))
    }

    /// The include folders, but for the compiler's own.
    pub fn search_path(&self) -> Vec<String> {
        let values = INCLUDE_VARIABLES.iter().filter_map(|it| self.env.get(*it));
        let listed = values.flat_map(|value| paths::listed(value));
        let folders = self.command.include_folders().chain(listed);
        folders.map(String::from).collect()
    }

    /// The compiler, and what `-B` may put in place of its parts. conda's Python always gives that.
    pub fn programs(&self) -> Vec<String> {
        let flags = self.command.flags().iter();
        let prefixes = flags.filter_map(|flag| flag.after(&["-B"]));
        let parts: BTreeSet<_> = prefixes.flat_map(programs_with_prefix).collect();
        let compiler = self.command.program.clone();
        std::iter::once(compiler).chain(parts).collect()
    }

    pub fn tool_variables(&self) -> Env {
        let mut env = self.env.clone();
        env.retain(|name, _| process::is_tool_variable(name));
        env
    }

    /// Runs the compiler, or a step of it, to its end.
    pub fn finish(&self, program: &mut Command) -> Result<Outcome> {
        if self.stdout == Stdout::Discarded {
            program.stdout(Stdio::null());
        }
        // Not a pipe, which a server that the compiler starts would keep open.
        let stderr = tempfile::NamedTempFile::new()?;
        let status = process::status(program.stderr(stderr.reopen()?))?;
        Ok(Outcome {
            status: process::exit_code(status),
            messages: process::messages(status, &fs_err::read(stderr.path())?),
            ..Outcome::default()
        })
    }

    /// `leading` goes before its own arguments. `execute` gets the compiler and a scratch folder.
    pub fn run(
        &self,
        leading: &[String],
        execute: impl FnOnce(&mut Command, &Path) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let scratch = tempfile::tempdir()?;
        let mut listing = scratch.path().join("headers");
        let mut compiler = self.tool(&self.command.program);
        compiler.args(leading).args(self.command.args());
        let has_source = !self.command.sources().is_empty();
        let flags = self.command.flags();
        if has_source && self.is_hip {
            // A depfile would have the last pass's headers alone, and -H lacks those of -include.
            compiler.args(["-Xclang", "-header-include-file", "-Xclang"]);
            compiler.arg(&listing).args(["-Xclang", "-sys-header-deps"]);
        } else if flags.iter().any(|it| it.starts_with(&["-M"])) {
            listing = self.command.depfile().map_or(listing, os);
        } else if has_source {
            compiler.args(["-MD", "-MF"]).arg(&listing);
        }
        let outcome = execute(&mut compiler, scratch.path())?;

        let has_listing = listing.exists();
        let listing = std::fs::read(listing).unwrap_or_default();
        let listing = os_text::of_bytes(&listing);
        let headers = match self.is_hip {
            true => headers_in_list(&listing),
            false => headers_in_depfile(&listing),
        };
        Ok(Outcome {
            headers,
            has_listing,
            ..outcome
        })
    }
}
