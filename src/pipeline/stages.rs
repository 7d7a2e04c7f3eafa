//! The stages of a build, in their order. Each is a span in `-v`, and has a folder beside this
//! file.
//!
//! ```text
//! image ─ cached? ─ prepare ─ compile ─ pack ─ check ─ publish
//!                             │     ▲
//!                         diagnose ─ repair
//! ```

use super::builder::Builder;
use super::caches::trim_cache_folder;
use super::check::{self, Candidate, CheckLog, CleanSandboxes};
use super::compile;
use super::key::{self, Inputs};
use super::options::Options;
use super::prepare::{self, Built, Environment, Prepared, Sandboxes};
use super::publish::{self, ResultCache, StoredResult};
use super::setup_log::SetupLog;
use crate::emulation::Emulation;
use crate::error::{Cause, Result};
use crate::model::{Artifact, Recipe, Report, Resolution};
use crate::progress::Progress;
use crate::sandbox::Needs;
use crate::source::Tree;
use crate::system::{JoinedThread, digest};
use crate::toolchain;
use tracing::info_span;

/// `built` has the artifacts of the recipes that this one needs.
///
/// A recipe that seemed to have no kernels is built for no target. If it leaves GPU code after
/// all, it is built again for the targets that were named.
pub fn build(builder: &Builder, recipe: &Recipe, built: &Built) -> Report {
    let Some((gpu_recipe, options)) = for_named_targets(recipe, builder.options) else {
        return build_for_targets(builder, recipe, built);
    };
    let gpu_builder = Builder {
        options: &options,
        ..*builder
    };
    let is_known_to_have_gpu_code = look_up(&gpu_builder, &gpu_recipe, built).is_some();
    if !is_known_to_have_gpu_code {
        let report = build_for_targets(builder, recipe, built);
        let cause = report.error.as_ref().and_then(|error| error.cause.as_ref());
        if cause != Some(&Cause::UnexpectedGpuCode) {
            return report;
        }
    }
    build_for_targets(&gpu_builder, &gpu_recipe, built)
}

/// The artifact that `build` would take from the cache. It makes no image, starts no sandbox and
/// publishes nothing.
pub fn cached_artifact(builder: &Builder, recipe: &Recipe, built: &Built) -> Option<Artifact> {
    if let Some((gpu_recipe, options)) = for_named_targets(recipe, builder.options) {
        let gpu_builder = Builder {
            options: &options,
            ..*builder
        };
        if let Some(artifact) = look_up(&gpu_builder, &gpu_recipe, built) {
            return Some(artifact);
        }
    }
    look_up(builder, recipe, built)
}

/// None unless targets were named, and are kept from this recipe.
fn for_named_targets(recipe: &Recipe, options: &Options) -> Option<(Recipe, Options)> {
    if options.unused_targets.is_empty() {
        return None;
    }
    let recipe = Recipe {
        expects_gpu_code: true,
        ignores_targets: false,
        ..recipe.clone()
    };
    let options = Options {
        targets: options.unused_targets.clone(),
        unused_targets: Vec::new(),
        ..options.clone()
    };
    Some((recipe, options))
}

/// A branch for ROCm may refuse the card, or leave the kernels out. Then the CUDA route is tried.
fn build_for_targets(builder: &Builder, recipe: &Recipe, built: &Built) -> Report {
    let first = build_on_one_route(builder, recipe, built);
    if !first.may_leave_hip_route || !builder.options.repair {
        return first;
    }
    builder
        .observer
        .note("the build script's branch for ROCm compiled no GPU code, so the CUDA route is next");
    let options = Options {
        has_left_hip_route: true,
        ..builder.options.clone()
    };
    let cuda_builder = Builder {
        options: &options,
        ..*builder
    };
    let second = build_on_one_route(&cuda_builder, recipe, built);
    let came_further = second.error.is_none() || second.has_compiled_for_gpu;
    if came_further { second } else { first }
}

fn build_on_one_route(builder: &Builder, recipe: &Recipe, built: &Built) -> Report {
    let _stage = info_span!("build", recipe = recipe.name).entered();
    let mut report = Report::new(recipe, &builder.toolchain.name, &builder.options.targets);
    let outcome = try_build(builder, recipe, built, &mut report);
    report.finish(outcome);
    report
}

fn try_build(builder: &Builder, recipe: &Recipe, built: &Built, report: &mut Report) -> Result<()> {
    let options = builder.options;
    let environment = Environment::new(recipe, built, options)?;
    let (sandboxes, log) = builder.start(recipe)?;
    report.lap(|times| &mut times.image);
    let tree = run_stages(builder, &sandboxes, &environment, &log, report)?;
    if options.inplace {
        let wheel = report.artifacts[0].path.as_ref();
        let recorder = options.recorder.as_deref();
        report.inplace = Some(publish::copy_in_place(
            recipe, wheel, &tree, recorder, &log,
        )?);
    }
    Ok(())
}

/// Returns the copy of the source that the artifact was made from.
fn run_stages(
    builder: &Builder,
    sandboxes: &Sandboxes,
    environment: &Environment,
    log: &SetupLog,
    report: &mut Report,
) -> Result<Tree> {
    let Builder { rules, options, .. } = *builder;
    let recipe = environment.recipe;

    // If no input has changed, the last result is this one's too. Only an image can be known to
    // be unchanged without a look inside.
    let results = result_cache(builder, sandboxes, environment)?;
    let mut tree = None;
    if sandboxes.image.is_some()
        && let Some((stored, fetched)) = last_result(&results, sandboxes, recipe, options, log)?
    {
        if stored.source == key::of_source(recipe, &fetched)?
            && results.restore(stored, options, log, report)?
        {
            report.lap(|times| &mut times.prepare);
            return Ok(fetched);
        }
        tree = Some(fetched);
    }

    // Prepare: a sandbox with the source and the recipe's packages in it.
    let prepared = prepare::prepare(sandboxes, environment, options, Needs::default(), tree, log)
        .map_err(|error| log.named_in(error))?;
    let is_compile_only = prepared.facts.fingerprint.compile_only.is_some();
    report.compile_only = is_compile_only && recipe.is_for_a_card();
    report.lap(|times| &mut times.prepare);

    // Compile: attempts and repairs, until the steps leave the GPU code that is expected.
    let clean = CleanSandboxes {
        sandboxes,
        environment,
        packages: &prepared.packages,
        tree: Some(&prepared.tree),
    };
    let (compiled, early_sandbox) = clean.open_during(options, || {
        compile::compile(
            sandboxes,
            environment,
            rules,
            options,
            &prepared,
            log,
            report,
        )
    });
    let objects = sandboxes.caches.objects_of(recipe);
    if let Some(folder) = &objects {
        sandboxes.caches.make_room_beside(folder, builder.engine);
        if compiled.is_err() {
            trim_cache_folder(&prepared.workspace, folder);
        }
    }
    report.lap(|times| &mut times.compile);
    let mut compiled =
        compiled.map_err(|error| prepare::with_missing_kernels(error, recipe, &prepared.tree))?;
    report.compile_only |= is_compile_only && compiled.inspection.uses_hip();
    if compiled.inspection.uses_hip() {
        let fingerprint = &prepared.facts.fingerprint;
        let foreign = compile::foreign_compiler(&options.targets, fingerprint);
        report.warnings.extend(foreign);
    }

    // Pack: with the lock, which names every input, and with no trace of time or order.
    let lock = publish::lock_of(environment, options, &prepared, &compiled)?;
    let Prepared {
        workspace,
        facts,
        tree,
        packages,
    } = prepared;
    let _closing = JoinedThread::start(move || {
        if let Some(folder) = objects {
            trim_cache_folder(&workspace, &folder);
        }
    });
    log.stage(&format!("checking the {}", recipe.artifact));
    let packed = info_span!("pack").in_scope(|| compiled.output.pack(&lock))?;
    let sha256 = digest::of_file(&packed)?;
    // On the host, the same bytes show that nothing has changed. They have passed their checks.
    if sandboxes.image.is_none()
        && let Some(stored) = results.read()
        && stored.artifacts[0].sha256 == sha256
        && results.restore(stored, options, log, report)?
    {
        return Ok(tree);
    }
    report.version = match &lock.archive {
        Some(archive) => Some(archive.full_version()),
        None => compiled.inspection.field("Version"),
    };
    let warnings = compile::warnings(&mut compiled.inspection, &facts, &compiled.fixes);
    report.warnings.extend(warnings);
    check::report_rocblas_kernels(&compiled.inspection, &options.targets, report);

    // Check: in a clean sandbox, it must install, load and pass the recipe's tests.
    let clean = CleanSandboxes {
        sandboxes,
        environment,
        packages: &packages,
        tree: Some(&tree),
    };
    let candidate = Candidate {
        file: &packed,
        inspection: &compiled.inspection,
    };
    let mut checks = CheckLog::of_build(rules, log, report, recipe.artifact);
    check::check(candidate, clean, early_sandbox, options, &mut checks)?;

    // Publish: to the caches that make the next build quick, and to the user's folder.
    let _stage = info_span!("publish").entered();
    if let Some((fix_cache, entry)) = &compiled.to_cache {
        fix_cache.save(entry)?;
    }
    let staged = publish::stage_files(&packed, sha256, compiled.listings.as_ref())?;
    if let Err(error) = results.save(key::of_source(recipe, &tree)?, &staged, report) {
        log.note(&format!("the result was not cached: {}", error.message));
    }
    report.artifacts = publish::publish(&staged, options, log)?;
    report.lap(|times| &mut times.check);
    Ok(tree)
}

/// The source is no part of its key, so that each edit's result replaces the last.
fn result_cache(
    builder: &Builder,
    sandboxes: &Sandboxes,
    environment: &Environment,
) -> Result<ResultCache> {
    let Builder {
        engine, options, ..
    } = *builder;
    let recipe = environment.recipe;
    let program = key::of_program(builder.rules)?;
    let emulation = check::emulation_for(recipe, options)
        .map(Emulation::key)
        .transpose()?;
    let cards = check::cards_for(recipe, engine, options)?;
    let inputs = Inputs {
        program: &program,
        toolchain: builder.toolchain,
        toolchain_stamp: sandboxes.image.as_deref(),
        recipe,
        source: None,
        options,
        card: Some(digest::key(&(cards, emulation))),
        needs: environment
            .needed
            .locked()
            .iter()
            .map(digest::key)
            .collect(),
    };
    Ok(ResultCache::new(
        &inputs.key(),
        sandboxes.caches.result_bytes(),
    ))
}

/// With the source as it is now, which is fetched only if there is a result to compare it with.
fn last_result(
    results: &ResultCache,
    sandboxes: &Sandboxes,
    recipe: &Recipe,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Option<(StoredResult, Tree)>> {
    match results.read() {
        Some(stored) if Resolution::all_hold(&stored.resolutions, options.offline, progress) => {
            let tree = prepare::fetch_source(recipe, sandboxes, options, progress)?;
            Ok(Some((stored, tree)))
        }
        _ => Ok(None),
    }
}

/// The artifact that `build_for_targets` would take from the cache.
fn look_up(builder: &Builder, recipe: &Recipe, built: &Built) -> Option<Artifact> {
    let image = toolchain::present_image(builder.engine, builder.toolchain).ok()?;
    if image.is_none() && builder.engine.images().is_some() {
        return None;
    }
    let environment = Environment::new(recipe, built, builder.options).ok()?;
    let sandboxes = builder.sandboxes(recipe, image);
    let log = SetupLog::new(&recipe.name, builder.observer);
    let results = result_cache(builder, &sandboxes, &environment).ok()?;
    let (stored, tree) =
        last_result(&results, &sandboxes, recipe, builder.options, &log).ok()??;
    let is_current = stored.source == key::of_source(recipe, &tree).ok()?;
    (is_current && results.has_files_of(&stored)).then(|| stored.artifacts[0].clone())
}
