//! Reads and writes recipes, and makes one for a bare source.

mod argument;
mod discover;
mod entry;
mod file;
mod needs;
mod new_files;
mod requirements;
mod run_time;
mod setup_script;
mod write;

pub use argument::{parse_source, resolve, resolve_from};
pub use discover::{expanded, has_kernels, is_native_project, names_kernels, packages};
pub use entry::{Entry, InstallAs};
pub use file::{is_for_doctor, with_its_tests};
pub use needs::in_build_order;
pub use new_files::NewFiles;
pub use requirements::{
    AskPython, Kinds, Line, ListFile, Others, Supplied, ToInstall, Wanted, is_vendors,
    read as read_requirements, without_extras,
};
pub use run_time::refusal;
pub use setup_script::release_in;

use crate::data;
use crate::error::Result;
use crate::model::Recipe;

/// The recipes that can be named: the shipped ones and the user's.
pub fn all() -> Result<Vec<Recipe>> {
    data::RECIPES
        .files()?
        .values()
        .map(|file| file::parse(file, &data::RECIPES.user_folder()))
        .collect()
}
