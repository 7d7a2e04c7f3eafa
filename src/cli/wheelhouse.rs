//! `dcuforge build` of a matrix file, on Slurm, or as a dry run.

use super::console::Console;
use super::flags::Cards;
use super::order::{self, Order};
use super::{narrator, summary};
use crate::artifact::{self, Index};
use crate::build::{Attempt, Options, Report, Status};
use crate::cluster::{self, Array};
use crate::error::{Error, Result};
use crate::gpu::{Devices, Target};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::sandbox::Engine;
use crate::source::Fetcher;
use crate::system::folders;
use crate::toolchain::{self, Choice, Toolchain};
use crate::wheelhouse::{Cell, Matrix, Pages, Plan, Record, Setup, SlurmSettings, Watcher, Wheelhouse};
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

/// The one toolchain of the flags, whose artifacts go straight into `--out`.
fn sole_setup(engine: &dyn Engine, toolchain: Toolchain, choice: Choice, options: &Options) -> Setup {
    Setup {
        name: toolchain.name.clone(),
        folder: String::new(),
        toolchain: engine.images().map(|_| toolchain),
        choice: Choice { engine: Some(engine.name()), ..choice },
        scripts: options.env_scripts.clone(),
    }
}

pub fn plan_of_order(order: Order, choice: Choice) -> Result<(Plan, Options, Rules)> {
    let Order { recipes, options, rules, toolchain, engine, .. } = order;
    let setups = vec![sole_setup(&*engine, toolchain, choice, &options)];
    Ok((Plan::new(recipes, setups, vec![options.targets.clone()], &Default::default())?, options, rules))
}

/// The flags fill in what the file leaves out.
pub fn plan_of_matrix(
    matrix: &Matrix,
    args: &order::Args,
    on_nodes: bool,
    console: &Console,
) -> Result<(Plan, Options)> {
    if args.place.source.is_some() {
        return Err(Error::usage("--source replaces the source of one recipe").hint("list the fork in the matrix."));
    }
    let (options, choice) = (args.options()?, args.place.choice());
    let mut setups = matrix.setups(choice.engine.or(on_nodes.then_some(crate::sandbox::EngineName::Apptainer)))?;
    let mut columns = matrix.columns()?;
    let names_toolchain = choice.toolchain.is_some()
        || choice.image.is_some()
        || options.env_scripts.iter().any(toolchain::loads_toolchain);
    for (is_overruled, what) in [
        (names_toolchain && !setups.is_empty(), "toolchains"),
        (!options.targets.is_empty() && !columns.is_empty(), "cards"),
    ] {
        if is_overruled {
            console.note(&format!("the matrix names its {what}, so those of the flags and the config are not used"));
        }
    }
    for setup in &mut setups {
        setup.scripts.extend(options.env_scripts.iter().filter(|it| !toolchain::loads_toolchain(it)).cloned());
    }
    let mut entries = matrix.recipes(&Fetcher::without_toolchain(options.offline, options.timeout, console))?;
    entries.iter_mut().try_for_each(|(_, recipes)| args.sources.add_extras(recipes))?;
    if columns.is_empty() {
        let has_kernels = entries.iter().flat_map(|it| &it.1).any(|recipe| recipe.expects_gpu_code);
        let targets =
            if options.targets.is_empty() && has_kernels { Cards::detected()? } else { options.targets.clone() };
        columns = if targets.is_empty() { vec![targets] } else { targets.into_iter().map(|it| vec![it]).collect() };
    }
    if setups.is_empty() {
        let choice = if on_nodes { choice.on_nodes() } else { choice };
        let (engine, toolchain) = toolchain::choose(&choice)?;
        setups.push(sole_setup(&*engine, toolchain, choice, &options));
    }
    Ok((matrix.plan(entries, setups, columns)?, options))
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
