//! Whether pip and apt would still choose the packages that they chose.

use super::{Fetcher, download, index};
use crate::error::Result;
use crate::model::{Resolution, normalized_name};
use crate::progress::Progress;
use crate::system::cache::DAY;
use crate::system::{digest, entries_of, name_of, network};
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

fn pip_words(key: &str) -> impl Iterator<Item = &'static str> {
    network::pip_setting(key).unwrap_or("").split_whitespace()
}

fn is_remote(link: &str) -> bool {
    link.starts_with("http")
}

/// Of pip's `find-links`, the pages.
pub fn remote_links() -> Vec<&'static str> {
    pip_words("find-links").filter(|it| is_remote(it)).collect()
}

/// The files in the folders of pip's `find-links`. Offline users keep their wheels there.
pub fn local_links() -> Vec<PathBuf> {
    let mut files = Vec::new();
    for link in pip_words("find-links").filter(|it| !is_remote(it)) {
        if let Some(folder) = network::local_path(link) {
            files.extend(entries_of(&folder).flat_map(|it| std::path::absolute(it.path())));
        }
    }
    files.sort();
    files
}

fn stamp_of(file: &Path) -> String {
    let metadata = file.metadata().ok();
    digest::key(&metadata.map(|it| (it.size(), it.ctime(), it.ctime_nsec())))
}

/// A digest of the files that pip can choose from for these projects.
fn offers(projects: &[String], progress: &dyn Progress) -> Result<String> {
    let is_of_one = |name: &str| {
        let name = normalized_name(name);
        projects
            .iter()
            .any(|it| name.starts_with(&format!("{it}-")))
    };
    let mut pages: Vec<_> = remote_links().into_iter().map(String::from).collect();
    if !network::is_pip_flag_on("no-index") {
        let main = index::main_index(&Fetcher::without_toolchain(false, None, progress))?;
        let extra: Vec<&str> = pip_words("extra-index-url").collect();
        for index in extra.into_iter().chain([main.as_str()]) {
            let index = index.trim_end_matches('/');
            pages.extend(projects.iter().map(|project| format!("{index}/{project}/")));
        }
    }
    let mut files = Vec::new();
    for address in pages {
        if let Some((page, _)) = download::page(&download::parse(&address)?)? {
            files.extend(index::listed_files(&page).filter(|name| is_of_one(name)));
        }
    }
    for file in local_links() {
        let name = name_of(&file);
        if is_of_one(&name) {
            files.push(name + &stamp_of(&file));
        }
    }
    files.sort();
    Ok(digest::key(&files))
}

fn offers_once(projects: &[String], progress: &dyn Progress) -> Option<String> {
    let ask = || match offers(projects, progress) {
        Ok(digest) => Some(digest),
        Err(error) => {
            let (names, why) = (projects.join(", "), error.message);
            progress.note(&format!(
                "a newer {names} may exist: {why}. --offline skips this look"
            ));
            None
        }
    };
    let mut asked = ASKED.lock().unwrap_or_else(PoisonError::into_inner);
    asked.entry(projects.into()).or_insert_with(ask).clone()
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Resolution {
    /// For `files` that were fetched just now. `open` names the Python projects whose version was
    /// pip's choice.
    pub fn of(
        files: &[String],
        open: Vec<String>,
        has_os_packages: bool,
        progress: &dyn Progress,
    ) -> Self {
        let offers = if open.is_empty() {
            None
        } else {
            offers_once(&open, progress)
        };
        // Asking apt takes a container and its whole list of packages.
        let cannot_be_asked = has_os_packages || (!open.is_empty() && offers.is_none());
        let used = local_links()
            .into_iter()
            .filter(|file| files.contains(&name_of(file)));
        Self {
            local_files: used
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

    /// It asks the network only about what was not pinned. Offline, what was fetched is all.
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
        } else if self.local_files.iter().any(is_replaced) || has_other_offers() {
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
