//! The launcher's command line. Only dcuforge and its scripts write one.

use crate::cache::{shared, store};
use crate::cuda::width;
use crate::os_text::{self, os};
use crate::shell::{print, print_json};
use crate::steps::{check_fix, edits, file_times, native, nvcc, shadow, stubs, supervise};
use crate::{driver, pch, work};
use anyhow::{Result, bail};
use protocol::{ChosenRoute, Plan};
use serde_json::from_str;
use std::ffi::OsString;

/// Brings the sandbox's caches within their limit, and returns the size of its own.
fn trim(plan: &Plan) -> u64 {
    let trim = |cache: &String| store::trim(cache, plan.cache_bytes);
    if let Some(shared) = plan
        .shared_cache
        .as_ref()
        .filter(|_| plan.fills_shared_cache)
    {
        trim(shared);
    }
    plan.cache.as_ref().map_or(0, trim)
}

/// `paths` has the sources, then `--`, and then the include folders.
fn route_of_load(caller: &str, paths: &[String]) -> ChosenRoute {
    let mut lists = paths.split(|word| word == "--");
    let mut next = || Vec::from_iter(lists.next().unwrap_or_default().iter().map(os));
    route::of_load(&os(caller), &next(), &next()).route
}

/// Returns the exit code.
pub fn run(words: impl Iterator<Item = OsString>) -> Result<u8> {
    let words: Vec<_> = words.map(os_text::of).collect();
    let [program, subcommand, args @ ..] = &words[..] else {
        bail!("this program is dcuforge's own, and needs a subcommand");
    };
    work::locate(program)?;
    let plan = work::read_plan;
    match (subcommand.as_str(), args) {
        ("compile", command) => return driver::compile(command, &plan()?),
        ("rerun", [record]) => return driver::rerun(record, &plan()?),
        ("replay", [record]) => print_json(&driver::replay(record, &plan()?)?)?,
        ("as-users", texts) => print_json(&driver::as_users(texts)?)?,
        ("listings", []) => return driver::write_listings(&plan()?),
        ("listing", [one]) => driver::write_listing(&from_str(one)?, &plan()?)?,
        ("fill", [request]) => return pch::fill(from_str(request)?, &plan()?),
        ("requests", []) => shared::print_requests()?,
        ("route-of-project", [folder]) => {
            print_json(&route::of_project(&os(folder), &os(folder)).route)?;
        }
        ("route-of-load", [caller, paths @ ..]) => print_json(&route_of_load(caller, paths))?,
        ("width", []) => print_json(&width::answer(&plan()?)?)?,
        ("trim", []) => print_json(&trim(&plan()?))?,
        ("apply-edits", []) => print(edits::apply_in_place_of_earlier(&plan()?)?)?,
        ("check-edit", [edit]) => print_json(&check_fix::flaw_of_edit(&from_str(edit)?))?,
        ("check-flags", [change]) => print_json(&check_fix::flaw_of_flags(&from_str(change)?))?,
        ("set-times", [ages, tree]) => file_times::set(ages.as_ref(), tree.as_ref())?,
        ("shadow", _) => print_json(&shadow::make(args)?)?,
        ("collect", []) => native::collect::collect(work::root().as_ref())?,
        ("build", [name, args @ ..]) => return native::build::run(name, args),
        ("cmake", _) => return native::cmake::run(args),
        ("nvcc", _) => return nvcc::run(args, &plan()?),
        ("stub", _) => return stubs::run(args),
        ("supervise", _) => return supervise::run(args),
        _ => bail!("there is no subcommand `{subcommand}` with the arguments {args:?}"),
    }
    Ok(0)
}
