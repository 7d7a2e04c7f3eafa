//! What a command was asked to build, as recipes.

use super::matrix_file::Matrix;
use crate::error::{Error, Result};
use crate::model::{Compiler, Origin, Recipe, UrlText, normalized_name, takes_args};
use crate::offline::{self, Bundle};
use crate::recipe::{self, AskPython, Others, Wanted};
use crate::source::Fetcher;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Sources {
    pub what: Vec<String>,
    pub requirements: Wanted,
    /// For `install`, a source stands for all its Python packages. Of `what`, these are to be editable.
    pub to_install: Option<Vec<String>>,
    /// A fork or a local copy, in place of the one recipe's source.
    pub replacement: Option<String>,
    /// These five are added to every recipe.
    pub build_args: Vec<String>,
    pub hip_flags: Vec<String>,
    pub host_flags: Vec<String>,
    pub os_packages: Vec<String>,
    pub python_packages: Vec<UrlText>,
    /// It takes the place of every named recipe's card test.
    pub test: Option<String>,
}

impl Sources {
    pub(super) fn matrix(&self) -> Result<Option<Matrix>> {
        let matrix = self
            .what
            .iter()
            .find_map(|what| Matrix::open(what).transpose())
            .transpose()?;
        if matrix.is_some() && self.what.len() + self.requirements.files.len() > 1 {
            return Err(Error::usage("a matrix file brings its own recipes").hint("name it alone."));
        }
        Ok(matrix)
    }

    pub(super) fn bundle(&self) -> Result<Option<Bundle>> {
        let Some(path) = self
            .what
            .iter()
            .map(Path::new)
            .find(|path| offline::is_bundle(path))
        else {
            return Ok(None);
        };
        if self.what.len() + self.requirements.files.len() > 1 {
            return Err(Error::usage(format!(
                "the bundle {} brings its own recipes",
                path.display()
            ))
            .hint("name it alone."));
        }
        Bundle::open(path).map(Some)
    }

    /// A bundle's recipes, with what the flags change.
    pub(super) fn adjusted(&self, mut recipes: Vec<Recipe>) -> Result<Vec<Recipe>> {
        replace_source(&mut recipes, self.replacement.as_deref())?;
        self.add_extras(&mut recipes).map(|()| recipes)
    }

    /// A whole project gives one recipe for each of its extensions.
    pub(super) fn recipes(
        &self,
        fetcher: &Fetcher,
        python: AskPython,
        run_flags: &[String],
    ) -> Result<(Vec<Recipe>, Option<Others>)> {
        let mut named = self
            .what
            .iter()
            .map(|what| self.resolved(what))
            .collect::<Result<Vec<_>>>()?;
        replace_source(&mut named, self.replacement.as_deref())?;
        let mut recipes = Vec::new();
        for recipe in named {
            recipes.extend(match self.to_install {
                Some(_) => recipe::packages(recipe, fetcher, run_flags)?,
                None => recipe::expanded(recipe, fetcher, run_flags),
            });
        }
        let mut others = None;
        if !self.requirements.files.is_empty() || self.to_install.is_some() {
            let mut wanted = self.requirements.clone();
            wanted.provided.extend(
                recipes
                    .iter()
                    .map(|recipe| normalized_name(recipe.shown_name())),
            );
            let (listed, rest) = recipe::read_requirements(&wanted, fetcher, python)?;
            for mut recipe in listed {
                recipe.asked.is_editable &= self.to_install.is_some();
                add_once(&mut recipes, recipe);
            }
            others = Some(rest);
        }
        self.add_extras(&mut recipes)?;
        Ok((recipes, others))
    }

    fn resolved(&self, what: &str) -> Result<Recipe> {
        let Some(editable) = &self.to_install else {
            return recipe::resolve(what);
        };
        let (place, extras) = recipe::without_extras(what);
        let mut recipe = recipe::resolve(place)?;
        (recipe.asked.is_editable, recipe.asked.extras) =
            (editable.iter().any(|it| it == what), extras);
        Ok(recipe)
    }

    pub(super) fn add_flags(&self, recipe: &mut Recipe) {
        recipe.add_flags(Compiler::Hip, &self.hip_flags);
        recipe.add_flags(Compiler::Host, &self.host_flags);
    }

    pub(super) fn add_extras(&self, recipes: &mut [Recipe]) -> Result<()> {
        for recipe in recipes {
            if !takes_args(&recipe.steps) && !self.build_args.is_empty() {
                return Err(Error::usage(format!(
                    "{} has steps of its own, which --build-arg cannot reach",
                    recipe.name
                ))
                .hint("`dcuforge init` writes a copy of the recipe for you to change."));
            }
            if let Some(command) = self.test.as_ref().filter(|_| !recipe.is_only_needed) {
                recipe.test_by(command);
            }
            self.add_flags(recipe);
            recipe.args.extend(self.build_args.clone());
            recipe.os_packages.extend(self.os_packages.clone());
            recipe.python_packages.extend(self.python_packages.clone());
        }
        Ok(())
    }
}

/// A project's requirements often name the folders that a search of it has found, or one package twice.
fn add_once(recipes: &mut Vec<Recipe>, recipe: Recipe) {
    let place = |it: &Recipe| match (
        &it.source.origin,
        it.source.subdirectory.as_deref().unwrap_or(""),
    ) {
        (Origin::Folder(root), inside) => root
            .join(inside)
            .components()
            .collect::<PathBuf>()
            .display()
            .to_string(),
        (origin, inside) => crate::system::digest::key(&(origin, inside)),
    };
    match recipes
        .iter_mut()
        .find(|known| known.text == recipe.text && place(known) == place(&recipe))
    {
        Some(known) => {
            known.asked.is_editable |= recipe.asked.is_editable;
            known.asked.extras.extend(recipe.asked.extras);
            if known.args.is_empty() {
                known.args = recipe.args;
            }
        }
        None => recipes.push(recipe),
    }
}

fn replace_source(recipes: &mut [Recipe], source: Option<&str>) -> Result<()> {
    let Some(source) = source else { return Ok(()) };
    let [recipe] = recipes else {
        return Err(Error::usage("--source replaces the source of one recipe")
            .hint("build them one at a time."));
    };
    let mut source = recipe::parse_source(source)?;
    source.subdirectory = source.subdirectory.or(recipe.source.subdirectory.take());
    (recipe.source, recipe.version, recipe.is_patched) = (source, None, false);
    Ok(())
}
