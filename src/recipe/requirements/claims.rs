//! What a project's pins say of the toolchain that they were made with, and where that is not
//! this one.

use super::line::Package;
use crate::model::Fingerprint;
use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

fn local_part_has(version: &str, pattern: &Regex) -> bool {
    version
        .split_once('+')
        .is_some_and(|(_, local)| pattern.is_match(local))
}

/// Whether a version is one of Hygon's builds, as `2.6.1+das.opt4.dtk2504` is.
pub fn is_vendors(version: &str) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\bdas(?:\b|\d)|dtk\d").expect("valid"));
    local_part_has(version, &MARK)
}

pub(super) fn is_cudas(version: &str) -> bool {
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)cu(?:da)?\d\d").expect("valid"));
    local_part_has(version, &MARK)
}

/// `dtk24043` is 24.04.3.
fn dtk_of(version: &str) -> Option<String> {
    static RELEASE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)dtk(\d\d)\.?(\d\d)(?:\.?(\d)\b)?").expect("valid"));
    let parts = RELEASE.captures(version)?;
    let numbers = parts.iter().skip(1).flatten();
    let numbers: Vec<_> = numbers.map(|it| it.as_str()).collect();
    Some(numbers.join("."))
}

/// For each value, the packages that have it.
type Holders = BTreeMap<String, BTreeSet<String>>;

/// What the pins are compared with.
pub struct Supplied {
    pub fingerprint: Fingerprint,
    /// By normalized name.
    pub versions: BTreeMap<String, String>,
}

impl Supplied {
    fn version_of(&self, name: &str) -> Option<&String> {
        match name {
            "python" => Some(&self.fingerprint.python),
            "torch" => Some(&self.fingerprint.torch),
            _ => self.versions.get(name),
        }
    }
}

#[derive(Default)]
pub struct Claims {
    /// The names and specifiers of what comes with the toolchain, and so is never installed.
    pins: BTreeSet<(String, String)>,
    dtk: Holders,
    python_tags: Holders,
}

fn named(holders: &BTreeSet<String>) -> String {
    holders
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A local version, as in `2.1.2+pt21cu118`, names someone's build of the same source.
pub(super) fn for_any_build(specifiers: &str) -> Option<VersionSpecifiers> {
    static LOCAL_PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\+[\w.]+|[()]").expect("valid"));
    LOCAL_PART.replace_all(specifiers, "").parse().ok()
}

/// A vendor's `2.1.0a0+git3ac` is its build of 2.1.0.
fn allows(specifiers: &str, installed: &str) -> bool {
    let numbers = installed
        .split(|it: char| !it.is_ascii_digit() && it != '.')
        .next()
        .unwrap_or("");
    let public = installed.split('+').next().unwrap_or(installed);
    let mut readings = [numbers.trim_end_matches('.'), public]
        .into_iter()
        .flat_map(str::parse::<Version>);
    for_any_build(specifiers)
        .is_some_and(|allowed| readings.any(|version| allowed.contains(&version)))
}

impl Claims {
    pub(super) fn add(&mut self, package: &Package) {
        let version = package.version.as_deref().unwrap_or("");
        for (holders, value) in [
            (&mut self.dtk, dtk_of(version)),
            (&mut self.python_tags, package.python_tag.clone()),
        ] {
            if let Some(value) = value {
                holders
                    .entry(value)
                    .or_default()
                    .insert(package.name.clone());
            }
        }
    }

    pub(super) fn pin(&mut self, name: &str, specifiers: &str) {
        if !specifiers.is_empty() {
            self.pins.insert((name.into(), specifiers.into()));
        }
    }

    pub(super) fn pin_package(&mut self, package: &Package) {
        match package.version.as_ref().filter(|_| package.is_wheel) {
            Some(version) => self.pin(&package.name, &format!("=={version}")),
            None => self.pin(&package.name, package.specifiers),
        }
    }

    pub fn are_none(&self) -> bool {
        self.pins.is_empty() && self.dtk.is_empty() && self.python_tags.is_empty()
    }

    /// Without a toolchain, only those that contradict each other.
    pub fn mismatches(&self, supplied: Option<&Supplied>) -> Vec<String> {
        let mut found = Vec::new();
        let releases: Vec<_> = self
            .dtk
            .iter()
            .map(|(release, it)| format!("DTK {release} ({})", named(it)))
            .collect();
        if releases.len() > 1 {
            found.push(format!(
                "the vendor's builds are for different releases: {}",
                releases.join(", and ")
            ));
        }
        let Some(supplied) = supplied else {
            return found;
        };
        let toolchain = &supplied.fingerprint;
        let own_dtk = toolchain
            .dtk()
            .and_then(|release| dtk_of(&format!("dtk{release}")));
        let has_own = own_dtk.as_ref().is_some_and(|it| self.dtk.contains_key(it));
        if !releases.is_empty() && !has_own {
            let own = own_dtk.map_or("is no DTK".into(), |release| format!("has DTK {release}"));
            found.push(format!(
                "the requirements are for {}, and the toolchain {own}",
                releases.join(" or ")
            ));
        }
        for (name, specifiers) in &self.pins {
            let own = match supplied.version_of(name) {
                Some(version) if allows(specifiers, version) => continue,
                Some(version) => format!("{name} {version}"),
                None => format!("no {name}"),
            };
            let pinned = specifiers.trim_start_matches('=');
            found.push(format!(
                "the requirements pin {name} {pinned}, and the toolchain has {own}"
            ));
        }
        let major_and_minor: String = toolchain.python.split('.').take(2).collect();
        let own_tag = format!("cp{major_and_minor}");
        for (tag, holders) in self.python_tags.iter().filter(|(tag, _)| **tag != own_tag) {
            let holders = named(holders);
            let python = tag.replacen("cp3", "3.", 1);
            found.push(format!(
                "the wheels of {holders} are for Python {python}, and the toolchain has {}",
                toolchain.python
            ));
        }
        found
    }
}

#[test]
fn a_local_version_tells_whose_build_it_is() {
    for (version, dtk) in [
        ("2.4.1+das.opt2.dtk2504", Some("25.04")),
        ("0.42.0+das.opt1.dtk24043", Some("24.04.3")),
        ("2.1.0+das1.1.git3ac1bdd.abi1.dtk2404", Some("24.04")),
        ("1.10.0+gitdd1.abi0.dtk22.10.1", Some("22.10.1")),
        ("1.0+das.opt1", None),
    ] {
        assert!(is_vendors(version) && !is_cudas(version));
        assert_eq!(dtk_of(version).as_deref(), dtk);
    }
    assert!(is_cudas("2.1.2+pt21cu118"));
    assert!(!is_vendors("2.1.2+pt21cu118"));
    assert!(!is_vendors("1.0+dash"));
}

#[test]
fn a_range_is_compared_with_the_release() {
    assert!(allows(">=2.1", "2.1.0a0+git3ac"));
    assert!(allows("(>=1.8, <=2.1.0)", "2.1.0.post100"));
    assert!(allows(">=2.1.0.post1", "2.1.0.post2"));
    assert!(!allows("==2.1.2", "2.1.0"));
    assert!(!allows(">2.1.0", "2.1.0.post2"));
    assert!(!allows("<2.1.0+rocm5.4.2", "2.1.0"));
    assert!(!allows("~=1.13", "2.1.0"));
    assert!(!allows(">=two", "2.1.0"));
}
