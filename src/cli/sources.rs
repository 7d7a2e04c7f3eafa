//! The arguments that say what to build.

use crate::recipe::{ListFile, Wanted};
use crate::request::Sources;
use clap::builder::NonEmptyStringValueParser;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct SourceArgs {
    /// A recipe's name or file, a folder, an archive, a HIP file, git+URL@REF, NAME==VERSION, a
    /// bundle, or a matrix file
    #[arg(required_unless_present = "requirement")]
    what: Vec<String>,
    /// Take the GPU extensions in a requirements.txt, environment.yml or pyproject.toml; repeatable
    #[arg(short, long, value_name = "FILE")]
    requirement: Vec<PathBuf>,
    /// An argument for `setup.py bdist_wheel`, CMake, make, hipcc or a recipe's steps; repeatable
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,
    /// An argument for every HIP compile; repeatable
    #[arg(
        long,
        value_name = "FLAG",
        allow_hyphen_values = true,
        value_parser = NonEmptyStringValueParser::new()
    )]
    hip_flag: Vec<String>,
    /// An argument for every compile of the host's C++; repeatable
    #[arg(
        long,
        value_name = "FLAG",
        allow_hyphen_values = true,
        value_parser = NonEmptyStringValueParser::new()
    )]
    host_flag: Vec<String>,
    /// A package for apt, dnf or yum that the build needs; repeatable
    #[arg(long, value_name = "NAME", value_parser = package)]
    os_package: Vec<String>,
    /// A requirement for pip that the build needs; repeatable
    #[arg(long, value_name = "REQUIREMENT", value_parser = package)]
    python_package: Vec<String>,
}

fn package(text: &str) -> std::result::Result<String, &'static str> {
    text.starts_with(char::is_alphanumeric)
        .then(|| text.into())
        .ok_or("write a package's name")
}

impl SourceArgs {
    pub fn sources(&self, replacement: Option<String>) -> Sources {
        let files = self
            .requirement
            .iter()
            .map(|path| ListFile::named(path))
            .collect();
        Sources {
            what: self.what.clone(),
            requirements: Wanted {
                files,
                ..Wanted::default()
            },
            to_install: None,
            replacement,
            build_args: self.build_arg.clone(),
            hip_flags: self.hip_flag.clone(),
            host_flags: self.host_flag.clone(),
            os_packages: self.os_package.clone(),
            python_packages: self
                .python_package
                .iter()
                .map(|it| it.as_str().into())
                .collect(),
            test: None,
        }
    }
}
