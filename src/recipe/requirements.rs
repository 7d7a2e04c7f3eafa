//! Sorts the lines of a pip requirements file: what to build, what exists for CUDA alone, and what is pip's.

use super::marker::{self, AskPython};
use super::requirements_file::{Line, Requirements};
use super::{discover, resolve};
use crate::data;
use crate::error::{Error, Result};
use crate::model::{Recipe, normalized_name, without_credentials};
use crate::source::Fetcher;
use crate::toml_file::{Format, TomlFile};
use pep440_rs::{Version, VersionSpecifiers};
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::path::PathBuf;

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

/// A line's parts.
struct Requirement<'a> {
    what: &'a str,
    marker: Option<&'a str>,
    /// For its build, as in `--config-settings=--build-option=--cuda_ext`.
    options: &'a str,
}

impl<'a> Requirement<'a> {
    /// As for pip: an address may hold a semicolon, and options may follow a marker.
    fn of(line: &'a str) -> Self {
        let line = line.trim_start_matches("--editable").trim_start_matches("-e").trim_matches([' ', '=']);
        let options_start = line.find(" --").or_else(|| line.find(" -C")).unwrap_or(line.len());
        let (line, options) = line.split_at(options_start);
        let parts = line.split_once(if line.contains("://") { "; " } else { ";" }).or_else(|| line.split_once(" ;"));
        let (what, marker) = parts.map_or((line, None), |(before, after)| (before, Some(after)));
        Self { what: what.trim(), marker: marker.filter(|it| !it.trim().is_empty()), options }
    }

    fn applies(&self, python: AskPython) -> Result<bool> {
        self.marker.map_or(Ok(true), |it| marker::holds(it, python))
    }

    /// What its options give to setup.py. None if one is meant for another back end.
    fn build_args(&self) -> Option<Vec<String>> {
        let words = shlex::split(self.options)?;
        let values = words.iter().filter(|word| !["--config-settings", "-C"].contains(&word.as_str()));
        let arg = |word: &String| {
            let setting = word.trim_start_matches("--config-settings=").trim_start_matches("-C");
            ["--build-option=", "--global-option="].iter().find_map(|it| setting.strip_prefix(it)).map(String::from)
        };
        values.map(arg).collect()
    }
}

/// A path or an address as `resolve` takes it: with no extras, and with a local address as a path.
fn place_of(what: &str) -> String {
    let place = what.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(what, |(place, _)| place);
    let (address, fragment) = place.split_at(place.find('#').unwrap_or(place.len()));
    let Some(local) = address.strip_prefix("file:") else { return place.into() };
    let path = local.strip_prefix("//localhost").or(local.strip_prefix("//")).unwrap_or(local);
    format!("{}{fragment}", percent_decode_str(path).decode_utf8_lossy())
}

struct Sorter<'a> {
    fetcher: &'a Fetcher<'a>,
    python: AskPython<'a>,
    recipes: Vec<Recipe>,
    constraints: &'a [Line],
    /// A name with optional extras, and then versions or an address.
    named: Regex,
    is_the_toolchains: Regex,
    is_cuda_only: Regex,
}

impl Sorter<'_> {
    /// A line's own versions, and those of the constraints on its name.
    fn constrained(&self, name: &str, specifiers: &str) -> Result<String> {
        let mut all = vec![specifiers];
        for constraint in self.constraints.iter().map(|line| Requirement::of(&line.text)) {
            let parts = self.named.captures(constraint.what).filter(|parts| normalized_name(&parts[1]) == name);
            if let Some(versions) = parts.and_then(|parts| parts.get(2))
                && constraint.applies(self.python)?
            {
                all.push(versions.as_str());
            }
        }
        all.retain(|it| !it.is_empty());
        Ok(all.join(","))
    }

    fn in_index(&self, name: &str, specifiers: &str) -> Result<Vec<Recipe>> {
        let specifiers = &self.constrained(name, specifiers)?;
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
        let mut found = if own.is_some() { vec![recipe] } else { discover::gpu_projects(&recipe, self.fetcher)? };
        // The build does not know the file's indexes, and finds the archive in the store by its hash.
        for recipe in found.iter_mut().filter(|_| self.fetcher.indexes.is_some()) {
            recipe.source = self.fetcher.pinned(&recipe.source)?;
        }
        Ok(found)
    }

    fn sort(&self, line: &Line, others: &mut Others) -> Result<Vec<Recipe>> {
        let parts = Requirement::of(&line.text);
        let (requirement, build_args) = (parts.what, parts.build_args());
        let is_pips = requirement.starts_with('-') || line.has_unset_variable() || build_args.is_none();
        let named = self.named.captures(requirement);
        let name = named.as_ref().map(|parts| normalized_name(&parts[1])).unwrap_or_default();
        let (mut recipes, list) = match named {
            _ if is_pips || !parts.applies(self.python)? => (vec![], &mut others.for_pip),
            _ if self.is_the_toolchains.is_match(&name) => (vec![], &mut others.from_toolchain),
            Some(parts) if parts.get(3).is_none() => match self.is_cuda_only.is_match(&name) {
                true => (vec![], &mut others.cuda_only),
                false => (self.in_index(&name, parts.get(2).map_or("", |it| it.as_str()))?, &mut others.for_pip),
            },
            _ if requirement.split('#').next().is_some_and(|it| it.ends_with(".whl")) => (vec![], &mut others.for_pip),
            named => {
                let place = named.map_or(requirement, |parts| parts.get(3).map_or("", |it| it.as_str()));
                (discover::gpu_projects(&resolve(&place_of(place))?, self.fetcher)?, &mut others.for_pip)
            }
        };
        list.extend(recipes.is_empty().then(|| without_credentials(&line.as_written)));
        for recipe in recipes.iter_mut().filter(|recipe| recipe.steps.is_empty()) {
            recipe.args.extend(build_args.iter().flatten().cloned());
        }
        Ok(recipes)
    }
}

pub fn read(paths: &[PathBuf], fetcher: &Fetcher, python: AskPython) -> Result<(Vec<Recipe>, Others)> {
    let listing = data::RECIPES.shipped_file("requirements/kinds.toml").unwrap_or_default();
    let kinds: Kinds = TomlFile::new("recipes/requirements/kinds.toml".into(), listing)?.parse()?;
    let any_of = |patterns: &[String]| Regex::new(&format!("^(?:{})$", patterns.join("|"))).expect("valid");
    let python = LazyCell::new(python);
    let files = Requirements::read(paths)?;
    let sorter = Sorter {
        fetcher: &Fetcher { indexes: files.indexes.as_ref(), ..*fetcher },
        constraints: &files.constraints,
        python: &|| (*python).clone(),
        recipes: super::all()?,
        named: Regex::new(r"^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:([(<>=!~].*)|@\s*(\S*[:/]\S*))?$")
            .expect("valid"),
        is_the_toolchains: any_of(&kinds.toolchain),
        is_cuda_only: any_of(&kinds.cuda_only),
    };
    let (mut recipes, mut others) = (Vec::new(), Others::default());
    for line in &files.lines {
        let place = format!("{}: {}", line.file.display(), without_credentials(&line.as_written));
        recipes.extend(sorter.sort(line, &mut others).map_err(|error| error.within(&place))?);
    }
    Ok((recipes, others))
}
