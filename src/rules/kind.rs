//! The file of a failure kind, format 1.

use super::case::Case;
use super::{Pattern, Remedy};
use crate::error::Class;
use crate::toml_file::Format;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Kind {
    #[serde(rename = "format")]
    _format: Format,
    #[serde(skip)]
    pub name: String,
    /// The kind that this file adds signatures and remedies to, if it is none of its own.
    pub(super) extends: Option<String>,
    /// ` ({names})` stands for what the signatures' `name` groups caught.
    #[serde(default)]
    pub cause: String,
    #[serde(default)]
    pub check: String,
    /// For when none of the cases holds.
    #[serde(default)]
    pub cure: String,
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
    pub(super) zh: Option<Translation>,
    pub cascades: Option<Cascade>,
    /// Nothing is tried once it shows.
    #[serde(default)]
    pub stops: bool,
    /// Whose fault it is, and so the exit code of a build that it ends.
    #[serde(default)]
    pub blame: Class,
    #[serde(default, rename = "signature")]
    pub signatures: Vec<Signature>,
    #[serde(default, rename = "remedy")]
    pub remedies: Vec<Remedy>,
    #[serde(default, rename = "port")]
    pub ports: Vec<Port>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Translation {
    pub cause: String,
    pub check: String,
    pub cure: String,
}

/// Which of the errors that follow in the same compile are this kind's doing.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cascade {
    /// Those that no signature knows, or only one of negative rank.
    Unknown,
    All,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Signature {
    /// Matches the line.
    pub pattern: Pattern,
    /// Matches the line, its notes, its source excerpt or its include chain.
    pub context: Option<Pattern>,
    /// Must not match any of those.
    pub unless: Option<Pattern>,
    /// Matches one of the last warnings before it.
    pub after: Option<Pattern>,
    /// Whether a warning counts too, as when a program goes on without its extension.
    #[serde(default)]
    pub in_warning: bool,
    /// Of two signatures that match, the higher wins.
    #[serde(default)]
    pub rank: i32,
    #[serde(default)]
    pub role: Role,
    #[serde(default)]
    pub sample: String,
    /// The tool that printed the sample, or `written` if it was not captured.
    #[serde(default, rename = "from")]
    _from: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Cause,
    /// Points to the kind, but gives way to any cause.
    Hint,
    /// Tells that something failed, not why.
    Consequence,
    /// Looks like an error, and is none.
    Harmless,
    /// Tells that the build went through, whatever was said before.
    Success,
}

impl Kind {
    pub fn cause_naming(&self, names: &str) -> String {
        let listed = match names {
            "" => String::new(),
            names => format!(" ({names})"),
        };
        self.cause.replace(" ({names})", &listed)
    }
}

/// Lines of a source that no fix can mend.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    pub what: String,
    pub pattern: Pattern,
}
