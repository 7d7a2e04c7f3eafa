//! The second stage: sets the compiler up for a prepared source, and runs the attempt loop.

mod audit;
mod compiler;
mod fix_cache;
mod lanes;
mod output;
mod route;
mod scan;
mod shared_headers;
mod unloadable;

pub use audit::{foreign_compiler, warnings};
pub use compiler::{initial_fixes, install_compiler, scan_source, settings};
pub use fix_cache::{CachedFixes, FixCache, FixInputs, environment_key};
pub use lanes::Lanes;
pub use route::choose_route;
pub use scan::scan;
pub use shared_headers::with_shared_headers;

use super::options::Options;
use super::prepare::{Downloader, Environment, Packages, Prepared, Sandboxes};
use super::setup_log::SetupLog;
use crate::artifact::Inspection;
use crate::attempts::{Compile, Loop, Setting};
use crate::compile::{Call, Compiler};
use crate::error::{Class, Error, Result};
use crate::model::{Finding, Fix, NEEDS_PORT, Report, Route, Shim};
use crate::repair::Repairs;
use crate::rules::Rules;
use crate::system::scratch::Scratch;
use crate::toolchain::Workspace;
use fix_cache::FailedBuild;
use output::Output;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// What the steps left, and what went into it.
pub struct Compiled {
    pub output: Output,
    /// Holds the folder `listings`, under `--emit asm`.
    pub listings: Option<Scratch>,
    pub inspection: Inspection,
    /// To be saved once the checks have passed. None under `--no-repair`.
    pub to_cache: Option<(FixCache, CachedFixes)>,
    /// All that were in force, the recipe's own too.
    pub fixes: BTreeSet<Fix>,
    pub shims: BTreeMap<String, Shim>,
    pub route: Route,
    pub lanes: Option<u32>,
    /// Whether the CUDA layer took part in a compile.
    pub has_cuda_source: bool,
    pub recipe_packages: Vec<String>,
    pub fix_packages: Vec<String>,
}

/// A recipe's steps, as the loop runs them.
struct Steps<'a> {
    downloader: Downloader<'a>,
    workspace: &'a Workspace,
    compiler: &'a Compiler<'a>,
    installed: RefCell<BTreeMap<Fix, Packages>>,
}

impl Compile for Steps<'_> {
    fn provide(&self, fixes: &BTreeSet<Fix>) -> Result<()> {
        let mut installed = self.installed.borrow_mut();
        for fix in fixes {
            if let Fix::PythonPackage(requirement) = fix
                && !installed.contains_key(fix)
            {
                let packages = self
                    .downloader
                    .install_for_fix(self.workspace, requirement)?;
                installed.insert(fix.clone(), packages);
            }
        }
        Ok(())
    }

    fn attempt(
        &self,
        fixes: &BTreeSet<Fix>,
        each_line: &mut dyn FnMut(&str) -> Result<()>,
    ) -> Result<i32> {
        self.compiler.attempt(fixes, each_line)
    }

    fn flaw_of(&self, fix: &Fix) -> Result<Option<String>> {
        self.compiler.flaw_of(fix)
    }

    fn calls(&self) -> Result<Vec<Call>> {
        self.compiler.calls()
    }

    fn trial(&self, call: &Call, fixes: &BTreeSet<Fix>) -> Result<Call> {
        self.compiler.trial(call, fixes)
    }

    fn as_users(&self, findings: &mut [&mut Finding]) {
        self.compiler.as_users(findings);
    }
}

fn with_other_route(error: Error) -> Error {
    let advice = "`--route cuda` builds the project's CUDA code in place of its branch for ROCm.";
    let hint = match &error.hint {
        Some(first) => format!("{first} {advice}"),
        None => advice.into(),
    };
    error.hint(hint)
}

pub fn compile(
    sandboxes: &Sandboxes,
    environment: &Environment,
    rules: &Rules,
    options: &Options,
    prepared: &Prepared,
    log: &SetupLog,
    report: &mut Report,
) -> Result<Compiled> {
    let _stage = tracing::info_span!("compile").entered();
    let recipe = environment.recipe;
    let Prepared {
        workspace, facts, ..
    } = prepared;
    let choice = choose_route(recipe, &prepared.tree, options);
    let route = choice.route.name;
    report.route = recipe.expects_gpu_code.then_some(choice.route);
    let (lanes, mut warnings) = scan_source(recipe, prepared, rules, options)?;
    if recipe.ignores_targets {
        // A library for the CPU may have a CUDA back end, which is not built.
        warnings.retain(|warning| warning.kind != NEEDS_PORT);
    }
    report.warnings.extend(warnings);
    let settings = || settings(sandboxes, environment, rules, options, facts);
    let compiler = install_compiler(settings(), environment, prepared, route, &lanes)?;

    let fix_cache = FixCache::of_package(sandboxes, environment, options, workspace);
    let inputs = if options.repair {
        Some(FixInputs::of_build(
            sandboxes,
            environment,
            rules,
            options,
            prepared,
        )?)
    } else {
        None
    };
    let (cached, unverified) = inputs
        .as_ref()
        .map(|it| fix_cache.recall(it))
        .unwrap_or_default();
    let repairs = Repairs::recalling(rules, initial_fixes(recipe, options, facts), cached);
    let steps = Steps {
        downloader: Downloader::new(sandboxes, options, log),
        workspace,
        compiler: &compiler,
        installed: RefCell::default(),
    };
    let setting = Setting {
        compile: &steps,
        rules,
        logs: &log.logs,
        observer: log.observer,
        repairs: options.repair,
        max_attempts: options.max_attempts,
    };
    let mut attempts = Loop::new(setting, repairs, unverified);
    let audit = |has_compiled| audit::audit(recipe, options, prepared, has_compiled, log);
    let outcome = with_shared_headers(sandboxes, recipe, workspace, settings, || {
        attempts.run(audit)
    });

    report.warnings.extend(compiler.unhooked());
    let entry = inputs.map(|inputs| CachedFixes::of(&attempts, inputs));
    report.has_compiled_for_gpu = attempts.calls.iter().any(|call| call.is_hip);
    let fixes = attempts.repairs.in_force();
    report.attempts = attempts.attempts;
    report.objects = attempts.objects;
    report.checks.extend(attempts.failed_audit);
    if outcome.is_err() {
        fix_cache.save_failure(&FailedBuild {
            fixes: attempts.repairs.kept,
            has_failed_call: attempts.has_failed_call,
        });
    }
    let audited = outcome.map_err(|error| {
        if !choice.is_by_branch || error.class != Class::Failed {
            return error;
        }
        report.may_leave_hip_route = !report.has_compiled_for_gpu;
        with_other_route(error)
    })?;
    report.checks.extend(audited.check);

    let mut fix_packages = Vec::new();
    for (fix, packages) in steps.installed.take() {
        if fixes.contains(&fix) {
            fix_packages.extend(packages.files()?);
            report.resolutions.push(packages.resolution);
        }
    }
    report
        .resolutions
        .push(prepared.packages.resolution.clone());

    let mut shims = BTreeMap::new();
    for (name, shim) in compiler.shims_of(&fixes) {
        shims.insert(name.clone(), shim.clone());
    }
    report.fixes = fixes.iter().map(ToString::to_string).collect();
    let has_warp_shim = shims.values().any(|shim| shim.takes_lanes);
    let account = lanes.account(has_warp_shim, &attempts.calls)?;
    report.lanes = account.lanes;
    report.ptx = account.ptx;
    report.warnings.extend(account.warnings);

    let mut listings = None;
    if options.emits_assembly {
        let scratch = listings.insert(Scratch::new()?);
        compiler.write_listings(scratch.path(), log)?;
    }
    Ok(Compiled {
        output: audited.output,
        listings,
        inspection: audited.inspection,
        to_cache: entry.map(|entry| (fix_cache, entry)),
        fixes,
        shims,
        route,
        lanes: report.lanes.as_ref().map(|lanes| lanes.width),
        has_cuda_source: !attempts.ported.is_empty(),
        recipe_packages: prepared.packages.files()?,
        fix_packages,
    })
}
