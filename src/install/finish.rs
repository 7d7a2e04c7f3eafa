//! Once all is built: the trial, the installation and its checks.

use super::pip::{Change, Pip};
use super::transaction::{AS_IT_WAS, Transaction};
use super::wheel::Wheel;
use super::{Installation, checkouts, pins};
use crate::error::{Error, Result};
use crate::model::{Check, Verdict};

pub struct Installed {
    pub changes: Vec<Change>,
    pub checks: Vec<Check>,
}

impl Installation<'_> {
    /// After an error, call `take_back`.
    pub fn finish(&mut self) -> Result<Installed> {
        let progress = self.request.observer;
        let to_install = &self.others.to_install;
        let pip = Pip::new(
            &self.environment,
            &self.request,
            &self.wheels,
            to_install,
            &self.kept(),
        )?;
        progress.stage("trying the installation beside the environment");
        let in_checkouts = checkouts::changed_by_pip(&to_install.lines);
        if !in_checkouts.folders.is_empty() {
            self.transaction()?.note(&in_checkouts)?;
        }
        let trial = pip.trial()?;
        self.stamps = trial.stamps.clone();
        pins::must_be_none(&trial.conflicts)?;
        let for_cuda = trial
            .changes
            .iter()
            .map(|change| &change.name)
            .filter(|name| self.is_for_cuda(name));
        let warning = |name| {
            format!("another requirement brings {name} from the index, where it is built for CUDA")
        };
        self.others
            .warnings
            .extend(for_cuda.map(warning).collect::<Vec<_>>());

        let must_import = self.working_modules(&trial.modules_at_risk)?;
        if !trial.changes.is_empty() {
            let transaction = self.transaction()?;
            transaction.note(&trial.batch())?;
            progress.stage(&format!("installing into {}", self.python()));
            pip.install(&transaction.heartbeat_file())?;
        }
        for module in must_import.iter() {
            self.must_import(module)?;
        }
        let checks = self.import_modules()?;
        self.must_have_kept()?;
        if let Some(transaction) = &self.transaction {
            transaction.commit()?;
        }
        Ok(Installed {
            changes: trial.changes,
            checks,
        })
    }

    /// Undoes all changes, and returns the error that was the reason, with a word on how it went.
    pub fn take_back(&self, error: Error) -> Error {
        let mut how = self.transaction.as_ref().and_then(Transaction::roll_back);
        if how.as_deref().is_none_or(|it| it == AS_IT_WAS) && !self.stamps.is_empty() {
            let changed = self.environment.changed(&self.stamps).unwrap_or_default();
            if !changed.is_empty() {
                how = Some(format!(
                    "A program other than pip has changed {}: install it again.",
                    changed.join(", ")
                ));
            }
        }
        Error {
            message: [error.message]
                .into_iter()
                .chain(how)
                .collect::<Vec<_>>()
                .join("\n"),
            ..error
        }
    }

    /// torch, and those of the others that import now.
    fn working_modules<'m>(&self, others: &'m [String]) -> Result<Vec<&'m str>> {
        let mut modules = vec!["torch"];
        for module in others.iter().filter(|it| *it != "torch") {
            if self.environment.import_failure(module)?.is_none() {
                modules.push(module);
            }
        }
        Ok(modules)
    }

    fn must_import(&self, module: &str) -> Result<()> {
        self.request.observer.stage(&format!("importing {module}"));
        let Some(said) = self.environment.import_failure(module)? else {
            return Ok(());
        };
        Err(Error::failed(format!(
            "{module} does not import with these requirements\n{said}"
        ))
        .hint(format!(
            "loosen the pin that replaces a package which {module} needs. If it does not import \
             without them either, load the toolchain with --module or --env-script."
        )))
    }

    /// pip cannot go beyond the trial, but a setup.py or a .pth file can.
    fn must_have_kept(&self) -> Result<()> {
        let changed = self.environment.changed(&self.stamps)?;
        if changed.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "the installation changes or shadows {}, which must be kept",
            changed.join(", ")
        ))
        .hint("leave out the requirement whose setup.py or .pth file does that."))
    }

    fn is_for_cuda(&self, name: &str) -> bool {
        let is_ours = self.wheels.iter().any(|wheel| wheel.name == name);
        !is_ours
            && name != "numpy"
            && (self.kinds.cuda_only.holds(name) || self.kinds.toolchain.holds(name))
    }

    fn import_modules(&self) -> Result<Vec<Check>> {
        let checked = |wheel: &Wheel| {
            self.request
                .observer
                .stage(&format!("importing {}", wheel.name));
            let check = self.environment.import(wheel)?;
            if check.result == Verdict::Fail {
                return Err(Error::failed(format!(
                    "{} does not import in this environment\n  {}",
                    wheel.name, check.detail
                ))
                .hint("`dcuforge diagnose -` explains such a line."));
            }
            Ok(check)
        };
        self.wheels.iter().map(checked).collect()
    }
}
