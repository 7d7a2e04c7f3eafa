//! The parts of the cache folder. That folder may be one that the user keeps other things in.

use super::folders;
use super::scratch::{remove_tree, size_of};
use crate::error::Result;
use regex::Regex;
use std::path::PathBuf;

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
    /// The logs of builds
    Logs,
}

impl Part {
    /// Folders in the cache, each with the pattern of the names that dcuforge gives there.
    fn places(self) -> &'static [(&'static str, &'static str)] {
        const KEY: &str = "^[0-9a-f]{20}$";
        match self {
            Self::Compiled => &[("compiled", "^(object|headers)-[0-9a-f]{32}$")],
            Self::Results => &[("results", KEY)],
            Self::Downloads => &[("store/sha256", "^[0-9a-f]{64}$"), ("store/names", KEY)],
            Self::Probes => &[("probes", KEY)],
            Self::Fixes => &[("fixes", r"-[0-9a-f]{20}(\.failed)?\.json$")],
            Self::Logs => &[("logs", r"-\d{13}-\d+$")],
        }
    }

    pub fn folder(self) -> PathBuf {
        folders::cache().join(self.places()[0].0)
    }

    pub fn entries(self) -> Vec<PathBuf> {
        let of_place = |(folder, pattern): &(&str, &str)| {
            let is_ours = Regex::new(pattern).expect("valid");
            let entries = std::fs::read_dir(folders::cache().join(folder)).into_iter().flatten().flatten();
            entries.filter(move |it| is_ours.is_match(&it.file_name().to_string_lossy())).map(|it| it.path())
        };
        self.places().iter().flat_map(of_place).collect()
    }

    pub fn remove(self) -> Result<()> {
        self.entries().iter().try_for_each(|path| remove_entry(path))
    }

    fn newest_first(self) -> Vec<PathBuf> {
        let mut entries = self.entries();
        entries.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        entries
    }

    /// Removes all but the entries that were changed last.
    pub fn keep_within(self, bytes: u64) {
        let mut total = 0;
        for path in self.newest_first() {
            total += size_of(&path);
            if total > bytes {
                let _ = remove_entry(&path);
            }
        }
    }
}

fn remove_entry(path: &std::path::Path) -> Result<()> {
    Ok(if path.is_dir() { remove_tree(path) } else { fs_err::remove_file(path) }?)
}
