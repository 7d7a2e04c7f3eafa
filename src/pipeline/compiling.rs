//! Sets the compiler up for a prepared source, and runs the attempt loop.

use super::job::{Job, Prepared};
use super::kind::Output;
use super::lanes::Lanes;
use super::memory::{Memory, Remembered, Stopped};
use super::{Builder, packages, scan};
use crate::artifact::{CUDA_LAUNCH_BOUND, Inspection};
use crate::attempts::{Compile, Loop, Setting};
use crate::compile::{Call, Compiler, Settings};
use crate::error::Result;
use crate::model::{self, Finding, Fix, FlagChange, Histories, NEEDS_PORT, Report, Shim, Warning};
use crate::recipe::has_kernels;
use crate::repair::lanes::Evidence;
use crate::repair::{Applied, Repairs};
use crate::source::Ages;
use crate::system::scratch::Scratch;
use crate::toolchain::{Facts, Workspace};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

/// What the steps left, and what went into it.
pub struct Compiled {
    pub output: Output,
    /// Holds the folder `listings`, under `--emit asm`.
    pub listings: Option<Scratch>,
    pub inspection: Inspection,
    /// None if the build is to remember nothing.
    pub remembered: Option<Remembered>,
    /// All that were in force, the recipe's own too.
    pub fixes: BTreeSet<Fix>,
    pub shims: BTreeMap<String, Shim>,
    pub lanes: Option<u32>,
    /// Whether the CUDA layer took part in a compile.
    pub has_cuda_source: bool,
    pub recipe_packages: Vec<String>,
    pub fix_packages: Vec<String>,
}

/// No compile fails without it: a launch does, or computes wrong numbers.
pub fn cudas_launch_bound() -> Fix {
    Fix::Flags(FlagChange {
        name: Some(format!("allow {CUDA_LAUNCH_BOUND} threads in a block")),
        compiler: model::Compiler::Hip,
        add: vec![format!("--gpu-max-threads-per-block={CUDA_LAUNCH_BOUND}")],
        first: true,
        ..FlagChange::default()
    })
}

/// A recipe's steps, as the loop runs them.
struct Steps<'a> {
    job: &'a Job<'a>,
    workspace: &'a Workspace,
    compiler: &'a Compiler<'a>,
    installed: RefCell<BTreeMap<Fix, packages::Packages>>,
}

impl Compile for Steps<'_> {
    fn provide(&self, fixes: &BTreeSet<Fix>) -> Result<()> {
        let mut installed = self.installed.borrow_mut();
        for fix in fixes {
            if let Fix::PythonPackage(requirement) = fix
                && !installed.contains_key(fix)
            {
                installed.insert(
                    fix.clone(),
                    packages::install_for_fix(self.job, self.workspace, requirement)?,
                );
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

impl Job<'_> {
    pub fn scan(&self, prepared: &Prepared) -> Result<(Lanes, Vec<Warning>)> {
        let options = self.builder.options;
        let (root, own) = (prepared.tree.root(), self.folder_in(&prepared.tree));
        // The other extensions of a project are not this one's concern.
        let folder = if has_kernels(&own) { &own } else { root };
        let scanned = scan::scan(
            root,
            folder,
            &self.recipe.steps.join("\n"),
            prepared.facts.fixes_time,
            self.builder.rules,
        );
        Ok((Lanes::new(scanned.lanes, options)?, scanned.warnings))
    }

    /// For compiles with no source and no steps of ours.
    pub fn settings<'a>(&'a self, facts: &'a Facts) -> Settings<'a> {
        let Builder { rules, options, .. } = self.builder;
        Settings {
            image: self.image.as_deref(),
            plain: options.plain,
            shared_cache: self.shared_headers(),
            cache_bytes: self.folder_bytes(),
            host_compiler: options.host_compiler,
            facts,
            histories: Histories::default(),
            shims: &rules.shims,
            asked_lanes: options.lanes,
            targets: &options.targets,
            jobs: options.jobs,
            memory: options.memory,
            lanes: Box::new(|| Ok(Lanes::new(Evidence::default(), options)?.width()?.width)),
            env: self.env(),
            steps: String::new(),
            ages: Ages::default(),
            is_archive: self.recipe.is_archive(),
            searches_prefix: false,
        }
    }

    pub fn compiler<'a>(
        &'a self,
        prepared: &'a Prepared,
        lanes: &'a Lanes,
    ) -> Result<Compiler<'a>> {
        let settings = Settings {
            histories: self.locked_source(&prepared.tree)?.histories,
            lanes: Box::new(|| Ok(lanes.width()?.width)),
            steps: self.steps(&prepared.tree)?,
            ages: prepared.tree.ages(self.recipe)?,
            searches_prefix: self.needed.has_archives(),
            ..self.settings(&prepared.facts)
        };
        Compiler::install(&prepared.workspace, settings)
    }

    /// Those in force from the start. A rebuild has all of its lock's, and no other.
    pub fn standing_fixes(&self, facts: &Facts) -> BTreeSet<Fix> {
        let may_add = self.builder.options.repair && self.recipe.locked_by.is_none();
        let is_low = facts
            .launch_bound
            .is_some_and(|bound| bound < CUDA_LAUNCH_BOUND);
        self.recipe
            .fixes
            .iter()
            .cloned()
            .chain((may_add && is_low).then(cudas_launch_bound))
            .collect()
    }

    pub fn repairs(&self, facts: &Facts, remembered: Vec<Applied>) -> Repairs<'_> {
        Repairs::recalling(self.builder.rules, self.standing_fixes(facts), remembered)
    }

    pub fn compile(
        &self,
        prepared: &Prepared,
        memory: &Memory,
        report: &mut Report,
    ) -> Result<Compiled> {
        let _stage = tracing::info_span!("compile").entered();
        let (lanes, warnings) = self.scan(prepared)?;
        // A library for the CPU may have a CUDA back end, which is not built.
        report.warnings.extend(
            warnings
                .into_iter()
                .filter(|it| !self.recipe.ignores_targets || it.kind != NEEDS_PORT),
        );
        let compiler = self.compiler(prepared, &lanes)?;
        let circumstances = self
            .builder
            .options
            .repair
            .then(|| self.circumstances(prepared))
            .transpose()?;
        let (recalled, guess) = circumstances
            .as_ref()
            .map(|it| memory.recall(it))
            .unwrap_or_default();
        let repairs = self.repairs(&prepared.facts, recalled);
        let steps = Steps {
            job: self,
            workspace: &prepared.workspace,
            compiler: &compiler,
            installed: RefCell::default(),
        };
        let Builder {
            rules,
            options,
            observer,
            ..
        } = *self.builder;
        let (logs, max_attempts) = (&self.log.logs, options.max_attempts);
        let setting = Setting {
            compile: &steps,
            rules,
            logs,
            observer,
            repairs: options.repair,
            max_attempts,
        };
        let mut attempts = Loop::new(setting, repairs, guess);
        let run = || attempts.run(|has_compiled| self.audit(prepared, has_compiled));
        let outcome = self.sharing_headers(&prepared.workspace, &prepared.facts, run);
        report.warnings.extend(compiler.unhooked());
        let remembered = circumstances.map(|it| Remembered::of(&attempts, it));
        let (fixes, kept) = (attempts.repairs.in_force(), attempts.repairs.kept);
        (report.attempts, report.objects) = (attempts.attempts, attempts.objects);
        report.checks.extend(attempts.failed_audit);
        let audited = outcome.inspect_err(|_| {
            memory.save_failure(&Stopped {
                fixes: kept.clone(),
                has_failed_call: attempts.has_failed_call,
            });
        })?;
        report.checks.extend(audited.check);
        let mut installed = steps.installed.take();
        installed.retain(|fix, _| fixes.contains(fix));
        let fix_packages = installed
            .values()
            .map(packages::Packages::files)
            .collect::<Result<Vec<_>>>()?
            .concat();
        report.resolutions = installed
            .values()
            .chain([&prepared.packages])
            .map(|it| it.resolution.clone())
            .collect();

        let shims: BTreeMap<_, _> = compiler
            .shims_of(&fixes)
            .into_iter()
            .map(|(name, shim)| (name.clone(), shim.clone()))
            .collect();
        report.fixes = fixes.iter().map(ToString::to_string).collect();
        let account = lanes.account(
            shims.values().any(|shim| shim.takes_lanes),
            &attempts.ported,
        )?;
        (report.lanes, report.ptx) = (account.lanes, account.ptx);
        report.warnings.extend(account.warnings);
        let listings = self
            .builder
            .options
            .emits_assembly
            .then(Scratch::new)
            .transpose()?;
        listings
            .iter()
            .try_for_each(|scratch| compiler.write_listings(scratch.path(), &self.log))?;
        Ok(Compiled {
            output: audited.output,
            listings,
            inspection: audited.inspection,
            remembered,
            fixes,
            shims,
            lanes: report.lanes.as_ref().map(|lanes| lanes.width),
            has_cuda_source: !attempts.ported.is_empty(),
            recipe_packages: prepared.packages.files()?,
            fix_packages,
        })
    }
}
