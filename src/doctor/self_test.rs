//! `doctor --self-test`: what became of its builds and runs, in words that tell nothing private.

use super::Item;
use crate::error::Result;
use crate::model::{Report, Verdict};
use crate::runner::Runner;
use regex::Regex;
use std::sync::LazyLock;

const BUG_REPORT: &str = "paste this report into a bug report";

/// Folders and addresses may name a user, a machine or a site. Only a path's last part is kept.
fn without_paths(text: &str) -> String {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\w+://\S+|[^\s'"(<]*/"#).expect("valid"));
    PLACE
        .replace_all(text.lines().next().unwrap_or(""), "")
        .into()
}

/// So may the name of an image.
fn without_places(text: &str, toolchain: &str) -> String {
    without_paths(&text.replace(&format!(" in {toolchain}"), " in the toolchain"))
}

fn failure_of(report: &Report) -> Option<Item> {
    let error = report.error.as_ref()?;
    let detail = match report
        .attempts
        .last()
        .and_then(|attempt| attempt.findings.last())
    {
        Some(finding) => format!("{}: {}", finding.kind, finding.message),
        None => report
            .checks
            .iter()
            .find(|it| it.result == Verdict::Fail)
            .map_or(&error.message, |it| &it.detail)
            .clone(),
    };
    Some(Item::fail(
        &report.recipe,
        without_places(&detail, &report.toolchain),
        BUG_REPORT,
    ))
}

fn item_of(report: &Report) -> Item {
    let fixes = if report.fixes.is_empty() {
        "no fix".into()
    } else {
        report.fixes.join(", ")
    };
    let run = report
        .checks
        .iter()
        .rfind(|check| ["card", "emulated"].contains(&&*check.name));
    let run = run.filter(|_| ["answers", "extension"].contains(&&*report.recipe));
    let told = |detail: &str| {
        format!(
            "built with {fixes}; {}",
            without_places(detail, &report.toolchain)
        )
    };
    failure_of(report).unwrap_or_else(|| match run {
        None => Item::pass(&report.recipe, format!("built with {fixes}")),
        Some(check) if check.result == Verdict::Pass => {
            Item::pass(&report.recipe, told(&check.detail))
        }
        Some(check) => Item::warn(
            &report.recipe,
            told(&check.detail),
            "run this where the card is, or add --emulate",
        ),
    })
}

/// A toolchain that cannot be probed is the error: every build would fail alike.
pub fn self_test(runner: &Runner) -> Result<Vec<Item>> {
    let (engine, facts) = runner.toolchain_facts()?;
    let targets: Vec<_> = runner
        .plan
        .options
        .targets
        .iter()
        .map(ToString::to_string)
        .collect();
    let bound = facts
        .launch_bound
        .map_or("unknown".into(), |it| it.to_string());
    let mut items = vec![
        Item::pass("dcuforge", env!("CARGO_PKG_VERSION")),
        Item::pass("engine", engine.split(" at ").next().unwrap_or("")),
        Item::pass(
            "targets",
            format!(
                "{}; the default launch bound is {bound}",
                targets.join(", ")
            ),
        ),
    ];
    items.extend(
        facts
            .fingerprint
            .versions()
            .map(|(name, text)| Item::pass(name, without_paths(&text))),
    );
    items.extend(runner.run().iter().map(|record| item_of(&record.report)));
    Ok(items)
}

#[test]
fn no_folder_image_or_address_is_told() {
    for (text, told) in [
        (
            "/home/li/dtk/include/hip/a.h:3:1: error: no 'b'\nmore",
            "a.h:3:1: error: no 'b'",
        ),
        (
            "cannot open '/public/home/li/libx.so' in lab.example:5000/li/dtk:1",
            "cannot open 'libx.so' in the toolchain",
        ),
        (
            "cannot download https://li:pw@mirror.example/x",
            "cannot download ",
        ),
    ] {
        assert_eq!(without_places(text, "lab.example:5000/li/dtk:1"), told);
    }
}
