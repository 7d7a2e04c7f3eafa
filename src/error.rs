//! An error is a cause, a next step, and whose fault it is.

use crate::redaction::redacted;
use serde::{Deserialize, Serialize};
use std::{fmt, io};

pub type Result<T> = std::result::Result<T, Error>;

/// The values are the exit codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    #[default]
    Failed = 1,
    Usage = 2,
    Environment = 3,
}

/// What code that handles an error may ask of it. The message is for people alone.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// A recipe that was built for no card has left GPU code.
    UnexpectedGpuCode,
    /// Under --offline, the cache lacks this.
    NotFetched(String),
    /// The engine is there, and closed to this user.
    NoPermission,
    /// A compiler call in a user's command was ended from outside, as by Ctrl-C.
    CallEnded,
    /// The engine cannot see a folder that it was to mount.
    Unmountable,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    #[serde(skip)]
    pub class: Class,
    #[serde(skip)]
    pub cause: Option<Cause>,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    /// Its words often come from another program or library, which may quote a secret.
    pub fn new(class: Class, message: impl Into<String>) -> Self {
        Self {
            class,
            cause: None,
            message: redacted(&message.into()),
            hint: None,
        }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Class::Failed, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Class::Usage, message)
    }

    pub fn environment(message: impl Into<String>) -> Self {
        Self::new(Class::Environment, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(redacted(&hint.into())),
            ..self
        }
    }

    pub fn because(self, cause: Cause) -> Self {
        Self {
            cause: Some(cause),
            ..self
        }
    }

    /// Says which file or shim the error is in.
    pub fn within(self, place: &str) -> Self {
        Self {
            message: format!("{}: {}", redacted(place), self.message),
            ..self
        }
    }

    /// For text from another program, which may be about a full disk whatever was being done.
    pub fn unless_disk_full(self) -> Self {
        let said = self.message.to_lowercase();
        if said.contains("no space left on device") || said.contains("disk quota exceeded") {
            return Self::disk_full(&self.message);
        }
        self
    }

    fn disk_full(detail: &dyn fmt::Display) -> Self {
        Self::environment(format!("the disk is full: {detail}")).hint(
            "free some space, or move to another disk: --out for wheels, DCUFORGE_CACHE_DIR for \
             caches, TMPDIR for work files. `docker system df` shows what the engine holds.",
        )
    }

    /// For an error while reading a user's file. Only a full disk is not the file's fault.
    pub fn reading(error: io::Error, blame_file: impl FnOnce(io::Error) -> Self) -> Self {
        if is_disk_full(&error) {
            error.into()
        } else {
            blame_file(error).unless_disk_full()
        }
    }

    /// "unknown card `z10l`", with the nearest known name.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let suggestion = nearest(name, known)
            .map(|near| format!("did you mean `{near}`? "))
            .unwrap_or_default();
        Self::usage(format!("unknown {what} `{name}`"))
            .hint(format!("{suggestion}`dcuforge list {what}s` shows all."))
    }
}

/// The known name of which `name` is a part or a typo. A shared start is neither: half of all
/// packages have one.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let scored = known.into_iter().filter_map(|known| {
        let lower = known.to_lowercase();
        let is_part =
            name.len().min(lower.len()) > 2 && (lower.contains(&name) || name.starts_with(&lower));
        let is_typo = strsim::osa_distance(&name, &lower) <= (lower.len() / 4).max(1);
        (is_part || is_typo).then(|| (strsim::jaro_winkler(&name, &lower), known))
    });
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}

fn is_disk_full(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
    )
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if is_disk_full(&error) {
            return Self::disk_full(&error);
        }
        let hint = "check the path and its permissions. --out and DCUFORGE_CACHE_DIR move what \
                    dcuforge writes.";
        Self::environment(error.to_string())
            .hint(hint)
            .unless_disk_full()
    }
}

impl From<walkdir::Error> for Error {
    fn from(error: walkdir::Error) -> Self {
        Self::usage(error.to_string()).hint("make it readable, or move it out of the folder.")
    }
}
