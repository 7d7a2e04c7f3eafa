//! The sandbox's root, which holds the plan, the tree and all else that dcuforge works with.

use anyhow::{Context, Result};
use protocol::Plan;
use std::sync::OnceLock;
use std::time::SystemTime;

static ROOT: OnceLock<String> = OnceLock::new();

/// Finds the root from the absolute path by which the launcher was started.
pub fn locate(program: &str) -> Result<()> {
    let root = program
        .strip_suffix(protocol::LAUNCHER)
        .and_then(|root| root.strip_suffix('/'))
        .with_context(|| format!("{program} does not lie in a sandbox of dcuforge's"))?;
    ROOT.get_or_init(|| root.into());
    Ok(())
}

pub fn root() -> &'static str {
    ROOT.get().expect("main locates it first")
}

pub fn path(name: &str) -> String {
    format!("{}/{name}", root())
}

pub fn read_plan() -> Result<Plan> {
    Ok(serde_json::from_slice(&fs_err::read(path("plan.json"))?)?)
}

/// The copy of the source that the steps build in.
pub fn tree() -> String {
    path("tree")
}

/// The source as it was before the steps and the fixes.
pub fn pristine_source() -> String {
    path("source")
}

pub fn shims() -> String {
    path("shims")
}

/// The objects between the compiles and the link of one call.
pub fn objects() -> String {
    path("objects")
}

/// This sandbox's headers to precompile, its links into the cache, and its locks.
pub fn precompiled(name: &str) -> String {
    path(&format!("precompiled/{name}"))
}

/// A file of runtime/ or python/.
pub fn runtime(name: &str) -> String {
    path(&format!("runtime/{name}"))
}

/// The time that dcuforge gives each file that it uploads: the source's, and this program.
pub fn upload_time() -> Result<SystemTime> {
    Ok(fs_err::metadata(path(protocol::LAUNCHER))?.modified()?)
}
