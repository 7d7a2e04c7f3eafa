//! A fix as a kind lists it.

use super::Pattern;
use crate::model::{Condition, Fix};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remedy {
    pub fix: Fix,
    /// Which of the kind's errors it is for.
    pub when: Option<Pattern>,
    pub holds: Option<Condition>,
}

impl Remedy {
    /// Its fix for an error, with `${group}` replaced by what that group of `when` caught. None if it is for others.
    pub fn fix_for(&self, context: &str) -> Option<Fix> {
        let groups = self.when.as_ref().map_or(Some(Vec::new()), |when| when.groups_in(context))?;
        let filled = |text: &String| {
            groups.iter().fold(text.clone(), |text, (name, caught)| text.replace(&format!("${{{name}}}"), caught))
        };
        // Never a package's name: what a log names may be a stranger's package.
        Some(match &self.fix {
            Fix::Env { name, value } => Fix::Env { name: filled(name), value: filled(value) },
            Fix::Translated(name) => Fix::Translated(filled(name)),
            Fix::Untranslated(folder) => Fix::Untranslated(filled(folder)),
            other => other.clone(),
        })
    }
}
