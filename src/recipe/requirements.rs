//! Sorts the lines of a pip requirements file: what to build, what exists for CUDA alone, and what is pip's.

use super::marker::{self, AskPython};
use super::{discover, resolve};
use crate::data;
use crate::error::{Error, Result};
use crate::model::{Recipe, normalized_name, without_credentials};
use crate::source::Fetcher;
use crate::toml_file::{Format, TomlFile};
use pep440_rs::{Version, VersionSpecifiers};
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::path::{Path, PathBuf};

const MAX_FILES: usize = 100;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Kinds {
    #[serde(rename = "format")]
    _format: Format,
    toolchain: Vec<String>,
    cuda_only: Vec<String>,
}

/// The lines that are not built.
#[derive(Default, Serialize)]
pub struct Others {
    pub cuda_only: Vec<String>,
    pub from_toolchain: Vec<String>,
    pub for_pip: Vec<String>,
}

/// Each requirement and option, through `-r` lines too, without comments and hashes.
fn lines_of(path: &Path, read: &mut Vec<PathBuf>) -> Result<Vec<String>> {
    let file = TomlFile::read(path)?;
    let real = fs_err::canonicalize(path)?;
    if read.contains(&real) {
        return Ok(Vec::new());
    }
    read.push(real);
    if read.len() > MAX_FILES {
        let message = format!("{} leads past the limit of {MAX_FILES} requirements files", file.label);
        return Err(Error::usage(message).hint("join them."));
    }
    let noise = Regex::new(r"(^|\s)#.*|\s--hash[= ]\S+").expect("valid");
    let nested = Regex::new(r"^(?:-r|--requirement)[= ]*(.+)").expect("valid");
    let mut lines = Vec::new();
    for line in file.text.replace("\\\n", " ").lines().map(|line| noise.replace_all(line, "").trim().to_string()) {
        match nested.captures(&line) {
            Some(other) => lines.extend(lines_of(&path.with_file_name("").join(&other[1]), read)?),
            None => lines.extend((!line.is_empty()).then_some(line)),
        }
    }
    Ok(lines)
}

struct Sorter<'a> {
    fetcher: &'a Fetcher<'a>,
    python: AskPython<'a>,
    recipes: Vec<Recipe>,
    /// A name with optional extras, and then versions or an address.
    named: Regex,
    is_the_toolchains: Regex,
    is_cuda_only: Regex,
}

impl Sorter<'_> {
    fn in_index(&self, name: &str, specifiers: &str) -> Result<Vec<Recipe>> {
        // A local version, as in `2.1.2+pt21cu118`, names someone's build of the same source.
        let public = Regex::new(r"\+[\w.]+|[()]").expect("valid").replace_all(specifiers, "");
        let wanted: VersionSpecifiers = public.parse().map_err(|_| {
            Error::usage(format!("`{name}{specifiers}` is not a requirement"))
                .hint("write it as pip takes it: NAME==VERSION.")
        })?;
        let own = self.recipes.iter().find(|recipe| !recipe.is_archive() && normalized_name(&recipe.name) == name);
        let suits = |version: &String| version.parse::<Version>().is_ok_and(|it| wanted.contains(&it));
        if let Some(recipe) = own.filter(|recipe| recipe.version.as_ref().is_none_or(suits)) {
            return Ok(vec![recipe.clone()]);
        }
        let newest = self.fetcher.newest_release(name, &wanted, None)?;
        // What is pure today is pip's under any Python, so the toolchain need not be asked.
        if own.is_none() && newest.release.as_ref().is_some_and(|release| release.has_pure_wheel) {
            return Ok(Vec::new());
        }
        let release = match newest.depends_on_python.then(self.python).transpose()?.flatten() {
            Some(python) => self.fetcher.newest_release(name, &wanted, Some(&python))?.release,
            None => newest.release,
        };
        let Some(release) = release.filter(|it| own.is_some() || !it.has_pure_wheel) else { return Ok(Vec::new()) };
        let recipe = resolve(&format!("{name}=={}", release.version))?;
        if own.is_some() { Ok(vec![recipe]) } else { discover::gpu_projects(&recipe, self.fetcher) }
    }

    fn sort(&self, line: &str, others: &mut Others) -> Result<Vec<Recipe>> {
        // As for pip: an address may hold a semicolon, and options may follow a marker.
        let parts = line.split_once(if line.contains("://") { "; " } else { ";" }).or_else(|| line.split_once(" ;"));
        let (requirement, marker) = parts.map_or((line, None), |(before, after)| (before, after.split(" --").next()));
        let applies =
            || marker.filter(|it| !it.trim().is_empty()).map_or(Ok(true), |it| marker::holds(it, self.python));
        let requirement =
            requirement.trim_start_matches("--editable").trim_start_matches("-e").trim_matches([' ', '=']);
        let named = self.named.captures(requirement);
        let name = named.as_ref().map(|parts| normalized_name(&parts[1])).unwrap_or_default();
        let (recipes, list) = match named {
            _ if requirement.starts_with('-') || !applies()? => (vec![], &mut others.for_pip),
            _ if self.is_the_toolchains.is_match(&name) => (vec![], &mut others.from_toolchain),
            Some(parts) if parts.get(3).is_none() => match self.is_cuda_only.is_match(&name) {
                true => (vec![], &mut others.cuda_only),
                false => (self.in_index(&name, parts.get(2).map_or("", |it| it.as_str()))?, &mut others.for_pip),
            },
            _ if requirement.split('#').next().is_some_and(|it| it.ends_with(".whl")) => (vec![], &mut others.for_pip),
            named => {
                let place = named.map_or(requirement, |parts| parts.get(3).map_or("", |it| it.as_str()));
                (discover::gpu_projects(&resolve(place)?, self.fetcher)?, &mut others.for_pip)
            }
        };
        list.extend(recipes.is_empty().then(|| without_credentials(line)));
        Ok(recipes)
    }
}

pub fn read(paths: &[PathBuf], fetcher: &Fetcher, python: AskPython) -> Result<(Vec<Recipe>, Others)> {
    let listing = data::RECIPES.shipped_file("requirements/kinds.toml").unwrap_or_default();
    let kinds: Kinds = TomlFile::new("recipes/requirements/kinds.toml".into(), listing)?.parse()?;
    let any_of = |patterns: &[String]| Regex::new(&format!("^(?:{})$", patterns.join("|"))).expect("valid");
    let python = LazyCell::new(python);
    let sorter = Sorter {
        fetcher,
        python: &|| (*python).clone(),
        recipes: super::all()?,
        named: Regex::new(r"^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([(<>=!~].*)|@\s*(\S*[:/]\S*))?$")
            .expect("valid"),
        is_the_toolchains: any_of(&kinds.toolchain),
        is_cuda_only: any_of(&kinds.cuda_only),
    };
    let (mut recipes, mut others, mut read) = (Vec::new(), Others::default(), Vec::new());
    for path in paths {
        for line in lines_of(path, &mut read)? {
            let place = format!("{}: {}", path.display(), without_credentials(&line));
            recipes.extend(sorter.sort(&line, &mut others).map_err(|error| error.within(&place))?);
        }
    }
    Ok((recipes, others))
}
