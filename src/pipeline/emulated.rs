//! Gives a job's command the emulated card.

use super::Job;
use super::packages::Downloader;
use crate::artifact::Inspection;
use crate::compile::prepend;
use crate::emulation::{self, Emulation, Installer, RealLibrary};
use crate::error::Result;
use crate::model::PackageRequest;
use crate::progress::Progress;
use crate::sandbox::{Command, Needs};
use crate::toolchain::Workspace;

pub(super) fn request_of_library(library: &RealLibrary, workspace: &Workspace) -> PackageRequest {
    let os = vec![library.package.clone()];
    PackageRequest {
        installed: workspace.installed.bearing_on(&os),
        os,
        python: Vec::new(),
    }
}

impl Job<'_> {
    /// The sandbox must have `caches_of_program`. `compile_only` is the artifact that the command runs, if it was linked to stubs.
    pub(super) fn emulated(
        &self,
        mut command: Command,
        emulation: &Emulation,
        workspace: &Workspace,
        compile_only: Option<&Inspection>,
    ) -> Result<Command> {
        let shared = self.shared_emulator();
        let open_maker = || {
            self.workspace(Needs {
                cache: Some(&shared),
                ..Needs::default()
            })
        };
        let installer = Installer::new(workspace, &shared, &open_maker, &self.log);
        let stubbed = compile_only
            .map(emulation::real_libraries_for)
            .unwrap_or_default();
        let prepare = || {
            for library in &stubbed {
                prepend(
                    &mut command.env,
                    "LD_LIBRARY_PATH",
                    &[self.real_library(library, &installer)?],
                );
            }
            emulation.around(command, &installer)
        };
        prepare().map_err(|error| self.log.named_in(error))
    }

    /// The folder of a library that takes the place of a compile-only toolchain's stub.
    fn real_library(&self, library: &RealLibrary, installer: &Installer) -> Result<String> {
        installer.kept_folder("library", &(&library.package, &library.without), |maker| {
            let fetched = Downloader::new(self).fetch(&request_of_library(library, maker))?;
            self.log.stage(&format!("unpacking {}", library.package));
            fetched
                .file
                .iter()
                .try_for_each(|tar| maker.sandbox.put(tar))?;
            Ok(maker
                .program("emulator/unpack_library.sh")
                .args([&library.package])
                .args(&library.without))
        })
    }
}
