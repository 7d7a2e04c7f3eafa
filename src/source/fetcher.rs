//! What every fetch is given: its limits, and where it may look.

use super::indexes::{Indexes, Search};
use crate::error::{Error, Result};
use crate::progress::Progress;

pub struct Fetcher<'a> {
    pub offline: bool,
    pub timeout: Option<std::time::Duration>,
    pub progress: &'a dyn Progress,
    /// Runs a command in the toolchain, for the mirrors that the host has no pip or apt to name.
    pub ask_toolchain: &'a dyn Fn(&[&str]) -> Result<String>,
    pub indexes: Option<&'a Indexes>,
}

fn ask_no_toolchain(_: &[&str]) -> Result<String> {
    Err(
        Error::environment("this host has no pip to name a package index")
            .hint("set PIP_INDEX_URL to your mirror."),
    )
}

impl<'a> Fetcher<'a> {
    pub fn without_toolchain(
        offline: bool,
        timeout: Option<std::time::Duration>,
        progress: &'a dyn Progress,
    ) -> Self {
        Self {
            offline,
            timeout,
            progress,
            ask_toolchain: &ask_no_toolchain,
            indexes: None,
        }
    }

    pub(super) fn pip_help(&self) -> Result<String> {
        (self.ask_toolchain)(&["python", "-m", "pip", "download", "--help"])
    }
}

impl<'a> Search<'a> {
    pub fn of(fetcher: &Fetcher<'a>) -> Self {
        Self(fetcher.indexes)
    }
}
