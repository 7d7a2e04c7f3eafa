//! Apptainer and Singularity, through their programs. Each command is a container of its own, over
//! the same folders.

mod container;
mod images;
mod program;

pub use images::is_own_kind_of_image;
pub use program::Apptainer;

use super::{Engine, EngineName, Images, Needs, Sandbox};
use crate::error::Result;

impl Engine for Apptainer {
    fn name(&self) -> EngineName {
        EngineName::Apptainer
    }

    fn description(&self) -> String {
        self.version.clone()
    }

    fn images(&self) -> Option<&dyn Images> {
        Some(self)
    }

    fn start(&self, needs: &Needs) -> Result<Box<dyn Sandbox>> {
        Ok(Box::new(container::Container::start(self, needs)?))
    }
}
