//! Reads the files in which projects list their requirements, and the options that bear on all
//! their lines.

use super::conda::{self, CondaPackage};
use super::line::Line;
use super::pyproject;
use crate::error::{Error, Result};
use crate::source::{Format, Indexes};
use crate::system::{entries_of, network, variable};
use crate::toml_file::TomlFile;
use regex::{Captures, Regex};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const MAX_FILES: usize = 100;
const USUAL_NAMES: [&str; 4] = [
    "requirements.txt",
    "pyproject.toml",
    "environment.yml",
    "environment.yaml",
];

static COMMENT_OR_HASH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|\s)#.*|\s--hash[= ]\S+").expect("valid"));
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\{([A-Z0-9_]+)\}").expect("valid"));
static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?:^|\s)(-[rci]|--(?:requirement|constraint|(?:extra-)?index-url))",
        r"[= ]*(\S.*?)(?:\s+(-.*))?$"
    ))
    .expect("valid")
});
static SEARCH_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let with_value =
        r#"(?<option>-f|--find-links|--only-binary|--no-binary)[= ]*(?<value>"[^"]*"|'[^']*'|\S+)"#;
    Regex::new(&format!(
        r"(?:^|\s)(?:(?<flag>--no-index|--pre)\b|{with_value})"
    ))
    .expect("valid")
});

impl Line {
    pub(super) fn has_unset_variable(&self) -> bool {
        VARIABLE.is_match(self.text.exposed())
    }
}

/// A file to read, and the folder in which pip would be run for it.
#[derive(Clone)]
pub struct ListFile {
    path: PathBuf,
    base: PathBuf,
}

enum Dialect {
    Pip,
    Conda,
    Pyproject,
}

fn dialect_of(path: &Path) -> Dialect {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    match extension.to_str() {
        Some("yml" | "yaml") => Dialect::Conda,
        Some("toml") => Dialect::Pyproject,
        _ => Dialect::Pip,
    }
}

impl ListFile {
    pub fn named(path: &Path) -> Self {
        Self {
            path: path.into(),
            base: PathBuf::new(),
        }
    }

    /// Whether a word of the command line names such a file, and no source or recipe.
    pub fn is_meant_by(what: &str) -> bool {
        let name = what.rsplit('/').next().unwrap_or(what).to_lowercase();
        let has_ending = [".txt", ".yml", ".yaml"]
            .iter()
            .any(|it| name.ends_with(it));
        !what.contains("://") && (name == "pyproject.toml" || has_ending)
    }

    /// Those at the top of a project.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let mut ranked = Vec::new();
        for entry in entries_of(folder) {
            let name = entry.file_name();
            if let Some(rank) = USUAL_NAMES
                .iter()
                .position(|it| name.eq_ignore_ascii_case(it))
            {
                ranked.push((rank, entry.path()));
            }
        }
        ranked.sort();
        ranked
            .into_iter()
            .map(|(_, path)| Self {
                path,
                base: folder.into(),
            })
            .collect()
    }
}

#[derive(Default)]
pub(super) struct Requirements {
    pub lines: Vec<Line>,
    pub constraints: Vec<Line>,
    pub of_conda: Vec<CondaPackage>,
    /// None if the files name none.
    pub indexes: Option<Indexes>,
    /// The pins that pip will not get as they were written.
    pub warnings: Vec<String>,
    /// Each file, and whether it was read for constraints.
    read: Vec<(PathBuf, bool)>,
}

/// pip honours Python's `coding` comment in the first two lines.
fn as_utf8(bytes: Vec<u8>) -> Vec<u8> {
    let comment =
        regex::bytes::Regex::new(r"(?-u)\A(?:.*\n)?#.*?coding[:=]\s*([-\w.]+)").expect("valid");
    let stated = comment
        .captures(&bytes)
        .and_then(|found| encoding_rs::Encoding::for_label(&found[1]));
    let Some(encoding) = stated else { return bytes };
    let (text, ..) = encoding.decode(&bytes);
    text.into_owned().into()
}

impl Requirements {
    pub fn read(files: &[ListFile]) -> Result<Self> {
        let mut all = Self::default();
        for file in files {
            all.add_file(&file.path, file, false)?;
        }
        let of_pip = network::pip_setting("constraint")
            .unwrap_or("")
            .split_whitespace();
        for path in of_pip.filter_map(network::local_path) {
            all.add_file(&path, &ListFile::named(&path), true)?;
        }
        Ok(all)
    }

    fn add_file(&mut self, path: &Path, named: &ListFile, are_constraints: bool) -> Result<()> {
        let bytes = as_utf8(TomlFile::bytes_of(path)?);
        let file = TomlFile::new(path.display().to_string(), &bytes)?;
        let reading = (fs_err::canonicalize(path)?, are_constraints);
        if self.read.contains(&reading) {
            return Ok(());
        }
        self.read.push(reading);
        if self.read.len() > MAX_FILES {
            let message = format!(
                "{} leads past the limit of {MAX_FILES} requirements files",
                file.label
            );
            return Err(Error::usage(message).hint("join them."));
        }
        let in_own_folder = || ListFile {
            base: path.with_file_name(""),
            ..named.clone()
        };
        let (text, named) = match dialect_of(path) {
            Dialect::Pip => (file.text.replace("\\\n", " "), named.clone()),
            Dialect::Pyproject => (
                pyproject::lines_of(&file, &mut self.warnings)?.join("\n"),
                in_own_folder(),
            ),
            Dialect::Conda => {
                let (packages, pip_lines) = conda::read(&file)?;
                self.of_conda.extend(packages);
                (pip_lines.join("\n"), in_own_folder())
            }
        };
        let has_hash = |line: &str| {
            line.split('#')
                .next()
                .is_some_and(|it| it.contains("--hash"))
        };
        if text.lines().any(has_hash) {
            let why = "pip takes hashes for all packages or for none, and those that are built \
                       here have none";
            self.warnings.push(format!(
                "the hashes in {} are not checked: {why}",
                file.label
            ));
        }
        for written in text.lines() {
            let as_written = COMMENT_OR_HASH.replace_all(written, "").trim().to_string();
            let value = |found: &Captures| variable(&found[1]).unwrap_or_else(|| found[0].into());
            let mut line = Line {
                text: VARIABLE.replace_all(&as_written, value).as_ref().into(),
                as_written: as_written.into(),
                asker: named.path.display().to_string(),
                base: named.base.clone(),
            };
            self.take_search_options(&mut line, path);
            if line.text.exposed().is_empty() || self.follow(&line, path, &named)? {
                continue;
            }
            if are_constraints {
                self.constraints.push(line);
            } else {
                self.lines.push(line);
            }
        }
        Ok(())
    }

    /// Notes the options of a line that say where pip looks, and for which files.
    fn take_search_options(&mut self, line: &mut Line, path: &Path) {
        if !line.text.exposed().starts_with('-') || line.has_unset_variable() {
            return;
        }
        for found in SEARCH_OPTION.captures_iter(line.text.exposed()) {
            let indexes = self.indexes.get_or_insert_default();
            let value = found
                .name("value")
                .map_or("", |it| it.as_str().trim_matches(['"', '\'']));
            let option = found.name("flag").or(found.name("option"));
            match option.map_or("", |it| it.as_str()) {
                "--no-index" => indexes.no_index = true,
                "--pre" => indexes.pre = true,
                "--only-binary" => indexes.formats.push((Format::OnlyBinary, value.into())),
                "--no-binary" => indexes.formats.push((Format::NoBinary, value.into())),
                _ if value.contains("://") => indexes.links.push(value.into()),
                _ => {
                    // pip looks for the folder beside the file first.
                    if path.with_file_name("").join(value).exists() {
                        line.base = path.with_file_name("");
                    }
                    let folder = line.base.join(value);
                    indexes.links.push(folder.display().to_string().into());
                }
            }
        }
    }

    /// Returns whether the line stands for nothing but another file's requirements.
    fn follow(&mut self, line: &Line, path: &Path, named: &ListFile) -> Result<bool> {
        let text = line.text.exposed();
        if !text.starts_with('-') || text.starts_with("- ") || line.has_unset_variable() {
            return Ok(false);
        }
        let mut rest = Some(text);
        while let Some(option) = rest.and_then(|it| OPTION.captures(it)) {
            let value = option[2].trim_matches(['"', '\'']);
            // Older conda asked for `-r file:requirements.txt`.
            let other = path
                .with_file_name("")
                .join(value.strip_prefix("file:").unwrap_or(value));
            match &option[1] {
                "-r" | "--requirement" => {
                    self.add_file(&other, named, false)?;
                    return Ok(true);
                }
                "-c" | "--constraint" if value.contains("://") => {}
                "-c" | "--constraint" => self.add_file(&other, named, true)?,
                "--extra-index-url" => {
                    let indexes = self.indexes.get_or_insert_default();
                    indexes.extra.push(value.into());
                }
                _ => self.indexes.get_or_insert_default().main = Some(value.into()),
            }
            rest = option.get(3).map(|it| it.as_str());
        }
        Ok(false)
    }
}

#[test]
fn a_stated_encoding_is_honoured() {
    let in_gbk = b"# -*- coding: gbk -*-\nnumpy # \xbf\xed\xb6\xc8\n";
    assert_eq!(
        as_utf8(in_gbk.into()),
        "# -*- coding: gbk -*-\nnumpy # 宽度\n".as_bytes()
    );
}
