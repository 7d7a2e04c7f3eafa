//! Finds source archives in the user's Python index. `pip download` would run their setup.py on
//! the host.

use super::Fetcher;
use super::indexes::{Location, Search};
use crate::error::{Error, Result};
use crate::model::normalized_name;
use crate::system::{network, process};
use pep440_rs::{Operator, Version, VersionSpecifiers};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::sync::LazyLock;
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

struct File {
    version: Version,
    url: Url,
    /// PEP 592: withdrawn by its authors, and only for those who name this very version.
    is_yanked: bool,
    requires_python: Option<VersionSpecifiers>,
}

/// The attributes of a link, by their names in lower case.
type Attributes = HashMap<String, String>;

fn links_in(page: &str) -> impl Iterator<Item = Attributes> {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i)<a\s((?:[^>"']|"[^"]*"|'[^']*')*)>"#).expect("valid"));
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"([\w-]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?"#).expect("valid")
    });
    let attribute = |found: regex::Captures| {
        let value = found
            .get(2)
            .map_or("", |it| it.as_str().trim_matches(['"', '\'']));
        let value = html_escape::decode_html_entities(value).into_owned();
        (found[1].to_lowercase(), value)
    };
    LINK.captures_iter(page)
        .map(move |link| ATTRIBUTE.captures_iter(&link[1]).map(attribute).collect())
}

/// The names of a page's files, each with its hash and with whether it is yanked.
pub(super) fn listed_files(page: &str) -> impl Iterator<Item = String> {
    links_in(page).filter_map(|link| {
        let href = link.get("href")?;
        let (address, hash) = href.split_once('#').unwrap_or((href, ""));
        let name = address.split('?').next()?.rsplit('/').next()?;
        let is_yanked = link.contains_key("data-yanked");
        Some(format!("{name} {hash} {is_yanked}"))
    })
}

impl File {
    fn is_source(&self) -> bool {
        !self.url.path().ends_with(".whl")
    }
}

/// The links of a page, or the files of a folder, each with its attributes.
fn links_at(
    location: &Location,
    project: &str,
    fetcher: &Fetcher,
) -> Result<Vec<(Url, Attributes)>> {
    let address = location.address_for(project)?;
    if !location.is_index
        && let Ok(folder) = address.to_file_path()
        && folder.is_dir()
    {
        let entries = fs_err::read_dir(folder)?.flatten();
        let urls = entries.filter_map(|entry| Url::from_file_path(entry.path()).ok());
        return Ok(urls.map(|url| (url, Attributes::new())).collect());
    }
    let endings = [".whl", ".tar.gz", ".tar.bz2", ".zip"];
    if endings.iter().any(|it| address.path().ends_with(it)) {
        return Ok(vec![(address, Attributes::new())]);
    }
    let Some((page, base)) = location.page(&address, fetcher.progress)? else {
        return Ok(Vec::new());
    };
    let with_url = |link: Attributes| {
        let url = base.join(link.get("href")?).ok()?;
        Some((url, link))
    };
    Ok(links_in(&page).filter_map(with_url).collect())
}

/// Looks in one location after the other until a file `is_enough`. As for pip, one that fails
/// matters only if the others have nothing that is wanted.
fn files_of(
    name: &str,
    is_wanted: impl Fn(&File) -> bool,
    is_enough: impl Fn(&File) -> bool,
    fetcher: &Fetcher,
) -> Result<Vec<File>> {
    let project = normalized_name(name);
    let pattern = format!(
        r"(?i)/{}-([^-/]+?)(\.tar\.gz|\.tar\.bz2|\.zip|-[^/]+\.whl)$",
        project.replace('-', "[-_.]+")
    );
    let file_name = Regex::new(&pattern).map_err(|error| Error::usage(error.to_string()))?;
    let of_link = |(url, link): (Url, Attributes)| {
        let path = url.path().replace("%2B", "+");
        Some(File {
            version: file_name.captures(&path)?[1].parse().ok()?,
            url,
            is_yanked: link.contains_key("data-yanked"),
            // As pip does, a condition that cannot be read counts as none.
            requires_python: link
                .get("data-requires-python")
                .and_then(|it| it.parse().ok()),
        })
    };
    let mut files = Vec::new();
    let mut failure = None;
    for location in Search::of(fetcher).locations(|| main_index(fetcher))? {
        match links_at(&location, &project, fetcher) {
            Ok(links) => files.extend(links.into_iter().filter_map(of_link)),
            Err(error) => failure = failure.or(Some(error)),
        }
        if files.iter().any(&is_enough) {
            break;
        }
    }
    match failure {
        Some(error) if !files.iter().any(is_wanted) => Err(error),
        _ => Ok(files),
    }
}

/// The archive's address, and the hash that the index lists for it.
pub fn find_archive(name: &str, version: &str, fetcher: &Fetcher) -> Result<(Url, Option<String>)> {
    let wanted = version.parse::<Version>().ok();
    let is_wanted = |file: &File| Some(&file.version) == wanted.as_ref();
    let is_archive = |file: &File| file.is_source() && is_wanted(file);
    let files = files_of(name, is_archive, is_archive, fetcher)?;
    let archives = files.iter().filter(|file| is_archive(file));
    if let Some(File { url, .. }) = archives.min_by_key(|file| file.is_yanked) {
        let sha256 = url.fragment().and_then(|it| it.strip_prefix("sha256="));
        return Ok((url.clone(), sha256.map(str::to_lowercase)));
    }
    let others = files
        .iter()
        .filter(|file| file.is_source() && !file.is_yanked);
    let hint = if files.iter().any(is_wanted) {
        "that version has wheels only. Build it from its git URL."
    } else if Search::of(fetcher).has_no_index() {
        "pip is set to `no-index`, so put that archive into a folder of its `find-links`."
    } else if let Some(newest) = others.map(|file| &file.version).max() {
        &format!("check the version: the newest with one is {newest}.")
    } else {
        "check the name. If the project publishes wheels only, build it from its git URL."
    };
    let message = format!("the Python index has no source archive of {name} {version}");
    Err(Error::usage(message).hint(hint))
}

/// The version that pip would take for `python`, or for a Python that every release allows.
pub fn newest(
    name: &str,
    wanted: &VersionSpecifiers,
    python: Option<&Version>,
    fetcher: &Fetcher,
) -> Result<Newest> {
    let is_pinned = wanted
        .iter()
        .any(|it| matches!(it.operator(), Operator::Equal | Operator::ExactEqual));
    let search = Search::of(fetcher);
    let formats = search.formats_of(name);
    let is_allowed = |file: &File| {
        if file.is_source() {
            formats.source
        } else {
            formats.binary
        }
    };
    let is_offered = |file: &File| {
        wanted.contains(&file.version) && (is_pinned || !file.is_yanked) && is_allowed(file)
    };
    let suits_python = |file: &File| match (&file.requires_python, python) {
        (Some(allowed), Some(python)) => allowed.contains(python),
        _ => true,
    };
    let is_candidate = |file: &File| is_offered(file) && suits_python(file);
    let files = files_of(name, is_candidate, |_| false, fetcher)?;
    let offered = || files.iter().filter(|file| is_candidate(file));
    let is_stable_enough =
        |version: &Version| search.takes_prereleases() || !version.any_prerelease();
    let version = offered()
        .map(|file| &file.version)
        .max_by_key(|it| (is_stable_enough(it), !it.is_local(), *it));
    let own = || offered().filter(|file| Some(&file.version) == version);
    let release = own().find(|file| file.is_source()).map(|source| Release {
        version: source.version.to_string(),
        has_pure_wheel: own().any(|file| file.url.path().ends_with("-none-any.whl")),
    });
    Ok(Newest {
        release,
        depends_on_python: own().any(|file| file.requires_python.is_some())
            && offered().any(File::is_source),
    })
}

pub(super) fn main_index(fetcher: &Fetcher) -> Result<String> {
    if let Some(configured) = ["index-url", "default-index-url"]
        .into_iter()
        .find_map(network::pip_setting)
    {
        return Ok(configured.into());
    }
    let help = match process::ask("python3", &["-m", "pip", "download", "--help"]) {
        Some(help) => help,
        None => fetcher.pip_help()?,
    };
    network::index_in_pip_help(&help).ok_or_else(|| {
        Error::environment("pip names no package index").hint("set PIP_INDEX_URL to your mirror.")
    })
}
