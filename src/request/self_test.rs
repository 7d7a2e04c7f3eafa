//! The plan of `doctor --self-test`: each shim's proof, a sample of CUDA's recorded answers, and a
//! tiny extension.

use super::Request;
use crate::error::Result;
use crate::model::{ArtifactKind, Origin, Recipe, Source};
use crate::rules::{self, Proof};
use crate::runner::Plan;
use std::path::Path;

fn bare(name: &str, origin: Origin) -> Recipe {
    Recipe::bare(
        name.into(),
        Source {
            origin,
            sha256: None,
            subdirectory: None,
        },
    )
}

fn recipe_of(proof: Proof, sources: &Path) -> Result<Recipe> {
    let folder = sources.join(&proof.shim);
    fs_err::create_dir_all(&folder)?;
    for (name, bytes) in &proof.files {
        fs_err::write(folder.join(name), bytes)?;
    }
    Ok(Recipe {
        steps: vec![". ../runtime/proof.sh".into(), proof.step],
        artifact: ArtifactKind::Archive,
        expects_gpu_code: false,
        ..bare(&proof.shim, Origin::Folder(folder))
    })
}

impl Request<'_> {
    /// The proofs are written to the folder `sources`.
    pub fn resolve_self_test(&self, sources: &Path) -> Result<Plan> {
        let mut entries = Vec::new();
        for proof in rules::proofs()? {
            entries.push(recipe_of(proof, sources)?.into());
        }
        let mut answers = Recipe {
            steps: vec!["make -j\"$MAX_JOBS\"".into()],
            artifact: ArtifactKind::Archive,
            ..bare("answers", Origin::Shipped("sources/cuda-answers".into()))
        };
        answers.test_by("bash compare.sh");
        entries.push(answers.into());
        let mut extension = bare("extension", Origin::Shipped("sources/self-test".into()));
        extension.test_by("python check.py");
        entries.push(extension.into());
        self.plan_of_own(entries)
    }
}
