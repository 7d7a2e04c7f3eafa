//! Finds source archives in the user's Python index. `pip download` would run their setup.py on the host.

use super::{Fetcher, download};
use crate::error::{Error, Result};
use crate::model::{UrlText, normalized_name};
use crate::progress::Progress;
use crate::system::{network, process};
use pep440_rs::{Operator, Version, VersionSpecifiers};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};
use url::Url;

/// A version that has a source archive.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Then nothing in it is compiled.
    pub has_pure_wheel: bool,
}

/// The newest release that is wanted, if it has a source archive.
pub struct Newest {
    pub release: Option<Release>,
    /// Whether another Python could get another answer.
    pub depends_on_python: bool,
}

/// Those that a requirements file names. As for pip, one that fails has no files.
#[derive(Default, Serialize)]
pub struct Indexes {
    /// In place of the configured one.
    pub main: Option<String>,
    pub extra: Vec<String>,
    /// Those of them that no server answers for.
    #[serde(skip)]
    silent: OnceLock<Vec<String>>,
}

impl Indexes {
    fn page(&self, index: &str, address: &Url, progress: &dyn Progress) -> Option<(String, Url)> {
        let silent = self.silent.get_or_init(|| {
            let is_silent = |it: &&String| !download::parse(it).is_ok_and(|url| download::answers(&url));
            let silent: Vec<_> = self.main.iter().chain(&self.extra).filter(is_silent).cloned().collect();
            for index in &silent {
                progress.note(&format!("the index {} does not answer, and is left out", UrlText::from(index.as_str())));
            }
            silent
        });
        if silent.iter().any(|it| it == index) {
            return None;
        }
        download::page(address).inspect_err(|error| tracing::debug!("{}", error.message)).ok()?
    }
}

struct File {
    version: Version,
    url: Url,
    /// PEP 592: withdrawn by its authors, and only for those who name this very version.
    is_yanked: bool,
    requires_python: Option<VersionSpecifiers>,
}

/// The attributes of each link in a page, by their names in lower case.
fn links_in(page: &str) -> impl Iterator<Item = HashMap<String, String>> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)<a\s((?:[^>"']|"[^"]*"|'[^']*')*)>"#).expect("valid"));
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?"#).expect("valid"));
    let attribute = |found: regex::Captures| {
        let value = found.get(2).map_or("", |it| it.as_str().trim_matches(['"', '\'']));
        (found[1].to_lowercase(), html_escape::decode_html_entities(value).into_owned())
    };
    LINK.captures_iter(page).map(move |link| ATTRIBUTE.captures_iter(&link[1]).map(attribute).collect())
}

/// The names of a page's files, each with its hash and with whether it is yanked.
pub(super) fn listed_files(page: &str) -> impl Iterator<Item = String> {
    links_in(page).filter_map(|link| {
        let (address, hash) = link.get("href").map(|it| it.split_once('#').unwrap_or((it, "")))?;
        let name = address.split('?').next()?.rsplit('/').next()?;
        Some(format!("{name} {hash} {}", link.contains_key("data-yanked")))
    })
}

impl File {
    fn is_source(&self) -> bool {
        !self.url.path().ends_with(".whl")
    }
}

/// Those of the first index that has a wanted source archive, or else of all.
fn files_of(name: &str, is_wanted: impl Fn(&File) -> bool, fetcher: &Fetcher) -> Result<Vec<File>> {
    let project = normalized_name(name);
    let pattern =
        format!(r"(?i)/{}-([^-/]+?)(\.tar\.gz|\.tar\.bz2|\.zip|-[^/]+\.whl)$", project.replace('-', "[-_.]+"));
    let file_name = Regex::new(&pattern).map_err(|error| Error::usage(error.to_string()))?;
    let extra = network::pip_setting("extra-index-url").unwrap_or("").split_whitespace();
    let mut files = Vec::new();
    let (named_main, named_extra) = fetcher.indexes.map_or((None, &[][..]), |it| (it.main.clone(), &it.extra));
    let main = named_main
        .as_ref()
        .map_or_else(|| main_index(fetcher).map(|it| (it, None)), |it| Ok((it.clone(), fetcher.indexes)))?;
    let configured = extra.map(|index| (index.to_string(), None));
    let named = named_extra.iter().map(|index| (index.clone(), fetcher.indexes));
    for (index, of_file) in [main].into_iter().chain(configured).chain(named) {
        let address = download::parse(&format!("{}/{project}/", index.trim_end_matches('/')))?;
        let answer = match of_file {
            Some(indexes) => indexes.page(&index, &address, fetcher.progress),
            None => download::page(&address)?,
        };
        let Some((page, base)) = answer else { continue };
        let of_link = |link: HashMap<String, String>| {
            let url = base.join(link.get("href")?).ok()?;
            Some(File {
                version: file_name.captures(&url.path().replace("%2B", "+"))?[1].parse().ok()?,
                url,
                is_yanked: link.contains_key("data-yanked"),
                // As pip does, a condition that cannot be read counts as none.
                requires_python: link.get("data-requires-python").and_then(|it| it.parse().ok()),
            })
        };
        files.extend(links_in(&page).filter_map(of_link));
        if files.iter().any(|file| file.is_source() && is_wanted(file)) {
            break;
        }
    }
    Ok(files)
}

/// The archive's address, and the hash that the index lists for it.
pub fn find_archive(name: &str, version: &str, fetcher: &Fetcher) -> Result<(Url, Option<String>)> {
    let wanted = version.parse::<Version>().ok();
    let is_wanted = |file: &File| Some(&file.version) == wanted.as_ref();
    let files = files_of(name, is_wanted, fetcher)?;
    if let Some(File { url, .. }) =
        files.iter().filter(|file| file.is_source() && is_wanted(file)).min_by_key(|file| file.is_yanked)
    {
        return Ok((url.clone(), url.fragment().and_then(|it| it.strip_prefix("sha256=")).map(str::to_lowercase)));
    }
    let hint = match files.iter().filter(|file| file.is_source() && !file.is_yanked).map(|file| &file.version).max() {
        _ if files.iter().any(is_wanted) => "that version has wheels only. Build it from its git URL.".into(),
        Some(newest) => format!("check the version: the newest with one is {newest}."),
        None => "check the name. If the project publishes wheels only, build it from its git URL.".into(),
    };
    Err(Error::usage(format!("the Python index has no source archive of {name} {version}")).hint(hint))
}

/// The version that pip would take for `python`, or for a Python that every release allows.
pub fn newest(name: &str, wanted: &VersionSpecifiers, python: Option<&Version>, fetcher: &Fetcher) -> Result<Newest> {
    let is_pinned = wanted.iter().any(|it| matches!(it.operator(), Operator::Equal | Operator::ExactEqual));
    let is_offered = |file: &File| wanted.contains(&file.version) && (is_pinned || !file.is_yanked);
    let suits =
        |file: &File| file.requires_python.as_ref().zip(python).is_none_or(|(allowed, it)| allowed.contains(it));
    let files = files_of(name, |file| is_offered(file) && suits(file), fetcher)?;
    let offered = || files.iter().filter(|file| is_offered(file) && suits(file));
    let version = offered().map(|file| &file.version).max_by_key(|it| (!it.any_prerelease(), !it.is_local(), *it));
    let own = || offered().filter(|file| Some(&file.version) == version);
    let release = own().find(|file| file.is_source()).map(|source| Release {
        version: source.version.to_string(),
        has_pure_wheel: own().any(|file| file.url.path().ends_with("-none-any.whl")),
    });
    Ok(Newest {
        release,
        depends_on_python: own().any(|file| file.requires_python.is_some()) && offered().any(File::is_source),
    })
}

pub(super) fn main_index(fetcher: &Fetcher) -> Result<String> {
    if let Some(configured) = network::pip_setting("index-url") {
        return Ok(configured.into());
    }
    let help = process::ask("python3", &["-m", "pip", "download", "--help"]).map_or_else(|| fetcher.pip_help(), Ok)?;
    network::index_in_pip_help(&help)
        .ok_or_else(|| Error::environment("pip names no package index").hint("set PIP_INDEX_URL to your mirror."))
}
