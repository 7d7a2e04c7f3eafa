//! Writes a recipe as a file.

use crate::model::{ArtifactKind, Compiler, Fix, Origin, Recipe, Source, UrlText};
use std::path::Path;
use toml::Value;

pub const SCHEMA_NAME: &str = "dcuforge-recipe.schema.json";
pub const SCHEMA: &str = include_str!("../../docs/reference/dcuforge-recipe.schema.json");

/// Lines of `key = value`, in order and without those that say nothing.
fn lines(pairs: Vec<(&str, Option<Value>)>) -> String {
    let is_empty = |value: &Value| match value {
        Value::String(text) => text.is_empty(),
        Value::Array(values) => values.is_empty(),
        Value::Table(table) => table.is_empty(),
        _ => false,
    };
    let line = |(key, value): (&str, Option<Value>)| {
        Some(format!("{key} = {}\n", value.filter(|it| !is_empty(it))?))
    };
    pairs.into_iter().filter_map(line).collect()
}

fn value(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}

fn requirements(texts: &[UrlText]) -> Option<Value> {
    value(texts.iter().map(UrlText::public).collect::<Vec<_>>())
}

fn source_lines(source: &Source, folder: &Path) -> Vec<(&'static str, Option<Value>)> {
    let local = |path: &Path| match path.strip_prefix(folder) {
        Ok(inside) => Path::new(".").join(inside).display().to_string(),
        Err(_) => path.display().to_string(),
    };
    let mut pairs = match &source.origin {
        Origin::Debian {
            name,
            version,
            component,
        } => {
            vec![
                ("debian", value(format!("{name}={version}"))),
                ("component", component.clone().and_then(value)),
            ]
        }
        Origin::Shipped(folder) => vec![("path", value(folder.clone()))],
        Origin::Index { name, version } => vec![("index", value(format!("{name}=={version}")))],
        Origin::Url(url) => vec![("url", value(url.public()))],
        Origin::Git {
            url,
            reference,
            submodules,
        } => {
            vec![
                ("git", value(url.public())),
                ("ref", reference.clone().and_then(value)),
                ("submodules", (!submodules).then_some(false.into())),
            ]
        }
        Origin::Folder(path) | Origin::Archive(path) | Origin::File(path) => {
            vec![("path", value(local(path)))]
        }
    };
    pairs.extend([
        ("sha256", source.sha256.clone().and_then(value)),
        ("subdirectory", source.subdirectory.clone().and_then(value)),
    ]);
    pairs
}

/// Paths are written as seen from `folder`, where the file will lie.
pub fn as_text(recipe: &Recipe, is_for_doctor: bool, folder: &Path) -> String {
    // Every field is named, so that a new one cannot be lost here.
    let Recipe {
        name,
        version,
        description,
        source,
        patches,
        extra_sources,
        os_packages,
        python_packages,
        scripts,
        env,
        steps,
        args,
        route,
        fixes,
        expects_gpu_code,
        artifact,
        needs,
        imports,
        card_test,
        suite,
        known_faults,
        checks,
        package: _,

        text: _,
        file: _,
        locked_source: _,

        is_patched: _,
        ignores_targets: _,
        is_only_needed: _,
    } = recipe;
    let mut source = source_lines(source, folder);
    source.push((
        "patches",
        value(
            patches
                .iter()
                .map(|patch| patch.name.clone())
                .collect::<Vec<_>>(),
        ),
    ));
    let extras = extra_sources.iter().map(|extra| {
        (
            "[extra-source]",
            [
                vec![("folder", value(extra.folder.clone()))],
                source_lines(&extra.source, folder),
            ]
            .concat(),
        )
    });
    let checks = checks.iter().map(|check| {
        (
            "[test.check]",
            vec![
                ("name", value(check.name.clone())),
                ("run", value(check.run.clone())),
            ],
        )
    });
    let suite = suite.iter().flat_map(|suite| {
        let own = vec![
            ("python", requirements(&suite.python_packages)),
            ("run", value(suite.run.clone())),
        ];
        let source = suite
            .source
            .as_ref()
            .map(|source| source_lines(source, folder));
        [
            ("test.suite", own),
            ("test.suite.source", source.unwrap_or_default()),
        ]
    });
    let shims = fixes.iter().filter_map(|fix| {
        if let Fix::Shim(name) = fix {
            Some(name.clone())
        } else {
            None
        }
    });
    let build = vec![
        ("scripts", value(scripts.clone())),
        ("env", Value::try_from(env).ok()),
        ("route", route.and_then(|it| Value::try_from(it).ok())),
        ("shims", value(shims.collect::<Vec<_>>())),
        ("hip-flags", value(recipe.flags_for(Compiler::Hip).to_vec())),
        (
            "host-flags",
            value(recipe.flags_for(Compiler::Host).to_vec()),
        ),
        ("args", value(args.clone())),
        ("steps", value(steps.clone())),
    ];
    let head = vec![
        ("format", value(1)),
        ("name", value(name.replace(' ', "-"))),
        ("version", version.clone().and_then(value)),
        ("description", value(description.clone())),
        ("gpu-code", (!expects_gpu_code).then_some(false.into())),
        (
            "artifact",
            (*artifact == ArtifactKind::Archive).then(|| artifact.to_string().into()),
        ),
        ("needs", value(needs.clone())),
    ];
    let tables = [
        ("source", source),
        (
            "packages",
            vec![
                ("os", value(os_packages.clone())),
                ("python", requirements(python_packages)),
            ],
        ),
        ("build", build),
        (
            "test",
            vec![
                ("import", value(imports.clone())),
                ("card", value(card_test.clone())),
                ("known-fault", Value::try_from(known_faults).ok()),
                ("doctor", is_for_doctor.then_some(true.into())),
            ],
        ),
    ];
    let tables = tables
        .into_iter()
        .chain(suite)
        .chain(extras)
        .chain(checks)
        .map(|(name, pairs)| (name, lines(pairs)))
        .filter(|(_, text)| !text.is_empty());
    tables.fold(
        format!("#:schema ./{SCHEMA_NAME}\n{}", lines(head)),
        |all, (name, text)| format!("{all}\n[{name}]\n{text}"),
    )
}
