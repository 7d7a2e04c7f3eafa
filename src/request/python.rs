//! The Python and the torch that a requirements file is read for: the toolchain's.

use super::Request;
use super::lock::unused_source;
use crate::error::{Error, Result};
use crate::model::Recipe;
use crate::pipeline::Options;
use crate::recipe::Supplied;
use crate::rules::Rules;
use crate::runner::Site;
use pep440_rs::Version;
use std::cell::OnceCell;

pub(super) fn parsed(version: &str) -> Result<Version> {
    // A build from between two releases ends in a plus.
    version.trim_end_matches('+').parse().map_err(|_| {
        Error::environment(format!("Python gives `{version}` as its version"))
            .hint("check it with `python --version`.")
    })
}

impl Request<'_> {
    /// Leaves the toolchain that it asked in `site`. None if a dry run would have to get its image.
    pub(super) fn python_of(
        &self,
        site: &OnceCell<Site>,
        rules: &Rules,
    ) -> Result<Option<Version>> {
        let site = match site.get() {
            Some(site) => site,
            None => self
                .site(None, &self.options)
                .map(|connected| site.get_or_init(|| connected))?,
        };
        if self.is_dry && !site.is_ready() {
            self.observer.note(
                "the toolchain's image is not here yet, so this plan takes no account of its \
                 Python",
            );
            return Ok(None);
        }
        parsed(
            &site
                .builder(rules, &self.options, self.observer)
                .python_version()?,
        )
        .map(Some)
    }

    /// None if it cannot be had. A build then says why.
    pub(super) fn supplied_by(&self, site: &Site, rules: &Rules) -> Option<Supplied> {
        if self.is_dry && !site.is_ready() {
            return None;
        }
        let recipe = Recipe::bare("toolchain".into(), unused_source(".".as_ref()).ok()?);
        let options = Options {
            targets: Vec::new(),
            ..self.options.clone()
        };
        let builder = site.builder(rules, &options, self.observer);
        Some(Supplied {
            fingerprint: builder.fingerprint(&recipe).ok()?,
            versions: builder.package_versions().ok()?,
        })
    }
}
