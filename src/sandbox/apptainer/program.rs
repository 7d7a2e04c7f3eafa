//! Finds the program of Apptainer or Singularity, and runs it.

use crate::error::{Error, Result};
use crate::sandbox::engine::NO_CONTAINER_HINT;
use crate::system::{process, variable};
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone)]
pub struct Apptainer {
    pub(super) program: PathBuf,
    pub(super) version: String,
}

impl Apptainer {
    pub fn find() -> Result<Self> {
        let on_path = || {
            ["apptainer", "singularity"]
                .into_iter()
                .find_map(process::find_program)
        };
        let advice = format!(
            "load its module, name the program in DCUFORGE_APPTAINER, or install conda-forge's \
             `apptainer`. {NO_CONTAINER_HINT}"
        );
        let program = variable("DCUFORGE_APPTAINER")
            .map(PathBuf::from)
            .or_else(on_path);
        let Some(program) = program else {
            return Err(Error::environment("Apptainer is not on PATH").hint(advice));
        };
        let Some(version) = process::ask(&program.to_string_lossy(), &["--version"]) else {
            let message = format!("{} does not run", program.display());
            return Err(Error::environment(message).hint(advice));
        };
        Ok(Self {
            program: std::path::absolute(program)?,
            version: version.trim().replace(" version", ""),
        })
    }

    /// Its helpers, such as unsquashfs, may lie beside it.
    pub(super) fn prepared(&self, mut command: Command) -> Command {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain(self.program.parent().map(PathBuf::from));
        let extended = std::env::join_paths(folders).unwrap_or_else(|_| path.clone());
        command.env("PATH", extended);
        command
    }

    pub(super) fn command(&self) -> Command {
        self.prepared(process::command(&self.program.to_string_lossy()))
    }
}

/// Runs a program, and makes its last lines the error.
pub(super) fn run_checked(
    command: &mut Command,
    doing: &str,
    each_line: &dyn Fn(&str),
) -> Result<()> {
    let show = |_, line: &str| {
        each_line(line);
        Ok(())
    };
    let outcome = process::by_line(|sink| process::run(command, None, sink), show)?;
    if outcome.code == 0 {
        return Ok(());
    }
    let message = format!("the engine could not {doing}\n{}", outcome.tail);
    let hint = "check it with `apptainer exec IMAGE true`. Without root it needs user namespaces, \
                or a setuid install.";
    Err(Error::environment(message).hint(hint).unless_disk_full())
}
