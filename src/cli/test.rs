//! `dcuforge test`

use super::console::Console;
use super::emulation;
use super::flags::Place;
use super::narrator::{Narrator, Voice};
use super::summary::{check_lines, explanation, title};
use crate::error::Result;
use crate::request::Test;
use crate::rules::Language;
use crate::runner::Runner;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A wheel or an archive; its lock holds the recipe's tests
    wheel: PathBuf,
    #[command(flatten)]
    place: Place,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
    #[command(flatten)]
    emulation: emulation::Flags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// A test to run in place of the recipe's, in the folder that --source names
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let mut request = args.place.request(&args.env_script, language, console)?;
    request.options.emulation = args.emulation.for_tests();
    let Test {
        plan,
        artifact,
        inspection,
        needs_source,
    } = request.resolve_test(&args.wheel, &args.command)?;
    let narrator = Narrator {
        console,
        rules: &plan.rules,
        json: args.json,
        voice: Voice::OnlyProgress,
    };
    let report = Runner::new(&plan, &narrator).test(&artifact, &inspection, needs_source)?;

    let findings: Vec<_> = report
        .attempts
        .iter()
        .flat_map(|attempt| &attempt.findings)
        .collect();
    let mut lines: Vec<_> = check_lines(&report.checks).collect();
    for finding in &findings {
        lines.push(title(finding, language));
        lines.extend(explanation(finding, language));
        lines.push(format!(
            "  {}: {}",
            language.pick("fix", "解决"),
            finding.fix
        ));
    }
    narrator.tell(&lines.join("\n"));
    if args.json {
        console.json(&serde_json::json!({
            "checks": report.checks,
            "findings": findings,
            "error": report.error,
        }))?;
    }
    report.error.map_or(Ok(0), Err)
}
