//! What is wrong with a file on any machine.

use super::inspection::{Inspection, Problem};
use super::library::Library;
use super::processor::runs_on;
use crate::model::{Check, Shortfall, ShortfallKind, Target, Verdict};
use regex::Regex;

use std::collections::BTreeSet;

/// CUDA code may launch this many threads without saying so.
pub const CUDA_LAUNCH_BOUND: u64 = 1024;
const DTK_LAUNCH_BOUND: u64 = 256;

pub fn problems(inspection: &Inspection) -> Vec<Problem> {
    let build_folder =
        Regex::new(r"^(?:/tmp/|/var/tmp/|/home/|[^/$]|$)|/(?:dcuforge|build|pip-[\w-]+)(?:/|$)")
            .expect("valid");
    let mut problems = Vec::new();
    for library in &inspection.libraries {
        let mut report = |kind, message| {
            problems.push(Problem {
                kind,
                path: Some(library.path.clone()),
                message,
            })
        };
        for path in library
            .run_paths
            .iter()
            .filter(|path| !path.starts_with('$') && build_folder.is_match(path))
        {
            report(
                "run-path",
                format!(
                    "its run path `{path}` is a folder of the build, and will not be where \
                     it is installed"
                ),
            );
        }
        // A kernel with its own __launch_bounds__ looks the same, so only a library in which none
        // goes higher is suspect.
        let bounds = library.kernels().map(|kernel| kernel.launch_bound);
        if bounds.max() == Some(DTK_LAUNCH_BOUND) && !inspection.is_rocblas_kernels(library) {
            report("launch-bound", low_bound_message(library, DTK_LAUNCH_BOUND));
        }
        if !library.unfinished_targets.is_empty() {
            let targets = Vec::from_iter(library.unfinished_targets.iter().cloned()).join(" ");
            report(
                "unfinished-code",
                format!(
                    "its code for {targets} is bitcode or SPIR-V, so its kernels cannot be listed"
                ),
            );
        }
        if library.is_split {
            report(
                "split-code",
                "its GPU code is in a separate kpack file, which was not read".into(),
            );
        }
    }
    let mut report = |kind, message: &str| {
        problems.push(Problem {
            kind,
            path: None,
            message: message.into(),
        })
    };
    if inspection
        .libraries
        .iter()
        .all(|it| it.code_objects.is_empty() && it.unfinished_targets.is_empty() && !it.is_split)
    {
        report("no-gpu-code", "it holds no code for a DCU or an AMD GPU");
    }
    if let Err(error) = inspection.lock() {
        report(
            "unreadable-lock",
            &format!("{}, so it cannot be rebuilt", error.message),
        );
    }
    if inspection.is_compile_only() {
        report(
            "compile-only",
            "it was built by a compile-only toolchain, and is not meant for a card",
        );
    }
    problems
}

fn low_bound_message(library: &Library, bound: u64) -> String {
    let kernels = library.kernels().filter(|it| it.launch_bound == bound);
    let names: BTreeSet<_> = kernels
        .map(|kernel| kernel.name.split(['(', '<']).next().unwrap_or(""))
        .collect();
    let first = names.first().unwrap_or(&"");
    let others = match names.len() {
        0 | 1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    format!(
        "kernels ({first}{others}) take at most {bound} threads, and CUDA code may launch \
         {CUDA_LAUNCH_BOUND}. If that is the compiler's default, build with \
         --hip-flag=--gpu-max-threads-per-block={CUDA_LAUNCH_BOUND}"
    )
}

impl Inspection {
    /// librocblas launches those within their bounds.
    fn is_rocblas_kernels(&self, library: &Library) -> bool {
        library.is_module && self.rocblas.is_some()
    }

    /// Where the compiler's default bound is known, it replaces the guess.
    pub fn judge_launch_bounds(&mut self, default: u64) {
        if default >= CUDA_LAUNCH_BOUND {
            return;
        }
        self.problems
            .retain(|problem| problem.kind != "launch-bound");
        let of_others = self
            .libraries
            .iter()
            .filter(|library| !self.is_rocblas_kernels(library));
        let mut problems = Vec::new();
        for library in of_others {
            if library.kernels().any(|it| it.launch_bound == default) {
                problems.push(Problem {
                    kind: "launch-bound",
                    path: Some(library.path.clone()),
                    message: low_bound_message(library, default),
                });
            }
        }
        self.problems.extend(problems);
    }
}

/// A library with no kernel rightly has no GPU code; one that has some must have it for every
/// target.
pub fn gpu_code(inspection: &Inspection, wanted: &[Target]) -> Result<Check, Shortfall> {
    let with_code: Vec<_> = inspection
        .libraries
        .iter()
        .filter(|library| !library.code_objects.is_empty())
        .collect();
    // A module is for one target, so all of them are judged together.
    let (modules, others): (Vec<&Library>, Vec<_>) =
        with_code.iter().partition(|library| library.is_module);
    let groups = others
        .into_iter()
        .map(|library| vec![library])
        .chain([modules]);
    for group in groups.filter(|group| !group.is_empty()) {
        let present = Vec::from_iter(
            group
                .iter()
                .flat_map(|library| library.targets())
                .collect::<BTreeSet<_>>(),
        );
        if let Some(missing) = wanted
            .iter()
            .find(|target| !present.iter().any(|it| runs_on(it, target.processor())))
        {
            let detail = match group[..] {
                [library] => format!("in {}, which has {}", library.path, present.join(" ")),
                _ => format!("in its code objects, which have {}", present.join(" ")),
            };
            return Err(Shortfall::new(
                ShortfallKind::OtherTarget,
                &missing.id,
                &detail,
            ));
        }
    }
    let targets = wanted
        .iter()
        .map(|target| target.id.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    let is_unreadable =
        |library: &Library| library.is_split || !library.unfinished_targets.is_empty();
    let (kind, whole, parts) = match (inspection.is_archive, inspection.tags.is_empty()) {
        (true, _) => (ShortfallKind::EmptyArchive, "in the archive", "binaries"),
        (false, true) => (ShortfallKind::EmptyArchive, "in the file", "libraries"),
        (false, false) => (ShortfallKind::EmptyWheel, "in the wheel", "libraries"),
    };
    match with_code.len() {
        0 if inspection.libraries.iter().any(is_unreadable) => Ok(Check::of_gpu_code(
            Verdict::Unknown,
            "the GPU code is not in code objects".into(),
        )),
        0 => Err(Shortfall::new(kind, &targets, whole)),
        count => Ok(Check::of_gpu_code(
            Verdict::Pass,
            format!(
                "{targets} in {count} of {} {parts}",
                inspection.libraries.len()
            ),
        )),
    }
}
