//! What every engine's pull needs: the user's login, and another try after a broken connection.

use crate::error::{Error, Result};
use crate::progress::Progress;
use docker_credential::DockerCredential;
use regex::Regex;
use std::time::Duration;

const TRIES: u64 = 4;
/// The end of the key under which `docker login` keeps a login for names with no registry.
const DEFAULT_REGISTRY_KEY: &str = "/v1/";

/// The registry that an image's name begins with.
pub fn host_of(image: &str) -> Option<&str> {
    let (first, _) = image.split_once('/')?;
    (first.contains(['.', ':']) || first == "localhost").then_some(first)
}

/// From Docker's configuration and its helpers, or else Podman's.
pub fn login(image: &str) -> Option<DockerCredential> {
    let server = host_of(image).map(String::from).or_else(default_registry)?;
    docker_credential::get_credential(&server)
        .or_else(|_| docker_credential::get_podman_credential(&server))
        .ok()
}

fn default_registry() -> Option<String> {
    let config = docker_config()?;
    config["auths"]
        .as_object()?
        .keys()
        .find(|key| key.ends_with(DEFAULT_REGISTRY_KEY))
        .cloned()
}

pub fn docker_config() -> Option<serde_json::Value> {
    let folder = crate::system::variable("DOCKER_CONFIG").map_or_else(
        || crate::system::folders::home().join(".docker"),
        Into::into,
    );
    serde_json::from_slice(&std::fs::read(folder.join("config.json")).ok()?).ok()
}

/// Engines keep the layers that arrived, so a second try goes on from there.
pub fn with_retries(
    image: &str,
    progress: &dyn Progress,
    pull: impl Fn() -> Result<()>,
) -> Result<()> {
    let is_broken = Regex::new(r"(?i)\bEOF\b|reset by peer|broken pipe|time(d )?out|\b50[234]\b")
        .expect("valid");
    let is_refused = Regex::new(r"(?i)unauthorized|no basic auth|denied|authentication required")
        .expect("valid");
    let advised = |error: Error| {
        let advice = if is_refused.is_match(&error.message) {
            let host = host_of(image).unwrap_or("");
            &format!("check the name, and run `docker login {host}`.")
        } else {
            "check the name and the network. Offline, bring the image over with `dcuforge bundle \
             --with-image`, or with `docker save` and `docker load`."
        };
        error.hint(advice).unless_disk_full()
    };
    for number in 1..TRIES {
        match pull() {
            Err(error) if is_broken.is_match(&error.message) => {
                progress.note(&format!(
                    "the pull broke off; trying again ({number} of {})",
                    TRIES - 1
                ));
                std::thread::sleep(Duration::from_secs(number * number));
            }
            pulled => return pulled.map_err(advised),
        }
    }
    pull().map_err(advised)
}
