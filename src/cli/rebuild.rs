//! `dcuforge rebuild`

use super::console::Console;
use super::flags::Place;
use super::narrator::{Narrator, Voice};
use super::summary::warning_lines;
use crate::artifact::Difference;
use crate::error::Result;
use crate::request::Rebuild;
use crate::rules::Language;
use crate::runner::{Comparison, Runner};
use crate::system::scratch::Scratch;
use std::path::PathBuf;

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

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.place.request(&[], language, console)?;
    let scratch = Scratch::new()?;
    request.options.out = scratch.path().into();
    let Rebuild { plan, lock } = request.resolve_rebuild(&args.wheel)?;
    let narrator = Narrator {
        console,
        rules: &plan.rules,
        json: args.json,
        voice: Voice::WithoutSummary,
    };
    let comparison =
        Runner::new(&plan, &narrator).rebuild(&args.wheel, &lock, args.out.as_deref())?;
    narrator.tell(&described(&comparison));
    if args.json {
        console.json(&comparison)?;
    }
    Ok(u8::from(!comparison.identical))
}

fn described(comparison: &Comparison) -> String {
    let Comparison {
        sha256,
        difference: Difference { members, inputs },
        builds: [report],
        ..
    } = comparison;
    if comparison.identical {
        return format!("identical: sha256 {sha256}");
    }
    let mut lines = vec![format!(
        "different: sha256 {sha256} then, {} now",
        report.artifacts[0].sha256
    )];
    lines.extend(members.iter().map(|member| {
        let sections = if member.sections.is_empty() {
            String::new()
        } else {
            format!(" in {}", member.sections.join(" "))
        };
        format!("  {}: {}{sections}", member.path, member.change)
    }));
    if members.is_empty() {
        lines.push("  every member is the same: it was packed again by another program".into());
    }
    lines.extend(inputs.iter().map(|input| {
        format!(
            "input {} was {}, and is {}",
            input.name, input.was, input.now
        )
    }));
    if let Some(other_version) = &comparison.made_by {
        lines.push(other_version.advice());
    } else if inputs.is_empty() {
        lines.push(
            "No input differs: the build itself varies, or the file was changed after it.".into(),
        );
        lines.extend(warning_lines(report));
    }
    lines.join("\n")
}
