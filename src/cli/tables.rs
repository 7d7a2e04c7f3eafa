//! A plan's cells as rows, for people.

use crate::cluster::Array;
use crate::model::Status;
use crate::runner::{Action, Cell, Plan, Record};

pub fn results(plan: &Plan, records: &[Record]) -> String {
    let width = plan
        .cells
        .iter()
        .map(|cell| cell.name.chars().count())
        .max()
        .unwrap_or(0);
    let row = |(cell, Record { report, .. }): (&Cell, &Record)| {
        let detail = match (report.cause(), &report.error) {
            (Some(finding), _) => &finding.kind,
            (_, Some(error)) => error.message.lines().next().unwrap_or(""),
            _ => report
                .artifacts
                .first()
                .map_or("", |artifact| artifact.file_name()),
        };
        format!("{:6}  {:width$}  {detail}\n", report.status, cell.name)
    };
    let rows: String = plan.cells.iter().zip(records).map(row).collect();
    let count = |status| {
        records
            .iter()
            .filter(|record| record.report.status == status)
            .count()
    };
    let built = count(Status::Built);
    let cached = count(Status::Cached);
    let failed = count(Status::Failed);
    let good = || {
        plan.cells
            .iter()
            .zip(records)
            .filter(|(_, record)| !record.has_failed())
    };
    let is_for_card =
        |cell: &Cell| cell.column.is_some() || !plan.recipes[cell.recipe].card_test.is_empty();
    let remarks = [
        (
            good().filter(|(_, it)| it.report.compile_only).count(),
            "compile-only",
        ),
        (
            good()
                .filter(|(cell, it)| is_for_card(cell) && !it.report.ran_on_card())
                .count(),
            "not run on a card",
        ),
    ];
    let remarks: String = remarks
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, what)| format!("; {count} {what}"))
        .collect();
    format!("\n{rows}{built} built, {cached} cached, {failed} failed{remarks}")
}

pub fn actions(plan: &Plan, actions: &[Action], arrays: &[Array]) -> String {
    let mut lines = Vec::new();
    for (cell, action) in plan.cells.iter().zip(actions) {
        let needs = &plan.recipes[cell.recipe].needs;
        let after = if needs.is_empty() {
            String::new()
        } else {
            format!("  (after {})", needs.join(", "))
        };
        lines.push(format!(
            "{:5}  {}{after}",
            if *action == Action::Keep {
                "keep"
            } else {
                "build"
            },
            cell.name
        ));
    }
    for Array {
        recipe,
        is_card_test,
        request,
        cells,
        ..
    } in arrays
    {
        let request = shlex::try_join(request.iter().map(String::as_str)).unwrap_or_default();
        let what = if *is_card_test {
            "card tests"
        } else {
            "builds"
        };
        lines.push(
            format!("array  the {what} of {recipe} ({}) {request}", cells.len())
                .trim_end()
                .into(),
        );
    }
    let kept = actions
        .iter()
        .filter(|action| **action == Action::Keep)
        .count();
    lines.push(format!("{} to build, {kept} to keep", actions.len() - kept));
    lines.join("\n")
}
