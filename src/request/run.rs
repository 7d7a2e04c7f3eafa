//! The plan of `dcuforge run`: one program, which is to be built or has been.

use super::Request;
use crate::artifact::{self, ARCHIVE_ENDING};
use crate::emulation::{self, Emulation};
use crate::error::{Error, Result};
use crate::model::{Lock, Target};
use crate::runner::Plan;
use std::path::{Path, PathBuf};

pub struct Run {
    pub plan: Plan,
    /// The archive that was named, if it is one that dcuforge built.
    pub archive: Option<PathBuf>,
}

pub(super) fn is_wheel(what: &str) -> bool {
    what.to_lowercase().ends_with(".whl")
}

/// None for all but an archive that dcuforge built. A source can have the same ending.
pub(super) fn lock_of_archive(what: &str) -> Result<Option<Lock>> {
    if !what.to_lowercase().ends_with(ARCHIVE_ENDING) || !Path::new(what).is_file() {
        return Ok(None);
    }
    artifact::inspect(what.as_ref()).map_or(Ok(None), |inspection| inspection.lock())
}

impl Request<'_> {
    /// An emulated card is there whatever the host has.
    pub fn emulate(&mut self, emulation: Option<Emulation>) -> Result<()> {
        if emulation.is_some()
            && self.options.targets.is_empty()
            && self.sources.matrix()?.is_none()
        {
            self.options
                .targets
                .push(Target::of_arch(emulation::TARGET)?);
        }
        self.options.emulation = emulation;
        Ok(())
    }

    pub fn resolve_run(&self) -> Result<Run> {
        let is_emulated = self.options.emulation.is_some();
        if let [what] = &self.sources.what[..]
            && let Some(lock) = lock_of_archive(what)?
        {
            return Ok(Run {
                plan: self.plan_of_built(what.as_ref(), &lock)?,
                archive: Some(what.into()),
            });
        }
        if let Some(wheel) = self.sources.what.iter().find(|what| is_wheel(what)) {
            return Err(no_program(wheel));
        }
        let mut plan = self.resolve_without_matrix()?;
        let mut named: Vec<_> = plan
            .recipes
            .iter_mut()
            .filter(|recipe| !recipe.is_only_needed)
            .collect();
        match &mut named[..] {
            [recipe] if recipe.is_archive() => recipe
                .fixes
                .extend(is_emulated.then(emulation::line_tables)),
            [recipe] => return Err(no_program(&recipe.name)),
            several => {
                let names: Vec<_> = several.iter().map(|recipe| recipe.name.as_str()).collect();
                return Err(Error::usage(format!(
                    "a run has one program, and these are several: {}",
                    names.join(", ")
                ))
                .hint("name one. The program's arguments go after `--`."));
            }
        }
        Ok(Run {
            plan,
            archive: None,
        })
    }
}

fn no_program(name: &str) -> Error {
    Error::usage(format!("{name} is a Python package, not a program")).hint(
        "`dcuforge test` runs a wheel's tests, and `dcuforge run --with` installs it for a \
         command.",
    )
}
