//! The secrets that this process has been given. Other programs get them whole, and may print them
//! in any form.

pub mod finding;

pub use finding::HIDDEN;

use finding::{SHORTEST_SECRET, is_secret_name, is_secret_variable};
use percent_encoding::percent_decode_str;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{PoisonError, RwLock};

/// From this length on a value is no plain word, so it is hidden even where nothing says that it is
/// a secret.
const OPAQUE: usize = 12;

/// The longest first, since one may hold another.
static KNOWN: RwLock<BTreeSet<(Reverse<usize>, String)>> = RwLock::new(BTreeSet::new());

pub fn note_secret(secret: &str) {
    // Programs' output comes line by line, and a private key has many.
    let lines = secret
        .lines()
        .filter(|line| line.len() >= SHORTEST_SECRET && !line.contains(HIDDEN));
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    for line in lines {
        let decoded = percent_decode_str(line).decode_utf8_lossy();
        let forms = [line, &decoded]
            .into_iter()
            .filter(|form| form.len() >= SHORTEST_SECRET);
        known.extend(forms.map(|form| (Reverse(form.len()), form.to_string())));
    }
}

/// A user's name is a part of paths too, and a query's value may be a branch. Those stay, away from
/// their URL.
pub fn note_urls_in(text: &str) {
    for url in finding::urls_in(text) {
        for range in url.secrets {
            let is_login = url.login.as_ref() == Some(&range);
            let secret = &text[range];
            let (user, password) = match secret.split_once(':') {
                Some(parts) if is_login => parts,
                _ => (secret, ""),
            };
            note_secret(password);
            if user.len() >= OPAQUE {
                note_secret(user);
            }
        }
    }
}

pub fn note_variable(name: &str, value: &str) {
    note_urls_in(value);
    if is_secret_variable(name, value) {
        note_secret(value);
    }
}

/// For dcuforge's own environment, which programs on the host inherit. It has many a `KEY_FILE` and
/// `AUTH_MODE`.
pub fn note_environment(variables: impl Iterator<Item = (String, String)>) {
    for (name, value) in variables.filter(|(_, value)| !value.starts_with('/')) {
        // A proxy's address may lack its scheme.
        let is_proxy = name.to_lowercase().ends_with("_proxy") && !value.contains("://");
        if is_proxy {
            note_urls_in(&format!("http://{value}"));
        } else {
            note_urls_in(&value);
        }
        let assignment = format!("{name}={value}");
        let is_evident = finding::assigned_secrets_in(&assignment).next().is_some();
        if is_secret_name(&name) && (is_evident || value.len() >= OPAQUE) {
            note_secret(&value);
        }
    }
}

/// For a file or a command line that an error is about to quote, since it could not be parsed.
pub fn note_malformed(text: &str) {
    note_urls_in(text);
    for value in finding::suspected_values_in(text) {
        note_secret(value);
    }
}

/// For text that has no type to guard it: what another program printed, or an error's words.
pub fn redacted(text: &str) -> String {
    let mut text = finding::with_evident_secrets_hidden(text);
    for (_, secret) in KNOWN.read().unwrap_or_else(PoisonError::into_inner).iter() {
        if text.contains(secret) {
            text = text.replace(secret, HIDDEN);
        }
    }
    text
}
