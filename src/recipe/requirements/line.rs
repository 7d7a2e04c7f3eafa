//! One line of requirements, in pip's words.

use super::marker::{self, AskPython};
use crate::error::{Error, Result};
use crate::model::{UrlText, normalized_name};
use crate::source::is_empty_folder;
use percent_encoding::percent_decode_str;
use regex::Regex;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A name with optional extras, and then versions or an address.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([(<>=!~].*)|@\s*(\S*[:/]\S*))?$")
        .expect("valid")
});
static WHEEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:^|/)([^-/]+)-([^-/]+)-(?:\d[^-/]*-)?([^-/]+)-([^-/]+)-[^-/]+\.whl$")
        .expect("valid")
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[a-z+]+://\S+|(?:git\+)?[\w.-]+@[\w.-]+:\S+)$").expect("valid")
});

/// A requirement or an option, without its comment and its hashes.
#[derive(Clone)]
pub struct Line {
    /// With its variables' values, which may be secrets.
    pub(super) text: UrlText,
    pub(super) as_written: UrlText,
    /// The file that the user named, or the package that asks for it.
    pub(super) asker: String,
    /// Where its relative paths begin.
    pub(super) base: PathBuf,
}

impl Line {
    pub fn new(text: &str, asker: &str) -> Self {
        Self {
            text: text.into(),
            as_written: text.into(),
            asker: asker.into(),
            base: PathBuf::new(),
        }
    }

    /// Adds specifiers to `what`, which is the line's name with those that it has.
    pub(super) fn pin(&mut self, what: &str, specifiers: &str) {
        if what.ends_with(specifiers) {
            return;
        }
        let has_some = what.contains(['<', '>', '=']);
        let comma = if has_some { "," } else { "" };
        let pinned = format!("{what}{comma}{specifiers}");
        for text in [&mut self.text, &mut self.as_written] {
            *text = text.exposed().replacen(what, &pinned, 1).into();
        }
    }
}

/// A line's parts.
pub(super) struct Requirement<'a> {
    pub what: &'a str,
    pub is_editable: bool,
    marker: Option<&'a str>,
    /// For its build, as in `--config-settings=--build-option=--cuda_ext`.
    options: &'a str,
}

/// What a requirement says of its package.
#[derive(Default)]
pub(super) struct Package<'a> {
    /// Normalized. Empty if only its source can tell.
    pub name: String,
    pub specifiers: &'a str,
    /// The one version that it allows.
    pub version: Option<String>,
    /// A path or an address.
    pub place: Option<&'a str>,
    pub is_wheel: bool,
    /// The one Python that its wheel is for, as in `cp310`.
    pub python_tag: Option<String>,
}

impl<'a> Requirement<'a> {
    /// As for pip: an address may hold a semicolon, and options may follow a marker.
    pub fn of(whole: &'a str) -> Self {
        let rest = whole
            .trim_start_matches("--editable")
            .trim_start_matches("-e");
        let is_editable = rest.len() < whole.len();
        let line = rest.trim_matches([' ', '=']);
        let options_start = line
            .find(" --")
            .or_else(|| line.find(" -C"))
            .unwrap_or(line.len());
        let (line, options) = line.split_at(options_start);
        let separator = if line.contains("://") { "; " } else { ";" };
        let parts = line.split_once(separator).or_else(|| line.split_once(" ;"));
        let (what, marker) = parts.map_or((line, None), |(before, after)| (before, Some(after)));
        Self {
            what: what.trim(),
            is_editable,
            marker: marker.filter(|it| !it.trim().is_empty()),
            options,
        }
    }

    pub fn applies(&self, python: AskPython) -> Result<bool> {
        self.marker.map_or(Ok(true), |it| marker::holds(it, python))
    }

    /// What its options give to setup.py. None if one is meant for another back end.
    pub fn build_args(&self) -> Option<Vec<String>> {
        let words = shlex::split(self.options)?;
        let values = words
            .iter()
            .filter(|word| !["--config-settings", "-C"].contains(&word.as_str()));
        let arg = |word: &String| {
            let setting = word
                .trim_start_matches("--config-settings=")
                .trim_start_matches("-C");
            ["--build-option=", "--global-option="]
                .iter()
                .find_map(|it| setting.strip_prefix(it))
                .map(String::from)
        };
        values.map(arg).collect()
    }

    pub fn package(&self) -> Package<'a> {
        let named = NAMED
            .captures(self.what)
            .filter(|_| !self.is_editable || self.what.contains(" @"));
        let part = |at: usize| Some(named.as_ref()?.get(at)?.as_str());
        let place = if named.is_some() {
            part(3)
        } else {
            Some(self.what)
        };
        let address = place.unwrap_or(self.what);
        let file = percent_decode_str(address.split(['#', '?']).next().unwrap_or(""));
        if let Some(wheel) = WHEEL.captures(&file.decode_utf8_lossy()) {
            let (_, [name, version, python_tag, abi_tag]) = wheel.extract();
            let is_for_one_python = python_tag.starts_with("cp") && abi_tag != "abi3";
            return Package {
                name: normalized_name(name),
                version: Some(version.into()),
                place: Some(address),
                is_wheel: true,
                python_tag: is_for_one_python.then(|| python_tag.into()),
                specifiers: "",
            };
        }
        let specifiers = part(2).unwrap_or("");
        let pinned = specifiers
            .trim_matches(['(', ')'])
            .strip_prefix("==")
            .filter(|it| !it.contains(','));
        let version = pinned.map(|it| {
            it.trim_matches(['=', ' '])
                .trim_end_matches(".*")
                .to_string()
        });
        Package {
            name: normalized_name(part(1).unwrap_or("")),
            specifiers,
            version,
            place,
            ..Package::default()
        }
    }
}

/// A path or an address, and the extras in brackets after it.
pub fn without_extras(what: &str) -> (&str, Vec<String>) {
    let bracketed = what.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    match bracketed {
        Some((place, extras)) if !Path::new(what).exists() => {
            let extras = extras.split(',').map(|it| normalized_name(it.trim()));
            (place, extras.collect())
        }
        _ => (what, Vec::new()),
    }
}

/// A place as `resolve` takes it: a real address, or the whole path of something that is there.
pub(super) fn located(place: &str, base: &Path) -> Result<String> {
    let (address, fragment) = place.split_at(place.find('#').unwrap_or(place.len()));
    let is_local_git = address.starts_with("git+") && !address.contains(':');
    let path = match address.strip_prefix("file:") {
        Some(local) => {
            let encoded = local
                .strip_prefix("//localhost")
                .or(local.strip_prefix("//"))
                .unwrap_or(local);
            percent_decode_str(encoded).decode_utf8_lossy()
        }
        None if ADDRESS.is_match(address) || is_local_git => return Ok(place.into()),
        None => address.into(),
    };
    let path = std::path::absolute(base.join(".").join(&*path))?;
    if is_empty_folder(&path) {
        let message = format!("the folder {} is empty", path.display());
        let hint = "if it is a submodule, run `git submodule update --init --recursive`.";
        return Err(Error::usage(message).hint(hint));
    }
    if !path.exists() {
        let message = "this is no requirement, no address and no path that exists";
        let hint = "write NAME==VERSION, a path or a URL. conda's files must end in .yml or .yaml.";
        return Err(Error::usage(message).hint(hint));
    }
    Ok(format!("{}{fragment}", path.display()))
}

#[test]
fn a_wheels_file_name_tells_its_package() {
    let address =
        "https://host.test/a/Flash_Attn-2.6.1%2Bdas.dtk2504-cp310-cp310-linux_x86_64.whl#sha256=00";
    for line in [address, &format!("flash-attn @ {address}")] {
        let Package {
            name,
            version,
            python_tag,
            place,
            ..
        } = Requirement::of(line).package();
        assert_eq!(name, "flash-attn");
        assert_eq!(version.as_deref(), Some("2.6.1+das.dtk2504"));
        assert_eq!(python_tag.as_deref(), Some("cp310"));
        assert_eq!(place, Some(address));
    }
    assert_eq!(
        Requirement::of("ops-1-cp38-abi3-linux_x86_64.whl")
            .package()
            .python_tag,
        None
    );
}

#[test]
fn words_with_a_colon_are_no_address() {
    for line in [
        "name: splatting",
        "channels:",
        "- pip:",
        "prefix:/opt/conda",
        "pytorch::pytorch=1.12",
    ] {
        assert!(located(line, Path::new("")).is_err(), "{line}");
    }
    for line in [
        "git+ssh://git@host.test/a.git@v1",
        "git+git@host.test:a/b.git",
        "https://host.test/a.zip",
    ] {
        assert_eq!(located(line, Path::new("")).unwrap(), line);
    }
}
