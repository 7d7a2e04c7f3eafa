//! Docker and Podman, through their API. Sources and outputs travel by tar, so the engine may be
//! remote.

mod api;
mod connect;
mod container;
mod images;
mod podman_config;
mod sealed;
mod settings;
mod terminal;

pub use connect::DockerEngine;

use super::{Engine, EngineName, Images, Needs, Sandbox};
use crate::error::Result;
use crate::system::ASYNC;
use bollard::query_parameters::RemoveVolumeOptions;
use std::path::Path;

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
