//! Starts the sandboxes of one toolchain, with nothing of a package in them yet.

use crate::error::Result;
use crate::gpu::Devices;
use crate::model::ArtifactKind;
use crate::pipeline::caches::CacheFolders;
use crate::pipeline::options::Options;
use crate::progress::Progress;
use crate::sandbox::{Engine, Needs};
use crate::system::scratch::save_json;
use crate::system::{cache::Part, digest, folders};
use crate::toolchain::{self, Facts, Python, Toolchain, Workspace};
use std::path::PathBuf;

pub struct Sandboxes<'a> {
    pub engine: &'a dyn Engine,
    /// None for an engine that uses no images.
    pub image: Option<String>,
    pub caches: CacheFolders,
    toolchain: &'a Toolchain,
    python: Python,
    options: &'a Options,
}

pub fn python_for(kind: ArtifactKind) -> Python {
    match kind {
        ArtifactKind::Wheel => Python::WithTorch,
        ArtifactKind::Archive => Python::Any,
    }
}

impl<'a> Sandboxes<'a> {
    pub fn new(
        engine: &'a dyn Engine,
        toolchain: &'a Toolchain,
        image: Option<String>,
        kind: ArtifactKind,
        options: &'a Options,
    ) -> Self {
        let caches = CacheFolders {
            // All that a sandbox has before a package comes into it.
            toolchain_key: digest::key(&(&image, &options.env_scripts)),
            limit: options.cache_bytes,
            is_emulated: options.emulation.is_some(),
        };
        Self {
            engine,
            image,
            caches,
            toolchain,
            python: python_for(kind),
            options,
        }
    }

    pub fn open(&self, needs: Needs) -> Result<Workspace> {
        let driver = match self.driver_mark() {
            Some(mark) if mark.exists() => self.hosts_driver(),
            _ => None,
        };
        let devices = needs.devices.or(driver.as_ref());
        let sandbox = self.engine.start(&Needs {
            image: self.image.as_deref(),
            timeout: self.options.timeout,
            devices,
            ..needs
        })?;
        let scripts = &self.options.env_scripts;
        let workspace = Workspace::open(sandbox, self.toolchain, scripts, self.python)?;
        Ok(workspace.with_card_env(devices.map(|it| it.env.clone()).unwrap_or_default()))
    }

    pub fn probe(&self, workspace: &Workspace, progress: &dyn Progress) -> Result<Facts> {
        let key = &self.caches.toolchain_key;
        toolchain::probe(
            workspace,
            &self.toolchain.name,
            key,
            &self.options.targets,
            progress,
        )
    }

    /// If the probe passes only with the host's driver, every later sandbox of this image has that.
    pub fn open_probed(&self, needs: Needs, progress: &dyn Progress) -> Result<(Workspace, Facts)> {
        let workspace = self.open(needs)?;
        let error = match self.probe(&workspace, progress) {
            Ok(facts) => return Ok((workspace, facts)),
            Err(error) => error,
        };
        drop(workspace);
        let untried = self
            .driver_mark()
            .filter(|mark| !mark.exists() && needs.devices.is_none());
        let (Some(mark), Some(driver)) = (untried, self.hosts_driver()) else {
            return Err(error);
        };
        let workspace = self.open(Needs {
            devices: Some(&driver),
            ..needs
        })?;
        let facts = self.probe(&workspace, progress).map_err(|_| error)?;
        progress.note("this image's torch loads only with the host's hyhal, so that is mounted");
        save_json(&mark, &true)?;
        Ok((workspace, facts))
    }

    /// The libraries of Hygon's driver, with no card.
    fn hosts_driver(&self) -> Option<Devices> {
        let hyhal = Devices::hyhal(&folders::host_root()).filter(|_| self.engine.is_local())?;
        Some(Devices {
            hyhal: Some(hyhal),
            ..Devices::default()
        })
    }

    /// A file that says that the image's torch does not load without the host's driver.
    fn driver_mark(&self) -> Option<PathBuf> {
        let key = digest::key(&("needs the driver", self.image.as_ref()?));
        Some(Part::Probes.folder().join(key))
    }
}
