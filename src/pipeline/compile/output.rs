//! Takes the wheel, or the files of the archive, out of the sandbox in which the steps ran.

use crate::artifact::{Archive, Inspection, Wheel, inspect, inspect_tree};
use crate::error::{Class, Error, Result};
use crate::model::{ArtifactKind, Lock, Recipe};
use crate::pipeline::prepare::subdirectory;
use crate::progress::Progress;
use crate::source::unpack;
use crate::system::scratch::Scratch;
use crate::toolchain::Workspace;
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
            Self::Archive(archive) => {
                let name = lock.archive.as_ref().expect("an archive's lock names it");
                archive.pack(lock, name)
            }
        }
    }
}

pub fn collect(
    recipe: &Recipe,
    workspace: &Workspace,
    progress: &dyn Progress,
) -> Result<(Output, Inspection)> {
    let scratch = Scratch::new()?;
    let dist = Path::new("tree").join(subdirectory(recipe)).join("dist");
    let command = match recipe.artifact {
        ArtifactKind::Wheel => workspace
            .program("collect_wheels.sh")
            .args([dist.to_string_lossy()]),
        ArtifactKind::Archive => workspace.launcher("collect"),
    };
    workspace.must(&command, "collect what the steps made", progress)?;
    workspace.sandbox.get("built", &scratch.join("built.tar"))?;
    // The user gave no such file: the build made it.
    read(recipe.artifact, scratch).map_err(|error| match error.class {
        Class::Usage => Error::failed(error.message).hint("check the recipe's steps."),
        _ => error,
    })
}

fn read(kind: ArtifactKind, scratch: Scratch) -> Result<(Output, Inspection)> {
    unpack(
        &scratch.join("built.tar"),
        scratch.path(),
        &"the build's output",
    )?;
    let built = scratch.join("built");
    let entries: Vec<_> = fs_err::read_dir(&built)?.flatten().collect();
    match (kind, &entries[..]) {
        (ArtifactKind::Archive, []) => Err(Error::failed("the steps installed nothing").hint(
            "they must put the programs and libraries under $PREFIX, as `cmake --install` does.",
        )),
        (ArtifactKind::Archive, _) => {
            let inspection = inspect_tree(&built)?;
            Ok((Output::Archive(Archive::new(scratch, built)), inspection))
        }
        (ArtifactKind::Wheel, [wheel]) => {
            let path = wheel.path();
            Ok((Output::Wheel(Wheel::open(&path)?), inspect(&path)?))
        }
        (ArtifactKind::Wheel, wheels) => {
            let count = wheels.len();
            Err(
                Error::failed(format!("the steps left {count} wheels in dist/"))
                    .hint("they must leave exactly one, as `python setup.py bdist_wheel` does."),
            )
        }
    }
}
