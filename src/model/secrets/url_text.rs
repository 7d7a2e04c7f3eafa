//! A URL, or a text such as a requirement that may hold one.

use super::IS_EXPOSING;
use crate::redaction::finding::{replace_ranges, urls_in, with_url_secrets_hidden};
use crate::redaction::{note_urls_in, redacted};
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;

/// It is printed with `***` for its secrets, and serialized as `public`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "String")]
pub struct UrlText(String);

impl UrlText {
    /// For parsing, and for the program that fetches it.
    pub fn exposed(&self) -> &str {
        &self.0
    }

    /// With no login, and no query, which may be a signature. Someone else can fetch it with a
    /// netrc of their own.
    pub fn public(&self) -> String {
        let mut private_parts = Vec::new();
        for url in urls_in(&self.0) {
            let scheme = self.0[url.whole].split(':').next().unwrap_or("");
            if let Some(login) = url.login {
                private_parts.push(match self.0[login.clone()].find(':') {
                    // ssh needs its user.
                    Some(colon) if scheme.ends_with("ssh") => login.start + colon..login.end,
                    _ => login.start..login.end + "@".len(),
                });
            }
            private_parts.extend(url.query);
        }
        let bare = replace_ranges(&self.0, private_parts, |_| String::new());
        with_url_secrets_hidden(&bare)
    }
}

impl From<String> for UrlText {
    fn from(text: String) -> Self {
        note_urls_in(&text);
        Self(text)
    }
}

impl From<&str> for UrlText {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

impl fmt::Display for UrlText {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&redacted(&self.0))
    }
}

impl fmt::Debug for UrlText {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.to_string().fmt(out)
    }
}

impl Serialize for UrlText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if IS_EXPOSING.get() {
            self.0.serialize(serializer)
        } else {
            self.public().serialize(serializer)
        }
    }
}
