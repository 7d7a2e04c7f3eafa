//! A recipe that seemed to have no kernels is built for no card. If it has some after all, it is built again for the cards.

use super::{Builder, Built, Options};
use crate::error::Cause;
use crate::model::{Recipe, Report};

impl Builder<'_> {
    /// `built` has the artifacts of the recipes that this one needs.
    pub fn build(&self, recipe: &Recipe, built: &Built) -> Report {
        let if_cached = |builder: &Builder, recipe: &Recipe| {
            builder
                .foresee(recipe, built)
                .map(|_| builder.build_as_planned(recipe, built))
        };
        if let Some(report) = self.with_asked_cards(recipe, if_cached).flatten() {
            return report;
        }
        let report = self.build_as_planned(recipe, built);
        if report
            .error
            .as_ref()
            .is_none_or(|error| error.cause != Some(Cause::UnforeseenGpuCode))
        {
            return report;
        }
        self.with_asked_cards(recipe, |builder, recipe| {
            builder.build_as_planned(recipe, built)
        })
        .unwrap_or(report)
    }

    /// None unless cards were asked for, and are kept from this recipe.
    pub(super) fn with_asked_cards<T>(
        &self,
        recipe: &Recipe,
        work: impl FnOnce(&Builder, &Recipe) -> T,
    ) -> Option<T> {
        let targets = Some(self.options.unused_targets.clone()).filter(|it| !it.is_empty())?;
        let options = Options {
            targets,
            unused_targets: Vec::new(),
            ..self.options.clone()
        };
        let recipe = Recipe {
            expects_gpu_code: true,
            ignores_targets: false,
            ..recipe.clone()
        };
        Some(work(
            &Builder {
                options: &options,
                ..*self
            },
            &recipe,
        ))
    }
}
