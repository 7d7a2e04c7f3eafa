//! Which packages are kept, how pip is held to them, and why a trial that would touch one is
//! refused.

use crate::error::{Error, Result};
use crate::recipe::is_vendors;
use pep440_rs::Version;
use serde::Deserialize;
use std::path::PathBuf;

/// Whether the vendor or dcuforge has built that version, or someone for ROCm.
pub fn is_for_card(version: &str) -> bool {
    is_vendors(version)
        || version
            .split_once('+')
            .is_some_and(|(_, it)| it.contains("rocm") || it.contains("gfx"))
}

/// Some of the vendor's versions do, and can be compared only as text.
pub fn breaks_pep_440(version: &str) -> bool {
    version.parse::<Version>().is_err()
}

pub fn pin(name: &str, version: &str) -> String {
    format!(
        "{name}{}{version}",
        if breaks_pep_440(version) { "===" } else { "==" }
    )
}

/// `==2.1.0` would admit `2.1.0+cu118` too.
pub fn exact_pin(name: &str, version: &str) -> String {
    match version.parse::<Version>() {
        Ok(version) if !version.is_local() => format!("{name}==={version}"),
        _ => pin(name, version),
    }
}

/// What python/install/trial.py has found against a kept package.
#[derive(Deserialize)]
pub struct Conflict {
    kept: String,
    harm: Harm,
    path: PathBuf,
    /// The package that would do it, if that can be told.
    by: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Harm {
    Replace,
    Overwrite,
    Remove,
    Shadow,
    Intrude,
}

impl Conflict {
    fn described(&self) -> String {
        let kept = &self.kept;
        let path = self.path.display();
        let by = self.by.as_deref().unwrap_or("a package");
        match self.harm {
            Harm::Replace => format!("pip would install another build of {kept}"),
            Harm::Overwrite => format!("{by} would overwrite {path}, a file of {kept}"),
            Harm::Remove => format!("replacing {by} would remove {path}, a file of {kept}"),
            Harm::Shadow => format!("{by} would shadow {kept} with {path}"),
            Harm::Intrude => format!("{by} would write {path} into the folder of {kept}"),
        }
    }
}

pub fn must_be_none(conflicts: &[Conflict]) -> Result<()> {
    if conflicts.is_empty() {
        return Ok(());
    }
    let reasons: String = conflicts
        .iter()
        .map(|it| format!("\n  {}", it.described()))
        .collect();
    Err(Error::failed(format!(
        "this would change a package that must be kept, so nothing was installed{reasons}"
    ))
    .hint(
        "leave out the requirement that brings it, or install the wheel that asks for it with \
         --no-deps. To give up the kept package, `pip uninstall` it first.",
    ))
}
