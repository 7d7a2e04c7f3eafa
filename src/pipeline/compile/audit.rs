//! Whether an attempt that ended well left the GPU code that is expected.

use super::compiler::cudas_launch_bound;
use super::output::{self, Output};
use super::{scan::switches, unloadable};
use crate::artifact::{self, Inspection};
use crate::attempts::Audit;
use crate::error::{Cause, Error, Result};
use crate::model::{Check, Fingerprint, Fix, Recipe, Shortfall, ShortfallKind, Target, Warning};
use crate::pipeline::options::Options;
use crate::pipeline::prepare::{Prepared, is_plain_extension, project_folder};
use crate::progress::Progress;
use crate::toolchain::Facts;
use std::collections::BTreeSet;

pub struct Audited {
    pub output: Output,
    pub inspection: Inspection,
    /// None if no GPU code is expected.
    pub check: Option<Check>,
}

pub fn audit(
    recipe: &Recipe,
    options: &Options,
    prepared: &Prepared,
    has_compiled: bool,
    progress: &dyn Progress,
) -> Result<Audit<Audited>> {
    let _stage = tracing::info_span!("audit").entered();
    let (output, inspection) = output::collect(recipe, &prepared.workspace, progress)?;
    let targets = &options.targets;
    let has_gpu_code = inspection
        .libraries
        .iter()
        .any(|library| !library.code_objects.is_empty());
    // A recipe's own steps may name their targets.
    let needs_targets = !options.unused_targets.is_empty() || recipe.text.is_none();
    if has_gpu_code && recipe.ignores_targets && needs_targets {
        let name = &recipe.name;
        return Err(
            Error::usage(format!("{name} has GPU code, and no card was named"))
                .because(Cause::UnexpectedGpuCode)
                .hint("name one with --gpu or --arch."),
        );
    }
    let may_be_mended = has_compiled && !recipe.is_archive();
    if may_be_mended && let Some(shortfall) = unloadable::find(&inspection, prepared)? {
        return Ok(Audit::Short(vec![shortfall]));
    }
    let can_be_checked = has_gpu_code && !targets.is_empty();
    if !recipe.expects_gpu_code && !can_be_checked {
        return Ok(Audit::Sound(Audited {
            output,
            inspection,
            check: None,
        }));
    }
    let first_target = targets.first().map_or("", |target| &target.id);
    let shortfall = match artifact::gpu_code(&inspection, targets) {
        Ok(_) if !has_compiled && is_plain_extension(recipe) => Shortfall::new(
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
        shortfalls.extend(switches(
            &project_folder(recipe, &prepared.tree),
            first_target,
        ));
    }
    Ok(Audit::Short(shortfalls))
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

/// A Z100 is reported to need pauses between instructions that AMD's own gfx906 does not.
pub fn foreign_compiler(targets: &[Target], toolchain: &Fingerprint) -> Option<Warning> {
    let mut targets = targets.iter();
    let card = targets.find(|target| target.vendor.as_deref() == Some("hygon"))?;
    (toolchain.vendor != "dtk").then(|| Warning {
        kind: "foreign-compiler".into(),
        message: format!(
            "The code for {card} was not compiled by DTK. A Z100 is reported to compute wrong \
             exponentials and roots with such code. `dcuforge doctor --self-test` tries your card."
        ),
        places: vec![],
    })
}
