//! The result of one check.

use crate::error::Error;
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Pass,
    Warn,
    Fail,
}

#[derive(Serialize)]
pub struct Item {
    pub name: String,
    pub result: Health,
    pub detail: String,
    /// Every problem has one.
    pub fix: Option<String>,
}

impl Item {
    pub fn pass(name: &str, detail: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            result: Health::Pass,
            detail: detail.into(),
            fix: None,
        }
    }

    pub fn of_error(name: &str, error: &Error) -> Self {
        Self::fail(name, &error.message, error.hint.as_deref().unwrap_or(""))
    }

    pub fn warn(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            result: Health::Warn,
            fix: Some(fix.into()),
            ..Self::pass(name, detail)
        }
    }

    pub fn fail(name: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            result: Health::Fail,
            ..Self::warn(name, detail, fix)
        }
    }
}
