//! The whole logs of a build, in the cache.

use super::cache::{DAY, Limits, Part};
use crate::error::Result;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Once;
use std::time::UNIX_EPOCH;

const KEPT: Limits = Limits {
    bytes: 1 << 30,
    age: DAY.saturating_mul(30),
    count: 200,
};

pub struct Logs {
    pub folder: PathBuf,
}

pub struct Log {
    pub path: PathBuf,
    file: fs_err::File,
    pub lines: u64,
}

impl Logs {
    /// Nothing is written before the first log is opened.
    pub fn of_build(recipe: &str) -> Self {
        // Builds of one recipe may start at once, in one process or on several nodes.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let unique = RandomState::new().hash_one(()) % 1_000_000;
        Self {
            folder: Part::Logs.folder().join(format!("{recipe}-{now}-{unique}")),
        }
    }

    /// Removes those of earlier builds that are past the limits, once in a process.
    pub fn prune() {
        static PRUNED: Once = Once::new();
        PRUNED.call_once(|| Part::Logs.keep_within(&KEPT));
    }

    pub fn open(&self, name: &str) -> Result<Log> {
        fs_err::create_dir_all(&self.folder)?;
        let path = self.folder.join(format!("{name}.log"));
        Ok(Log {
            file: fs_err::File::create(&path)?,
            path,
            lines: 0,
        })
    }
}

impl Log {
    /// Unbuffered, so that the file can be followed, and is whole after Ctrl-C.
    pub fn write(&mut self, text: &str) -> Result<()> {
        let text = format!("{}\n", text.strip_suffix('\n').unwrap_or(text));
        self.lines += text.matches('\n').count() as u64;
        Ok(self.file.write_all(text.as_bytes())?)
    }
}
