//! Translates conda's packages into pip's requirements, where both the name and the pin are known
//! to mean the same.

use super::conda::CondaPackage;
use super::files::Requirements;
use super::kinds::{CondaNames, Kinds};
use super::line::{Line, Requirement};
use super::others::Others;
use crate::error::Result;
use pep440_rs::VersionSpecifiers;
use std::collections::HashMap;

/// The project's name in the Python index.
fn known_name<'a>(
    package: &'a CondaPackage,
    names: &'a CondaNames,
    kinds: &Kinds,
) -> Option<&'a String> {
    let known = names.in_index(&package.name);
    let name = known.unwrap_or(&package.name);
    if is_set_aside(name, kinds) {
        return Some(name);
    }
    // conda names the builds of Python's packages `py38h…` or `pyhd8…`.
    let is_other_build = package
        .build
        .as_ref()
        .is_some_and(|it| !it.contains('*') && !it.contains("py"));
    let is_other_project = *name == package.name && is_other_build;
    let channel = package.channel.as_deref();
    if is_other_project || channel.is_some_and(|it| !names.knows_channel(it)) {
        return None;
    }
    known
}

/// Those are listed, and never downloaded.
fn is_set_aside(name: &str, kinds: &Kinds) -> bool {
    kinds.toolchain.holds(name) || kinds.cuda_only.holds(name)
}

/// One comparison of conda's. Empty if it allows all.
fn specifier(written: &str) -> String {
    let version = written.trim_start_matches(['<', '>', '=', '!', '~']);
    let sign = &written[..written.len() - version.len()];
    let stem = version.trim_end_matches(['*', '.']);
    let has_star = version.ends_with('*');
    let is_release = stem.split('.').all(|part| part.parse::<u64>().is_ok());
    match sign {
        "" | "=" | "==" if stem.is_empty() => String::new(),
        // To conda, `=1.2` allows 1.2.3. pip has a star only after numbers.
        "" | "=" | "==" if is_release && (has_star || sign == "=") => format!("=={stem}.*"),
        "" | "=" | "==" => format!("=={stem}"),
        "!=" if has_star => format!("!={stem}.*"),
        _ => format!("{sign}{stem}"),
    }
}

/// None where pip cannot express them. It has no "or", so only the last alternative is taken.
fn specifiers(versions: &str) -> Option<String> {
    let last = versions.rsplit('|').next().unwrap_or(versions);
    let parts: Vec<_> = last
        .split(',')
        .map(specifier)
        .filter(|it| !it.is_empty())
        .collect();
    let joined = parts.join(",");
    let is_valid = joined.parse::<VersionSpecifiers>().is_ok();
    is_valid.then_some(joined)
}

/// conda installs first. pip then keeps that version, unless its own line asks for another.
fn join_pips_line(line: &mut Line, package: &CondaPackage, pin: &str, others: &mut Others) {
    let requirement = Requirement::of(line.text.exposed());
    let what = requirement.what.to_string();
    let own = requirement.package();
    if own.specifiers.is_empty() && own.place.is_none() {
        line.pin(&what, pin);
    } else if own.specifiers != pin {
        others.warnings.push(format!(
            "the pin `{}` gives way to pip's line `{}`",
            package.as_written, line.as_written
        ));
    }
}

/// Lists conda's own packages, and puts the others before pip's lines.
pub(super) fn translate(
    files: &mut Requirements,
    kinds: &Kinds,
    others: &mut Others,
) -> Result<()> {
    if files.of_conda.is_empty() {
        return Ok(());
    }
    let names = CondaNames::shipped()?;
    let name_of = |line: &Line| Requirement::of(line.text.exposed()).package().name;
    let of_pip: HashMap<_, _> = files.lines.iter().map(name_of).zip(0..).collect();
    let mut lines = Vec::<Line>::new();
    let mut places = HashMap::new();
    for package in &files.of_conda {
        let as_written = package.as_written.to_string();
        if kinds.cuda_of_conda.holds(&package.name) {
            others.cuda_only.push(as_written);
            continue;
        }
        if package.name == "python" {
            let pin = specifiers(&package.versions).unwrap_or(package.versions.clone());
            others.claims.pin("python", &pin);
        }
        let Some(name) = known_name(package, &names, kinds) else {
            others.for_conda.push(as_written);
            continue;
        };
        let Some(pin) = specifiers(&package.versions) else {
            others.warnings.push(format!(
                "pip has no words for the pin `{as_written}`, so it is left to conda"
            ));
            others.for_conda.push(as_written);
            continue;
        };
        if package.versions.contains('|') {
            others.warnings.push(format!(
                "pip has no \"or\", so `{as_written}` is taken as `{name}{pin}`"
            ));
        }
        match (of_pip.get(name), places.get(name)) {
            (Some(_), _) | (_, Some(_)) if pin.is_empty() => {}
            (Some(&place), _) => join_pips_line(&mut files.lines[place], package, &pin, others),
            (_, Some(&place)) if !is_set_aside(name, kinds) => {
                let line: &mut Line = &mut lines[place];
                let what = line.text.exposed().to_string();
                line.pin(&what, &pin);
            }
            _ => {
                let mut line = Line::new(&format!("{name}{pin}"), &package.file);
                if is_set_aside(name, kinds) {
                    line.as_written = package.as_written.clone();
                }
                places.insert(name, lines.len());
                lines.push(line);
            }
        }
    }
    files.lines.splice(..0, lines);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recipe::ListFile;

    /// The lines for pip, what is left to conda, and how many warnings there are.
    fn translated(entries: &[&str]) -> (String, String, usize) {
        let file = tempfile::NamedTempFile::with_suffix(".yml").unwrap();
        std::fs::write(&file, format!("dependencies:\n- {}", entries.join("\n- "))).unwrap();
        let mut files = Requirements::read(&[ListFile::named(file.path())]).unwrap();
        let mut others = Others::default();
        translate(&mut files, &Kinds::shipped().unwrap(), &mut others).unwrap();
        let lines: Vec<_> = files.lines.iter().map(|line| line.text.exposed()).collect();
        (
            lines.join(" "),
            others.for_conda.join(" "),
            others.warnings.len(),
        )
    }

    /// The forms are those of "Package match specifications" in conda's manual.
    #[test]
    fn a_pin_is_said_in_pips_words() {
        for (entry, expected) in [
            ("scipy", "scipy"),
            ("scipy=*", "scipy"),
            ("scipy=1.11", "scipy==1.11.*"),
            ("scipy==1.11", "scipy==1.11"),
            ("scipy 1.8", "scipy==1.8"),
            ("scipy 1.8*", "scipy==1.8.*"),
            ("scipy >=1.8, <2", "scipy>=1.8,<2"),
            ("scipy>=1.8.*,!=1.9.*", "scipy>=1.8,!=1.9.*"),
            ("scipy[version='>=1.8,<2', build=py*]", "scipy>=1.8,<2"),
            ("scipy=1.11.2=py38h5f9_0", "scipy==1.11.2.*"),
            ("gmpy2=2.1.0rc1", "gmpy2==2.1.0rc1"),
            ("pytz=2021.1.post1", "pytz==2021.1.post1"),
            ("pytorch::pytorch=1.12.1=*cuda*", "torch==1.12.1.*"),
            ("conda-forge/linux-64::librosa", "librosa"),
            ("PyTables", "tables"),
        ] {
            assert_eq!(translated(&[entry]), (expected.into(), String::new(), 0));
        }
    }

    #[test]
    fn a_name_that_is_not_known_stays_condas() {
        for entry in [
            "automake",
            "nomkl",
            "yasm",
            "lapack=3.9",
            "lab-tool=1=py38_0",
            "my-lab::tqdm",
            "cmake=3.26=h96_0",
            "python=3.7",
            "https://conda.test/linux-64/tqdm-4.66.1-py_0.conda",
            "./channel/tool-1.0-0.tar.bz2",
        ] {
            assert_eq!(translated(&[entry]), (String::new(), entry.into(), 0));
        }
    }

    #[test]
    fn a_pin_holds_or_is_told() {
        for (entries, for_pip, for_conda, warnings) in [
            (&["scipy=1.11.1|1.11.3"][..], "scipy==1.11.3", "", 1),
            (&["scipy=1.*.3"], "", "scipy=1.*.3", 1),
            (
                &["matplotlib", "matplotlib-base=3.5", "matplotlib>3"],
                "matplotlib==3.5.*,>3",
                "",
                0,
            ),
            (
                &["matplotlib=3.5", "matplotlib-base=3.5"],
                "matplotlib==3.5.*",
                "",
                0,
            ),
            (
                &["tqdm=4.6", "pip: ['tqdm[slack]; os_name==\"posix\"']"],
                "tqdm[slack]==4.6.*; os_name==\"posix\"",
                "",
                0,
            ),
            (&["tqdm=4.6", "pip: [tqdm>=4.7]"], "tqdm>=4.7", "", 1),
        ] {
            assert_eq!(
                translated(entries),
                (for_pip.into(), for_conda.into(), warnings)
            );
        }
    }
}
