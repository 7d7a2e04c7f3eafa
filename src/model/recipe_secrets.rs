//! A recipe as it may be stored, and whole again.

use super::{Fix, OwnCheck, Patch, Recipe, Script, Secrets, Suite, Variables};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// All of a recipe that is free text, and is run.
#[derive(Serialize, Deserialize)]
struct Commands {
    steps: Vec<String>,
    args: Vec<String>,
    scripts: Vec<Script>,
    patches: Vec<Patch>,
    fixes: BTreeSet<Fix>,
    os_packages: Vec<String>,
    // The keys are walked in the order of their names. A lock has none of these, so they must get
    // the last numbers.
    tests: (Vec<String>, Vec<OwnCheck>, Option<String>),
}

impl Recipe {
    fn commands(&self) -> Commands {
        let Self {
            steps,
            args,
            scripts,
            patches,
            fixes,
            os_packages,
            card_test,
            checks,
            suite,
            ..
        } = self.clone();
        let tests = (card_test, checks, suite.map(|suite| suite.run));
        Commands {
            steps,
            args,
            scripts,
            patches,
            fixes,
            os_packages,
            tests,
        }
    }

    fn with_commands(self, commands: Commands) -> Self {
        let Commands {
            steps,
            args,
            scripts,
            patches,
            fixes,
            os_packages,
            tests: (card_test, checks, run),
        } = commands;
        let suite = self
            .suite
            .clone()
            .zip(run)
            .map(|(suite, run)| Suite { run, ..suite });
        Self {
            steps,
            args,
            scripts,
            patches,
            fixes,
            os_packages,
            card_test,
            checks,
            suite,
            ..self
        }
    }

    /// For a lock, a bundle or a new file. Its URLs guard themselves.
    pub fn concealed(&self, secrets: &mut Secrets) -> Result<Self> {
        secrets.name_after(&self.name);
        let public = Self {
            text: self
                .text
                .as_deref()
                .map(|text| secrets.public_recipe_file(text)),
            description: secrets.public(&self.description),
            env: secrets.public_variables(&self.env).into(),
            ..self.clone()
        };
        Ok(public.with_commands(secrets.conceal(&self.commands())?))
    }

    /// The names of the secrets that were kept out of it.
    pub fn missing_secrets(&self) -> BTreeSet<String> {
        Secrets::missing_from(&self.commands(), &self.env)
    }

    /// With the user's values in the place of its marks. One that stayed would be run as if it were
    /// the secret.
    pub fn made_whole(self, given: &Variables) -> Result<Self> {
        let missing = self.missing_secrets();
        if missing.is_empty() {
            return Ok(self);
        }
        let lacking: Vec<_> = missing
            .into_iter()
            .filter(|name| !given.contains_key(name))
            .collect();
        if !lacking.is_empty() {
            let flags: Vec<_> = lacking
                .iter()
                .map(|name| format!("--env {name}=VALUE"))
                .collect();
            let (lacking, flags) = (lacking.join(", "), flags.join(" "));
            let message = format!("{} was stored without its secrets: {lacking}", self.name);
            let hint =
                format!("add {flags}. If the build has no use for one, give it an empty value.");
            return Err(Error::usage(message).hint(hint));
        }
        let secrets = Secrets::given(given);
        let commands = secrets.reveal(&self.commands())?;
        let env = secrets.reveal(&self.env)?;
        Ok(Self {
            env,
            ..self.with_commands(commands)
        })
    }
}
