//! Looks at a Python environment for `diagnose --python`. Nothing of it is imported.

use crate::diagnose::{advise, diagnose_text};
use crate::error::{Error, Result};
use crate::model::{Finding, Situation};
use crate::rules::Rules;
use crate::system::process;
use crate::system::scratch::Scratch;
use serde::Deserialize;
use std::path::Path;

/// What python/examine_environment.py prints.
#[derive(Deserialize)]
struct Examination {
    facts: Situation,
    /// What the loader says of torch and of the extensions.
    complaints: String,
    /// By library, where it is.
    libraries: std::collections::BTreeMap<String, Situation>,
}

fn examine(python: &Path, findings: &[Finding]) -> Result<Examination> {
    let scratch = Scratch::new()?;
    let program = scratch.join("examine_environment.py");
    fs_err::write(
        &program,
        include_str!("../../python/examine_environment.py"),
    )?;
    let python = python.to_string_lossy();
    let program = program.to_string_lossy();
    let libraries = findings
        .iter()
        .filter_map(|finding| finding.situation.get("library"));
    let said = process::ask(
        &python,
        &[&*program].into_iter().chain(libraries).collect::<Vec<_>>(),
    );
    said.and_then(|text| serde_json::from_str(text.lines().last()?).ok())
        .ok_or_else(|| {
            Error::usage(format!(
                "{python} does not run, or is no Python 3.7 or later"
            ))
            .hint("name the one that failed.")
        })
}

/// Advises the findings again by what the environment holds, and adds those that only it shows.
/// Returns its facts.
pub fn look_into(python: &Path, rules: &Rules, findings: &mut Vec<Finding>) -> Result<Situation> {
    let Examination {
        facts,
        complaints,
        libraries,
    } = examine(python, findings)?;
    let mut own = diagnose_text(rules, &complaints);
    own.retain(|new| findings.iter().all(|known| known.kind != new.kind));
    findings.extend(
        own.into_iter()
            .map(|finding| Finding { line: 0, ..finding }),
    );
    for finding in findings {
        let mut known = facts.clone();
        finding
            .situation
            .get("library")
            .and_then(|name| libraries.get(name))
            .inspect(|it| known.add_all(it));
        // What follows from the environment must come before what followed from the log.
        rules.clues.add_what_follows(&mut known);
        known.add_all(&finding.situation);
        advise(rules, finding, &known);
    }
    Ok(facts)
}
