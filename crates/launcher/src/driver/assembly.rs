//! Compiles each HIP file of the last attempt once more, to device assembly for each of its
//! targets.

use super::{call, entry, records};
use crate::cache::disk::Snapshot;
use crate::cache::shared::Caches;
use crate::command_line::{CommandLine, Flag, words_of};
use crate::compilation::Compilation;
use crate::fixes::fixed_command;
use crate::patterns::Lazy;
use crate::pch::{self, Context};
use crate::{cuda, paths, pool, process, work};
use anyhow::{Result, bail};
use protocol::{Plan, Record};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const FOLDER: &str = "listings";
static ABOUT_OUTPUT: Lazy = Lazy::new(
    "^(-([coSl]|l.+|M[DPFTQ]|MMD|shared|fgpu-rdc|-hip-link|-genco|-?save-temps.*)|[^-].*)$",
);

#[derive(Serialize, Deserialize)]
pub struct Listing {
    /// The path of the call's record.
    record: String,
    source: String,
    target: String,
    path: String,
}

/// The arguments that bring in the device pass's precompiled headers.
fn precompiled_headers(call: &Compilation, plan: &Plan) -> Result<Vec<String>> {
    let Some(caches) = &Caches::of(plan) else {
        return Ok(Vec::new());
    };
    let disk = &Snapshot::take(plan);
    let mut passes = pch::passes_of(call, Context { plan, caches, disk })?;
    passes.truncate(1);
    let ready = pch::make_ready(&passes)?;
    Ok(ready.into_iter().flat_map(|it| it.args).collect())
}

pub fn write_listing(listing: &Listing, plan: &Plan) -> Result<()> {
    let record = records::read(&listing.record)?;
    let command = entry::return_to(&record)?;
    let is_kept = |flag: &&Flag| !ABOUT_OUTPUT.matches(&flag.name) && flag.targets().is_none();
    let mut args = words_of(command.flags().iter().filter(is_kept));
    let target = format!("--offload-arch={}", listing.target);
    args.extend([target, listing.source.clone()]);
    let part = cuda::Part::of(command.with_args(args), &record.env, plan)?;
    let call = call::prepare(&part, &record.env, plan)?;
    let to_assembly = ["-w", "--cuda-device-only", "-S", "-o", &listing.path];
    let compile = call.with_command(call.command.followed_by(to_assembly));
    // Device code is the same without them, so they may fail.
    let leading = precompiled_headers(&call, plan).unwrap_or_default();
    if !leading.is_empty() && cuda::run(&compile, &leading, plan)?.has_succeeded() {
        return Ok(());
    }
    let outcome = cuda::run(&compile, &[], plan)?;
    if !outcome.has_succeeded() {
        bail!("{} failed\n{}", call.command.program, outcome.messages);
    }
    Ok(())
}

/// Each source of a call with each of its targets.
fn sources_and_targets(record: &Record, plan: &Plan) -> Result<Vec<(String, String)>> {
    let command = CommandLine::of_words(&record.command);
    let Some(command) = command.filter(|_| record.hip && record.status == 0) else {
        return Ok(Vec::new());
    };
    let command = fixed_command(&command, plan)?;
    let lists = command.flags().iter().filter_map(Flag::targets);
    let targets: BTreeSet<_> = lists.flat_map(|list| list.split(',')).collect();
    let mut pairs = Vec::new();
    for source in command.sources() {
        // A feature test is gone by now.
        if !source.ends_with(".c") && paths::is_file(&paths::join(&record.folder, source)) {
            pairs.extend(
                targets
                    .iter()
                    .map(|target| (source.into(), target.to_string())),
            );
        }
    }
    Ok(pairs)
}

fn listings(plan: &Plan) -> Result<Vec<Listing>> {
    let mut records = records::read_all()?;
    records.sort_by_cached_key(|(_, record)| (record.folder.clone(), record.command.clone()));
    let (mut listings, mut counts) = (Vec::new(), BTreeMap::new());
    for (record_path, record) in records {
        for (source, target) in sources_and_targets(&record, plan)? {
            let stem = paths::with_extension(paths::name(&source), "");
            let count = counts.entry((stem.clone(), target.clone())).or_insert(0);
            *count += 1;
            let stem = if *count > 1 {
                format!("{stem}-{count}")
            } else {
                stem
            };
            let path = work::path(&format!("{FOLDER}/{stem}.{}.s", target.replace(':', "_")));
            listings.push(Listing {
                record: record_path.clone(),
                source,
                target,
                path,
            });
        }
    }
    Ok(listings)
}

/// Returns the exit code. Each listing has a process of its own, since it must run in its folder.
pub fn write_listings(plan: &Plan) -> Result<u8> {
    fs_err::create_dir(work::path(FOLDER))?;
    let statuses = pool::map(listings(plan)?, plan.jobs, |listing| {
        let mut launcher = std::process::Command::new(work::path(protocol::LAUNCHER));
        process::status(launcher.args(["listing", &serde_json::to_string(&listing)?]))
    });
    let statuses = statuses.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(statuses.iter().any(|status| !status.success()).into())
}
