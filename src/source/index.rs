//! Finds source archives in the user's Python index. `pip download` would run their setup.py on the host.

use super::download;
use crate::error::{Error, Result};
use crate::model::normalized_name;
use crate::system::{network, process};
use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

/// A version that has a source archive.
#[derive(Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Then nothing in it is compiled.
    pub has_pure_wheel: bool,
}

struct File {
    version: Version,
    url: Url,
}

impl File {
    fn is_source(&self) -> bool {
        !self.url.path().ends_with(".whl")
    }
}

/// Those of the first index that has a wanted source archive, or else of all.
fn files_of(name: &str, is_wanted: impl Fn(&File) -> bool, pip_help: &dyn Fn() -> Result<String>) -> Result<Vec<File>> {
    let project = normalized_name(name);
    let pattern =
        format!(r"(?i)/{}-([^-/]+?)(\.tar\.gz|\.tar\.bz2|\.zip|-[^/]+\.whl)$", project.replace('-', "[-_.]+"));
    let file_name = Regex::new(&pattern).map_err(|error| Error::usage(error.to_string()))?;
    let link = Regex::new(r#"(?i)href\s*=\s*["']([^"']+)"#).expect("valid");
    let extra = network::pip_setting("extra-index-url").unwrap_or("").split_whitespace();
    let mut files = Vec::new();
    for index in [main_index(pip_help)?.as_str()].into_iter().chain(extra) {
        let address = download::parse(&format!("{}/{project}/", index.trim_end_matches('/')))?;
        let Some((page, base)) = download::page(&address)? else { continue };
        let links = link.captures_iter(&page).filter_map(|found| base.join(&found[1].replace("&amp;", "&")).ok());
        let of_link = |url: Url| {
            Some(File { version: file_name.captures(&url.path().replace("%2B", "+"))?[1].parse().ok()?, url })
        };
        files.extend(links.filter_map(of_link));
        if files.iter().any(|file| file.is_source() && is_wanted(file)) {
            break;
        }
    }
    Ok(files)
}

/// The archive's address, and the hash that the index lists for it.
pub fn find_archive(name: &str, version: &str, pip_help: &dyn Fn() -> Result<String>) -> Result<(Url, Option<String>)> {
    let wanted = version.parse::<Version>().ok();
    let is_wanted = |file: &File| Some(&file.version) == wanted.as_ref();
    let files = files_of(name, is_wanted, pip_help)?;
    if let Some(File { url, .. }) = files.iter().find(|file| file.is_source() && is_wanted(file)) {
        return Ok((url.clone(), url.fragment().and_then(|it| it.strip_prefix("sha256=")).map(str::to_lowercase)));
    }
    let hint = match files.iter().filter(|file| file.is_source()).map(|file| &file.version).max() {
        _ if files.iter().any(is_wanted) => "that version has wheels only. Build it from its git URL.".into(),
        Some(newest) => format!("check the version: the newest with one is {newest}."),
        None => "check the name. If the project publishes wheels only, build it from its git URL.".into(),
    };
    Err(Error::usage(format!("the Python index has no source archive of {name} {version}")).hint(hint))
}

/// The version that pip would take; None if that has no source archive.
pub fn newest(
    name: &str,
    wanted: &VersionSpecifiers,
    pip_help: &dyn Fn() -> Result<String>,
) -> Result<Option<Release>> {
    let is_wanted = |file: &File| wanted.contains(&file.version);
    let files = files_of(name, is_wanted, pip_help)?;
    let versions = files.iter().filter(|file| is_wanted(file)).map(|file| &file.version);
    let Some(version) = versions.max_by_key(|it| (!it.any_prerelease(), !it.is_local(), *it)) else { return Ok(None) };
    let own = || files.iter().filter(|file| file.version == *version);
    let has_pure_wheel = own().any(|file| file.url.path().ends_with("-none-any.whl"));
    Ok(own().any(File::is_source).then(|| Release { version: version.to_string(), has_pure_wheel }))
}

fn main_index(pip_help: &dyn Fn() -> Result<String>) -> Result<String> {
    if let Some(configured) = network::pip_setting("index-url") {
        return Ok(configured.into());
    }
    let help = process::ask("python3", &["-m", "pip", "download", "--help"]).map_or_else(pip_help, Ok)?;
    network::index_in_pip_help(&help)
        .ok_or_else(|| Error::environment("pip names no package index").hint("set PIP_INDEX_URL to your mirror."))
}
