//! Whether an attempt that ended well left the GPU code that is expected.

use super::compiling::cudas_launch_bound;
use super::job::{Job, Prepared};
use super::kind::Output;
use super::{Options, scan, unloadable};
use crate::artifact::{self, Inspection};
use crate::attempts::Audit;
use crate::error::{Cause, Error, Result};
use crate::model::{Check, Fix, Shortfall, ShortfallKind, Warning};
use crate::toolchain::Facts;
use std::collections::BTreeSet;

pub struct Audited {
    pub output: Output,
    pub inspection: Inspection,
    /// None if no GPU code is expected.
    pub check: Option<Check>,
}

impl Job<'_> {
    pub(super) fn audit(&self, prepared: &Prepared, has_compiled: bool) -> Result<Audit<Audited>> {
        let _stage = tracing::info_span!("audit").entered();
        let (output, inspection) =
            self.recipe
                .artifact
                .collect(&prepared.workspace, self.folder(), &self.log)?;
        let Options {
            targets,
            unused_targets,
            ..
        } = self.builder.options;
        let has_gpu_code = inspection
            .libraries
            .iter()
            .any(|library| !library.code_objects.is_empty());
        // A recipe's own steps may name their targets.
        if has_gpu_code
            && self.recipe.ignores_targets
            && (!unused_targets.is_empty() || self.recipe.text.is_none())
        {
            return Err(Error::usage(format!(
                "{} has GPU code, and no card was named",
                self.recipe.name
            ))
            .because(Cause::UnforeseenGpuCode)
            .hint("name one with --gpu or --arch."));
        }
        let may_be_mended = has_compiled && !self.recipe.is_archive();
        if may_be_mended && let Some(shortfall) = unloadable::find(&inspection, prepared)? {
            return Ok(Audit::Short(vec![shortfall]));
        }
        let can_be_checked = has_gpu_code && !targets.is_empty();
        if !self.recipe.expects_gpu_code && !can_be_checked {
            return Ok(Audit::Sound(Audited {
                output,
                inspection,
                check: None,
            }));
        }
        let first_target = targets.first().map_or("", |target| &target.id);
        let shortfall = match artifact::gpu_code(&inspection, targets) {
            Ok(_) if !has_compiled && self.is_ordinary() => Shortfall::new(
                ShortfallKind::Prebuilt,
                first_target,
                "was compiled: setup.py packed a prebuilt library",
            ),
            Ok(check) => {
                return Ok(Audit::Sound(Audited {
                    output,
                    inspection,
                    check: Some(check),
                }));
            }
            Err(shortfall) => shortfall,
        };
        let mut shortfalls = vec![shortfall];
        if !has_compiled || !has_gpu_code {
            shortfalls.extend(scan::switches(
                &self.folder_in(&prepared.tree),
                first_target,
            ));
        }
        Ok(Audit::Short(shortfalls))
    }
}

/// What is doubtful in the libraries, and no reason to withhold them.
pub fn warnings(inspection: &mut Inspection, facts: &Facts, fixes: &BTreeSet<Fix>) -> Vec<Warning> {
    let default_bound = facts
        .launch_bound
        .filter(|_| !fixes.contains(&cudas_launch_bound()));
    inspection.judge_launch_bounds(default_bound.unwrap_or(u64::MAX));
    let problems = inspection
        .problems
        .iter()
        .filter(|problem| problem.path.is_some());
    problems
        .map(|it| Warning {
            kind: it.kind.into(),
            message: it.to_string(),
            places: vec![],
        })
        .collect()
}
