//! Asks a toolchain, or the host, what a finished file would find there.

use super::{Choice, Python, Workspace, choose, ensure_image};
use crate::error::Result;
use crate::progress::Progress;
use crate::sandbox::Needs;
use crate::system::process;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;

pub fn describe<T: DeserializeOwned + Default>(
    choice: &Choice,
    libraries: BTreeSet<&str>,
    progress: &dyn Progress,
) -> Result<T> {
    let (engine, toolchain) = choose(choice)?;
    let image = ensure_image(&*engine, &toolchain, &[], false, progress)?;
    let sandbox = engine.start(&Needs {
        image: image.as_deref(),
        ..Needs::default()
    })?;
    match Workspace::open(sandbox, &toolchain, &[], Python::WithTorch) {
        Ok(workspace) => {
            let command = workspace.program("describe_platform.py").args(libraries);
            workspace.ask(&command, "describe the toolchain")
        }
        Err(error) if image.is_some() => Err(error),
        // A host with no torch still has a glibc.
        Err(_) => Ok(ask_host_python().unwrap_or_default()),
    }
}

fn ask_host_python<T: DeserializeOwned>() -> Option<T> {
    let program = include_str!("../../python/describe_platform.py");
    let json = process::ask("python3", &["-I", "-c", program])?;
    serde_json::from_str(&json).ok()
}
