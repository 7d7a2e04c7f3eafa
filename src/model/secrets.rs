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

/// The values of the variables whose names tell of a secret.
pub struct Secrets {
    by_name: Env,
}

fn mark_of(name: &str) -> String {
    format!("{HIDDEN}{name}{HIDDEN}")
}

impl Secrets {
    pub fn among(env: &Env) -> Self {
        let tells_of_one =
            Regex::new(r"(?i)token|secret|passw|credential|(^|_)(key|auth|pass|pwd)(_|$)|apikey").expect("valid");
        // As MAX_TOKENS and KEY_TYPE are.
        let describes = r"(?i)^(max|min|num)_|tokeniz|_(d?type|size|bits|bytes|len|length|dim|count|width|limit|t)$";
        let describes = Regex::new(describes).expect("valid");
        let is_secret = |name: &str| tells_of_one.is_match(name) && !describes.is_match(name);
        let mut by_name = env.clone();
        // A value as short as `1` is a switch, and hiding it everywhere would spoil the rest.
        by_name.retain(|name, value| is_secret(name) && value.len() > 5);
        Self { by_name }
    }

    /// With a mark in the place of each secret, and with no login in an address.
    pub fn hidden_in(&self, text: &str) -> String {
        self.by_name.iter().fold(without_credentials(text), |text, (name, value)| text.replace(value, &mark_of(name)))
    }

    pub fn hidden_in_variable(&self, name: &str, value: &str) -> String {
        Some(self.hidden_in(value)).filter(|hidden| *hidden != mark_of(name)).unwrap_or(HIDDEN.into())
    }

    /// Undoes `hidden_in`, as far as these secrets reach.
    pub fn revealed_in(&self, text: &str) -> String {
        self.by_name.iter().fold(text.into(), |text, (name, value)| text.replace(&mark_of(name), value))
    }
}

#[test]
fn each_secret_goes_back_to_its_place() {
    let pairs = [("A_TOKEN", "first-one"), ("B_KEY", "second-one"), ("MAX_TOKENS", "131072"), ("KEY_TYPE", "int64_t")];
    let env = pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    let (secrets, step) = (Secrets::among(&env), "echo '***' second-one first-one 131072 int64_t");
    assert_eq!(secrets.hidden_in(step), "echo '***' ***B_KEY*** ***A_TOKEN*** 131072 int64_t");
    assert_eq!(secrets.revealed_in(&secrets.hidden_in(step)), step);
}
