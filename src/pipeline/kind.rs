//! All that differs between a wheel and an archive: how each is built, collected, installed and loaded.

use super::packages::{build_requirements, cmake_if_lacking};
use crate::artifact::{Archive, Inspection, Wheel, as_installed, inspect, inspect_tree};
use crate::error::{Class, Error, Result};
use crate::model::{ArtifactKind, Lock, Recipe};
use crate::progress::Progress;
use crate::recipe::{is_native_project, refusal};
use crate::sandbox::Command;
use crate::source::unpack;
use crate::system::file_name;
use crate::system::scratch::Scratch;
use crate::toolchain::{Python, Workspace};
use std::path::{Path, PathBuf};

pub enum Output {
    Wheel(Wheel),
    Archive(Archive),
}

impl Output {
    /// Returns the artifact's path, which lasts as long as `self`.
    pub fn pack(&self, lock: &Lock) -> Result<PathBuf> {
        match self {
            Self::Wheel(wheel) => wheel.pack(lock),
            Self::Archive(archive) => archive.pack(
                lock,
                lock.archive.as_ref().expect("an archive's lock names it"),
            ),
        }
    }
}

fn read(kind: ArtifactKind, scratch: Scratch) -> Result<(Output, Inspection)> {
    unpack(
        &scratch.join("built.tar"),
        scratch.path(),
        &"the build's output",
    )?;
    let built = scratch.join("built");
    match (
        kind,
        &fs_err::read_dir(&built)?.flatten().collect::<Vec<_>>()[..],
    ) {
        (ArtifactKind::Archive, []) => Err(Error::failed("the steps installed nothing").hint(
            "they must put the programs and libraries under $PREFIX, as `cmake --install` does.",
        )),
        (ArtifactKind::Archive, _) => {
            let inspection = inspect_tree(&built)?;
            Ok((Output::Archive(Archive::new(scratch, built)), inspection))
        }
        (ArtifactKind::Wheel, [wheel]) => Ok((
            Output::Wheel(Wheel::open(&wheel.path())?),
            inspect(&wheel.path())?,
        )),
        (ArtifactKind::Wheel, wheels) => Err(Error::failed(format!(
            "the steps left {} wheels in dist/",
            wheels.len()
        ))
        .hint("they must leave exactly one, as `python setup.py bdist_wheel` does.")),
    }
}

/// A check's command, and what to say if it passes.
pub struct Proof {
    pub command: Command,
    pub detail: String,
}

impl ArtifactKind {
    pub(super) fn python(self) -> Python {
        match self {
            Self::Wheel => Python::WithTorch,
            Self::Archive => Python::Any,
        }
    }

    /// Requirements for pip: what the project in `folder` builds with, and the toolchain lacks.
    pub(super) fn lacking_tools(
        self,
        folder: &Path,
        os_packages: &[String],
        workspace: &Workspace,
    ) -> Result<Vec<String>> {
        match self {
            Self::Wheel => build_requirements(folder, workspace),
            Self::Archive => cmake_if_lacking(folder, os_packages, workspace),
        }
    }

    /// The project's own build, for a recipe with no steps.
    pub(super) fn steps(self, recipe: &Recipe, folder: &Path) -> Result<String> {
        let args = shlex::try_join(recipe.args.iter().map(String::as_str)).unwrap_or_default();
        let (has, origin) = (
            |name: &str| folder.join(name).is_file(),
            &recipe.source.origin,
        );
        match self {
            Self::Wheel if has("setup.py") => Ok(format!("python setup.py bdist_wheel {args}")),
            Self::Wheel if has("pyproject.toml") => Ok(format!(
                "python -m pip wheel -v --no-deps --no-build-isolation -w dist . {args}"
            )),
            Self::Wheel => Err(refusal(origin, None, &[])),
            Self::Archive if is_native_project(folder) => Ok(format!(
                "python -I \"$PREFIX/../python/native/build.py\" '{}' {args}",
                file_name(&recipe.name)
            )),
            Self::Archive => Err(Error::usage(format!(
                "{origin} has no CMakeLists.txt, Makefile or source file at its top"
            ))
            .hint("give the recipe a `subdirectory` or `steps`.")),
        }
    }

    /// Takes what the steps left out of the sandbox. They ran in the tree's `folder`.
    pub(super) fn collect(
        self,
        workspace: &Workspace,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<(Output, Inspection)> {
        let scratch = Scratch::new()?;
        let dist = Path::new("tree").join(folder).join("dist");
        let command = match self {
            Self::Wheel => workspace
                .program("collect_wheels.sh")
                .args([dist.to_string_lossy()]),
            Self::Archive => workspace.program("native/collect.py"),
        };
        workspace.must(&command, "collect what the steps made", progress)?;
        workspace.sandbox.get("built", &scratch.join("built.tar"))?;
        // The user gave no such file: the build made it.
        read(self, scratch).map_err(|error| match error.class {
            Class::Usage => Error::failed(error.message).hint("check the recipe's steps."),
            _ => error,
        })
    }

    /// `file` is the one file of its folder in the sandbox.
    pub(super) fn install(self, workspace: &Workspace, file: &Path) -> Proof {
        let (program, args, detail) = match self {
            Self::Wheel => (
                "install_wheels.py",
                [file.parent().unwrap_or(file), "installed".as_ref()],
                "by pip, in a fresh sandbox",
            ),
            Self::Archive => (
                "native/unpack.sh",
                ["prefix".as_ref(), file],
                "unpacked in a fresh sandbox",
            ),
        };
        Proof {
            command: workspace
                .program(program)
                .args(args.map(Path::to_string_lossy)),
            detail: detail.into(),
        }
    }

    /// `imports` are more arguments for a wheel's program.
    pub(super) fn load(
        self,
        workspace: &Workspace,
        inspection: &Inspection,
        imports: &[String],
    ) -> Proof {
        let binaries = inspection
            .libraries
            .iter()
            .filter(|it| !it.needed.is_empty())
            .map(|it| it.path.as_str());
        let (command, paths, what): (_, Vec<_>, _) = match self {
            Self::Wheel => (
                workspace.program("load_libraries.py").args(imports),
                binaries
                    .filter(|it| it.ends_with(".so") || it.contains(".so."))
                    .map(installed_path)
                    .collect(),
                "libraries, after `import torch`",
            ),
            Self::Archive => (
                workspace.program("native/load.sh"),
                binaries.map(|path| format!("prefix/{path}")).collect(),
                "binaries find their libraries",
            ),
        };
        let detail = match (self, paths.len()) {
            (Self::Wheel, 0) => "the wheel has no library".into(),
            (_, count) => format!("{count} of {count} {what}"),
        };
        Proof {
            command: command.args(paths.iter().map(|path| workspace.sandbox.path(path))),
            detail,
        }
    }

    /// None where the test's last words are its result, as a program's are.
    pub(super) fn passed_card_test(self) -> Option<String> {
        (self == Self::Wheel).then(|| "the card test passed".into())
    }
}

fn installed_path(member: &str) -> String {
    format!("installed/{}", as_installed(member))
}
