//! Writes the recipes of a request as files.

use super::{Request, python};
use crate::error::Result;
use crate::model::{Script, Secrets};
use crate::recipe::{NewFiles, is_for_doctor};
use crate::rules::Rules;
use crate::system::process;
use pep440_rs::Version;
use std::cell::OnceCell;
use std::path::PathBuf;

impl Request<'_> {
    /// Returns the files that it wrote in `--out`. The recipes get the request's variables, and
    /// `scripts`.
    pub fn init(&self, scripts: &[Script]) -> Result<Vec<PathBuf>> {
        let fetcher = self.fetcher();
        let (entries, _) =
            self.sources
                .entries(&fetcher, &|| self.python_to_pin_for(), &self.run_flags())?;
        let mut files = NewFiles::in_folder(&self.options.out)?;
        for entry in entries {
            let mut recipe = entry.into_buildable()?;
            recipe.source = fetcher.pinned(&recipe.source)?;
            let mut secrets = Secrets::among(&recipe.env, &self.options.env);
            recipe.env = recipe.env.overridden_by(&self.options.env);
            recipe.scripts.extend_from_slice(scripts);
            let stored = recipe.concealed(&mut secrets)?;
            for name in stored.missing_secrets() {
                let note = format!(
                    "the recipe does not hold the value of {name}; its build needs --env \
                     {name}=VALUE"
                );
                self.observer.note(&note);
            }
            files.add(stored, is_for_doctor(&recipe))?;
        }
        files.write()
    }

    /// A recipe may be written on a machine that has no toolchain.
    fn python_to_pin_for(&self) -> Result<Option<Version>> {
        let site = OnceCell::new();
        match self.python_of(&site, &Rules::load(self.language)?) {
            Err(_) if site.get().is_none() && !self.choice.names_one() => {
                let said = process::ask("python3", &["--version"]).unwrap_or_default();
                said.split_whitespace()
                    .last()
                    .map(python::parsed)
                    .transpose()
            }
            of_toolchain => of_toolchain,
        }
    }
}
