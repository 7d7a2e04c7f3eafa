//! Settles engine and toolchain from the flags and from what this machine has.

use super::{Toolchain, all};
use crate::error::{Error, Result};
use crate::sandbox::{self, Engine, EngineName};
use crate::system::{folders, process, variable};
use regex::Regex;
use std::path::PathBuf;

/// The name of the toolchain that is installed on this machine.
pub const HOST: &str = "host";
const DTK_SCRIPT: &str = "/opt/dtk/env.sh";

#[derive(Clone, Default)]
pub struct Choice {
    pub engine: Option<EngineName>,
    pub toolchain: Option<String>,
    pub image: Option<String>,
    /// Whether the user's own scripts load a toolchain of the host, as modules do.
    pub is_loaded_by_scripts: bool,
    /// Whether something of the host is named that is no toolchain by itself.
    pub is_for_host: bool,
    /// The host's toolchain is not used unless it is asked for.
    pub wants_container: bool,
}

impl Choice {
    pub fn names_image(&self) -> bool {
        self.toolchain.is_some() || self.image.is_some()
    }

    pub fn names_one(&self) -> bool {
        self.names_image() || self.names_host_software()
    }

    fn names_host_software(&self) -> bool {
        self.is_loaded_by_scripts || self.is_for_host
    }

    /// Compute nodes have Apptainer or the host's own toolchain, whatever else a login node has.
    pub fn on_nodes(self) -> Self {
        let falls_to_host = || !self.names_image() && host_root().is_some();
        let default = if self.names_host_software() || falls_to_host() {
            EngineName::Host
        } else {
            EngineName::Apptainer
        };
        Self {
            engine: self.engine.or(Some(default)),
            ..self
        }
    }
}

pub fn choose(choice: &Choice) -> Result<(Box<dyn Engine>, Toolchain)> {
    choose_for(named(choice, &all()?)?, choice)
}

/// Asks no engine.
pub fn named(choice: &Choice, known: &[Toolchain]) -> Result<Option<Toolchain>> {
    Ok(match (&choice.toolchain, &choice.image) {
        (Some(name), _) => Some(by_name(name, known)?),
        (None, Some(image)) => Some(by_image(image, known)),
        (None, None) => None,
    })
}

/// For a toolchain that is settled already, as a bundle's is.
pub fn choose_for(
    named: Option<Toolchain>,
    choice: &Choice,
) -> Result<(Box<dyn Engine>, Toolchain)> {
    let may_use_host = choice.engine.is_none()
        && named.is_none()
        && !choice.wants_container
        && host_root().is_some();
    let on_host = || Ok((EngineName::Host.connect()?, of_host(choice)));
    let connected = match choice.engine {
        Some(name) => name.connect(),
        None if choice.names_host_software() => EngineName::Host.connect(),
        None => sandbox::first_working(named.as_ref().and_then(|it| it.image.as_deref())),
    };
    let engine = match connected {
        Err(_) if may_use_host => return on_host(),
        connected => connected?,
    };
    let Some(images) = engine.images() else {
        if choice.image.is_some() {
            let error = Error::usage("--engine host uses no image");
            return Err(error.hint("drop --image, or --engine host."));
        }
        return on_host();
    };
    if choice.names_host_software() {
        let message = "--module, --dtk-root and --python name software of this machine, which a \
                       container lacks";
        return Err(Error::usage(message).hint("use them with --engine host."));
    }
    if let Some(toolchain) = named {
        return Ok((engine, toolchain));
    }
    let mut present: Vec<_> = images
        .list()?
        .into_iter()
        .map(|it| it.name)
        .filter(|name| is_vendor_image(name))
        .collect();
    present.sort();
    match &present[..] {
        [only] => Ok((engine, by_image(only, &all()?))),
        [] if may_use_host => on_host(),
        [] => Err(nothing_found(&all()?)),
        several => Err(several_found(several)),
    }
}

fn by_name(name: &str, known: &[Toolchain]) -> Result<Toolchain> {
    let found = known.iter().find(|it| it.name.eq_ignore_ascii_case(name));
    let names = known.iter().map(|it| it.name.as_str());
    found
        .cloned()
        .ok_or_else(|| Error::unknown("toolchain", name, names))
}

fn by_image(image: &str, known: &[Toolchain]) -> Toolchain {
    match known.iter().find(|it| it.image.as_deref() == Some(image)) {
        Some(toolchain) => toolchain.clone(),
        None => Toolchain::ready(image.into(), Some(image.into()), vec![DTK_SCRIPT.into()]),
    }
}

/// A root that the user has already loaded is left as it is.
fn of_host(choice: &Choice) -> Toolchain {
    let is_loaded = choice.is_loaded_by_scripts
        || loaded_root().is_some() && process::find_program("hipcc").is_some();
    let script = loaded_root().map_or(DTK_SCRIPT.into(), |root| format!("{root}/env.sh"));
    Toolchain {
        name: HOST.into(),
        scripts: if is_loaded { vec![] } else { vec![script] },
        ..Toolchain::default()
    }
}

fn loaded_root() -> Option<String> {
    ["DTKROOT", "ROCM_PATH", "ROCM_HOME"]
        .into_iter()
        .find_map(variable)
}

/// The DTK or ROCm that is installed on this machine.
pub fn host_root() -> Option<PathBuf> {
    let usual = ["opt/dtk", "opt/rocm"].map(|root| folders::host_root().join(root));
    loaded_root()
        .map(PathBuf::from)
        .into_iter()
        .chain(usual)
        .find(|root| root.join("bin/hipcc").exists())
}

/// Tags vary too much for a list, and users retag images for their own registries.
pub fn is_vendor_image(name: &str) -> bool {
    Regex::new(r"(^|/)rocm/pytorch:|dtk-?\d\d")
        .expect("valid")
        .is_match(name)
}

fn several_found(images: &[String]) -> Error {
    let flags: String = images
        .iter()
        .map(|image| format!("\n  --image {image}"))
        .collect();
    Error::usage("the engine has several DTK or ROCm images").hint(format!("add one of:{flags}"))
}

fn nothing_found(known: &[Toolchain]) -> Error {
    let width = known
        .iter()
        .map(|toolchain| toolchain.name.len())
        .max()
        .unwrap_or(0);
    let flags: String = known
        .iter()
        .map(|it| format!("\n  --toolchain {:width$}  # {}", it.name, it.description))
        .collect();
    Error::usage(
        "no toolchain was named, and this machine has no DTK or ROCm, in an image or installed",
    )
    .hint(format!(
        "add --image REF, or one of these. A vendor's image is a download of 10 to 30 GB.{flags}"
    ))
}

#[test]
fn a_vendors_image_is_known_by_its_dtk_alone() {
    for name in [
        "base/pytorch:2.1.0-ubuntu20.04-dtk24.04.1-py3.8",
        "base/vllm:0.8.5-dtk25.04.1",
        "rocm/pytorch:latest",
    ] {
        assert!(is_vendor_image(name), "{name}");
    }
    for name in [
        "pytorch/pytorch:2.1.0-cuda11.8",
        "dcuforge/open:latest",
        "rocm/dev-ubuntu-22.04:6.2",
    ] {
        assert!(!is_vendor_image(name), "{name}");
    }
}
