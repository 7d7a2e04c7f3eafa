//! Where pip would look for a project, and for which files: by its settings, and by a requirements
//! file's options.

use super::download;
use crate::error::Result;
use crate::model::{UrlText, normalized_name};
use crate::progress::Progress;
use crate::system::network;
use serde::Serialize;
use std::sync::OnceLock;
use url::Url;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    OnlyBinary,
    NoBinary,
}

/// What a requirements file says. As for pip, an index or a page of it that fails has no files.
#[derive(Default, Serialize)]
pub struct Indexes {
    /// In place of the configured ones.
    pub main: Option<UrlText>,
    pub extra: Vec<UrlText>,
    // A digest of this names what was fetched for --offline. Those below change no file of a
    // given version.
    #[serde(skip)]
    pub no_index: bool,
    #[serde(skip)]
    pub links: Vec<UrlText>,
    #[serde(skip)]
    pub pre: bool,
    /// Each with its list of names, in the file's order.
    #[serde(skip)]
    pub formats: Vec<(Format, String)>,
    /// Those of the indexes that no server answers for.
    #[serde(skip)]
    unreachable: OnceLock<Vec<UrlText>>,
}

impl Indexes {
    /// Whether another project of one name may be found with it than without.
    pub(super) fn names_an_index(&self) -> bool {
        self.main.is_some() || !self.extra.is_empty()
    }

    fn is_unreachable(&self, index: &UrlText, progress: &dyn Progress) -> bool {
        let unreachable = self
            .unreachable
            .get_or_init(|| self.find_unreachable(progress));
        unreachable.contains(index)
    }

    fn find_unreachable(&self, progress: &dyn Progress) -> Vec<UrlText> {
        let mut unreachable = Vec::new();
        if Search(Some(self)).has_no_index() {
            return unreachable;
        }
        for index in self.main.iter().chain(&self.extra) {
            if !download::parse(index.exposed()).is_ok_and(|url| download::answers(&url)) {
                progress.note(&format!(
                    "the index {index} does not answer, and is left out"
                ));
                unreachable.push(index.clone());
            }
        }
        unreachable
    }
}

/// An index, or a folder or a page of `find-links`.
pub(super) struct Location<'a> {
    address: UrlText,
    pub is_index: bool,
    of_file: Option<&'a Indexes>,
}

impl Location<'_> {
    pub fn address_for(&self, project: &str) -> Result<Url> {
        let address = self.address.exposed();
        if self.is_index {
            return download::parse(&format!("{}/{project}/", address.trim_end_matches('/')));
        }
        match network::local_path(address).map(Url::from_file_path) {
            Some(Ok(local)) => Ok(local),
            _ => download::parse(address),
        }
    }

    pub fn page(&self, address: &Url, progress: &dyn Progress) -> Result<Option<(String, Url)>> {
        match self.of_file {
            None => download::page(address),
            Some(indexes) if indexes.is_unreachable(&self.address, progress) => Ok(None),
            Some(_) => Ok(download::page(address)
                .inspect_err(|it| tracing::debug!("{}", it.message))
                .unwrap_or(None)),
        }
    }
}

/// The kinds of file that pip may take of a project.
pub struct Formats {
    pub source: bool,
    pub binary: bool,
}

/// pip's settings, with a file's options on top.
pub struct Search<'a>(pub(super) Option<&'a Indexes>);

fn configured(key: &str) -> impl Iterator<Item = UrlText> {
    network::pip_setting(key)
        .unwrap_or("")
        .split_whitespace()
        .map(UrlText::from)
}

impl<'a> Search<'a> {
    pub fn has_no_index(&self) -> bool {
        network::is_pip_flag_on("no-index") || self.0.is_some_and(|file| file.no_index)
    }

    pub(super) fn takes_prereleases(&self) -> bool {
        network::is_pip_flag_on("pre") || self.0.is_some_and(|file| file.pre)
    }

    /// As for pip: a name counts for more than `:all:`, and a later word for more than an earlier.
    pub fn formats_of(&self, name: &str) -> Formats {
        let settings = [
            (Format::NoBinary, "no-binary"),
            (Format::OnlyBinary, "only-binary"),
        ];
        let of_settings = settings
            .into_iter()
            .filter_map(|(format, key)| Some((format, network::pip_setting(key)?)));
        let mut lists: Vec<_> = of_settings.collect();
        lists.sort_by_key(|(_, list)| !list.contains(":all:"));
        if let Some(file) = self.0 {
            lists.extend(file.formats.iter().map(|(format, list)| (*format, &**list)));
        }
        let mut for_all = None;
        let mut for_name = None;
        for (format, list) in lists {
            for word in list.split(',').map(str::trim) {
                if word == ":all:" {
                    for_all = Some(format);
                    for_name = None;
                } else if word == ":none:" {
                    for_all = for_all.filter(|it| *it != format);
                    for_name = for_name.filter(|it| *it != format);
                } else if normalized_name(word) == normalized_name(name) {
                    for_name = Some(format);
                }
            }
        }
        let chosen = for_name.or(for_all);
        Formats {
            source: chosen != Some(Format::OnlyBinary),
            binary: chosen != Some(Format::NoBinary),
        }
    }

    /// `main_index` is the configured one.
    pub(super) fn locations(
        &self,
        main_index: impl FnOnce() -> Result<String>,
    ) -> Result<Vec<Location<'a>>> {
        let of_settings = |address, is_index| Location {
            address,
            is_index,
            of_file: None,
        };
        let of_file = |address: &UrlText, is_index| Location {
            address: address.clone(),
            is_index,
            of_file: self.0,
        };
        let mut locations: Vec<_> = configured("find-links")
            .map(|it| of_settings(it, false))
            .collect();
        if let Some(file) = self.0 {
            locations.extend(file.links.iter().map(|it| of_file(it, false)));
        }
        if self.has_no_index() {
            return Ok(locations);
        }
        match self.0.and_then(|file| file.main.as_ref()) {
            Some(main) => locations.push(of_file(main, true)),
            None => {
                locations.push(of_settings(main_index()?.into(), true));
                locations.extend(configured("extra-index-url").map(|it| of_settings(it, true)));
            }
        }
        if let Some(file) = self.0 {
            locations.extend(file.extra.iter().map(|it| of_file(it, true)));
        }
        Ok(locations)
    }
}
