//! Static package indexes (PEP 503, with PEP 658's metadata), one for each toolchain and set of
//! targets.

use crate::artifact::{Inspection, inspect};
use crate::error::{Error, Result};
use crate::model::{local_version_of, normalized_name};
use crate::system::delivery::{Ledger, Owner, as_file, not_ours};
use crate::system::digest;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const FOLDER: &str = "simple";
const MARK: &str = r#"<meta name="generator" content="dcuforge">"#;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'/');

#[derive(Serialize)]
pub struct Index {
    pub name: String,
    pub path: PathBuf,
    pub wheels: Vec<String>,
}

struct Listed {
    /// From the folder of wheels.
    path: String,
    variant: String,
    project: String,
    metadata: Vec<u8>,
    requires_python: Option<String>,
}

/// pip tells wheels apart by tags, which name neither toolchain nor card; so whatever it cannot see
/// goes in the path.
fn variant(inspection: &Inspection) -> Result<String> {
    if let Some(lock) = inspection.lock()? {
        return Ok(lock.toolchain.local_version(&lock.targets));
    }
    let version = inspection
        .field("Version")
        .unwrap_or_default()
        .to_lowercase();
    let local = version.split_once('+').map_or("", |(_, local)| local);
    let toolchain = regex::Regex::new(r"(?:dtk|rocm|torch)[0-9]+(?:\.[0-9]+\b)*").expect("valid");
    let targets: BTreeSet<_> = inspection
        .libraries
        .iter()
        .flat_map(|library| library.targets())
        .collect();
    let parts = ["other"]
        .into_iter()
        .chain(toolchain.find_iter(local).map(|it| it.as_str()))
        .chain(targets);
    Ok(local_version_of(parts))
}

fn listed(folder: &Path, path: &Path, allow_compile_only: bool) -> Result<Listed> {
    let inspection = inspect(path)?;
    if inspection.is_compile_only() && !allow_compile_only {
        return Err(Error::usage(format!(
            "{} is compile-only: it cannot launch a kernel",
            path.display()
        ))
        .hint("move it out of the folder, or add --allow-compile-only."));
    }
    let project = inspection.field("Name").map(|name| normalized_name(&name));
    let is_name = |name: &String| {
        let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '-';
        !name.is_empty() && name.chars().all(is_allowed)
    };
    let Some(project) = project.filter(is_name) else {
        let message = format!("{} has no valid name in its METADATA", path.display());
        return Err(Error::usage(message).hint("move it out of the folder."));
    };
    let relative = path.strip_prefix(folder).unwrap_or(path);
    Ok(Listed {
        path: relative.to_string_lossy().into(),
        variant: variant(&inspection)?,
        project,
        requires_python: inspection.field("Requires-Python"),
        metadata: inspection.metadata.unwrap_or_default(),
    })
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// For a folder with no ledger.
fn owner_by_mark(page: &Path) -> Owner {
    if std::fs::read_to_string(page).is_ok_and(|text| text.contains(MARK)) {
        Owner::Dcuforge
    } else {
        Owner::User
    }
}

/// The pages that an earlier run wrote under `root`. It is an error if any other is there.
fn earlier_pages(ledger: &Ledger, root: &Path) -> Result<BTreeSet<PathBuf>> {
    let mut pages = BTreeSet::new();
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    for entry in entries.flatten() {
        let path = entry.path();
        let leads_elsewhere = entry.path_is_symlink() && path.is_dir();
        if leads_elsewhere {
            return Err(not_ours(path));
        }
        if entry.file_name() == "index.html" {
            if ledger.owner(path).unwrap_or_else(|| owner_by_mark(path)) == Owner::User {
                return Err(not_ours(path));
            }
            pages.insert(path.into());
        }
    }
    Ok(pages)
}

fn write_page(
    ledger: &Ledger,
    folder: &Path,
    links: impl IntoIterator<Item = String>,
) -> Result<PathBuf> {
    let links: String = links
        .into_iter()
        .map(|link| format!("{link}<br>\n"))
        .collect();
    let version = r#"<meta name="pypi:repository-version" content="1.0">"#;
    let head = format!(r#"<meta charset="utf-8">{version}{MARK}<title>Wheels</title>"#);
    let page = folder.join("index.html");
    let text = format!("<!DOCTYPE html>\n<html><head>{head}</head><body>\n{links}</body></html>\n");
    let deliver = |new: &Path| ledger.deliver(new, &page, || owner_by_mark(&page));
    as_file(text.as_bytes(), deliver)?.or_error(&page)?;
    Ok(page)
}

fn folder_link(name: &&str) -> String {
    format!(r#"<a href="{name}/">{name}</a>"#)
}

/// A relative path, as a link has it.
pub fn address_of(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

fn wheel_link(folder: &Path, wheel: &Listed) -> Result<String> {
    let metadata = folder.join(format!("{}.metadata", wheel.path));
    let deliver = |new: &Path| Ledger::of(folder).deliver(new, &metadata, || Owner::Unproven);
    as_file(&wheel.metadata, deliver)?.or_error(&metadata)?;
    let hash = digest::of_file(&folder.join(&wheel.path))?;
    let metadata = digest::of_file(&metadata)?;
    let python = wheel
        .requires_python
        .as_ref()
        .map(|it| format!(r#" data-requires-python="{}""#, escaped(it)));
    // Under the attribute's older name, pip 22.3 to 23.1 would read the metadata, and refuse a name
    // with `_` in it.
    Ok(format!(
        r#"<a href="../../../{}#sha256={hash}"{} data-core-metadata="sha256={metadata}">{}</a>"#,
        address_of(&wheel.path),
        python.unwrap_or_default(),
        escaped(wheel.path.rsplit('/').next().unwrap_or("")),
    ))
}

fn wheels_in(folder: &Path, allow_compile_only: bool) -> Result<Vec<Listed>> {
    let mut wheels = Vec::new();
    // Wheels wait for their card test in a hidden folder. macOS leaves a file `._NAME` beside each
    // that it copies.
    let is_hidden = |name: &str| name.starts_with(".dcuforge") || name.starts_with("._");
    let is_shown =
        |it: &walkdir::DirEntry| it.depth() == 0 || !is_hidden(&it.file_name().to_string_lossy());
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(is_shown) {
        let entry = entry?;
        if entry.path().extension().is_some_and(|it| it == "whl") && entry.path().is_file() {
            wheels.push(listed(folder, entry.path(), allow_compile_only)?);
        }
    }
    Ok(wheels)
}

pub fn write_index(folder: &Path, allow_compile_only: bool) -> Result<Vec<Index>> {
    let wheels = wheels_in(folder, allow_compile_only)?;
    if wheels.is_empty() {
        return Err(Error::usage(format!("{} holds no wheel", folder.display()))
            .hint("name the folder that `build --out` wrote to."));
    }
    let root = folder.join(FOLDER);
    let ledger = &Ledger::of(folder);
    let mut stale = earlier_pages(ledger, &root)?;

    let mut variants: BTreeMap<&str, BTreeMap<&str, Vec<&Listed>>> = BTreeMap::new();
    for wheel in &wheels {
        let projects = variants.entry(&wheel.variant).or_default();
        projects.entry(&wheel.project).or_default().push(wheel);
    }
    let mut indexes = Vec::new();
    for (variant, projects) in &variants {
        for (project, wheels) in projects {
            let links = wheels
                .iter()
                .map(|wheel| wheel_link(folder, wheel))
                .collect::<Result<Vec<_>>>()?;
            let page = write_page(ledger, &root.join(variant).join(project), links)?;
            stale.remove(&page);
        }
        let links = projects.keys().map(folder_link);
        let page = write_page(ledger, &root.join(variant), links)?;
        stale.remove(&page);
        let wheels = projects
            .values()
            .flatten()
            .map(|wheel| wheel.path.clone())
            .collect();
        indexes.push(Index {
            name: variant.to_string(),
            path: std::path::absolute(root.join(variant))?,
            wheels,
        });
    }
    let page = write_page(ledger, &root, variants.keys().map(folder_link))?;
    stale.remove(&page);
    for page in stale {
        fs_err::remove_file(&page)?;
        // Folders go only once they are empty.
        for folder in page.ancestors().skip(1) {
            if std::fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }
    Ok(indexes)
}
