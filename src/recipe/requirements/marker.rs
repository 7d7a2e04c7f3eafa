//! PEP 508's environment markers, as they hold in a toolchain: CPython on Linux and x86-64.

use crate::error::{Error, Result};
use pep440_rs::Version;
use pep508_rs::{MarkerEnvironment, MarkerEnvironmentBuilder, MarkerTree};

/// The parser calls itself for each bracket.
const MAX_CHARS: usize = 500;

/// Asking may start the toolchain. None where its Python cannot be known.
pub type AskPython<'a> = &'a dyn Fn() -> Result<Option<Version>>;

fn environment(python: &Version) -> MarkerEnvironment {
    let minor = Version::new(python.release().iter().take(2)).to_string();
    let builder = MarkerEnvironmentBuilder {
        implementation_name: "cpython",
        implementation_version: &python.to_string(),
        os_name: "posix",
        platform_machine: "x86_64",
        platform_python_implementation: "CPython",
        platform_release: "",
        platform_system: "Linux",
        platform_version: "",
        python_full_version: &python.to_string(),
        python_version: &minor,
        sys_platform: "linux",
    };
    builder.try_into().expect("they were versions before")
}

/// Where the Python is unknown, a marker holds if it does for any.
pub fn holds(marker: &str, python: AskPython) -> Result<bool> {
    let refuse = |why: &str| {
        Error::usage(format!("its marker cannot be read: {why}"))
            .hint("write it as in `; sys_platform == \"linux\"`.")
    };
    if marker.len() > MAX_CHARS {
        return Err(refuse(&format!(
            "it is over the limit of {MAX_CHARS} characters"
        )));
    }
    let tree: MarkerTree = marker
        .trim()
        .parse()
        .map_err(|error: pep508_rs::Pep508Error| refuse(&error.message.to_string()))?;
    let holds_for = |python: &Version| tree.evaluate(&environment(python), &[]);
    let names_version = [
        "python_version",
        "python_full_version",
        "implementation_version",
    ]
    .iter()
    .any(|it| marker.contains(it));
    if names_version && let Some(python) = python()? {
        return Ok(holds_for(&python));
    }
    Ok((7..30).any(|minor| holds_for(&Version::new([3, minor, 0]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answers are those of `packaging.markers` under Python 3.8.20.
    #[test]
    fn a_marker_means_what_it_does_to_pip() {
        for (marker, expected) in [
            ("sys_platform == 'linux' or sys_platform == 'win32'", true),
            (
                "sys_platform != 'win32' and platform_system != 'Darwin'",
                true,
            ),
            ("'linux' not in sys_platform", false),
            ("'win32' == sys_platform", false),
            ("platform_machine == 'aarch64'", false),
            (
                "os_name == 'posix' and (python_version < '3.10' or sys_platform == 'darwin')",
                true,
            ),
            ("python_version >= '3.10'", false),
            ("python_full_version > '3.8.3'", true),
            ("platform_python_implementation == 'PyPy'", false),
            ("extra == 'test'", false),
        ] {
            assert_eq!(
                holds(marker, &|| Ok("3.8.20".parse().ok())).unwrap(),
                expected,
                "{marker}"
            );
        }
    }

    #[test]
    fn the_toolchain_is_asked_only_for_a_version_and_bad_markers_are_refused() {
        let absent = &|| Err(Error::environment("no toolchain"));
        assert!(holds("os_name == 'posix'", absent).unwrap());
        assert!(holds("python_version > '3'", absent).is_err());
        for marker in [
            "",
            "sys_platform = 'linux'",
            "platform == 'linux'",
            &"(".repeat(MAX_CHARS),
            &"(".repeat(1 << 20),
        ] {
            assert!(
                holds(marker, absent)
                    .unwrap_err()
                    .message
                    .contains("marker")
            );
        }
    }
}
