//! The environment variables of a recipe, or of the user.

use crate::model::Env;
use crate::redaction::note_variable;
use serde::Deserialize;

/// They cannot be printed, and are serialized with `***` for their secrets.
#[derive(Clone, Default, Deserialize)]
#[serde(from = "Env")]
pub struct Variables(Env);

impl Variables {
    /// For the programs that run with them.
    pub fn exposed(&self) -> &Env {
        &self.0
    }

    pub fn contains_key(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn overridden_by(&self, others: &Self) -> Self {
        Self(self.0.clone().into_iter().chain(others.0.clone()).collect())
    }
}

impl From<Env> for Variables {
    fn from(env: Env) -> Self {
        env.into_iter().collect()
    }
}

impl FromIterator<(String, String)> for Variables {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let mut env = Env::new();
        for (name, value) in pairs {
            // One that a later one replaces is no less secret.
            note_variable(&name, &value);
            env.insert(name, value);
        }
        Self(env)
    }
}
