//! `dcuforge build` of a matrix file, on Slurm, or as a dry run.

use super::console::Console;
use super::{narrator, summary};
use crate::artifact::{self, Index};
use crate::cluster::{self, Array};
use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Attempt, Report, Status, Target};
use crate::pipeline::Options;
use crate::progress::Progress;
use crate::rules::Rules;
use crate::system::folders;
use crate::wheelhouse::{Cell, Pages, Plan, Record, SlurmSettings, Watcher, Wheelhouse};
use serde::Serialize;

pub struct Teller<'a> {
    pub console: &'a Console,
    pub rules: &'a Rules,
    pub json: bool,
}

impl Teller<'_> {
    fn tell(&self, text: &str) {
        narrator::tell(self.console, self.json, text);
    }
}

impl Progress for Teller<'_> {
    fn stage(&self, name: &str) {
        self.console.stage(name);
    }

    fn output(&self, line: &str) {
        self.console.output(line);
    }

    fn note(&self, text: &str) {
        self.console.note(text);
    }
}

impl Watcher for Teller<'_> {
    fn attempt_failed(&self, cell: &str, number: usize, attempt: &Attempt) {
        self.tell(&format!("{cell}: {}", summary::failed_attempt(number, attempt, self.rules)));
    }

    fn finished(&self, cell: &str, report: &Report) {
        let Some(error) = &report.error else {
            return self.tell(&format!("{cell}: {}", summary::how_built(report)[0]));
        };
        // What a job found was told on its node.
        if let Some(attempt) = report.attempts.last().filter(|_| report.job.is_some() && report.cause().is_some()) {
            self.attempt_failed(cell, report.attempts.len(), attempt);
        }
        self.console.error(&error.clone().within(cell));
    }
}

pub struct Run<'a> {
    pub plan: &'a Plan,
    pub options: &'a Options,
    pub slurm: Option<SlurmSettings>,
    pub teller: Teller<'a>,
    pub is_dry: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    builds: Vec<&'a Report>,
    indexes: &'a [Index],
    #[serde(flatten)]
    pages: &'a Pages,
}

#[derive(Serialize)]
struct Planned<'a> {
    recipe: &'a str,
    toolchain: &'a str,
    targets: Vec<&'a str>,
    action: &'static str,
    needs: &'a [usize],
}

impl Run<'_> {
    pub fn run(&self) -> Result<u8> {
        let Teller { console, rules, json } = self.teller;
        let is_here = Devices::find(&folders::host_root()).is_some();
        let has_card = |targets: &[Target]| self.slurm.as_ref().map_or(is_here, |it| it.has_card_for(targets));
        let house = Wheelhouse::new(self.plan, rules, self.options, &self.teller, &has_card)?;
        let current = house.current();
        if self.is_dry {
            let arrays = self.slurm.as_ref().map(|it| cluster::arrays(&house, it, &current)).transpose()?;
            return self.show_plan(&current, arrays).map(|()| 0);
        }
        let records = match &self.slurm {
            None => house.build_here(current),
            Some(settings) => {
                let console = console.clone();
                cluster::build(&house, settings, current, move |text| console.note(&text))?
            }
        };
        self.teller.tell(&self.table(&records));
        let pages = house.write_pages(&records)?;
        let has_wheel = records.iter().flat_map(|it| &it.report.artifacts).any(|it| it.path.ends_with(".whl"));
        // An index's name says if its wheels are compile-only.
        let indexes = if has_wheel { artifact::write_index(house.out(), true) } else { Ok(Vec::new()) };
        indexes.iter().flatten().for_each(|index| self.teller.tell(&super::index::described(index)));
        self.teller.tell(&format!("report: {}", pages.report.display()));
        if json {
            let builds = records.iter().map(|record| &record.report).collect();
            console.json(&Answer { builds, indexes: indexes.as_deref().unwrap_or_default(), pages: &pages })?;
        }
        indexes.map(|_| records.iter().any(Record::has_failed).into())
    }

    fn table(&self, records: &[Record]) -> String {
        let width = self.plan.cells.iter().map(|cell| cell.name.chars().count()).max().unwrap_or(0);
        let row = |(cell, Record { report, .. }): (&Cell, &Record)| {
            let detail = match (report.cause(), &report.error) {
                (Some(finding), _) => &finding.kind,
                (_, Some(error)) => error.message.lines().next().unwrap_or(""),
                _ => report.artifacts.first().map_or("", |artifact| artifact.file_name()),
            };
            format!("{:6}  {:width$}  {detail}\n", report.status, cell.name)
        };
        let rows: String = self.plan.cells.iter().zip(records).map(row).collect();
        let count = |status| records.iter().filter(|record| record.report.status == status).count();
        let (built, cached, failed) = (count(Status::Built), count(Status::Cached), count(Status::Failed));
        let good = || self.plan.cells.iter().zip(records).filter(|(_, record)| !record.has_failed());
        let is_for_card = |cell: &Cell| cell.column.is_some() || !self.plan.recipes[cell.recipe].card_test.is_empty();
        let remarks = [
            (good().filter(|(_, it)| it.report.compile_only).count(), "compile-only"),
            (good().filter(|(cell, it)| is_for_card(cell) && !it.report.ran_on_card()).count(), "not run on a card"),
        ];
        let remarks: String =
            remarks.iter().filter(|it| it.0 > 0).map(|(count, what)| format!("; {count} {what}")).collect();
        format!("\n{rows}{built} built, {cached} cached, {failed} failed{remarks}")
    }

    fn show_plan(&self, current: &[Option<Record>], arrays: Option<Vec<Array>>) -> Result<()> {
        let (plan, console) = (self.plan, self.teller.console);
        let planned = plan.cells.iter().zip(current).map(|(cell, record)| Planned {
            recipe: &plan.recipes[cell.recipe].name,
            toolchain: &plan.setups[cell.setup].name,
            targets: plan.targets(cell).iter().map(|target| target.id.as_str()).collect(),
            action: if record.is_some() { "keep" } else { "build" },
            needs: &cell.needs,
        });
        if self.teller.json {
            return console.json(&serde_json::json!({"plan": planned.collect::<Vec<_>>(), "arrays": arrays}));
        }
        let mut lines = Vec::new();
        for (cell, planned) in plan.cells.iter().zip(planned) {
            let needs = &plan.recipes[cell.recipe].needs;
            let after = if needs.is_empty() { String::new() } else { format!("  (after {})", needs.join(", ")) };
            lines.push(format!("{:5}  {}{after}", planned.action, cell.name));
        }
        for Array { recipe, is_card_test, request, cells, .. } in arrays.iter().flatten() {
            let request = shlex::try_join(request.iter().map(String::as_str)).unwrap_or_default();
            let what = if *is_card_test { "card tests" } else { "builds" };
            lines.push(format!("array  the {what} of {recipe} ({}) {request}", cells.len()).trim_end().into());
        }
        let kept = current.iter().flatten().count();
        lines.push(format!("{} to build, {kept} to keep", current.len() - kept));
        console.result(&lines.join("\n"))
    }
}
