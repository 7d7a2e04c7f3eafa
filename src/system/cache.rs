//! The parts of what dcuforge stores. The user may keep other things in their folders too.

use super::scratch::{cached_json, remove_tree, size_of};
use super::{entries_of, folders};
use crate::error::Result;
use regex::Regex;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// In an environment and beside a home, it states the project folder.
pub const LABEL: &str = "folder.json";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Part {
    /// Objects and precompiled headers
    Compiled,
    /// Finished wheels, for builds in which nothing changed
    Results,
    /// Fetched sources and packages, which --offline needs
    Downloads,
    /// What each toolchain holds
    Probes,
    /// The fixes that worked
    Fixes,
    /// The emulated card of each toolchain, and the libraries that it runs
    Emulator,
    /// What commands under `run` have installed
    Environments,
    /// The logs of builds
    Logs,
    /// The home folders of commands under `run`, with all that they saved there
    Homes,
}

/// A folder in the cache, and how dcuforge's entries there are told from other files.
struct Place {
    folder: &'static str,
    /// A pattern.
    names: &'static str,
    has_our_contents: fn(&Path) -> bool,
}

/// For a name that only dcuforge gives.
fn any_contents(_: &Path) -> bool {
    true
}

fn is_saved_json(path: &Path) -> bool {
    cached_json::<serde::de::IgnoredAny>(path).is_some()
}

fn is_result(folder: &Path) -> bool {
    is_saved_json(&folder.join("result"))
}

fn is_of_a_project(folder: &Path) -> bool {
    is_saved_json(&folder.join(LABEL))
}

fn is_named_by_its_hash(path: &Path) -> bool {
    super::digest::of_file(path).is_ok_and(|sha256| path.ends_with(sha256))
}

/// A build's logs begin with one of these, and have nothing else beside them.
fn is_logs_of_a_build(folder: &Path) -> bool {
    let first_logs = ["setup.log", "attempt-1.log", "install.log"];
    let is_log = |file: DirEntry| file.path().extension().is_some_and(|it| it == "log");
    first_logs.iter().any(|it| folder.join(it).is_file()) && entries_of(folder).all(is_log)
}

/// What of a part is worth keeping.
pub struct Limits {
    pub bytes: u64,
    pub age: Duration,
    /// Counts only for entries older than a day: a matrix's report points to all its builds' logs.
    pub count: usize,
}

impl Limits {
    pub fn of_size(bytes: u64) -> Self {
        Self {
            bytes,
            age: Duration::MAX,
            count: usize::MAX,
        }
    }
}

pub const DAY: Duration = Duration::from_secs(24 * 3600);

impl Part {
    fn places(self) -> Vec<Place> {
        const KEY: &str = "^[0-9a-f]{20}$";
        // Version 0.2 kept the entries of all packages side by side.
        const COMPILED: &str =
            r"^((package|toolchain)-[0-9a-f]{20}(\.size)?|(object|headers)-[0-9a-f]{32})$";
        const EMULATOR: &str = r"^(emulator|stand-in|torch|library)-[0-9a-f]{20}(\.\w{6})?$";
        let place = |folder, names, has_our_contents| Place {
            folder,
            names,
            has_our_contents,
        };
        match self {
            Self::Compiled => vec![place("compiled", COMPILED, any_contents)],
            Self::Results => vec![place("results", KEY, is_result)],
            Self::Downloads => vec![
                place("store/sha256", "^[0-9a-f]{64}$", is_named_by_its_hash),
                place("store/names", KEY, is_saved_json),
            ],
            Self::Probes => vec![place("probes", KEY, is_saved_json)],
            Self::Fixes => vec![place(
                "fixes",
                r"-[0-9a-f]{20}(\.failed)?\.json$",
                is_saved_json,
            )],
            Self::Emulator => vec![place("emulator", EMULATOR, any_contents)],
            Self::Environments => vec![place("environments", KEY, is_of_a_project)],
            Self::Logs => vec![place("logs", r"-\d{13}-\d+$", is_logs_of_a_build)],
            Self::Homes => vec![place("homes", "-[0-9a-f]{20}$", is_of_a_project)],
        }
    }

    /// Whether dcuforge can make it again.
    pub fn is_cache(self) -> bool {
        self != Self::Homes
    }

    fn root(self) -> PathBuf {
        if self.is_cache() {
            folders::cache()
        } else {
            folders::data()
        }
    }

    pub fn folder(self) -> PathBuf {
        self.root().join(self.places()[0].folder)
    }

    pub fn entries(self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for place in self.places() {
            let names = Regex::new(place.names).expect("valid");
            for entry in entries_of(&self.root().join(place.folder)) {
                let has_our_name = names.is_match(&entry.file_name().to_string_lossy());
                if has_our_name && (place.has_our_contents)(&entry.path()) {
                    paths.push(entry.path());
                }
            }
        }
        paths
    }

    /// Removes all but the entries that were changed last.
    pub fn keep_within(self, limits: &Limits) {
        let age_of = |path: &Path| {
            let changed = path
                .metadata()
                .and_then(|it| it.modified())
                .unwrap_or(SystemTime::UNIX_EPOCH);
            changed.elapsed().unwrap_or_default()
        };
        let mut entries: Vec<_> = self
            .entries()
            .into_iter()
            .map(|path| (age_of(&path), path))
            .collect();
        entries.sort();
        let mut bytes = 0;
        for (newer, (age, path)) in entries.into_iter().enumerate() {
            bytes += size_of(&path);
            let is_surplus = newer >= limits.count && age > DAY;
            if bytes > limits.bytes || age > limits.age || is_surplus {
                let _ = remove_entry(&path);
            }
        }
    }
}

pub fn remove_entry(path: &Path) -> Result<()> {
    if path.is_dir() {
        remove_tree(path)?;
    } else {
        fs_err::remove_file(path)?;
    }
    Ok(())
}
