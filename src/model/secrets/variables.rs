//! The environment variables of a recipe, or of the user.

use super::{IS_EXPOSING, Secrets};
use crate::model::Env;
use crate::redaction::note_variable;
use serde::{Deserialize, Serialize, Serializer};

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
        env.iter()
            .for_each(|(name, value)| note_variable(name, value));
        Self(env)
    }
}

impl FromIterator<(String, String)> for Variables {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        // One that a later one replaces is no less secret.
        Self(
            pairs
                .into_iter()
                .inspect(|(name, value)| note_variable(name, value))
                .collect(),
        )
    }
}

impl Serialize for Variables {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match IS_EXPOSING.get() {
            true => self.0.serialize(serializer),
            false => Secrets::among(self, &Self::default())
                .public_variables(self)
                .serialize(serializer),
        }
    }
}
