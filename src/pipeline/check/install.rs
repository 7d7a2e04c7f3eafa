//! The checks `install` and `load`, for a wheel and for an archive.

use super::imports::Imports;
use super::log::{CheckLog, Outcome};
use super::sandbox::CleanSandbox;
use crate::artifact::{Inspection, as_installed};
use crate::error::Result;
use crate::model::{ArtifactKind, Recipe};
use crate::sandbox::Command;
use crate::toolchain::Workspace;
use std::path::Path;

pub(super) const INSTALL: &str = "install";

/// The wheel or archive that is to be checked.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub file: &'a Path,
    pub inspection: &'a Inspection,
}

/// `file` is the one file of its folder in the sandbox.
pub fn install_command(kind: ArtifactKind, workspace: &Workspace, file: &Path) -> Command {
    let (program, args) = match kind {
        ArtifactKind::Wheel => (
            "install_wheels.py",
            [file.parent().unwrap_or(file), "installed".as_ref()],
        ),
        ArtifactKind::Archive => ("native/unpack.sh", ["prefix".as_ref(), file]),
    };
    workspace
        .program(program)
        .args(args.map(Path::to_string_lossy))
}

pub(super) fn install(
    file: &Path,
    kind: ArtifactKind,
    sandbox: &CleanSandbox,
    checks: &CheckLog,
) -> Result<Outcome> {
    let workspace = &sandbox.workspace;
    let inside = Path::new("artifact").join(file.file_name().unwrap_or_default());
    workspace
        .sandbox
        .put_with(&mut |tarball| tarball.add_path(&inside, file))?;
    let command = install_command(kind, workspace, &inside).in_env(&sandbox.env);
    let detail = match kind {
        ArtifactKind::Wheel => "by pip, in a fresh sandbox",
        ArtifactKind::Archive => "unpacked in a fresh sandbox",
    };
    checks.run(sandbox, INSTALL, &command, Some(detail.into()))
}

/// Also returns what to say if it passes. A wheel's command imports its modules too.
pub(super) fn load_command(
    recipe: &Recipe,
    workspace: &Workspace,
    inspection: &Inspection,
) -> (Command, String) {
    let linked = inspection
        .libraries
        .iter()
        .filter(|it| !it.needed.is_empty());
    let mut binaries: Vec<_> = linked.map(|it| it.path.as_str()).collect();
    let sandbox = &workspace.sandbox;
    if recipe.is_archive() {
        let count = binaries.len();
        let paths = binaries
            .iter()
            .map(|path| sandbox.path(&format!("prefix/{path}")));
        let command = workspace.program("native/load.sh").args(paths);
        return (
            command,
            format!("{count} of {count} binaries find their libraries"),
        );
    }
    binaries.retain(|path| path.ends_with(".so") || path.contains(".so."));
    let installed = |member: &&str| sandbox.path(&format!("installed/{}", as_installed(member)));
    let command = workspace
        .program("load_libraries.py")
        .args(Imports::arguments(inspection, &recipe.imports))
        .args(binaries.iter().map(installed));
    let detail = match binaries.len() {
        0 => "the wheel has no library".into(),
        count => format!("{count} of {count} libraries, after `import torch`"),
    };
    (command, detail)
}
