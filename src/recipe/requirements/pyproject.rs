//! The requirements in a pyproject.toml, as lines for pip.

use crate::error::Result;
use crate::toml_file::TomlFile;
use regex::Regex;
use std::sync::LazyLock;
use toml::{Table, Value};

fn at<'a>(table: &'a Table, path: &str) -> Option<&'a Value> {
    let (first, rest) = path.split_once('.')?;
    rest.split('.')
        .try_fold(table.get(first)?, |value, key| value.get(key))
}

/// One text, or a list of them.
fn texts(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::String(text)) => vec![text],
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn lines_of(file: &TomlFile, warnings: &mut Vec<String>) -> Result<Vec<String>> {
    let table: Table = toml::from_str(&file.text).map_err(|error| {
        file.error_at(error.span().unwrap_or(0..0), error.message())
            .hint("mend that line.")
    })?;
    let mut lines: Vec<_> = texts(at(&table, "project.dependencies"))
        .into_iter()
        .map(String::from)
        .collect();
    for listing in texts(at(&table, "tool.setuptools.dynamic.dependencies.file")) {
        lines.push(format!("-r {listing}"));
    }
    // Beside the standard list, Poetry's only says where to get them.
    if !lines.is_empty() {
        return Ok(lines);
    }
    let Some(Value::Table(of_poetry)) = at(&table, "tool.poetry.dependencies") else {
        return Ok(lines);
    };
    for (name, value) in of_poetry.iter().filter(|(name, _)| *name != "python") {
        // A list has other versions for other Pythons or platforms.
        let variants = match value {
            Value::Array(variants) => variants.as_slice(),
            only => std::slice::from_ref(only),
        };
        for variant in variants {
            lines.extend(poetry_line(name, variant, warnings));
        }
    }
    Ok(lines)
}

/// None for an optional one.
fn poetry_line(name: &str, value: &Value, warnings: &mut Vec<String>) -> Option<String> {
    let text = |key: &str| value.get(key).and_then(Value::as_str);
    if value.get("optional").and_then(Value::as_bool) == Some(true) {
        return None;
    }
    let reference = ["rev", "tag", "branch"]
        .into_iter()
        .find_map(text)
        .map(|it| format!("@{it}"))
        .unwrap_or_default();
    let folder = text("subdirectory")
        .map(|it| format!("#subdirectory={it}"))
        .unwrap_or_default();
    let extras = texts(value.get("extras")).join(",");
    let name = if extras.is_empty() {
        name.into()
    } else {
        format!("{name}[{extras}]")
    };
    let what = match (text("git"), text("url"), text("path")) {
        (Some(address), ..) => format!("{name} @ git+{address}{reference}{folder}"),
        (_, Some(address), _) => format!("{name} @ {address}"),
        (.., Some(path)) => format!("./{path}"),
        _ => {
            let versions = value.as_str().or(text("version")).unwrap_or("*");
            let last = versions.rsplit('|').next().unwrap_or(versions);
            let taken = format!("{name}{}", poetry_versions(last).join(","));
            if last != versions {
                warnings.push(format!(
                    "pip has no \"or\", so `{name} {versions}` is taken as `{taken}`"
                ));
            }
            taken
        }
    };
    let mut markers = Vec::new();
    markers.extend(text("markers").map(String::from));
    markers.extend(text("python").map(python_marker));
    markers.extend(text("platform").map(|it| format!("sys_platform == '{it}'")));
    Some(match &markers[..] {
        [] => what,
        [marker] => format!("{what} ; {marker}"),
        _ => format!("{what} ; ({})", markers.join(") and (")),
    })
}

fn python_marker(versions: &str) -> String {
    let comparison = |specifier: String| {
        let version = specifier.trim_start_matches(['<', '>', '=', '!', '~']);
        let variable = if version.split('.').count() > 2 {
            "python_full_version"
        } else {
            "python_version"
        };
        let sign = &specifier[..specifier.len() - version.len()];
        format!("{variable} {sign} '{version}'")
    };
    let mut alternatives = Vec::new();
    for range in versions.split('|').filter(|it| !it.is_empty()) {
        let all: Vec<_> = poetry_versions(range).into_iter().map(comparison).collect();
        if all.is_empty() {
            alternatives.push("python_version >= '3'".into());
        } else {
            alternatives.push(all.join(" and "));
        }
    }
    alternatives.join(" or ")
}

/// What is no version stays as it is, and is refused with its line.
fn poetry_versions(versions: &str) -> Vec<String> {
    static COMPARISON: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\s*([<>=!~^]*)\s*([^\s,]+)").expect("valid"));
    let range = |version: &str, is_caret: bool| {
        let numbers: Vec<u64> = version.split('.').map_while(|it| it.parse().ok()).collect();
        let last = numbers.len().checked_sub(1)?;
        let raised = if is_caret {
            numbers.iter().position(|it| *it > 0).unwrap_or(last)
        } else {
            last.min(1)
        };
        let kept: String = numbers[..raised]
            .iter()
            .map(|it| format!("{it}."))
            .collect();
        Some(vec![
            format!(">={version}"),
            format!("<{kept}{}", numbers[raised].saturating_add(1)),
        ])
    };
    let one = |comparison: regex::Captures| match comparison.extract().1 {
        ["", "*"] => Vec::new(),
        [sign @ ("^" | "~"), version] => {
            range(version, sign == "^").unwrap_or(vec![format!(">={version}")])
        }
        ["" | "=", version] => vec![format!("=={version}")],
        [sign, version] => vec![format!("{sign}{version}")],
    };
    COMPARISON.captures_iter(versions).flat_map(one).collect()
}

/// The answers are those of "Dependency specification" in Poetry's manual.
#[test]
fn poetrys_ranges_are_said_in_pips_words() {
    for (versions, expected) in [
        ("^1.2.3", ">=1.2.3,<2"),
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0.3", ">=0.0.3,<0.0.4"),
        ("^0", ">=0,<1"),
        ("~1.2.3", ">=1.2.3,<1.3"),
        ("~1", ">=1,<2"),
        ("~=1.2", "~=1.2"),
        ("1.2.*", "==1.2.*"),
        (">= 1.2, < 1.5", ">=1.2,<1.5"),
        (">=1.2 <1.5", ">=1.2,<1.5"),
        ("*", ""),
    ] {
        assert_eq!(poetry_versions(versions).join(","), expected);
    }
}

#[test]
fn none_of_poetrys_pins_is_dropped_in_silence() {
    let text = "[tool.poetry.dependencies]\na = '^1 || ^2'\n\
        b = [{ version = '<=1.9', python = '>=3.6,<3.8' }, \
             { version = '^2.0', python = '>=3.8.1', platform = 'linux' }]";
    let mut warnings = Vec::new();
    let file = TomlFile::new("pyproject.toml".into(), text.as_bytes()).unwrap();
    let lines = lines_of(&file, &mut warnings).unwrap();
    let expected = [
        "a>=2,<3",
        "b<=1.9 ; python_version >= '3.6' and python_version < '3.8'",
        "b>=2.0,<3 ; (python_full_version >= '3.8.1') and (sys_platform == 'linux')",
    ];
    assert_eq!(lines, expected);
    assert_eq!(
        warnings,
        ["pip has no \"or\", so `a ^1 || ^2` is taken as `a>=2,<3`"]
    );
}
