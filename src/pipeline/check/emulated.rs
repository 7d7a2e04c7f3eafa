//! Gives a command the emulated card.

use crate::artifact::Inspection;
use crate::compile::prepend;
use crate::emulation::{self, Emulation, Installer, RealLibrary};
use crate::error::Result;
use crate::model::PackageRequest;
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Downloader, Sandboxes};
use crate::pipeline::setup_log::SetupLog;
use crate::progress::Progress;
use crate::sandbox::{Command, Needs};
use crate::toolchain::Workspace;

pub fn request_of_library(library: &RealLibrary, workspace: &Workspace) -> PackageRequest {
    let os = vec![library.package.clone()];
    PackageRequest {
        installed: workspace.installed.bearing_on(&os),
        os,
        python: Vec::new(),
    }
}

/// `workspace` must have the cache folders of a program. `stubbed` is the artifact that the command
/// runs, if a compile-only toolchain linked it to stubs.
pub fn on_emulator(
    mut command: Command,
    emulation: &Emulation,
    workspace: &Workspace,
    stubbed: Option<&Inspection>,
    sandboxes: &Sandboxes,
    options: &Options,
    log: &SetupLog,
) -> Result<Command> {
    let shared = sandboxes.caches.shared_emulator();
    let open_maker = || {
        sandboxes.open(Needs {
            cache: Some(&shared),
            ..Needs::default()
        })
    };
    let installer = Installer::new(workspace, &shared, &open_maker, log);
    let downloader = Downloader::new(sandboxes, options, log);
    let libraries = stubbed
        .map(emulation::real_libraries_for)
        .unwrap_or_default();
    for library in &libraries {
        let folder = real_library(library, &installer, &downloader, log)
            .map_err(|error| log.named_in(error))?;
        prepend(&mut command.env, "LD_LIBRARY_PATH", &[folder]);
    }
    emulation
        .around(command, &installer)
        .map_err(|error| log.named_in(error))
}

/// The folder of a library that takes the place of a stub.
fn real_library(
    library: &RealLibrary,
    installer: &Installer,
    downloader: &Downloader,
    progress: &dyn Progress,
) -> Result<String> {
    installer.kept_folder("library", &(&library.package, &library.without), |maker| {
        let fetched = downloader.fetch(&request_of_library(library, maker))?;
        progress.stage(&format!("unpacking {}", library.package));
        if let Some(tar) = &fetched.file {
            maker.sandbox.put(tar)?;
        }
        let unpack = maker.program("emulator/unpack_library.sh");
        Ok(unpack.args([&library.package]).args(&library.without))
    })
}
