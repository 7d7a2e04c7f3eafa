//! How to build: what the flags, the config file or a lock say, apart from what is built.

use super::claims::SharedClaims;
use crate::emulation::Emulation;
use crate::error::{Error, Result};
use crate::model::{HostCompiler, LockedLayer, Maker, Route, Script, Target, Variables};
use crate::system::digest;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// Is told of the files of a checkout before they are written, moved or replaced.
pub trait Recorder: Send + Sync {
    fn will_change(&self, files: Vec<PathBuf>) -> Result<()>;
}

/// What a rebuild takes from its lock, besides the recipe.
#[derive(Clone, Serialize, Deserialize)]
pub struct Locked {
    /// The dcuforge that wrote the lock, which the new lock names too.
    pub maker: Maker,
    pub cuda_layer: Option<LockedLayer>,
    /// The pins of the recipe's own Python packages.
    pub python_pins: Vec<String>,
    /// The files of all the packages that were installed.
    pub package_files: BTreeSet<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Options {
    pub targets: Vec<Target>,
    /// Those that were asked for, if the recipe is built for none.
    #[serde(default)]
    pub unused_targets: Vec<Target>,
    pub env_scripts: Vec<Script>,
    pub env: Variables,
    pub out: PathBuf,
    /// The folder of all results, if this build is one of many that may run at once.
    pub wheelhouse: Option<PathBuf>,
    /// Set in a cluster's job.
    pub shared_claims: Option<SharedClaims>,
    /// Where the user's artifacts are, if `out` is only a scratch folder.
    #[serde(default)]
    pub results_folder: Option<PathBuf>,
    pub work_dir: Option<PathBuf>,
    pub jobs: Option<u32>,
    pub memory: Option<u64>,
    pub timeout: Option<Duration>,
    /// What `--route` said.
    pub route: Option<Route>,
    /// Set for the second try of a build whose branch for ROCm gave no GPU code. It is no part of
    /// the key, so that the next build finds the result at once.
    #[serde(skip)]
    pub has_left_hip_route: bool,
    pub lanes: Option<u32>,
    pub max_attempts: u32,
    pub repair: bool,
    pub card_test: bool,
    /// Set if what would run on a card is to run on an emulated one.
    pub emulation: Option<Emulation>,
    pub offline: bool,
    pub plain: bool,
    pub inplace: bool,
    /// Set where the copies into a checkout must be undone if a later step fails.
    #[serde(skip)]
    pub recorder: Option<Arc<dyn Recorder>>,
    pub emits_assembly: bool,
    /// The limit of objects, precompiled headers and results. None turns those caches off.
    pub cache_bytes: Option<u64>,
    pub host_compiler: HostCompiler,
    /// Set in a rebuild.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub locked: Option<Locked>,
}

pub const MAX_ATTEMPTS: u32 = 10;

impl Options {
    /// For a build that another command makes on its way.
    pub fn repairing(&self, out: &Path) -> Self {
        Self {
            out: out.into(),
            repair: true,
            max_attempts: MAX_ATTEMPTS,
            ..self.clone()
        }
    }

    /// A digest of those that bear on the result.
    pub fn key(&self) -> String {
        let targets: Vec<_> = self.targets.iter().map(|target| &target.id).collect();
        let targets = (targets, self.unused_targets.is_empty());
        let place = (&self.env_scripts, &self.work_dir, &self.env);
        digest::key(&(
            targets,
            place,
            self.route,
            self.lanes,
            self.repair,
            self.host_compiler,
            self.emits_assembly,
            &self.locked,
        ))
    }
}

pub fn must_be_folder(out: &Path) -> Result<()> {
    if out.exists() && !out.is_dir() {
        return Err(Error::usage(format!("{} is not a folder", out.display()))
            .hint("name another with --out."));
    }
    Ok(())
}
