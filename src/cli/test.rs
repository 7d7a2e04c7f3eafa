//! `dcuforge test`

use super::console::Console;
use super::flags::Place;
use super::order::Order;
use super::summary::{check_lines, explanation, title};
use crate::artifact::{self, Inspection};
use crate::error::{Error, Result};
use crate::model::{Lock, Origin, Recipe, Source};
use crate::pipeline::{Built, recipe_of};
use crate::rules::{Language, Rules};
use crate::{recipe, toolchain};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A wheel or an archive; its lock holds the recipe's tests
    wheel: PathBuf,
    #[command(flatten)]
    place: Place,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// A test to run in place of the recipe's, in the folder that --source names
    #[arg(last = true)]
    command: Vec<String>,
}

impl Args {
    /// The recipe with its tests, and whether those need the source.
    fn recipe(&self, wheel: &Path, inspection: &Inspection, lock: Option<&Lock>) -> Result<(Recipe, bool)> {
        let given = self.place.source.as_deref().map(recipe::parse_source).transpose()?;
        let (imports, checks, mut card_test) =
            recipe::tests_in(lock.and_then(|it| it.recipe.text.as_deref()).unwrap_or(""));
        if !self.command.is_empty() {
            let command = shlex::try_join(self.command.iter().map(String::as_str)).unwrap_or_default();
            card_test = given.iter().map(|_| "cd \"$DCUFORGE_SOURCE\"".into()).chain([command]).collect();
        }
        if card_test.is_empty() {
            return Err(Error::usage(format!("{} has no card test: its recipe had none", self.wheel.display()))
                .hint("give one after `--`, as in `--source . -- python test.py`."));
        }
        let needs_source = card_test
            .iter()
            .chain(checks.iter().map(|check| &check.run))
            .any(|line| line.contains("DCUFORGE_SOURCE"))
            || lock.iter().flat_map(|it| &it.recipe.scripts).flat_map(|it| it.first()).any(|it| !it.starts_with('/'));
        let unused = Source { origin: Origin::Archive(wheel.into()), sha256: None, subdirectory: None };
        let name = inspection.package_name();
        let recipe = match lock {
            Some(lock) => recipe_of(lock, &name, if needs_source { given } else { Some(unused) })?,
            None => Recipe::bare(name, given.unwrap_or(unused)),
        };
        Ok((Recipe { imports, checks, card_test, ..recipe }, needs_source))
    }
}

pub fn run(args: &Args, language: Language, console: &Console) -> Result<u8> {
    let inspection = artifact::inspect(&args.wheel)?;
    if inspection.tags.is_empty() && inspection.lock()?.is_none() {
        return Err(Error::usage(format!(
            "{} is not a wheel, nor an archive that dcuforge built",
            args.wheel.display()
        ))
        .hint("`dcuforge inspect` reads it."));
    }
    let (wheel, lock) = (fs_err::canonicalize(&args.wheel)?, inspection.lock()?);
    let (recipe, needs_source) = args.recipe(&wheel, &inspection, lock.as_ref())?;
    let built = lock.as_ref().map(|lock| Built::beside(&args.wheel, lock)).transpose()?.unwrap_or_default();
    let locked_scripts = lock.iter().flat_map(|lock| lock.env_scripts.clone());
    let mut options =
        args.place.options(locked_scripts.chain(args.env_script.iter().map(|it| toolchain::script(it))).collect())?;
    options.card_test = true;
    let mut choice = args.place.choice();
    choice.is_for_host |= options.env_scripts.iter().any(toolchain::loads_toolchain);
    if choice.toolchain.is_none() && choice.image.is_none() {
        choice.toolchain = lock.and_then(|lock| lock.toolchain.compile_only);
    }
    let (engine, toolchain) = toolchain::choose(&choice)?;
    let order = Order { recipes: Vec::new(), others: None, options, rules: Rules::load(language)?, toolchain, engine };
    let narrator = order.narrator(console, args.json).without_attempts();
    let report = order.builder(&narrator).test(&recipe, &built, needs_source, &wheel, &inspection);

    let findings: Vec<_> = report.attempts.iter().flat_map(|attempt| &attempt.findings).collect();
    let mut lines: Vec<_> = check_lines(&report.checks).collect();
    for finding in &findings {
        lines.push(title(finding, language));
        lines.extend(explanation(finding, language));
        lines.push(format!("  {}: {}", language.pick("fix", "解决"), finding.fix));
    }
    narrator.tell(&lines.join("\n"));
    if args.json {
        console.json(&serde_json::json!({"checks": report.checks, "findings": findings, "error": report.error}))?;
    }
    report.error.map_or(Ok(0), Err)
}
