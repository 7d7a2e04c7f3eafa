//! A fix as a kind lists it.

use super::pattern::{self, Pattern};
use crate::model::{Condition, Fix, ShortfallKind, Sighting};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remedy {
    pub fix: Fix,
    /// Which of the kind's errors it is for.
    pub when: Option<Pattern>,
    /// Which shortfall it is for. In a build that decides; `when` still does for a log.
    pub shortfall: Option<ShortfallKind>,
    pub holds: Option<Condition>,
}

impl Remedy {
    /// What `${name}` stands for in its fix for an error. None if it is for others.
    fn values_for(&self, sighting: &Sighting) -> Option<Vec<(&str, String)>> {
        match (self.shortfall, &sighting.shortfall, &self.when) {
            (Some(kind), Some(seen), _) => (kind == seen.kind).then(|| seen.values.clone()),
            (_, _, Some(when)) => when.groups_in(&sighting.context),
            (for_shortfall, _, None) => for_shortfall.is_none().then(Vec::new),
        }
    }

    /// Whether the fix is its own, for some values.
    pub fn could_give(&self, fix: &Fix) -> bool {
        let fits = |template: &str, text: &str| template.contains("${") || template == text;
        match (&self.fix, fix) {
            (
                Fix::Env { name, value },
                Fix::Env {
                    name: given,
                    value: set,
                },
            ) => fits(name, given) && fits(value, set),
            (Fix::Translated(own), Fix::Translated(given))
            | (Fix::Untranslated(own), Fix::Untranslated(given)) => fits(own, given),
            (own, given) => own == given,
        }
    }

    /// Its fix for an error, with the values filled in. None if it is for others.
    pub fn fix_for(&self, sighting: &Sighting) -> Option<Fix> {
        let groups = self.values_for(sighting)?;
        let filled = |template: &String| pattern::filled(template, &groups);
        // Never a package's name: what a log names may be a stranger's package.
        Some(match &self.fix {
            Fix::Env { name, value } => Fix::Env {
                name: filled(name),
                value: filled(value),
            },
            Fix::Translated(name) => Fix::Translated(filled(name)),
            Fix::Untranslated(folder) => Fix::Untranslated(filled(folder)),
            other => other.clone(),
        })
    }
}
