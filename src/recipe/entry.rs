//! A recipe as one command has come by it.

use crate::error::{Error, Result};
use crate::model::Recipe;

/// How `install` is to install a package.
#[derive(Clone, Default)]
pub struct InstallAs {
    pub is_editable: bool,
    pub extras: Vec<String>,
}

/// What lies beside the recipe goes to the cells of a plan, and into no key, bundle or lock.
#[derive(Clone)]
pub struct Entry {
    pub recipe: Recipe,
    pub install_as: InstallAs,
    /// Set if a look at a bare source has shown that it cannot be built.
    pub refusal: Option<Error>,
}

impl Entry {
    pub fn into_buildable(self) -> Result<Recipe> {
        match self.refusal {
            Some(refusal) => Err(refusal),
            None => Ok(self.recipe),
        }
    }
}

impl From<Recipe> for Entry {
    fn from(recipe: Recipe) -> Self {
        Self {
            recipe,
            install_as: InstallAs::default(),
            refusal: None,
        }
    }
}
