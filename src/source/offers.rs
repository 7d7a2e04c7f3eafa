//! Whether pip and apt would still choose the packages that they chose.

use super::{Fetcher, download, index};
use crate::error::Result;
use crate::model::{Resolution, normalized_name};
use crate::progress::Progress;
use crate::system::cache::DAY;
use crate::system::{digest, network};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Holds,
    /// Nothing is known against it, but it is old.
    Expired,
    Changed,
}

/// What this process has been told. None is for indexes that did not answer.
static ASKED: Mutex<BTreeMap<Vec<String>, Option<String>>> = Mutex::new(BTreeMap::new());

fn links() -> (Vec<&'static str>, Vec<&'static str>) {
    network::pip_setting("find-links")
        .unwrap_or("")
        .split_whitespace()
        .partition(|link| link.starts_with("http"))
}

/// Of pip's `find-links`, the pages.
pub fn remote_links() -> Vec<&'static str> {
    links().0
}

/// The files in the folders of pip's `find-links`. Offline users keep their wheels there.
pub fn local_links() -> Vec<PathBuf> {
    let folders = links()
        .1
        .into_iter()
        .filter_map(|link| std::fs::read_dir(network::local_path(link)?).ok());
    let mut files: Vec<_> = folders
        .flatten()
        .flatten()
        .flat_map(|entry| std::path::absolute(entry.path()))
        .collect();
    files.sort();
    files
}

fn stamp_of(file: &Path) -> String {
    digest::key(
        &file
            .metadata()
            .ok()
            .map(|it| (it.size(), it.ctime(), it.ctime_nsec())),
    )
}

fn name_of(file: &Path) -> String {
    file.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

/// A digest of the files that pip can choose from for these projects.
fn offers(projects: &[String], progress: &dyn Progress) -> Result<String> {
    let is_of_one = |name: &str| {
        projects
            .iter()
            .any(|project| normalized_name(name).starts_with(&format!("{project}-")))
    };
    let mut pages: Vec<_> = remote_links().into_iter().map(String::from).collect();
    if !network::is_pip_flag_on("no-index") {
        let main = index::main_index(&Fetcher::without_toolchain(false, None, progress))?;
        for index in network::pip_setting("extra-index-url")
            .unwrap_or("")
            .split_whitespace()
            .chain([main.as_str()])
        {
            pages.extend(
                projects
                    .iter()
                    .map(|project| format!("{}/{project}/", index.trim_end_matches('/'))),
            );
        }
    }
    let mut files = Vec::new();
    for address in pages {
        let page = download::page(&download::parse(&address)?)?
            .map(|(text, _)| text)
            .unwrap_or_default();
        files.extend(index::listed_files(&page).filter(|name| is_of_one(name)));
    }
    files.extend(
        local_links()
            .iter()
            .filter(|it| is_of_one(&name_of(it)))
            .map(|it| name_of(it) + &stamp_of(it)),
    );
    files.sort();
    Ok(digest::key(&files))
}

fn offers_once(projects: &[String], progress: &dyn Progress) -> Option<String> {
    let ask = || {
        let tell = |error: &crate::error::Error| {
            let names = projects.join(", ");
            progress.note(&format!(
                "a newer {names} may exist: {}. --offline skips this look",
                error.message
            ))
        };
        offers(projects, progress).inspect_err(tell).ok()
    };
    ASKED
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(projects.into())
        .or_insert_with(ask)
        .clone()
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Resolution {
    /// For `files` that were fetched just now. `open` names the Python projects whose version was pip's choice.
    pub fn of(
        files: &[String],
        open: Vec<String>,
        has_os_packages: bool,
        progress: &dyn Progress,
    ) -> Self {
        let offers = (!open.is_empty())
            .then(|| offers_once(&open, progress))
            .flatten();
        // Asking apt takes a container and its whole list of packages.
        let cannot_be_asked = has_os_packages || !open.is_empty() && offers.is_none();
        let lent = local_links()
            .into_iter()
            .filter(|file| files.contains(&name_of(file)));
        Self {
            lent: lent
                .map(|file| (file.display().to_string(), stamp_of(&file)))
                .collect(),
            until: cannot_be_asked.then(|| now() + DAY.as_secs()),
            open,
            offers,
        }
    }

    /// For packages of which it is not known when they were chosen, as a bundle's.
    pub fn expired() -> Self {
        Self {
            until: Some(0),
            ..Self::default()
        }
    }

    /// It asks the network only about what was not pinned. Offline, what was fetched is all there is.
    pub fn standing(&self, offline: bool, progress: &dyn Progress) -> Standing {
        let is_replaced = |(file, stamp): &(String, String)| {
            Path::new(file).exists() && stamp_of(file.as_ref()) != *stamp
        };
        let has_other_offers = || {
            self.offers.as_ref().is_some_and(|then| {
                offers_once(&self.open, progress).is_some_and(|now| now != *then)
            })
        };
        if offline {
            Standing::Holds
        } else if self.lent.iter().any(is_replaced) || has_other_offers() {
            Standing::Changed
        } else if self.until.is_some_and(|until| until < now()) {
            Standing::Expired
        } else {
            Standing::Holds
        }
    }

    pub fn all_hold(all: &[Self], offline: bool, progress: &dyn Progress) -> bool {
        all.iter()
            .all(|it| it.standing(offline, progress) == Standing::Holds)
    }
}
