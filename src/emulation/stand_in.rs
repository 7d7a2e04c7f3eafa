//! The libraries that an emulated run needs: the stand-in for libamdhip64, torch's device, and real ones in place of stubs.

use crate::artifact::Inspection;
use crate::data;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::sandbox::Command;
use crate::system::digest;
use crate::toolchain::{Python, Workspace};
use serde::Deserialize;
use std::collections::BTreeMap;

/// A library of which a compile-only toolchain has only a stub.
#[derive(Deserialize)]
pub struct RealLibrary {
    pub package: String,
    /// Patterns for the package's files that an emulated card has no use for.
    pub without: Vec<String>,
}

/// By the name that a program needs it under.
pub fn real_libraries() -> BTreeMap<String, RealLibrary> {
    toml::from_str(include_str!("../../emulator/libraries.toml")).expect("valid")
}

/// Those that the artifact is linked with.
pub fn real_libraries_for(inspection: &Inspection) -> Vec<RealLibrary> {
    let is_needed = |name: &String| inspection.libraries.iter().any(|binary| binary.needed.contains(name));
    real_libraries().into_iter().filter(|(name, _)| is_needed(name)).map(|(_, library)| library).collect()
}

/// Makes them inside the toolchain, since HIP's types, torch and the C library differ between toolchains.
pub struct Installer<'a> {
    pub workspace: &'a Workspace,
    /// Where in the sandbox they are kept for the next run.
    pub cache: &'a str,
    /// It changes when the toolchain does.
    pub stamp: String,
    pub progress: &'a dyn Progress,
}

impl Installer<'_> {
    /// If the folder is missing, `maker` gives the command that fills a folder which is named last.
    pub fn kept_folder(
        &self,
        kind: &str,
        inputs: &impl serde::Serialize,
        maker: impl FnOnce() -> Result<Command>,
    ) -> Result<String> {
        let folder = format!("{}/{kind}-{}", self.cache, digest::key(&(&self.stamp, inputs)));
        if !self.exists(&folder)? {
            let command = self.workspace.program("emulator/keep.sh").args([&folder]).args(maker()?.argv);
            self.workspace.must(&command, "set up the emulated card", self.progress)?;
        }
        Ok(folder)
    }

    fn linker(&self, program: &str) -> Result<Command> {
        let Workspace { sandbox, survey, .. } = self.workspace;
        let root = survey.hip_root.as_deref().ok_or_else(|| {
            Error::usage("the toolchain has no HIP, so the emulated card cannot be linked")
                .hint("use a DTK or ROCm toolchain, or `open`.")
        })?;
        sandbox.put_files(&data::under("emulator", data::emulator_sources()))?;
        Ok(Command::new([&survey.python, &sandbox.path(&format!("emulator/{program}")), root]))
    }

    pub(super) fn stand_in(&self) -> Result<String> {
        self.kept_folder("stand-in", &(data::EMULATOR_CORES_KEY, data::emulator_sources()), || {
            let cores = data::emulator_cores();
            if cores.values().any(Vec::is_empty) {
                return Err(Error::environment("this dcuforge was compiled without its emulator")
                    .hint("use the release binary, or compile dcuforge on x86-64 Linux with glibc."));
            }
            self.progress.stage("linking the emulated card");
            self.workspace.sandbox.put_files(&data::under("emulator", cores))?;
            self.linker("link.py")
        })
    }

    /// The library that gives a compile-only toolchain's torch a "cuda" device. None for any other.
    pub(super) fn torch_device(&self) -> Result<Option<String>> {
        if self.workspace.python != Python::WithTorch {
            return Ok(None);
        }
        let folder = self.kept_folder("torch", &(&self.workspace.survey.python, data::emulator_sources()), || {
            self.progress.stage("giving torch the emulated card");
            self.linker("torch/link_device.py")
        })?;
        let library = format!("{folder}/dcuforge-torch.so");
        if self.exists(&library)? {
            return Ok(Some(library));
        }
        self.progress.note("with a vendor's torch, the emulator replaces only libamdhip64. That is untried");
        Ok(None)
    }

    fn exists(&self, path: &str) -> Result<bool> {
        Ok(self.workspace.run(&Command::new(["test", "-e", path]), |_| Ok(()))?.code == 0)
    }
}
