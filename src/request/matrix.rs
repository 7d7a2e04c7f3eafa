//! Makes a wheelhouse's plan from a matrix file and the flags.

use super::Request;
use super::matrix_file::Matrix;
use crate::error::{Error, Result};
use crate::rules::Rules;
use crate::runner::{Plan, Setup};
use crate::sandbox::EngineName;
use crate::toolchain;

impl Request<'_> {
    /// The flags fill in what the file leaves out.
    pub(super) fn plan_of_matrix(&self, matrix: &Matrix) -> Result<Plan> {
        let Self {
            options, choice, ..
        } = self;
        if options.inplace {
            return Err(
                Error::usage("--inplace takes one build of a folder, not a matrix")
                    .hint("drop it."),
            );
        }
        if self.sources.replacement.is_some() {
            return Err(Error::usage("--source replaces the source of one recipe")
                .hint("list the fork in the matrix."));
        }
        let mut setups = matrix.setups(
            choice
                .engine
                .or(self.slurm.is_some().then_some(EngineName::Apptainer)),
        )?;
        let mut columns = matrix.columns()?;
        let names_toolchain =
            choice.names_image() || options.env_scripts.iter().any(toolchain::loads_toolchain);
        for (is_overruled, what) in [
            (names_toolchain && !setups.is_empty(), "toolchains"),
            (!options.targets.is_empty() && !columns.is_empty(), "cards"),
        ] {
            if is_overruled {
                self.observer.note(&format!(
                    "the matrix names its {what}, so those of the flags and the config are not used"
                ));
            }
        }
        for setup in &mut setups {
            setup.scripts.extend(
                options
                    .env_scripts
                    .iter()
                    .filter(|it| !toolchain::loads_toolchain(it))
                    .cloned(),
            );
        }
        let mut listed = matrix.entries(&self.fetcher())?;
        for (_, entries) in &mut listed {
            self.sources.add_extras(entries)?;
        }
        if columns.is_empty() {
            let targets =
                self.targets_for(listed.iter().flat_map(|(_, entries)| entries), options)?;
            columns = if targets.is_empty() {
                vec![targets]
            } else {
                targets.into_iter().map(|it| vec![it]).collect()
            };
        }
        if setups.is_empty() {
            setups.push(Setup::sole(self.site(None, options)?, options));
        }
        let axes = matrix.axes(listed, setups, columns)?;
        let rules = Rules::load(self.language)?;
        let mut plan = Plan::new(axes, options.clone(), rules)
            .map_err(|error| error.within(matrix.label()))?;
        for recipe in &mut plan.recipes {
            self.fill_in_secrets(recipe)?;
        }
        Ok(plan)
    }
}
