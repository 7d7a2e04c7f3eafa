//! Connects to the engine that is named, or to the first that works.

use super::{Engine, EngineName, apptainer, docker, host};
use crate::error::Result;

impl EngineName {
    pub fn connect(self) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Docker => Box::new(docker::DockerEngine::docker()?),
            Self::Podman => Box::new(docker::DockerEngine::podman()?),
            Self::Apptainer => Box::new(apptainer::Apptainer::find()?),
            Self::Host => Box::new(host::HostEngine),
        })
    }
}

/// The first engine with images that works, and can use `image`.
pub fn first_working(image: Option<&str>) -> Result<Box<dyn Engine>> {
    if image.is_some_and(apptainer::is_own_kind_of_image) {
        return EngineName::Apptainer.connect();
    }
    let mut error = match EngineName::Docker.connect() {
        // Whoever names an engine does not want 30 GB pulled into another.
        Err(error) if crate::system::variable("DOCKER_HOST").is_none() => error,
        connected => return connected,
    };
    for name in &EngineName::WITH_IMAGES[1..] {
        match name.connect() {
            Err(other) => error.message += &format!("\n  and {}", other.message),
            connected => return connected,
        }
    }
    Err(error)
}
