//! Reads conda's environment.yml, and says its packages in pip's words.

use super::kinds::CondaKinds;
use crate::error::{Error, Result};
use crate::model::{UrlText, normalized_name};
use crate::toml_file::TomlFile;
use pep440_rs::VersionSpecifiers;
use regex::Regex;
use serde::Deserialize;
use std::sync::LazyLock;

/// `[channel::]name[=version[=build]]`, with spaces or comparisons in place of the first sign.
static SPECIFICATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\S+::)?([\w.-]+)\s*((?:[<>=!~]*\s*[\w.*+]+\s*[,|]\s*)*[<>=!~]*\s*[\w.*+]+)?(?:[=\s]+([\w.*+]+))?(?:\[.*\])?$")
        .expect("valid")
});

#[derive(Deserialize)]
struct Environment {
    dependencies: Option<Vec<Entry>>,
    /// With none of the three, it is another kind of file.
    name: Option<serde::de::IgnoredAny>,
    channels: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an entry must be a package, or `pip:` with a list of lines")]
enum Entry {
    Package(String),
    Pip { pip: Option<Vec<String>> },
}

pub(super) struct CondaPackage {
    pub as_written: UrlText,
    pub file: String,
    name: String,
    versions: String,
    build: Option<String>,
}

pub(super) enum Meaning {
    Cuda,
    NotPython,
    /// A name and a line for pip.
    Python(String, String),
}

/// Returns conda's own packages, and the lines of the `pip:` list.
pub(super) fn read(file: &TomlFile) -> Result<(Vec<CondaPackage>, Vec<String>)> {
    let refuse = |why: &dyn std::fmt::Display| {
        Error::usage(format!("{} is no environment file of conda's: {why}", file.label))
            .hint("it must have a list `dependencies:`, as `conda env export` writes. Indent with spaces, not tabs.")
    };
    let environment: Environment = serde_norway::from_str(&file.text).map_err(|error| refuse(&error))?;
    if environment.dependencies.is_none() && environment.name.is_none() && environment.channels.is_none() {
        return Err(refuse(&"it lists no dependencies"));
    }
    let (mut packages, mut pip_lines) = (Vec::new(), Vec::new());
    for entry in environment.dependencies.unwrap_or_default() {
        match entry {
            Entry::Pip { pip } => pip_lines.extend(pip.unwrap_or_default()),
            Entry::Package(text) => {
                let parts =
                    SPECIFICATION.captures(text.trim()).ok_or_else(|| refuse(&format!("`{text}` is no package")))?;
                let part = |at: usize| parts.get(at).map(|it| it.as_str().replace(' ', ""));
                let (name, versions, build) = (normalized_name(&parts[1]), part(2).unwrap_or_default(), part(3));
                packages.push(CondaPackage {
                    as_written: text.as_str().into(),
                    file: file.label.clone(),
                    name,
                    versions,
                    build,
                });
            }
        }
    }
    Ok((packages, pip_lines))
}

impl CondaPackage {
    pub fn meaning(&self, kinds: &CondaKinds) -> Meaning {
        let renamed = kinds.renamed.get(&self.name);
        // conda names the builds of Python's packages `py38h…` or `pyhd8…`.
        let is_built_for_python = self.build.as_ref().filter(|it| !it.contains('*')).map(|it| it.contains("py"));
        if kinds.cuda.holds(&self.name) {
            return Meaning::Cuda;
        }
        if renamed.is_none() && (kinds.not_python.holds(&self.name) || is_built_for_python == Some(false)) {
            return Meaning::NotPython;
        }
        let name = renamed.unwrap_or(&self.name);
        Meaning::Python(name.clone(), format!("{name}{}", self.specifiers()))
    }

    /// Empty where pip has no words for them, as for `1.2|1.4`.
    fn specifiers(&self) -> String {
        let one = |part: &str| match part.strip_prefix('=').unwrap_or(part) {
            // To conda, `=1.2` allows 1.2.3.
            version if version.starts_with(char::is_numeric) => format!("=={}.*", version.trim_end_matches(['*', '.'])),
            _ => part.to_string(),
        };
        let all = self.versions.split(',').map(one).collect::<Vec<_>>().join(",");
        if all.parse::<VersionSpecifiers>().is_ok() { all } else { String::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::Kinds;

    fn meaning(entry: &str) -> String {
        let file = TomlFile::new("environment.yml".into(), format!("dependencies:\n- {entry}").as_bytes()).unwrap();
        match read(&file).unwrap().0[0].meaning(&Kinds::shipped().unwrap().conda) {
            Meaning::Cuda => "cuda".into(),
            Meaning::NotPython => "conda's".into(),
            Meaning::Python(_, line) => line,
        }
    }

    /// The forms are those of "Package match specifications" in conda's manual.
    #[test]
    fn a_package_is_said_in_pips_words() {
        for (entry, expected) in [
            ("scipy", "scipy"),
            ("scipy=1.11", "scipy==1.11.*"),
            ("scipy==1.11", "scipy==1.11"),
            ("scipy 1.8*", "scipy==1.8.*"),
            ("scipy >=1.8, <2", "scipy>=1.8,<2"),
            ("scipy=1.11.1|1.11.3", "scipy"),
            ("scipy=1.11.2=py38h5f9_0", "scipy==1.11.2.*"),
            ("pytorch::pytorch=1.12.1=*cuda*", "torch==1.12.1.*"),
            ("conda-forge::librosa", "librosa"),
            ("cudatoolkit=11.6", "cuda"),
            ("libcublas-dev", "cuda"),
            ("_libgcc_mutex=0.1=main", "conda's"),
            ("giflib=5.2.1=h5eee18b_3", "conda's"),
            ("python=3.7.13", "conda's"),
        ] {
            assert_eq!(meaning(entry), expected);
        }
    }

    #[test]
    fn a_file_that_unfolds_without_end_is_refused() {
        let levels: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
        for text in [format!("a0: &a0 [x]\n{levels}dependencies: *a29"), format!("dependencies: {}", "[".repeat(5000))]
        {
            assert!(read(&TomlFile::new("environment.yml".into(), text.as_bytes()).unwrap()).is_err());
        }
    }
}
