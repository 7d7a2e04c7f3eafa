//! What a name or a path in a recipe may be.

use regex::Regex;
use std::path::{Component, Path};
use std::sync::LazyLock;

/// Python takes `Torch_Scatter` and `torch-scatter` for one name.
pub fn normalized_name(name: &str) -> String {
    static SEPARATORS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[-_.]+").expect("valid"));
    SEPARATORS.replace_all(name, "-").to_lowercase()
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_ascii_digit())
        && name
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '_')
}

pub fn stays_inside(path: &str) -> bool {
    Path::new(path)
        .components()
        .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

pub fn is_below(path: &str) -> bool {
    stays_inside(path) && Path::new(path).file_name().is_some()
}
