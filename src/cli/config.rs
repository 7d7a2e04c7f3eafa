//! The user's defaults, format 1: each key of `config.toml` is a flag that is added where it is not
//! given.

use crate::error::{Result, nearest};
use crate::system::folders;
use crate::toml_file::TomlFile;
use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use std::collections::BTreeMap;
use std::ffi::OsString;
use toml::{Spanned, Value};

const BUILDING: &[&str] = &["install", "build", "run", "fetch", "bundle", "shell"];
const ON_A_TOOLCHAIN: &[&str] = &[
    "install", "build", "run", "fetch", "bundle", "shell", "rebuild", "test",
];
const CHOOSING_A_TOOLCHAIN: &[&str] = &[
    "install", "build", "run", "fetch", "bundle", "shell", "rebuild", "test", "init",
];

/// Keys that answer one question, so that a flag for one overrides them all, and the commands that
/// take them.
const KEYS: [(&[&str], &[&str]); 16] = [
    (&["gpu", "arch"], BUILDING),
    (
        &["toolchain", "image", "module", "dtk-root", "python"],
        CHOOSING_A_TOOLCHAIN,
    ),
    (&["engine"], CHOOSING_A_TOOLCHAIN),
    (&["env-script"], BUILDING),
    (&["env"], BUILDING),
    (&["jobs"], ON_A_TOOLCHAIN),
    (&["memory"], ON_A_TOOLCHAIN),
    (&["timeout"], ON_A_TOOLCHAIN),
    (&["offline"], ON_A_TOOLCHAIN),
    (&["work-dir"], BUILDING),
    (&["host-compiler"], BUILDING),
    (&["cache-size"], BUILDING),
    (&["out"], &["build"]),
    (&["max-attempts"], &["build"]),
    (&["no-card-test"], &["build"]),
    (
        &["lang"],
        &[
            "install", "build", "run", "fetch", "bundle", "shell", "rebuild", "test", "diagnose",
            "explain",
        ],
    ),
];

fn flags_of(key: &str, value: &Value) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), String::from)
    };
    match value {
        Value::Boolean(is_set) => Vec::from_iter(is_set.then(|| format!("--{key}"))),
        Value::Array(values) => values
            .iter()
            .map(|value| format!("--{key}={}", text(value)))
            .collect(),
        Value::Table(table) => table
            .iter()
            .map(|(name, value)| format!("--{key}={name}={}", text(value)))
            .collect(),
        other => vec![format!("--{key}={}", text(other))],
    }
}

/// The flags of each key, checked by the parser that will read them.
fn read(file: &TomlFile, parser: &Command) -> Result<BTreeMap<String, Vec<String>>> {
    let known = || KEYS.iter().flat_map(|(keys, _)| keys.iter().copied());
    let mut flags = BTreeMap::<_, Vec<_>>::new();
    for (key, value) in file
        .parse::<BTreeMap<Spanned<String>, Value>>()?
        .iter()
        .filter(|it| it.0.get_ref() != "format")
    {
        let name = key.get_ref();
        if !known().any(|known| known == name) {
            let hint = nearest(name, known()).map(|near| format!("did you mean `{near}`?"));
            let hint = hint.unwrap_or_else(|| {
                format!("the keys are {}.", known().collect::<Vec<_>>().join(", "))
            });
            return Err(file
                .error_at(key.span(), &format!("unknown key `{name}`"))
                .hint(hint));
        }
        flags.insert(name.clone(), flags_of(name, value));
        let so_far = ["dcuforge", "build", "."]
            .into_iter()
            .chain(flags.values().flatten().map(String::as_str));
        if let Err(error) = parser.clone().try_get_matches_from(so_far) {
            let said = error.to_string();
            let said = said
                .lines()
                .next()
                .unwrap_or("")
                .trim_start_matches("error: ");
            return Err(file
                .error_at(key.span(), said)
                .hint("a key takes what its flag does: see `dcuforge build --help`."));
        }
    }
    Ok(flags)
}

/// The command line with the defaults added. `given` is what `parser` made of it.
pub fn with_defaults(
    mut line: Vec<OsString>,
    given: &ArgMatches,
    parser: &Command,
) -> Result<Vec<OsString>> {
    let path = folders::config().join("config.toml");
    let Some((command, given)) = given.subcommand().filter(|_| path.exists()) else {
        return Ok(line);
    };
    let flags = read(&TomlFile::read(&path)?, parser)?;
    let is_given =
        |key: &&str| given.value_source(&key.replace('-', "_")) == Some(ValueSource::CommandLine);
    let open = KEYS
        .iter()
        .filter(|(keys, commands)| commands.contains(&command) && !keys.iter().any(is_given));
    let added = open
        .flat_map(|(keys, _)| keys.iter())
        .filter_map(|key| flags.get(*key))
        .flatten()
        .map(OsString::from);
    let end = line
        .iter()
        .position(|word| word == "--")
        .unwrap_or(line.len());
    line.splice(end..end, added);
    Ok(line)
}
