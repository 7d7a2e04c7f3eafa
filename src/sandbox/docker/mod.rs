//! Docker and Podman, through their API. Sources and outputs travel by tar, so the engine may be
//! remote.

mod connect;
mod container;
mod images;
mod podman_config;
mod sealed;
mod settings;
mod terminal;

use super::{Engine, EngineName, Images, Needs, Sandbox};
use crate::error::{Error, Result};
use crate::system::ASYNC;
use bollard::Docker;
use bollard::errors::Error as ApiError;
use bollard::query_parameters::RemoveVolumeOptions;
use std::path::Path;

const CHECK_ENGINE_HINT: &str =
    "check the engine with `docker info` or `podman info`, then run the same command again.";

pub struct DockerEngine {
    /// What was asked for: Docker's address may lead to a Podman.
    name: EngineName,
    client: Docker,
    version: String,
    is_podman: bool,
    is_rootless: bool,
    /// The address, unless it is a socket of this machine.
    remote: Option<String>,
    storage: Option<String>,
    _service: Option<connect::Service>,
}

impl Engine for DockerEngine {
    fn name(&self) -> EngineName {
        self.name
    }

    fn description(&self) -> String {
        let name = if self.is_podman { "Podman" } else { "Docker" };
        let mut description = format!("{name} {}", self.version);
        if self.is_rootless {
            description += ", rootless";
        }
        if let Some(address) = &self.remote {
            description += &format!(" at {address}");
        }
        description
    }

    fn images(&self) -> Option<&dyn Images> {
        Some(self)
    }

    fn start(&self, needs: &Needs) -> Result<Box<dyn Sandbox>> {
        Ok(Box::new(container::Container::start(self, needs)?))
    }

    fn is_local(&self) -> bool {
        self.remote.is_none()
    }

    fn remove_cache(&self, folder: &Path) {
        let volume = settings::volume_for(folder);
        let request = self
            .client
            .remove_volume(&volume, None::<RemoveVolumeOptions>);
        let _ = ASYNC.block_on(request);
    }
}

fn engine_error(doing: &str, error: ApiError) -> Error {
    let said = match error {
        ApiError::DockerResponseServerError { message, .. }
        | ApiError::DockerStreamError { error: message } => message,
        ApiError::IOError { .. }
        | ApiError::HyperResponseError { .. }
        | ApiError::HyperLegacyError { .. } => {
            format!("the connection to it was lost ({error})")
        }
        other => other.to_string(),
    };
    Error::environment(format!("the engine could not {doing}: {said}"))
        .hint("check it with `docker info` or `podman info`, then run the same command again.")
        .unless_disk_full()
}

fn call<T>(
    doing: &str,
    request: impl Future<Output = std::result::Result<T, ApiError>>,
) -> Result<T> {
    tracing::debug!("engine: {doing}");
    ASYNC
        .block_on(request)
        .map_err(|error| engine_error(doing, error))
}

fn chunks_of(path: &Path) -> Result<tokio_util::io::ReaderStream<tokio::fs::File>> {
    let file = tokio::fs::File::from_std(fs_err::File::open(path)?.into());
    Ok(tokio_util::io::ReaderStream::with_capacity(file, 256 << 10))
}
