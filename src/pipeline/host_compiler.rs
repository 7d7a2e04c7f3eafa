//! Which compiler takes the files that hold no kernels.

use super::{Builder, Built, Job, Options};
use crate::error::Cause;
use crate::model::{HostCompiler, Recipe, Report};
use crate::toolchain::Facts;

impl Job<'_> {
    /// Unasked, clang is taken where it saves time, is known to work, and overrules nobody.
    pub(super) fn host_compiler(&self, facts: &Facts) -> HostCompiler {
        let is_named = ["CC", "CXX"].iter().any(|name| self.env().contains_key(*name));
        let suits_clang = facts.clang_suits_torch && !self.recipe.is_archive() && !is_named;
        let unasked = if suits_clang { HostCompiler::Clang } else { HostCompiler::Toolchain };
        self.builder.options.host_compiler.unwrap_or(unasked)
    }

    pub(super) fn puts_torch_first(&self, host_compiler: HostCompiler) -> bool {
        host_compiler == HostCompiler::Clang && !self.recipe.is_archive() && !self.builder.options.keeps_header_order
    }
}

impl Builder<'_> {
    /// A source may lean on a template that g++ happens to leave in another object, and clang does not.
    pub(super) fn build_with_either_compiler(&self, recipe: &Recipe, built: &Built) -> Report {
        let report = self.build_as_planned(recipe, built);
        let may_be_clangs = report.error.as_ref().is_some_and(|error| error.cause == Some(Cause::UnlinkedClangObjects));
        if !may_be_clangs || self.options.host_compiler.is_some() {
            return report;
        }
        self.observer.note("the library does not link or load with clang's host code, so g++ is tried instead");
        let options = Options { host_compiler: Some(HostCompiler::Toolchain), ..self.options.clone() };
        Builder { options: &options, ..*self }.build_as_planned(recipe, built)
    }
}
