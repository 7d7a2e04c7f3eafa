//! What the command line's WHAT and `--source` mean.

use super::file;
use crate::data;
use crate::error::{Error, Result};
use crate::model::{Origin, Recipe, Source, UrlText, normalized_name, stays_inside};
use crate::source::origin_of_path;
use crate::toml_file::TomlFile;
use regex::Regex;
use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

const ARCHIVE_ENDINGS: [&str; 7] = [
    ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar", ".zip",
];

/// A shipped recipe, or one of the user's folder.
pub(super) fn by_name(name: &str) -> Result<Option<Recipe>> {
    // Read once, since a matrix asks for each of many.
    static FILES: LazyLock<Result<HashMap<String, TomlFile>>> = LazyLock::new(|| {
        Ok(data::RECIPES
            .files()?
            .into_iter()
            .map(|(name, file)| (normalized_name(&name), file))
            .collect())
    });
    let file = FILES
        .as_ref()
        .map_err(Clone::clone)?
        .get(&normalized_name(name));
    file.map(|file| file::parse(file, &data::RECIPES.user_folder()))
        .transpose()
}

pub(super) fn unknown(name: &str) -> Error {
    Error::unknown(
        "recipe",
        name,
        data::RECIPES
            .files()
            .unwrap_or_default()
            .keys()
            .map(String::as_str),
    )
}

pub fn resolve(what: &str) -> Result<Recipe> {
    let path = Path::new(what);
    if what.to_lowercase().ends_with(".toml") {
        let folder = std::path::absolute(path)?
            .parent()
            .map(Path::to_path_buf)
            .unwrap_or_default();
        return Ok(Recipe {
            file: Some(std::path::absolute(path)?),
            ..file::parse(&TomlFile::read(path)?, &folder)?
        });
    }
    let (name, version) = what
        .split_once("==")
        .map_or((what, None), |(name, version)| (name, Some(version)));
    if let Some(mut recipe) =
        by_name(name)?.filter(|recipe| version.is_none() || !recipe.is_archive())
    {
        if version.is_some() && version != recipe.version.as_deref() {
            recipe.source = parse_source(what)?;
            recipe.version = version.map(String::from);
        }
        return Ok(recipe);
    }
    if !path.exists() && !what.contains(['/', ':', '=', '.']) {
        let error = unknown(what);
        let hint = error.hint.as_deref().unwrap_or("").to_string();
        let others = format!(
            "For a package of your index, write {what}==VERSION; a folder, archive or git+URL@REF \
             works too."
        );
        return Err(error.hint(format!("{hint} {others}")));
    }
    let source = parse_source(what)?;
    let version = version
        .filter(|_| matches!(source.origin, Origin::Index { .. }))
        .map(String::from);
    Ok(Recipe {
        version,
        ..Recipe::bare(name_of(&source), source)
    })
}

/// For what a file in `folder` names: relative paths start there.
pub fn resolve_from(folder: &Path, what: &str) -> Result<Recipe> {
    let (scheme, path) = what
        .strip_prefix("git+")
        .map_or(("", what), |rest| ("git+", rest));
    let is_there = folder.join(path).exists();
    if by_name(what)?.is_some()
        || !is_there && (path.contains(':') || Origin::of_pin(what).is_some())
    {
        return resolve(what);
    }
    if !is_there && !what.contains(['/', '.', '#', '@']) {
        return Err(unknown(what));
    }
    resolve(&format!("{scheme}{}", folder.join(path).display()))
}

fn name_of(source: &Source) -> String {
    let place = match &source.origin {
        Origin::Index { name, .. } | Origin::Debian { name, .. } | Origin::Shipped(name) => {
            return name.clone();
        }
        Origin::File(path) => {
            return path
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into();
        }
        Origin::Url(url) | Origin::Git { url, .. } => url.public(),
        Origin::Folder(path) | Origin::Archive(path) => path.to_string_lossy().into(),
    };
    let place = source.subdirectory.as_ref().unwrap_or(&place);
    let last = place
        .split(['?', '#'])
        .next()
        .unwrap_or("")
        .rsplit(['/', ':'])
        .find(|it| !matches!(*it, "" | "." | ".git"));
    let last = last.unwrap_or("source");
    ARCHIVE_ENDINGS
        .iter()
        .chain(&[".git"])
        .find_map(|ending| last.strip_suffix(ending))
        .unwrap_or(last)
        .into()
}

/// A folder, an archive, `name==version`, or `[git+]URL[@REF][#subdirectory=DIR]`.
pub fn parse_source(text: &str) -> Result<Source> {
    let refuse = |why: &str| {
        Error::usage(format!("`{}` {why}", UrlText::from(text))).hint(
            "give a folder, an archive, URL@REF, git+URL@REF#subdirectory=DIR or NAME==VERSION.",
        )
    };
    if let Some(origin) = origin_of_path(Path::new(text)).or_else(|| Origin::of_pin(text)) {
        return Ok(Source {
            origin,
            sha256: None,
            subdirectory: None,
        });
    }
    let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
    let option = |key: &str| {
        fragment
            .split('&')
            .find_map(|it| it.strip_prefix(key))
            .map(String::from)
    };
    let subdirectory = option("subdirectory=");
    if !subdirectory.as_deref().is_none_or(stays_inside) {
        return Err(refuse("names a subdirectory outside the source"));
    }
    if let Some(origin) = origin_of_path(Path::new(address)) {
        return Ok(Source {
            origin,
            sha256: None,
            subdirectory,
        });
    }
    let url_path = address.split('?').next().unwrap_or(address).to_lowercase();
    if address.contains("://")
        && ARCHIVE_ENDINGS
            .iter()
            .any(|ending| url_path.ends_with(ending))
    {
        let sha256 = option("sha256=").map(|hash| hash.to_lowercase());
        return Ok(Source {
            origin: Origin::Url(address.into()),
            sha256,
            subdirectory,
        });
    }
    let (url, reference) = split_reference(address.strip_prefix("git+").unwrap_or(address));
    let url: String = match Path::new(url).canonicalize() {
        Ok(local) => local.to_string_lossy().into(),
        Err(_) if is_git_address(url) => url.to_string(),
        Err(_) => return Err(refuse("does not exist")),
    };
    if reference.is_some_and(|it| it.is_empty() || it.starts_with('-')) {
        return Err(refuse("has no valid branch, tag or commit after the @"));
    }
    let origin = Origin::Git {
        url: url.into(),
        reference: reference.map(String::from),
        submodules: true,
    };
    Ok(Source {
        origin,
        sha256: None,
        subdirectory,
    })
}

/// A URL, or ssh's `[user@]host:path`.
fn is_git_address(text: &str) -> bool {
    Regex::new(r"^(?:\w[\w+]*://.+|(?:[\w.-]+@)?\w[\w.-]*:[^:\s]\S*)$")
        .expect("valid")
        .is_match(text)
}

/// An `@` before the path belongs to the user's name.
fn split_reference(address: &str) -> (&str, Option<&str>) {
    let path_start = match address.find("://") {
        Some(scheme) => address[scheme + 3..]
            .find('/')
            .map_or(address.len(), |slash| scheme + 3 + slash),
        None => address.find(':').unwrap_or(0),
    };
    match address[path_start..].rfind('@') {
        Some(at) => (
            &address[..path_start + at],
            Some(&address[path_start + at + 1..]),
        ),
        None => (address, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_told_from_a_user_name() {
        for (typed, url, reference) in [
            (
                "https://host.test/a/b.git@v1",
                "https://host.test/a/b.git",
                Some("v1"),
            ),
            (
                "https://me:pw@host.test/a/b",
                "https://me:pw@host.test/a/b",
                None,
            ),
            (
                "ssh://git@host.test/a/b@feature/x",
                "ssh://git@host.test/a/b",
                Some("feature/x"),
            ),
            ("git@host.test:a/b.git", "git@host.test:a/b.git", None),
            (
                "git@host.test:a/b.git@2.1.0-release",
                "git@host.test:a/b.git",
                Some("2.1.0-release"),
            ),
        ] {
            assert_eq!(split_reference(typed), (url, reference));
        }
    }

    #[test]
    fn a_shipped_recipe_serves_another_version_without_its_hash() {
        assert!(
            resolve("Torch_Scatter==2.1.2")
                .unwrap()
                .source
                .sha256
                .is_some()
        );
        let older = resolve("torch-scatter==2.1.0").unwrap();
        assert_eq!(
            (older.source.sha256, older.version.as_deref()),
            (None, Some("2.1.0"))
        );
        assert_eq!(older.imports, ["torch_scatter"]);
    }
}
