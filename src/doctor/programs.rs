//! `doctor --run`: what became of the programs that test a set-up.

use super::Item;
use crate::model::{Report, Verdict};
use crate::runner::Runner;

/// Only a run on a card says that the set-up works.
fn item_of(report: &Report) -> Item {
    match (&report.error, report.checks.iter().find(|check| check.name == "card")) {
        (Some(error), _) => Item::of_error(&report.recipe, error),
        (None, Some(card)) if card.result == Verdict::Pass => Item::pass(&report.recipe, &card.detail),
        (None, card) => Item::fail(
            &report.recipe,
            format!("built, and {}", card.map_or("not run on a card", |check| &check.detail)),
            "run this where the card is, with a DTK or ROCm toolchain",
        ),
    }
}

/// A recipe that is only needed shows only if it failed.
pub fn run_programs(runner: &Runner) -> Vec<Item> {
    let (plan, records) = (runner.plan, runner.run());
    let shown =
        plan.cells.iter().zip(&records).filter(|(cell, it)| plan.recipes[cell.recipe].is_for_doctor || it.has_failed());
    shown.map(|(_, record)| item_of(&record.report)).collect()
}
