//! Looks through a source's files.

use std::path::{Path, PathBuf};

/// Larger files are generated tables, not code.
const MAX_TEXT_BYTES: u64 = 8 << 20;

/// In the order of their names.
pub fn files_in(root: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(root)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter();
    let entries = entries
        .filter_entry(|entry| entry.depth() == 0 || !is_leftover(entry.path()))
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

pub fn is_empty_folder(path: &Path) -> bool {
    std::fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

pub fn text_of(path: &Path) -> Option<String> {
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.len() > MAX_TEXT_BYTES {
        return None;
    }
    let bytes = std::fs::read(path).ok()?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Some(text.into_owned())
}

/// What an earlier build or a tool left. Old objects would end up in the wheel.
pub(super) fn is_leftover(path: &Path) -> bool {
    let is_of_setuptools = || {
        let project = path.ancestors().nth(2).unwrap_or(path);
        path.ends_with("build/lib")
            && ["setup.py", "pyproject.toml"]
                .iter()
                .any(|name| project.join(name).exists())
    };
    // Such a folder holds the paths of the user's machine, and CMake refuses it anywhere else.
    let is_of_cmake =
        || path.join("CMakeCache.txt").exists() && !path.join("CMakeLists.txt").exists();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let parent = path.parent().and_then(Path::file_name).unwrap_or_default();
    let is_build_folder = parent == "build"
        && ["lib.", "temp.", "bdist."]
            .iter()
            .any(|start| name.starts_with(start));
    let is_built_wheel = parent == "dist" && name.ends_with(".whl");
    let is_built_module = name.contains(".cpython-") && name.ends_with(".so");
    matches!(&*name, ".git" | "__pycache__")
        || is_build_folder
        || is_built_wheel
        || is_built_module
        || path.join("pyvenv.cfg").exists()
        || is_of_setuptools()
        || is_of_cmake()
}
