//! What an engine can do: start sandboxes, and keep images.

use super::{Needs, Sandbox};
use crate::error::Result;
use crate::progress::Progress;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};

pub(super) const NO_CONTAINER_HINT: &str =
    "Inside a DTK or ROCm container, or with one installed, use --engine host.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum EngineName {
    /// Docker, here or where DOCKER_HOST says
    Docker,
    /// Podman, with or without root
    Podman,
    /// Apptainer or Singularity
    #[value(alias = "singularity")]
    Apptainer,
    /// No container: the DTK or ROCm of this machine
    Host,
}

impl EngineName {
    /// In the order in which they are tried.
    pub const WITH_IMAGES: [Self; 3] = [Self::Docker, Self::Podman, Self::Apptainer];
}

impl std::fmt::Display for EngineName {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub trait Engine: Send + Sync {
    /// For another process to connect by.
    fn name(&self) -> EngineName;
    /// Its name and version, for people.
    fn description(&self) -> String;
    /// None if sandboxes use the machine's own software; then they cannot install OS packages.
    fn images(&self) -> Option<&dyn Images>;
    fn start(&self, needs: &Needs) -> Result<Box<dyn Sandbox>>;

    /// Whether sandboxes run on this machine, and so can have its card.
    fn is_local(&self) -> bool {
        true
    }

    /// Removes what the engine keeps in place of a cache folder that it could not mount.
    fn remove_cache(&self, _folder: &Path) {}
}

pub struct Image {
    pub name: String,
    pub id: String,
    /// None where it takes long to find out.
    pub(super) bytes: Option<u64>,
}

/// What a tar file of an image holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImageFormat {
    /// What `docker save` writes.
    Layers,
    /// A root file system.
    Root,
}

pub trait Images {
    fn list(&self) -> Result<Vec<Image>>;
    fn size_of(&self, image: &Image) -> u64 {
        image.bytes.unwrap_or(0)
    }

    /// The id changes whenever the contents do.
    fn id_of(&self, name: &str) -> Result<Option<String>>;
    fn pull(&self, name: &str, progress: &dyn Progress) -> Result<()>;
    fn import(&self, tar: &Path, format: ImageFormat, name: &str) -> Result<()>;
    /// The name that an image has after `export` and `import`.
    fn portable_name(&self, name: &str) -> String {
        name.into()
    }

    fn export(&self, name: &str, tar: &mut dyn Write) -> Result<ImageFormat>;
    fn snapshot(&self, sandbox: &dyn Sandbox, name: &str) -> Result<()>;
    fn tag(&self, image: &str, name: &str) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;
    /// Where on this machine the images lie.
    fn folder(&self) -> Option<PathBuf>;
}
