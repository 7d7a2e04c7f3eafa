//! `doctor --run`: what became of the programs that test a set-up.

use super::Item;
use crate::commands::RunOutcome;
use crate::model::{Report, Verdict};
use crate::runner::Runner;

/// Only a run on a card says that the set-up works.
fn item_of(report: &Report) -> Item {
    match (
        &report.error,
        report.checks.iter().find(|check| check.name == "card"),
    ) {
        (Some(error), _) => Item::of_error(&report.recipe, error),
        (None, Some(card)) if card.result == Verdict::Pass => {
            Item::pass(&report.recipe, &card.detail)
        }
        (None, card) => Item::fail(
            &report.recipe,
            format!(
                "built, and {}",
                card.map_or("not run on a card", |check| &check.detail)
            ),
            "run this where the card is, with a DTK or ROCm toolchain",
        ),
    }
}

fn item_of_emulated(recipe: &str, ran: &RunOutcome) -> Item {
    let last_words = ran
        .tail
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .unwrap_or("it printed nothing");
    let fix = format!("`dcuforge run {recipe} --emulate` shows all of it");
    match (ran.exit_code(), ran.account.gravest()) {
        (0, _) => Item::pass(recipe, format!("emulated, not run on a card: {last_words}")),
        (_, Some(fault)) => Item::fail(
            recipe,
            format!("emulated: {}: {}", fault.kind, fault.detail),
            fix,
        ),
        (code, None) => Item::fail(
            recipe,
            format!("emulated: exit code {code}: {last_words}"),
            fix,
        ),
    }
}

/// A recipe that is only needed shows only if it failed.
pub fn run_programs(runner: &Runner) -> Vec<Item> {
    let plan = runner.plan;
    let records = runner.run();
    let is_shown = |cell: &usize| {
        !plan.recipes[plan.cells[*cell].recipe].is_only_needed || records[*cell].has_failed()
    };
    let item = |cell: usize| {
        let report = &records[cell].report;
        match plan
            .options
            .emulation
            .as_ref()
            .map(|_| runner.emulate_card_test(cell, &records))
        {
            Some(Ok(ran)) => item_of_emulated(&report.recipe, &ran),
            Some(Err(error)) => Item::of_error(&report.recipe, &error),
            None => item_of(report),
        }
    };
    (0..records.len()).filter(is_shown).map(item).collect()
}
