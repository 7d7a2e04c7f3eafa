//! The libraries that an emulated run needs: the stand-in for libamdhip64, and real ones in place of a toolchain's stubs.

use crate::artifact::Inspection;
use crate::data;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::sandbox::Command;
use crate::system::digest;
use crate::toolchain::Workspace;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// A library of which a compile-only toolchain has only a stub.
#[derive(Deserialize)]
pub struct RealLibrary {
    pub package: String,
    /// Patterns for the package's files that an emulated card has no use for.
    pub without: Vec<String>,
}

/// Those that the artifact is linked with.
pub fn real_libraries_for(inspection: &Inspection) -> Vec<RealLibrary> {
    let all: BTreeMap<String, RealLibrary> =
        toml::from_str(include_str!("../../emulator/libraries.toml")).expect("valid");
    let is_needed = |name: &String| inspection.libraries.iter().any(|binary| binary.needed.contains(name));
    all.into_iter().filter(|(name, _)| is_needed(name)).map(|(_, library)| library).collect()
}

/// A folder in the sandbox's cache. If it is missing, `maker` gives the command that fills a folder which is named last.
pub fn kept_folder(
    workspace: &Workspace,
    name: &str,
    progress: &dyn Progress,
    maker: impl FnOnce() -> Result<Command>,
) -> Result<String> {
    let sandbox = &workspace.sandbox;
    let folder = format!("{}/{name}", sandbox.cache().unwrap_or(sandbox.root()));
    if workspace.run(&Command::new(["test", "-d", &folder]), |_| Ok(()))?.code != 0 {
        let command = workspace.program("emulator/keep.sh").args([&folder]).args(maker()?.argv);
        workspace.must(&command, "set up the emulated card", progress)?;
    }
    Ok(folder)
}

/// It is linked in the toolchain, since HIP's types and the C library differ between toolchains.
pub fn provide(workspace: &Workspace, stamp: &str, progress: &dyn Progress) -> Result<String> {
    let files = data::emulator();
    if files.values().any(Vec::is_empty) {
        return Err(Error::environment("this dcuforge was compiled without its emulator")
            .hint("use the release binary, or compile dcuforge on x86-64 Linux with glibc."));
    }
    let contents = files.values().map(|bytes| hex::encode(Sha256::digest(bytes))).collect::<Vec<_>>();
    kept_folder(workspace, &format!("stand-in-{}", digest::key(&(stamp, contents))), progress, || {
        progress.stage("linking the emulated card");
        let root = workspace.survey.hip_root.as_deref().ok_or_else(|| {
            Error::usage("the toolchain has no HIP, so the emulated card cannot be linked")
                .hint("use a DTK or ROCm toolchain, or `open`.")
        })?;
        workspace.sandbox.put_files(&data::under("emulator", files))?;
        Ok(Command::new([&workspace.survey.python, &workspace.sandbox.path("emulator/link.py"), root]))
    })
}
