//! The arguments that say what to build.

use crate::error::{Error, Result};
use crate::model::Recipe;
use crate::recipe::{self, Others};
use crate::source::Fetcher;
use crate::wheelhouse::Matrix;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Sources {
    /// A recipe's name or file, a folder, an archive, a HIP file, git+URL@REF, NAME==VERSION, a bundle, or a matrix file
    #[arg(required_unless_present = "requirement")]
    pub what: Vec<String>,
    /// Take the GPU extensions in a pip requirements file; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub requirement: Vec<PathBuf>,
    /// An argument for `setup.py bdist_wheel`, CMake, make or hipcc; repeatable
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,
    /// A package for apt, dnf or yum that the build needs; repeatable
    #[arg(long, value_name = "NAME", value_parser = package)]
    os_package: Vec<String>,
    /// A requirement for pip that the build needs; repeatable
    #[arg(long, value_name = "REQUIREMENT", value_parser = package)]
    python_package: Vec<String>,
}

fn package(text: &str) -> std::result::Result<String, &'static str> {
    text.starts_with(char::is_alphanumeric).then(|| text.into()).ok_or("write a package's name")
}

impl Sources {
    pub fn matrix(&self) -> Result<Option<Matrix>> {
        let matrix = self.what.iter().find_map(|what| Matrix::open(what).transpose()).transpose()?;
        if matrix.is_some() && self.what.len() + self.requirement.len() > 1 {
            return Err(Error::usage("a matrix file brings its own recipes").hint("name it alone."));
        }
        Ok(matrix)
    }

    /// A whole project gives one recipe for each of its extensions.
    pub fn recipes(&self, source: Option<&str>, fetcher: &Fetcher) -> Result<(Vec<Recipe>, Option<Others>)> {
        let mut named = self.what.iter().map(|what| recipe::resolve(what)).collect::<Result<Vec<_>>>()?;
        replace_source(&mut named, source)?;
        let mut recipes: Vec<_> = named.into_iter().flat_map(|it| recipe::expanded(it, fetcher)).collect();
        let mut others = None;
        if !self.requirement.is_empty() {
            let (listed, rest) = recipe::read_requirements(&self.requirement, fetcher)?;
            recipes.extend(listed);
            others = Some(rest);
        }
        self.add_extras(&mut recipes)?;
        Ok((recipes, others))
    }

    pub fn add_extras(&self, recipes: &mut [Recipe]) -> Result<()> {
        for recipe in recipes {
            if !recipe.steps.is_empty() && !self.build_arg.is_empty() {
                return Err(Error::usage(format!(
                    "{} has steps of its own, which --build-arg cannot reach",
                    recipe.name
                ))
                .hint("`dcuforge init` writes a copy of the recipe for you to change."));
            }
            recipe.args.extend(self.build_arg.clone());
            recipe.os_packages.extend(self.os_package.clone());
            recipe.python_packages.extend(self.python_package.clone());
        }
        Ok(())
    }
}

pub fn replace_source(recipes: &mut [Recipe], source: Option<&str>) -> Result<()> {
    let Some(source) = source else { return Ok(()) };
    let [recipe] = recipes else {
        return Err(Error::usage("--source replaces the source of one recipe").hint("build them one at a time."));
    };
    let mut source = recipe::parse_source(source)?;
    source.subdirectory = source.subdirectory.or(recipe.source.subdirectory.take());
    (recipe.source, recipe.version, recipe.is_patched) = (source, None, false);
    Ok(())
}
