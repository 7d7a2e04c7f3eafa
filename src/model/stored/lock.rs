//! The lock in a wheel or archive, format 1: all that affects the bytes, and nothing else.

use super::{ExtraSource, Fingerprint, Fix, Histories, Origin, Patch, Shim};
use crate::error::{Error, Result};
use crate::model::{Env, Route, Secrets, Variables};
use crate::redaction::HIDDEN;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A script to source, and its arguments.
pub type Script = Vec<String>;

#[derive(Serialize, Deserialize)]
pub struct Lock {
    pub format: u32,
    #[serde(flatten)]
    pub maker: Maker,
    pub source: LockedSource,
    pub patches: Vec<Patch>,
    pub recipe: LockedRecipe,
    /// Without those for resources, which change no byte.
    pub fixes: BTreeSet<Fix>,
    pub shims: BTreeMap<String, Shim>,
    pub lanes: Option<u32>,
    pub targets: Vec<String>,
    /// The recipe's variables, and the user's on top.
    pub env: Env,
    pub env_scripts: Vec<Script>,
    /// The compilers' own variables, as the scripts left them.
    pub compiler_env: Env,
    pub packages: LockedPackages,
    pub toolchain: Fingerprint,
    pub work_folder: String,
    #[serde(default, skip_serializing_if = "HostCompiler::is_default")]
    pub host_compiler: HostCompiler,
    #[serde(default = "hip_route", skip_serializing_if = "is_hip_route")]
    pub route: Route,
    /// None if no source was CUDA's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cuda_layer: Option<LockedLayer>,
    /// None for a wheel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archive: Option<LockedArchive>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<LockedNeed>,
}

/// A lock that names no route is from when there was no other.
fn hip_route() -> Route {
    Route::Hip
}

fn is_hip_route(route: &Route) -> bool {
    *route == Route::Hip
}

/// The dcuforge that wrote a lock. A rebuild copies this, or no other version could give the same
/// bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Maker {
    #[serde(rename = "dcuforge")]
    pub version: String,
    /// Of its programs and headers that take part in a compile.
    #[serde(
        rename = "dcuforge_digest",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    pub digest: Option<String>,
    /// What another version wrote of itself. It is kept, and has no effect.
    #[serde(flatten)]
    pub other_keys: OtherKeys,
}

type OtherKeys = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LockedLayer {
    /// What `--lanes` said.
    pub lanes: Option<u32>,
    /// As in `Maker`.
    #[serde(flatten)]
    pub other_keys: OtherKeys,
}

#[derive(Serialize, Deserialize)]
pub struct LockedArchive {
    pub name: String,
    pub version: String,
    /// Toolchain and targets, as in a wheel's version.
    pub local_version: String,
}

impl LockedArchive {
    pub fn full_version(&self) -> String {
        format!("{}+{}", self.version, self.local_version)
    }
}

/// The artifact of another recipe, which has a lock of its own.
#[derive(Serialize, Deserialize)]
pub struct LockedNeed {
    pub name: String,
    pub file: String,
    pub sha256: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LockedSource {
    /// None for a source on the builder's own machine.
    pub origin: Option<Origin>,
    pub archive_sha256: Option<String>,
    /// Of the files' names, contents and executable bits, once patched.
    pub tree_sha256: String,
    pub subdirectory: Option<String>,
    /// What git would tell a setup.py that takes its version from it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub histories: Histories,
    /// Those that another machine can fetch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<ExtraSource>,
}

#[derive(Serialize, Deserialize)]
pub struct LockedRecipe {
    /// For people and for `test`: a rebuild uses the fields beside it.
    pub text: Option<String>,
    pub steps: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    pub scripts: Vec<Script>,
    pub gpu_code: bool,
}

#[derive(Serialize, Deserialize)]
pub struct LockedPackages {
    pub os: Vec<String>,
    /// Pinned.
    pub python: Vec<String>,
    /// The names of all that was installed, the fixes' packages too.
    pub files: BTreeSet<String>,
}

impl Lock {
    pub const FORMAT: u32 = 1;
    pub const FILE_NAME: &str = "dcuforge-lock.json";

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let damaged = |error| {
            Error::usage(format!("its lock is damaged: {error}")).hint("get the file again.")
        };
        let value: serde_json::Value = serde_json::from_slice(bytes).map_err(damaged)?;
        if let Some(format) = value["format"].as_u64()
            && format > Self::FORMAT.into()
        {
            let message = format!("its lock has format {format}");
            return Err(Error::usage(message).hint("use a newer dcuforge."));
        }
        serde_json::from_value(value).map_err(damaged)
    }

    /// As an artifact holds it: indented, with its keys in the order of their names.
    pub fn to_json(&self) -> std::io::Result<String> {
        Ok(format!("{:#}\n", serde_json::to_value(self)?))
    }

    /// Puts the values that the user gives back in the places from which they were kept out.
    pub fn reveal(&mut self, given: &Variables) -> Result<()> {
        let mut hidden = given.exposed().clone();
        let missing = self.missing_secrets();
        hidden.retain(|name, _| missing.contains(name));
        if self.maker.version.starts_with("0.1.")
            && let [name] = Vec::from_iter(hidden.keys())[..]
        {
            self.name_marks(name);
        }
        let secrets = Secrets::given(&hidden.clone().into());
        self.recipe = secrets.reveal(&self.recipe)?;
        self.patches = secrets.reveal(&self.patches)?;
        self.fixes = secrets.reveal(&self.fixes)?;
        self.env_scripts = secrets.reveal(&self.env_scripts)?;
        self.packages.os = secrets.reveal(&self.packages.os)?;
        self.env = secrets.reveal(&self.env)?;
        self.env.extend(hidden);
        Ok(())
    }

    /// The marks in a lock of 0.1 do not say which secret they stand for.
    fn name_marks(&mut self, name: &str) {
        let LockedRecipe {
            text,
            steps,
            args,
            scripts,
            ..
        } = &mut self.recipe;
        let words = scripts.iter_mut().chain(&mut self.env_scripts).flatten();
        let commands = words.chain(text).chain(steps).chain(args);
        for text in commands.chain(self.env.values_mut()) {
            *text = text.replace(HIDDEN, &format!("{HIDDEN}{name}{HIDDEN}"));
        }
    }

    /// What `--lanes` said. Without CUDA source, the width that was chosen has the same effect.
    pub fn asked_lanes(&self) -> Option<u32> {
        self.cuda_layer
            .as_ref()
            .map_or(self.lanes, |layer| layer.lanes)
    }

    /// The names of the values that were kept out.
    pub fn missing_secrets(&self) -> BTreeSet<String> {
        let LockedRecipe {
            steps,
            args,
            scripts,
            ..
        } = &self.recipe;
        let commands = (
            steps,
            args,
            scripts,
            &self.patches,
            &self.fixes,
            &self.env_scripts,
            &self.packages.os,
        );
        let mut missing = Secrets::missing_from(&commands, &self.env.clone().into());
        for (name, value) in &self.env {
            if value == HIDDEN {
                missing.insert(name.clone());
            }
        }
        missing
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostCompiler {
    #[default]
    Toolchain,
    Clang,
}

impl HostCompiler {
    fn is_default(&self) -> bool {
        *self == Self::Toolchain
    }
}

/// A rebuild writes the lock again, and must give its very bytes.
#[test]
fn released_locks_keep_their_bytes() {
    let of_archive = include_str!("../../../tests/released/format-1/lock.json");
    for text in [
        of_archive,
        include_str!("../../../tests/released/format-1/wheel-lock.json"),
    ] {
        assert_eq!(
            Lock::parse(text.as_bytes()).unwrap().to_json().unwrap(),
            text
        );
    }
}
