//! Reads conda's environment.yml.

use crate::error::{Error, Result};
use crate::model::{UrlText, normalized_name};
use crate::toml_file::TomlFile;
use regex::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

/// `[channel::]name[=version[=build]][[key=value, …]]`, with spaces or comparisons in place of
/// the first sign.
static SPECIFICATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"^(?:(?<channel>\S+)::)?(?<name>[\w.-]+)\s*",
        r"(?<version>(?:[<>=!~]*\s*[\w.*+!]+\s*[,|]\s*)*[<>=!~]*\s*[\w.*+!]+)?",
        r"(?:[=\s]+(?<build>[\w.*+]+))?\s*(?:\[(?<keys>.*)\])?$"
    ))
    .expect("valid")
});
/// The address or path of one build. Only conda can install that.
static ARCHIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.(conda|tar\.bz2)([?#]\S*)?$").expect("valid"));
static KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(\w+)\s*=\s*("[^"]*"|'[^']*'|[^\s,]+)"#).expect("valid"));

#[derive(Deserialize)]
struct Environment {
    dependencies: Option<Vec<Entry>>,
    /// With none of the three, it is another kind of file.
    name: Option<serde::de::IgnoredAny>,
    channels: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "an entry must be a package, or `pip:` with a list of lines"
)]
enum Entry {
    Package(String),
    Pip { pip: Option<Vec<String>> },
}

#[derive(Default)]
pub(super) struct CondaPackage {
    pub as_written: UrlText,
    pub file: String,
    pub channel: Option<String>,
    /// Empty for an archive.
    pub name: String,
    /// In conda's words, without spaces.
    pub versions: String,
    pub build: Option<String>,
}

impl CondaPackage {
    fn parse(text: &str, file: &str) -> Option<Self> {
        if ARCHIVE.is_match(text.trim()) {
            return Some(Self {
                as_written: text.into(),
                file: file.into(),
                ..Self::default()
            });
        }
        let parts = SPECIFICATION.captures(text.trim())?;
        let keys = parts.name("keys").map_or("", |it| it.as_str());
        // What stands in brackets counts for more.
        let part = |name: &str| {
            let in_brackets = KEY
                .captures_iter(keys)
                .find(|key| key[1] == *name)
                .and_then(|key| key.get(2));
            let value = in_brackets.or(parts.name(name))?;
            Some(value.as_str().replace([' ', '"', '\''], ""))
        };
        Some(Self {
            as_written: text.into(),
            file: file.into(),
            channel: part("channel"),
            name: normalized_name(&parts["name"]),
            versions: part("version").unwrap_or_default(),
            build: part("build"),
        })
    }
}

/// Returns conda's own packages, and the lines of the `pip:` list.
pub(super) fn read(file: &TomlFile) -> Result<(Vec<CondaPackage>, Vec<String>)> {
    let refuse = |why: &dyn std::fmt::Display| {
        let message = format!("{} is no environment file of conda's: {why}", file.label);
        Error::usage(message).hint(
            "it must have a list `dependencies:`, as `conda env export` writes. Indent with \
             spaces, not tabs.",
        )
    };
    let environment: Environment =
        serde_norway::from_str(&file.text).map_err(|error| refuse(&error))?;
    if environment.dependencies.is_none()
        && environment.name.is_none()
        && environment.channels.is_none()
    {
        return Err(refuse(&"it lists no dependencies"));
    }
    let mut packages = Vec::new();
    let mut pip_lines = Vec::new();
    for entry in environment.dependencies.unwrap_or_default() {
        match entry {
            Entry::Pip { pip } => pip_lines.extend(pip.unwrap_or_default()),
            Entry::Package(text) => {
                let package = CondaPackage::parse(&text, &file.label);
                packages.push(package.ok_or_else(|| refuse(&format!("`{text}` is no package")))?);
            }
        }
    }
    Ok((packages, pip_lines))
}

#[test]
fn a_file_that_unfolds_without_end_is_refused() {
    let levels: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1))
        .collect();
    for text in [
        format!("a0: &a0 [x]\n{levels}dependencies: *a29"),
        format!("dependencies: {}", "[".repeat(5000)),
    ] {
        assert!(read(&TomlFile::new("environment.yml".into(), text.as_bytes()).unwrap()).is_err());
    }
}
