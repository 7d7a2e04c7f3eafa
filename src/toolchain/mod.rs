//! Toolchains: which one to use, its image, and what is inside.

mod choose;
mod describe;
mod image;
mod probe;
mod standby;
mod workspace;

pub use choose::{Choice, HOST, choose, choose_for, host_root, is_vendor_image, named};
pub use describe::describe;
pub use image::{ensure_image, or_earlier_image, present_image};
pub use probe::{Facts, probe};
pub use standby::Standby;
pub use workspace::{Online, Python, Workspace, flag_of, loading_scripts, loads_toolchain, script};

use crate::data;
use crate::error::{Error, Result};
use crate::model::Files;
use crate::system::digest;
use crate::toml_file::Format;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Clone, Deserialize, Default)]
#[serde(deny_unknown_fields)]
pub struct Toolchain {
    #[serde(rename = "format")]
    _format: Format,
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    pub image: Option<String>,
    /// Sourced before every step, where they exist.
    #[serde(default)]
    pub scripts: Vec<String>,
    make: Option<Make>,
    #[serde(skip)]
    files: Files,
}

/// How dcuforge makes an image by itself.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Make {
    /// Another toolchain, whose files the steps get too.
    files_of: Option<String>,
    debian: String,
    base_image: String,
    online: String,
    offline: String,
    targets: Vec<String>,
}

impl Toolchain {
    /// One that need not be made. With no image, it is the host's.
    pub fn ready(name: String, image: Option<String>, scripts: Vec<String>) -> Self {
        Self {
            name,
            image,
            scripts,
            ..Self::default()
        }
    }

    pub fn image_name(&self) -> String {
        self.image
            .clone()
            .unwrap_or_else(|| self.made_name(&digest::key(&self.files)))
    }

    fn made_name(&self, tag: &str) -> String {
        format!("dcuforge/{}:{tag}", self.name)
    }
}

/// Whether dcuforge made an image. Podman puts a registry before each name.
pub fn is_own_image(name: &str) -> Result<bool> {
    let made = all()?
        .into_iter()
        .filter(|it| it.make.is_some())
        .map(|it| regex::escape(&it.name));
    let made = made.collect::<Vec<_>>().join("|");
    let pattern = format!(
        r"^([^/]+/)?dcuforge/(({made}):([0-9a-f]{{20}}|latest)|(debian|run|unpacked):\w+)$"
    );
    Ok(regex::Regex::new(&pattern).expect("escaped").is_match(name))
}

/// A toolchain's manifest and files, on top of those that `files-of` leads to.
fn read(name: &str, entries: &BTreeMap<String, data::Entry>, users: &[&str]) -> Result<Toolchain> {
    let entry = &entries[name];
    let manifest = entry.manifest("toolchain.toml")?;
    let mut toolchain = Toolchain {
        name: name.into(),
        ..manifest.parse()?
    };
    if toolchain.image.is_some() == toolchain.make.is_some() {
        let message = format!("{} must have either `image` or `[make]`", manifest.label);
        return Err(Error::usage(message).hint("add the line `image = \"NAME:TAG\"`."));
    }
    let other = toolchain
        .make
        .as_ref()
        .and_then(|make| make.files_of.as_deref());
    // A circle has brought all its files once it closes.
    if let Some(other) = other.filter(|other| !users.contains(other)) {
        if !entries.contains_key(other) {
            let error = Error::unknown("toolchain", other, entries.keys().map(String::as_str));
            return Err(error.within(&manifest.label));
        }
        let users = [users, &[name]].concat();
        toolchain.files = read(other, entries, &users)?.files;
    }
    toolchain.files.extend(entry.files.clone());
    Ok(toolchain)
}

pub fn all() -> Result<Vec<Toolchain>> {
    let entries = data::TOOLCHAINS.entries()?;
    entries
        .keys()
        .map(|name| read(name, &entries, &[]))
        .collect()
}
