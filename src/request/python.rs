//! The Python that a requirements file is read for: the toolchain's.

use super::Request;
use crate::error::{Error, Result};
use crate::rules::Rules;
use crate::runner::Site;
use pep440_rs::Version;
use std::cell::OnceCell;

pub(super) fn parsed(version: &str) -> Result<Version> {
    // A build from between two releases ends in a plus.
    version.trim_end_matches('+').parse().map_err(|_| {
        Error::environment(format!("Python gives `{version}` as its version")).hint("check it with `python --version`.")
    })
}

impl Request<'_> {
    /// Leaves the toolchain that it asked in `site`. None if a dry run would have to get its image.
    pub(super) fn python_of(&self, site: &OnceCell<Site>, rules: &Rules) -> Result<Option<Version>> {
        let site = match site.get() {
            Some(site) => site,
            None => self.site(None, &self.options).map(|connected| site.get_or_init(|| connected))?,
        };
        if self.is_dry && !site.is_ready() {
            self.observer.note("the toolchain's image is not here yet, so this plan takes no account of its Python");
            return Ok(None);
        }
        parsed(&site.builder(rules, &self.options, self.observer).python_version()?).map(Some)
    }
}
