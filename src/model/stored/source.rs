//! Where a source comes from, and what is done to it.

use crate::model::UrlText;
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::LazyLock;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// A source archive in the user's Python index.
    Index {
        name: String,
        version: String,
    },
    Url(UrlText),
    Git {
        url: UrlText,
        reference: Option<String>,
        submodules: bool,
    },
    Folder(PathBuf),
    Archive(PathBuf),
    /// The upstream archive of a Debian source package.
    Debian {
        name: String,
        version: String,
        /// Names a further one, as in `orig-docs.tar.xz`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        component: Option<String>,
    },
    /// One source file, with the headers that it includes from its folder.
    File(PathBuf),
    /// A folder among dcuforge's own recipes.
    Shipped(String),
}

impl Origin {
    pub fn of_pin(pin: &str) -> Option<Self> {
        static PIN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^([A-Za-z0-9][\w.-]*) *== *([\w.!+-]+)$").expect("valid")
        });
        let parts = PIN.captures(pin)?;
        Some(Self::Index {
            name: parts[1].into(),
            version: parts[2].into(),
        })
    }

    /// As apt spells it: `name=version`.
    pub fn of_debian_pin(pin: &str, component: Option<String>) -> Option<Self> {
        static PIN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^([a-z0-9][a-z0-9.+-]*) *==? *([0-9][A-Za-z0-9.+~:-]*)$").expect("valid")
        });
        if !component.as_deref().is_none_or(Self::is_debian_component) {
            return None;
        }
        let parts = PIN.captures(pin)?;
        Some(Self::Debian {
            name: parts[1].into(),
            version: parts[2].into(),
            component,
        })
    }

    pub fn is_debian_component(name: &str) -> bool {
        !name.is_empty()
            && name
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '-')
    }

    /// A branch, a folder or a plain address may hold something else today.
    pub fn is_fixed(&self) -> bool {
        match self {
            Self::Git { reference, .. } => reference.as_deref().is_some_and(is_commit),
            other => matches!(other, Self::Index { .. }),
        }
    }

    /// Whether another machine could fetch it.
    pub fn is_remote(&self) -> bool {
        static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:(?:https?|ssh|git)://[^-]|[\w.]+@\w[\w.-]*:[^:])").expect("valid")
        });
        match self {
            Self::Index { name, version } => Self::of_pin(&format!("{name}=={version}")).is_some(),
            Self::Url(url) => ADDRESS.is_match(url.exposed()),
            Self::Git { url, reference, .. } => {
                ADDRESS.is_match(url.exposed())
                    && reference.as_deref().is_none_or(|it| !it.starts_with('-'))
            }
            Self::Debian {
                name,
                version,
                component,
            } => Self::of_debian_pin(&format!("{name}={version}"), component.clone()).is_some(),
            Self::Shipped(_) => true,
            Self::Folder(_) | Self::Archive(_) | Self::File(_) => false,
        }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Index { name, version } => write!(out, "{name}=={version}"),
            Self::Url(url) | Self::Git { url, .. } => url.fmt(out),
            Self::Folder(path) | Self::Archive(path) | Self::File(path) => {
                write!(out, "{}", path.display())
            }
            Self::Debian {
                name,
                version,
                component: None,
            } => write!(out, "Debian's {name} {version}"),
            Self::Debian {
                name,
                version,
                component: Some(part),
            } => write!(out, "{part} of Debian's {name} {version}"),
            Self::Shipped(folder) => write!(out, "dcuforge's {folder}"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub origin: Origin,
    pub sha256: Option<String>,
    /// Where in the source the steps run.
    pub subdirectory: Option<String>,
}

impl Source {
    pub fn is_pinned(&self) -> bool {
        self.sha256.is_some() || self.origin.is_fixed()
    }
}

/// A further source, which takes the place of a folder in the first.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExtraSource {
    pub folder: String,
    pub source: Source,
}

fn is_commit(reference: &str) -> bool {
    reference.len() == 40 && reference.bytes().all(|it| it.is_ascii_hexdigit())
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    pub name: String,
    pub text: String,
    /// Set if the file is not UTF-8, as with comments in GBK. Each character of `text` then stands
    /// for a byte.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_bytes: bool,
}

impl Patch {
    pub fn of_file(name: String, bytes: &[u8]) -> Self {
        let (text, _, is_bytes) = encoding_rs::UTF_8.decode(bytes);
        let text = if is_bytes {
            encoding_rs::mem::decode_latin1(bytes)
        } else {
            text
        };
        Self {
            name,
            text: text.replace("\r\n", "\n"),
            is_bytes,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        if self.is_bytes {
            self.text.chars().map(|it| it as u8).collect()
        } else {
            self.text.clone().into()
        }
    }
}

pub use protocol::{Histories, History};
