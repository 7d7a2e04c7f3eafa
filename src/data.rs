//! Recipes, toolchains, rules, shims, cards and known faults: those in the binary, and the
//! user's on top.

use crate::error::{Error, Result};
use crate::model::Files;
use crate::system::{folders, name_of};
use crate::toml_file::TomlFile;
use include_dir::{Dir, include_dir};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub struct DataFolder {
    folder: &'static str,
    shipped: Dir<'static>,
}

pub static RECIPES: DataFolder = DataFolder {
    folder: "recipes",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/recipes"),
};
pub static TOOLCHAINS: DataFolder = DataFolder {
    folder: "containers",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/containers"),
};
pub static RULES: DataFolder = DataFolder {
    folder: "rules",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/rules"),
};
pub static SHIMS: DataFolder = DataFolder {
    folder: "header-shims",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/header-shims"),
};
pub static CARDS: DataFolder = DataFolder {
    folder: "cards",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/cards"),
};
pub static KNOWN_FAULTS: DataFolder = DataFolder {
    folder: "known-faults",
    shipped: include_dir!("$CARGO_MANIFEST_DIR/known-faults"),
};
static RUNTIME: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/runtime");
static PYTHON: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/python");
static CUDA_LAYER: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/cuda-layer");
static HIP_LAYER: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/crates/emulator/hip");
static TORCH_DEVICE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/crates/emulator/torch");
/// The static program of crates/launcher, which build.rs compiles.
pub const LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));
/// A digest of its sources. Its bytes would differ with the Rust that compiled it.
pub const LAUNCHER_KEY: &str = env!("LAUNCHER_KEY");
/// It changes when `emulator_cores` does.
pub const EMULATOR_CORES_KEY: &str = env!("EMULATOR_CORES_KEY");

/// A subfolder of a `DataFolder`.
pub struct Entry {
    label: String,
    pub files: Files,
}

impl Entry {
    pub fn manifest(&self, name: &str) -> Result<TomlFile> {
        let found = self
            .files
            .iter()
            .find(|(path, _)| path.eq_ignore_ascii_case(name));
        let (_, bytes) = found.ok_or_else(|| {
            Error::usage(format!("{} has no {name}", self.label))
                .hint("add one, or move that folder elsewhere.")
        })?;
        TomlFile::new(format!("{}/{name}", self.label), bytes)
    }
}

impl DataFolder {
    pub fn user_folder(&self) -> PathBuf {
        folders::config().join(self.folder)
    }

    fn user_paths(&self) -> Result<Vec<(String, PathBuf)>> {
        if !self.user_folder().is_dir() {
            return Ok(Vec::new());
        }
        let mut paths = Vec::new();
        for entry in fs_err::read_dir(self.user_folder())? {
            let path = entry?.path();
            let name = name_of(&path).to_lowercase();
            if !name.starts_with('.') {
                paths.push((name, path));
            }
        }
        Ok(paths)
    }

    /// Its TOML files, by name without the ending.
    pub fn files(&self) -> Result<BTreeMap<String, TomlFile>> {
        let mut files = BTreeMap::new();
        for file in self.shipped.files() {
            let path = file.path().to_string_lossy();
            if let Some(name) = path.strip_suffix(".toml") {
                let label = format!("{}/{path}", self.folder);
                files.insert(name.into(), TomlFile::new(label, file.contents())?);
            }
        }
        for (name, path) in self.user_paths()? {
            if let Some(name) = name.strip_suffix(".toml") {
                files.insert(name.into(), TomlFile::read(&path)?);
            }
        }
        Ok(files)
    }

    /// Its folders, by name.
    pub fn entries(&self) -> Result<BTreeMap<String, Entry>> {
        let mut entries = BTreeMap::new();
        for dir in self.shipped.dirs() {
            let name = dir.path().to_string_lossy().into_owned();
            let label = format!("{}/{name}", self.folder);
            let files = embedded(dir);
            entries.insert(name, Entry { label, files });
        }
        for (name, path) in self.user_paths()? {
            if path.is_dir() {
                let label = path.display().to_string();
                let files = read_tree(&path)?;
                entries.insert(name, Entry { label, files });
            }
        }
        Ok(entries)
    }

    /// The files of a folder that lies beside its TOML files, such as a source.
    pub fn shipped_folder(&self, path: &str) -> Option<Files> {
        self.shipped.get_dir(path).map(embedded)
    }

    /// A file that lies beside its TOML files, such as a patch.
    pub fn shipped_file(&self, path: &str) -> Option<&[u8]> {
        self.shipped.get_file(path).map(|file| file.contents())
    }
}

/// The scripts that run inside a sandbox, which has those of runtime/ and python/ in one folder.
pub fn runtime() -> Files {
    embedded(&RUNTIME)
        .into_iter()
        .chain(embedded(&PYTHON))
        .collect()
}

/// The headers and the translator that give CUDA source its meaning.
pub fn cuda_layer() -> Files {
    embedded(&CUDA_LAYER)
}

/// The parts of the emulator that are compiled inside a toolchain.
pub fn emulator_sources() -> Files {
    embedded(&HIP_LAYER)
        .into_iter()
        .chain(under("torch", embedded(&TORCH_DEVICE)))
        .collect()
}

/// build.rs compiles them from crates/emulator.
pub fn emulator_cores() -> Files {
    let plain = include_bytes!(concat!(env!("OUT_DIR"), "/core-plain.o"));
    let vector = include_bytes!(concat!(env!("OUT_DIR"), "/core-vector.o"));
    Files::from([
        ("core-plain.o".into(), plain.into()),
        ("core-vector.o".into(), vector.into()),
    ])
}

fn read_tree(root: &Path) -> Result<Files> {
    let mut files = Files::new();
    for file in walkdir::WalkDir::new(root).follow_links(true) {
        let file = file?;
        if file.file_type().is_file()
            && let Ok(path) = file.path().strip_prefix(root)
        {
            files.insert(path.to_string_lossy().into(), fs_err::read(file.path())?);
        }
    }
    Ok(files)
}

fn embedded(root: &Dir) -> Files {
    let mut files = Files::new();
    let mut pending = vec![root];
    while let Some(dir) = pending.pop() {
        let is_bytecode = |dir: &Dir| dir.path().ends_with("__pycache__");
        pending.extend(dir.dirs().filter(|dir| !is_bytecode(dir)));
        for file in dir.files() {
            let path = file.path().strip_prefix(root.path()).unwrap_or(file.path());
            files.insert(path.to_string_lossy().into(), file.contents().to_vec());
        }
    }
    files
}

pub fn under(folder: &str, files: Files) -> Files {
    files
        .into_iter()
        .map(|(path, bytes)| (format!("{folder}/{path}"), bytes))
        .collect()
}
