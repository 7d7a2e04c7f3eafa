//! Reads versions from the names of package files, and asks for those very versions again.

use crate::model::{PackageRequest, UrlText, normalized_name};
use crate::pipeline::options::Locked;
use std::collections::BTreeMap;

/// fetch_python_packages.py takes a requirement after this as a constraint.
const PIN: &str = "--pin=";
/// A fix's request begins with it.
pub(super) const FOR_A_FIX: &str = "--ignore-installed";

fn release_of(wheel: &str) -> Option<(&str, &str)> {
    let mut parts = wheel.strip_suffix(".whl")?.split('-');
    parts.next().zip(parts.next())
}

pub fn pin_of(wheel: &str) -> Option<String> {
    release_of(wheel).map(|(name, version)| format!("{name}=={version}"))
}

/// As apt or dnf takes it.
fn os_pin_of(file: &str) -> Option<String> {
    let of_debian = || {
        let mut parts = file.strip_suffix(".deb")?.split('_');
        Some(format!(
            "{}={}",
            parts.next()?,
            parts.next()?.replace("%3a", ":")
        ))
    };
    of_debian().or_else(|| file.strip_suffix(".rpm").map(String::from))
}

/// The projects among the files whose version no requirement states.
pub(super) fn unpinned_projects(request: &PackageRequest, files: &[String]) -> Vec<String> {
    let pinned_by = |requirement: &UrlText| {
        let (name, version) = requirement.exposed().split(';').next()?.split_once("==")?;
        (!version.contains('*'))
            .then(|| normalized_name(name.split('[').next().unwrap_or(name).trim()))
    };
    let pinned: Vec<_> = request.python.iter().filter_map(pinned_by).collect();
    let projects = files
        .iter()
        .filter_map(|file| release_of(file))
        .map(|(name, _)| normalized_name(name));
    projects
        .filter(|project| !pinned.contains(project))
        .collect()
}

/// For a rebuild. The recipe's own Python packages are pinned already.
pub(super) fn as_locked(request: &PackageRequest, locked: &Locked) -> PackageRequest {
    let mut pinned = request.clone();
    let os_pins: Vec<_> = locked
        .package_files
        .iter()
        .filter_map(|file| os_pin_of(file))
        .collect();
    // With no pins, the image had them all.
    if !request.os.is_empty() && !os_pins.is_empty() {
        pinned.os = os_pins;
    }
    if request
        .python
        .first()
        .is_some_and(|first| first.exposed() == FOR_A_FIX)
    {
        for pin in pins_of_fixes(locked) {
            pinned.python.push(format!("{PIN}{pin}").into());
        }
    }
    pinned
}

/// The lock lists the recipe's and the fixes' files together. Of two versions, the recipe's is not
/// the fix's.
fn pins_of_fixes(locked: &Locked) -> Vec<String> {
    let mut by_project = BTreeMap::<_, Vec<_>>::new();
    for file in &locked.package_files {
        if let Some(((name, _), pin)) = release_of(file).zip(pin_of(file)) {
            by_project.entry(name).or_default().push(pin);
        }
    }
    let mut unambiguous = Vec::new();
    for mut pins in by_project.into_values() {
        if pins.len() > 1 {
            pins.retain(|pin| !locked.python_pins.contains(pin));
        }
        if pins.len() == 1 {
            unambiguous.extend(pins);
        }
    }
    unambiguous
}

#[test]
fn a_file_names_its_version() {
    assert_eq!(
        os_pin_of("zlib1g-dev_1%3a1.2.13.dfsg-1_amd64.deb").unwrap(),
        "zlib1g-dev=1:1.2.13.dfsg-1"
    );
    assert_eq!(
        os_pin_of("zlib-devel-1.2.7-21.el7_9.x86_64.rpm").unwrap(),
        "zlib-devel-1.2.7-21.el7_9.x86_64"
    );
    let python = [
        "Lab.Gen[fast] == 1",
        "other==2.*",
        "third; python_version=='3.8'",
    ]
    .map(UrlText::from)
    .into();
    let files = ["lab_gen-1", "other-2.1", "third-1", "needed-4"]
        .map(|it| format!("{it}-py3-none-any.whl"));
    let request = PackageRequest {
        installed: String::new(),
        os: Vec::new(),
        python,
    };
    assert_eq!(
        unpinned_projects(&request, &files),
        ["other", "third", "needed"]
    );
}
