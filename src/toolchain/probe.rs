//! What a toolchain really holds: an image's tag may misstate it.

use super::{Python, Workspace};
use crate::error::{Error, Result};
use crate::gpu;
use crate::model::{Fingerprint, Target};
use crate::progress::Progress;
use crate::system::scratch::{cached_json, save_json};
use crate::system::{cache::Part, digest};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// What python/probe.py prints.
#[derive(Serialize, Deserialize)]
pub struct Facts {
    pub fingerprint: Fingerprint,
    pub takes_cuid: bool,
    /// Whether hipcc takes arguments to be set, and has a switch for that.
    pub has_noundef: bool,
    /// What hipcc cannot do of all that the CUDA layer's stages ask of it.
    pub lacking_stage: Option<String>,
    /// The program behind hipcc.
    pub clang: Option<String>,
    /// The folder of its bitcode, which it may not find without hipcc.
    pub device_libraries: Option<String>,
    /// The most threads that a kernel takes unless it says otherwise.
    pub launch_bound: Option<u64>,
    /// Whether the compilers take __DATE__ and __TIME__ from SOURCE_DATE_EPOCH.
    pub fixes_time: bool,
    /// g++'s folders of the C++ standard library.
    pub standard_headers: Vec<String>,
    /// What hipcc said against each target that it refused.
    refusals: BTreeMap<String, String>,
}

/// Refuses a toolchain that cannot compile one of the targets.
pub fn probe(
    workspace: &Workspace,
    name: &str,
    toolchain_key: &str,
    targets: &[Target],
    progress: &dyn Progress,
) -> Result<Facts> {
    let facts_for = |ids: BTreeSet<String>| -> Result<Facts> {
        let key = digest::key(&(
            toolchain_key,
            workspace.survey.env.get("LD_LIBRARY_PATH"),
            &workspace.survey.stamp,
            &ids,
            include_str!("../../python/probe.py"),
        ));
        let path = Part::Probes.folder().join(key);
        if let Some(facts) = cached_json(&path) {
            return Ok(facts);
        }
        progress.stage(&format!("probing {name}"));
        let command = workspace
            .program("probe.py")
            .args([workspace.hip_root(targets)?])
            .args(&ids);
        let facts: Facts =
            workspace.ask(&command, &format!("import torch and run hipcc in {name}"))?;
        // What failed may be mended by a script or a variable, and is asked again.
        let refuses_all = !facts.refusals.is_empty() && facts.refusals.len() >= ids.len();
        if facts.fingerprint.hip.is_some() && !refuses_all {
            save_json(&path, &facts)?;
        }
        Ok(facts)
    };
    let facts = facts_for(targets.iter().map(|target| target.id.clone()).collect())?;
    if facts.fingerprint.hip.is_none() && workspace.python == Python::WithTorch {
        let torch = &facts.fingerprint.torch;
        let message = format!("the torch {torch} in {name} is not a DTK or ROCm build");
        let hint = "use the vendor's torch: one from `pip install torch` is for CUDA. Do not \
                    source `fastpt -C`.";
        return Err(Error::usage(message).hint(hint));
    }
    let is_refused = |target: &&Target| facts.refusals.contains_key(&target.id);
    let Some(refused) = targets.iter().find(is_refused) else {
        return Ok(facts);
    };
    let mut known: BTreeSet<_> = gpu::cards()?
        .into_iter()
        .map(|cards| cards.target)
        .collect();
    let refusals = facts_for(known.clone())?.refusals;
    known.retain(|id| !refusals.contains_key(id));
    if known.is_empty() {
        let said = &facts.refusals[&refused.id];
        let message = format!("the hipcc in {name} compiles nothing\n{said}");
        let hint =
            "`dcuforge diagnose -` explains such lines. A script for --env-script may be missing.";
        return Err(Error::environment(message).hint(hint));
    }
    Err(unsupported(name, refused, &Vec::from_iter(known)))
}

pub(super) fn unsupported(toolchain: &str, target: &Target, accepted: &[String]) -> Error {
    let message = format!(
        "the toolchain {toolchain} cannot compile for {target}: its LLVM lacks that processor"
    );
    let hint = format!(
        "check its spelling. Hygon's own targets need a DTK that knows them; `dcuforge list \
         toolchains` shows some. This one takes {}.",
        accepted.join(" ")
    );
    Error::usage(message).hint(hint)
}
