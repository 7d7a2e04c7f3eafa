//! What to build: a validated recipe, from a file or from a bare source.

mod argument;
mod discover;
mod file;
mod requirements;
mod write;

pub use argument::{parse_source, resolve};
pub use discover::{expanded, has_kernels, names_kernels};
pub use file::{is_variable_name, stays_inside, tests_in};
pub use requirements::{Others, read as read_requirements};
pub use write::{SCHEMA, SCHEMA_NAME, as_text};

use crate::artifact::LockedSource;
use crate::data;
use crate::error::Result;
use crate::rules::Fix;
use crate::sandbox::Env;
use crate::source::{Patch, Source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A script to source, and its arguments.
pub type Script = Vec<String>;

/// Bundles store it: a new field needs a default, and none may be renamed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub version: Option<String>,
    pub description: String,
    /// The file, if there is one.
    pub text: Option<String>,
    pub source: Source,
    /// For a rebuild: what the lock says of the source.
    pub locked_source: Option<LockedSource>,
    pub patches: Vec<Patch>,
    /// Whether the source has the patches in it already, as a bundle's has.
    pub is_patched: bool,
    pub os_packages: Vec<String>,
    pub python_packages: Vec<String>,
    pub scripts: Vec<Script>,
    pub env: Env,
    /// Lines of one shell script. With none, the project's own build is run.
    pub steps: Vec<String>,
    /// For the project's own build.
    #[serde(default)]
    pub args: Vec<String>,
    /// In force from the start.
    pub fixes: BTreeSet<Fix>,
    pub expects_gpu_code: bool,
    pub imports: Vec<String>,
    pub card_test: Vec<String>,
}

impl Recipe {
    pub fn bare(name: String, source: Source) -> Self {
        Self {
            name,
            version: None,
            description: String::new(),
            text: None,
            source,
            locked_source: None,
            patches: Vec::new(),
            is_patched: false,
            os_packages: Vec::new(),
            python_packages: Vec::new(),
            scripts: Vec::new(),
            env: Env::new(),
            steps: Vec::new(),
            args: Vec::new(),
            fixes: BTreeSet::new(),
            expects_gpu_code: true,
            imports: Vec::new(),
            card_test: Vec::new(),
        }
    }
}

/// The recipes that can be named: the shipped ones and the user's.
pub fn all() -> Result<Vec<Recipe>> {
    data::RECIPES.files()?.values().map(|file| file::parse(file, &data::RECIPES.user_folder())).collect()
}
