//! The user's Python environment: what it holds, and whether a wheel suits it.

use super::interpreter::Interpreter;
use super::pins::{breaks_pep_440, exact_pin, is_for_card};
use super::wheel::Wheel;
use crate::artifact::{Platform, misfits};
use crate::error::{Error, Result};
use crate::model::{Check, Target, normalized_name};
use crate::pipeline::check::Imports;
use crate::recipe::Kinds;
use crate::request::detected_targets;
use crate::system::network;
use pep440_rs::Version;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;

/// For each kept package, a digest of its files and of where Python finds it.
pub type Stamps = BTreeMap<String, String>;

/// What python/install/describe_environment.py prints.
#[derive(Deserialize)]
struct Description {
    installed: BTreeMap<String, String>,
    pip_version: String,
    settings: BTreeMap<String, String>,
    destination: serde_json::Value,
    obstacle: Option<Obstacle>,
}

/// Why pip would not install into the environment.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Obstacle {
    /// The name of a setting.
    Redirection(String),
    NeedsVirtualEnvironment,
    NoUserSite,
    Managed,
}

impl Obstacle {
    fn error(&self, python: &str) -> Error {
        let own = format!(
            "make your own with `{python} -m venv --system-site-packages DIR`, and activate it."
        );
        let unset = |key: &str| {
            format!(
                "unset {}, or take it out of the file that `pip config debug` names.",
                network::pip_name(key)
            )
        };
        match self {
            Self::Redirection(key) => Error::usage(format!(
                "with its setting `{key}`, pip would not install into {python}'s environment"
            ))
            .hint(unset(key)),
            Self::NeedsVirtualEnvironment => Error::usage(format!(
                "pip is set to `require-virtualenv`, and {python} is in none"
            ))
            .hint(own),
            Self::NoUserSite => Error::usage(format!(
                "pip is set to `user`, and {python} does not see the user's packages"
            ))
            .hint(unset("user")),
            Self::Managed => Error::usage(format!(
                "{python} is the system's, and pip may not install there"
            ))
            .hint(own),
        }
    }
}

pub struct Environment {
    pub python: Interpreter,
    /// Versions by normalized name.
    pub installed: BTreeMap<String, String>,
    /// The folders that pip installs to, for the programs in python/install/.
    pub destination: serde_json::Value,
    pip_version: String,
}

impl Environment {
    /// From here on, this pip's settings are those that dcuforge follows.
    pub fn of(python: Interpreter) -> Result<Self> {
        let path = python.path();
        let folder = std::env::current_dir()?;
        let describe = python
            .program("install/describe_environment.py")
            .args([folder.to_string_lossy()]);
        let description: Option<Description> =
            python.workspace.ask(&describe, "read pip's settings")?;
        let Some(Description {
            installed,
            pip_version,
            settings,
            destination,
            obstacle,
        }) = description
        else {
            return Err(
                Error::usage(format!("{path} has no pip, or one before 20.1"))
                    .hint(format!("run `{path} -m ensurepip --upgrade`.")),
            );
        };
        if let Some(obstacle) = obstacle {
            return Err(obstacle.error(path));
        }
        network::adopt_pip_settings(settings);
        Ok(Self {
            python,
            installed,
            destination,
            pip_version,
        })
    }

    /// The names of torch and its kin, and of all that the vendor or dcuforge has built.
    pub fn kept(&self, kinds: &Kinds) -> impl Iterator<Item = &str> {
        let kept = self
            .installed
            .iter()
            .filter(move |(name, it)| kinds.toolchain.holds(name) || is_for_card(it));
        kept.map(|(name, _)| name.as_str())
    }

    /// From 24.1 on, pip refuses every requirement that needs a package whose version breaks PEP
    /// 440.
    pub fn is_unreadable_to_pip(&self, name: &str) -> bool {
        let is_strict = self
            .pip_version
            .parse::<Version>()
            .is_ok_and(|it| it.release() >= &[24, 1][..]);
        is_strict && breaks_pep_440(&self.installed[name])
    }

    /// Those that hold pip to the very builds that are installed.
    pub fn constraints(&self, kept: &[&str]) -> Result<Vec<String>> {
        let mut versions = self.installed.clone();
        let kept = || kept.iter().filter(|name| !self.is_unreadable_to_pip(name));
        if kept().any(|name| breaks_pep_440(&self.installed[*name])) {
            versions.extend(self.versions_for_pip()?);
        }
        Ok(kept()
            .map(|name| exact_pin(name, &versions[*name]))
            .collect())
    }

    /// Under some Pythons, pip respells a version that breaks PEP 440, and compares a pin with
    /// that.
    fn versions_for_pip(&self) -> Result<Vec<(String, String)>> {
        #[derive(Deserialize)]
        struct Listed {
            name: String,
            version: String,
        }
        let list = self.python.with_args([
            "-m",
            "pip",
            "--isolated",
            "--disable-pip-version-check",
            "list",
            "--format=json",
        ]);
        let listed: Vec<Listed> = self
            .python
            .workspace
            .ask(&list, "list the environment's packages")?;
        Ok(listed
            .into_iter()
            .map(|it| (normalized_name(&it.name), it.version))
            .collect())
    }

    /// The names of those packages that are no longer as their stamps have them.
    pub fn changed<'a>(&self, stamps: &'a Stamps) -> Result<Vec<&'a str>> {
        let command = self
            .python
            .program("install/kept.py")
            .args(["stamps"])
            .args(stamps.keys());
        let now: Stamps = self
            .python
            .workspace
            .ask(&command, "look at the kept packages")?;
        Ok(stamps
            .iter()
            .filter(|(name, then)| now.get(*name) != Some(then))
            .map(|(name, _)| name.as_str())
            .collect())
    }

    /// With no target named, the cards are this host's, if it has any.
    pub fn must_suit(&self, wheel: &Wheel, targets: &[Target]) -> Result<()> {
        let inspection = &wheel.inspection;
        if inspection.libraries.is_empty() {
            return Ok(());
        }
        let describe = self
            .python
            .program("describe_platform.py")
            .args(inspection.needed());
        let platform: Platform = self
            .python
            .workspace
            .ask(&describe, "import the environment's torch")?;
        let cards = if targets.is_empty() {
            detected_targets().unwrap_or_default()
        } else {
            targets.to_vec()
        };
        let mut reasons: Vec<_> = misfits(inspection, &cards, &platform)
            .iter()
            .map(|it| format!("\n  {}: {}", it.name, it.detail))
            .collect();
        if inspection.is_compile_only() && !self.is_open_toolchain() {
            reasons.push("\n  toolchain: it is compile-only, and cannot launch a kernel".into());
        }
        if reasons.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "{} does not suit {}{}",
            wheel.file_name(),
            self.python.path(),
            reasons.concat()
        ))
        .hint(
            "give `dcuforge install` the source, and no other toolchain. It then builds for \
             this environment.",
        ))
    }

    fn is_open_toolchain(&self) -> bool {
        let root = self.python.workspace.survey.hip_root.as_deref();
        root.is_some_and(|root| Path::new(root).join(".info/dcuforge-compile-only").exists())
    }

    /// What Python says, if the module does not import.
    pub fn import_failure(&self, module: &str) -> Result<Option<String>> {
        let statement = format!("import {module}");
        let outcome = self
            .python
            .workspace
            .run(&self.python.with_args(["-c", &statement]), |_| Ok(()))?;
        Ok((outcome.code != 0).then_some(outcome.tail))
    }

    pub fn import(&self, wheel: &Wheel) -> Result<Check> {
        let arguments = Imports::arguments(&wheel.inspection, &wheel.imports);
        let command = self.python.program("load_libraries.py").args(arguments);
        let outcome = self.python.workspace.run(&command, |_| Ok(()))?;
        if outcome.code != 0 {
            return Err(Error::failed(format!(
                "{} does not load in this environment\n{}",
                wheel.name, outcome.tail
            ))
            .hint("`dcuforge diagnose -` explains such lines."));
        }
        Ok(Imports::found_in(&self.python.workspace)?.check())
    }
}
