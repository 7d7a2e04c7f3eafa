//! Keeps logins and tokens out of messages and artifacts.

use super::Env;
use regex::Regex;
use std::sync::LazyLock;

pub(super) const HIDDEN: &str = "***";

/// An address that can be published.
pub fn without_login(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(mut url) if url.scheme().starts_with("http") => {
            let _ = (url.set_username(""), url.set_password(None));
            // A query may be a signature.
            url.set_query(None);
            url.into()
        }
        _ => address.into(),
    }
}

/// Hides the names and passwords in addresses.
pub fn without_credentials(text: &str) -> String {
    static CREDENTIALS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/\s]+@").expect("valid"));
    CREDENTIALS.replace_all(text, "://***@").into_owned()
}

/// Hides logins in addresses, and the values of `env`'s variables whose names tell of a secret.
pub fn without_secrets(env: &Env) -> impl Fn(&str) -> String {
    let is_secret =
        Regex::new(r"(?i)token|secret|passw|credential|(^|_)(key|auth|pass|pwd)(_|$)|apikey").expect("valid");
    // A value as short as `1` is a switch, and hiding it everywhere would spoil the rest.
    let secrets: Vec<_> =
        env.iter().filter(|(name, value)| is_secret.is_match(name) && value.len() > 5).map(|it| it.1.clone()).collect();
    move |text| secrets.iter().fold(without_credentials(text), |text, secret| text.replace(secret, HIDDEN))
}
