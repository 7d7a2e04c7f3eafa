//! Builds what a project needs, and installs it in the user's own environment without replacing its
//! torch.

mod arguments;
mod checkouts;
mod environment;
mod finish;
mod heartbeat;
mod interpreter;
mod journal;
mod lock;
mod pins;
mod pip;
mod processes;
mod transaction;
mod undo;
mod wheel;

pub use arguments::Arguments;
pub use finish::Installed;
pub use pip::Change;

use crate::error::{Error, Result};
use crate::model::{Report, normalized_name};
use crate::recipe::{Kinds, Line, Others, Wanted, is_vendors};
use crate::request::Request;
use crate::runner::{Plan, Record};
use crate::system::network;
use environment::{Environment, Stamps};
use interpreter::Interpreter;
use journal::Journal;
use pins::{is_for_card, pin};
use std::path::Path;
use transaction::Transaction;
use wheel::Wheel;

/// The wheels of one round may ask for more extensions, which are the next round.
pub struct Installation<'a> {
    /// None for a dry run, and for a user who can install nowhere.
    transaction: Option<Transaction>,
    request: Request<'a>,
    environment: Environment,
    /// Empty until the trial has run.
    stamps: Stamps,
    kinds: Kinds,
    takes_requirements: bool,
    /// Whether the request holds something that no plan has had yet.
    has_more: bool,
    wheels: Vec<Wheel>,
    pub others: Others,
    pub reports: Vec<Report>,
}

impl<'a> Installation<'a> {
    /// Waits for the environment's lock. `tell` gets a word on the undoing that follows a signal.
    pub fn begin(
        mut request: Request<'a>,
        arguments: &Arguments,
        tell: impl FnOnce(String) + Send + 'static,
    ) -> Result<Self> {
        let wheels = arguments.sort_into(&mut request.sources)?;
        let mut python = Interpreter::find(&mut request)?;
        let progress = request.observer;
        let mut transaction = None;
        match python.state_folder()? {
            Some(folder) if !request.is_dry => {
                let begun =
                    transaction.insert(Transaction::begin(&folder, &python, progress, tell)?);
                python.mark_programs(begun.mark());
                request.options.recorder = Some(begun.recorder());
            }
            Some(folder) if Journal::lies_in(&folder) => progress.note(
                "another install into this environment has not finished, so the plan may change",
            ),
            _ => {}
        }
        let environment = Environment::of(python)?;
        request.sources.requirements.installed = environment.installed.clone();
        let mut installation = Self {
            transaction,
            request,
            environment,
            stamps: Stamps::new(),
            kinds: Kinds::shipped()?,
            takes_requirements: !arguments.skips_requirements
                && !network::is_pip_flag_on("no-deps"),
            has_more: true,
            wheels: Vec::new(),
            others: Others::default(),
            reports: Vec::new(),
        };
        for (path, extras) in wheels.iter() {
            installation.add_wheel(Wheel::open(path)?, extras)?;
        }
        installation.tell_of_unreadable_versions();
        Ok(installation)
    }

    fn tell_of_unreadable_versions(&self) {
        for name in self
            .kept()
            .into_iter()
            .filter(|name| self.environment.is_unreadable_to_pip(name))
        {
            self.request.observer.note(&format!(
                "{name}'s version {} breaks PEP 440, so pip 24.1 and later refuse every package \
                 that requires it. `dcuforge install 'pip<24.1'` gives a pip that reads it",
                self.environment.installed[name]
            ));
        }
    }

    pub fn python(&self) -> &str {
        self.environment.python.path()
    }

    /// The names of the packages that must stay as they are.
    fn kept(&self) -> Vec<&str> {
        let is_replaced = |name: &str| self.wheels.iter().any(|wheel| wheel.name == name);
        self.environment
            .kept(&self.kinds)
            .filter(|name| !is_replaced(name))
            .collect()
    }

    /// Those, as `name==version`.
    pub fn pinned(&self) -> Vec<String> {
        self.kept()
            .into_iter()
            .map(|name| pin(name, &self.environment.installed[name]))
            .collect()
    }

    pub fn wheel_names(&self) -> impl Iterator<Item = String> {
        self.wheels.iter().map(Wheel::file_name)
    }

    /// None once all is built.
    pub fn next_plan(&mut self) -> Result<Option<Plan>> {
        if !std::mem::take(&mut self.has_more) {
            return Ok(None);
        }
        let mut plan = self.request.resolve_without_matrix()?;
        plan.refuse_name_collisions()?;
        if let Some(archive) = plan.recipes.iter().find(|recipe| recipe.is_archive()) {
            return Err(Error::usage(format!(
                "{} is needed, and is no Python package",
                archive.name
            ))
            .hint("`dcuforge build` makes it all, and prints the commands that install it."));
        }
        if !plan.cells.is_empty() && !self.request.is_dry {
            self.transaction()?;
        }
        let sources = &mut self.request.sources;
        let Wanted {
            installed,
            provided,
            ..
        } = std::mem::take(&mut sources.requirements);
        sources.what = Vec::new();
        sources.replacement = None;
        sources.requirements = Wanted {
            installed,
            provided,
            ..Wanted::default()
        };
        let mut others = plan.others.take().unwrap_or_default();
        let listed_wheels = std::mem::take(&mut others.to_install.wheels);
        self.others.take_in(others);
        for path in listed_wheels.iter() {
            self.add_wheel(Wheel::open(path)?, &[])?;
        }
        Ok(Some(plan))
    }

    /// The error is that of the first build that failed.
    pub fn add_built(&mut self, plan: &Plan, records: Vec<Record>) -> Result<()> {
        let first = self.reports.len();
        self.reports
            .extend(records.into_iter().map(|record| record.report));
        if let Some(report) = self.reports.iter().find(|report| report.error.is_some()) {
            let name = report.package.as_ref().unwrap_or(&report.recipe);
            let class = report.error.as_ref().map(|it| it.class);
            return Err(Error::new(
                class.unwrap_or_default(),
                format!("{name} was not built, so nothing was installed"),
            )
            .hint(
                "mend the failure above, and run this again. What did build is kept in the cache.",
            ));
        }
        for (at, cell) in (first..).zip(&plan.cells) {
            let recipe = &plan.recipes[cell.recipe];
            let report = &self.reports[at];
            let wheel = Wheel::open(Path::new(&report.artifacts[0].path))?;
            let wheel = wheel.built_by(recipe, report, cell.install_as.is_editable)?;
            self.add_wheel(wheel, &cell.install_as.extras)?;
        }
        Ok(())
    }

    /// A build for the card gives way only to another that the user names, and torch and its kin
    /// never do.
    fn would_replace_kept(&self, wheel: &Wheel) -> bool {
        let Some(old) = self.environment.installed.get(&wheel.name) else {
            return false;
        };
        let is_new_for_card = is_for_card(&wheel.version) || wheel.inspection.uses_hip();
        // The user's own project may have lost its kernels.
        let is_rebuilt = wheel.is_built_now && !is_vendors(old);
        self.kinds.toolchain.holds(&wheel.name)
            || is_for_card(old) && !is_new_for_card && !is_rebuilt
    }

    fn add_wheel(&mut self, wheel: Wheel, extras: &[String]) -> Result<()> {
        if self.would_replace_kept(&wheel) {
            return Err(Error::usage(format!(
                "{} would replace the environment's {}",
                wheel.file_name(),
                wheel.name
            ))
            .hint("if you mean that, use `pip install --no-deps`."));
        }
        self.environment
            .must_suit(&wheel, &self.request.options.targets)?;
        let wanted = &mut self.request.sources.requirements;
        wanted.provided.insert(normalized_name(&wheel.name));
        if self.takes_requirements {
            let lines = wheel.requirements(extras);
            self.has_more |= !lines.is_empty();
            wanted
                .lines
                .extend(lines.iter().map(|line| Line::new(line, &wheel.name)));
        }
        self.wheels.retain(|earlier| earlier.name != wheel.name);
        self.wheels.push(wheel);
        Ok(())
    }

    /// Turns what was set aside, and is not installed, into lines for pip or into warnings.
    pub fn settle_expected(&mut self) {
        let mut expected = std::mem::take(&mut self.others.to_install.expected);
        expected.retain(|name| !self.environment.installed.contains_key(name));
        for name in expected
            .into_iter()
            .filter(|name| self.wheels.iter().all(|wheel| wheel.name != *name))
        {
            // numpy has no build for one maker's cards.
            if name == "numpy" {
                self.others.to_install.lines.push(name.into());
            } else {
                self.others.warnings.push(format!(
                    "{name} is required and not installed. Get it where your torch came from"
                ));
            }
        }
    }

    fn transaction(&self) -> Result<&Transaction> {
        self.transaction.as_ref().ok_or_else(|| {
            let python = self.python();
            Error::environment(format!("you may not write to {python}'s environment")).hint(
                format!(
                    "make your own with `{python} -m venv DIR`, or install as the environment's \
                     owner."
                ),
            )
        })
    }
}
