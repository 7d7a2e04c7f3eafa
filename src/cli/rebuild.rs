//! `dcuforge rebuild`

use super::console::Console;
use super::flags::Place;
use super::order::Order;
use super::summary::warning_lines;
use crate::artifact::{self, Difference};
use crate::error::{Error, Result};
use crate::model::{Lock, Report, Target};
use crate::pipeline::{Built, Options, recipe_of};
use crate::rules::{Language, Rules};
use crate::system::{digest, scratch::Scratch};
use crate::{recipe, toolchain};
use serde::Serialize;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A wheel or an archive that dcuforge built
    wheel: PathBuf,
    #[command(flatten)]
    place: Place,
    /// Keep the new one in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    identical: bool,
    sha256: String,
    #[serde(flatten)]
    difference: Difference,
    builds: [&'a Report; 1],
}

fn lock_of(wheel: &Path) -> Result<(Lock, String)> {
    let inspection = artifact::inspect(wheel)?;
    let lock = inspection.lock()?.ok_or_else(|| {
        Error::usage(format!("{} has no lock: dcuforge did not build it", wheel.display()))
            .hint("`dcuforge inspect` reads any wheel.")
    })?;
    Ok((lock, inspection.package_name()))
}

pub fn run(args: Args, language: Language, console: &Console) -> Result<u8> {
    let (lock, name) = lock_of(&args.wheel)?;
    let recipe = recipe_of(&lock, &name, args.place.source.as_deref().map(recipe::parse_source).transpose()?)?;
    if let Some(hidden) = lock.hidden_variables().find(|name| !args.place.env.iter().any(|(given, _)| given == *name)) {
        console.aside(&format!("note: the lock does not hold the value of {hidden}; --env can give it"));
    }
    let (scratch, built) = (Scratch::new()?, Built::beside(&args.wheel, &lock)?);
    let options = args.place.options(lock.env_scripts.clone())?;
    let options = Options {
        targets: lock.targets.iter().map(|id| Target::of_arch(id)).collect::<Result<_>>()?,
        out: scratch.path().into(),
        work_dir: options.work_dir.or_else(|| Path::new(&lock.work_folder).parent().map(Path::to_path_buf)),
        lanes: lock.lanes,
        host_compiler: lock.host_compiler,
        ..options
    };
    let mut rules = Rules::load(language)?;
    rules.shims = lock.shims.clone();
    let mut choice = args.place.choice();
    // A lock is someone else's recipe, so it never falls back to the host.
    choice.wants_container = true;
    if choice.toolchain.is_none() && choice.image.is_none() {
        choice.toolchain = lock.toolchain.compile_only.clone();
    }
    let (engine, toolchain) = toolchain::choose(&choice)?;
    let order = Order { recipes: vec![recipe], others: None, options, rules, toolchain, engine };
    let narrator = order.narrator(console, args.json);
    let mut report = order.builder(&narrator).build(&order.recipes[0], &built);
    if let Some(error) = report.error.take() {
        return Err(error);
    }

    let sha256 = digest::of_file(&args.wheel)?;
    let rebuilt = PathBuf::from(&report.artifacts[0].path);
    let identical = report.artifacts[0].sha256 == sha256;
    let difference = match identical {
        true => Difference::default(),
        false => artifact::differences((&args.wheel, &lock), (&rebuilt, &lock_of(&rebuilt)?.0))?,
    };
    report.artifacts[0].path = keep(&rebuilt, args.out.as_deref(), &args.wheel)?;
    let answer = Answer { identical, sha256, difference, builds: [&report] };
    narrator.tell(&described(&answer));
    if args.json {
        console.json(&answer)?;
    }
    Ok(u8::from(!identical))
}

/// Returns where the new wheel is, or just its name if it is not kept.
fn keep(rebuilt: &Path, out: Option<&Path>, original: &Path) -> Result<String> {
    let name = rebuilt.file_name().unwrap_or_default();
    let Some(out) = out else { return Ok(name.to_string_lossy().into()) };
    let path = std::path::absolute(out.join(name))?;
    if path.canonicalize().ok() == original.canonicalize().ok() {
        return Err(Error::usage("--out would overwrite the file that is being checked").hint("name another folder."));
    }
    crate::system::scratch::publish_copy(rebuilt, &path)?;
    Ok(path.display().to_string())
}

fn described(answer: &Answer) -> String {
    let Answer { sha256, difference: Difference { members, inputs }, builds: [report], .. } = answer;
    if answer.identical {
        return format!("identical: sha256 {sha256}");
    }
    let mut lines = vec![format!("different: sha256 {sha256} then, {} now", report.artifacts[0].sha256)];
    lines.extend(members.iter().map(|member| {
        let sections =
            if member.sections.is_empty() { String::new() } else { format!(" in {}", member.sections.join(" ")) };
        format!("  {}: {}{sections}", member.path, member.change)
    }));
    if members.is_empty() {
        lines.push("  every member is the same: it was packed again by another program".into());
    }
    lines.extend(inputs.iter().map(|input| format!("input {} was {}, and is {}", input.name, input.was, input.now)));
    if inputs.is_empty() {
        lines.push("No input differs: the build itself varies, or the file was changed after it.".into());
        lines.extend(warning_lines(report));
    }
    lines.join("\n")
}
