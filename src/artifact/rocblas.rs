//! Which targets a rocBLAS kernel library serves. Tensile names each file after its target.

use super::Library;
use super::mapped::mapped;
use super::processor::{relatives, runs_on};
use crate::model::{Check, Target, Verdict};
use regex::Regex;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Where the library is, from a ROCm's root, from /usr, or from a folder on the way.
const PLACES: [&str; 9] = [
    "",
    "library",
    "rocblas/library",
    "lib/rocblas/library",
    "lib64/rocblas/library",
    "rocblas/lib/library",
    "lib/x86_64-linux-gnu/rocblas",
    "x86_64-linux-gnu/rocblas",
    "usr/lib/x86_64-linux-gnu/rocblas",
];
/// Some packages have a folder for the version, and one for each target.
const MAX_DEPTH: usize = 4;
/// Older releases have this one index for all targets.
const SHARED_INDEX: &str = "TensileLibrary.dat";

/// Ordered from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kernels {
    None,
    /// Compiled from generic source: right, and slow.
    Fallback,
    Tuned,
}

#[derive(Serialize)]
pub struct KernelLibrary {
    pub folder: PathBuf,
    pub targets: BTreeMap<String, Kernels>,
    /// By target, one of its files that is missing or cut off. Such a target has no kernels.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub damaged: BTreeMap<String, String>,
    /// Only a library that dcuforge built has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origins: Option<Origins>,
}

#[derive(Serialize, Deserialize)]
pub struct Origins {
    /// Of rocBLAS.
    pub release: String,
    /// Of each logic file, where not all were built.
    most_kernels: Option<u64>,
    targets: BTreeMap<String, Origin>,
    /// Of each file, in bytes.
    #[serde(skip_serializing)]
    sizes: BTreeMap<String, u64>,
}

/// Each list has families of products, such as `sgemm`.
#[derive(Serialize, Deserialize)]
struct Origin {
    tuned_for: Option<String>,
    tuned: Vec<String>,
    /// Those with no tuned kernels.
    fallback: Vec<String>,
}

impl Origins {
    fn files_not_whole(&self, folder: &Path) -> impl Iterator<Item = &str> {
        let is_whole =
            |file: &str, size| fs_err::metadata(folder.join(file)).is_ok_and(|it| it.len() == size);
        self.sizes
            .iter()
            .filter(move |(file, size)| !is_whole(file, **size))
            .map(|(file, _)| file.as_str())
    }

    fn describe(&self, processor: &str) -> Option<String> {
        let Origin {
            tuned_for,
            tuned,
            fallback,
        } = self.targets.get(processor)?;
        let tuned = tuned.join(", ");
        let fallback = fallback.join(", ");
        let Some(tuned_for) = tuned_for else {
            let release = &self.release;
            return Some(format!(
                "{processor} has only slow fallback kernels for {fallback}: rocBLAS \
                 {release} tuned none for it or a relative"
            ));
        };
        let few = self
            .most_kernels
            .map(|most| format!(" (at most {most} of each product)"))
            .unwrap_or_default();
        let rest = if fallback.is_empty() {
            "fallbacks behind them".into()
        } else {
            format!("only fallbacks for {fallback}")
        };
        Some(format!(
            "{processor} has kernels tuned for {tuned_for} for {tuned}{few}, and {rest}"
        ))
    }
}

/// A code object may be there and hold no kernel, or be damaged.
fn holds_kernels(path: &Path) -> bool {
    let library = mapped(path)
        .ok()
        .and_then(|bytes| Library::parse("", &bytes).ok());
    library.is_some_and(|library| library.kernels().next().is_some())
}

/// An index can be large, so it is walked, and no tree of its values is made.
fn is_whole_index(path: &Path) -> bool {
    mapped(path).is_ok_and(|bytes| rmp_serde::from_slice::<IgnoredAny>(&bytes).is_ok())
}

fn read(folder: &Path, depth: usize) -> Option<KernelLibrary> {
    let name = Regex::new(concat!(
        r"^(?:TensileLibrary|Kernels\.so).*?[_-]",
        r"(gfx[0-9a-f]+(?:(?:-\d)?-generic)?).*\.(co|hsaco|dat|yaml)$",
    ))
    .expect("valid");
    let mut targets = BTreeMap::new();
    let mut damaged = BTreeMap::new();
    let mut shared_index_is_cut = false;
    for entry in walkdir::WalkDir::new(folder)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        let file = entry.file_name().to_string_lossy();
        shared_index_is_cut |= file == SHARED_INDEX && !is_whole_index(entry.path());
        let Some(parts) = name.captures(&file) else {
            continue;
        };
        if &parts[2] == "dat" && !is_whole_index(entry.path()) {
            damaged.insert(parts[1].to_string(), file.to_string());
        }
        let kernels = match &parts[2] {
            "co" if !file.contains("fallback") => Kernels::Tuned,
            "co" | "hsaco" => Kernels::Fallback,
            _ => Kernels::None,
        };
        let best = targets.entry(parts[1].to_string()).or_insert(Kernels::None);
        if kernels > *best && holds_kernels(entry.path()) {
            *best = kernels;
        }
    }
    if shared_index_is_cut {
        damaged.extend(
            targets
                .keys()
                .map(|target| (target.clone(), SHARED_INDEX.to_string())),
        );
    }
    let origins: Option<Origins> = mapped(&folder.join(KernelLibrary::ORIGINS))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    for file in origins
        .iter()
        .flat_map(|origins| origins.files_not_whole(folder))
    {
        if let Some(parts) = name.captures(file) {
            damaged.insert(parts[1].to_string(), file.to_string());
        }
    }
    targets.extend(damaged.keys().map(|target| (target.clone(), Kernels::None)));
    (!targets.is_empty()).then(|| KernelLibrary {
        folder: folder.into(),
        targets,
        damaged,
        origins,
    })
}

/// `gfx90a` is 9.0.10.
fn as_version(processor: &str) -> Option<String> {
    let (rest, last) = processor
        .strip_prefix("gfx")?
        .split_at_checked(processor.len().checked_sub(5)?)?;
    let digit = |at| last.chars().nth(at)?.to_digit(16);
    Some(format!("{rest}.{}.{}", digit(0)?, digit(1)?))
}

impl KernelLibrary {
    /// It leads librocblas to a library.
    pub const VARIABLE: &str = "ROCBLAS_TENSILE_LIBPATH";
    pub const IN_ARCHIVE: &str = "lib/rocblas/library";
    pub const ORIGINS: &str = "origins.json";

    pub(super) fn in_archive(root: &Path) -> Option<Self> {
        read(&root.join(Self::IN_ARCHIVE), 1).map(|library| Self {
            folder: Self::IN_ARCHIVE.into(),
            ..library
        })
    }

    pub fn find(folder: &Path) -> Option<Self> {
        // A folder such as / or a home is not searched to any depth.
        let depth = |path: &Path| {
            if path.to_string_lossy().contains("rocblas") {
                MAX_DEPTH
            } else {
                1
            }
        };
        PLACES
            .iter()
            .map(|place| folder.join(place))
            .find_map(|path| read(&path, depth(&path)))
    }

    fn kernels_for(&self, processor: &str) -> Kernels {
        let serving = self
            .targets
            .iter()
            .filter(|(target, _)| runs_on(target, processor));
        serving
            .map(|(_, kernels)| *kernels)
            .max()
            .unwrap_or(Kernels::None)
    }

    fn damage(&self, processor: &str) -> Option<String> {
        self.damaged
            .get(processor)
            .map(|file| format!("{processor}'s {file} is missing or damaged"))
    }

    /// What is damaged. Or else which kernels are tuned, and for which card, where that is
    /// recorded.
    pub fn describe(&self, processor: &str) -> Option<String> {
        self.damage(processor)
            .or_else(|| self.origins.as_ref()?.describe(processor))
    }

    /// The check, and what to do unless the card has tuned kernels.
    pub fn judge(&self, card: &Target) -> (Check, Option<String>) {
        let check = |result, detail| Check {
            name: "rocblas".into(),
            result,
            detail,
        };
        if let Some(damage) = self.damage(card.processor()) {
            return (
                check(Verdict::Fail, damage),
                Some("unpack or install the library again".into()),
            );
        }
        let processor = card.processor();
        let own = self.kernels_for(card.processor());
        let better = relatives(processor)
            .filter(|it| self.kernels_for(it) > own)
            .max_by_key(|it| self.kernels_for(it));
        let build = format!("`dcuforge build rocblas-kernels --gpu {processor}`");
        let cure = match better.and_then(|relative| Some((relative, as_version(relative)?))) {
            Some((relative, version)) => format!(
                "export HSA_OVERRIDE_GFX_VERSION={version}: the card runs {relative}'s \
                 instructions. Or {build} builds its own kernels"
            ),
            None => format!(
                "kernels must be built for {processor}, since no target here has its \
                 instruction set: run {build}"
            ),
        };
        let (result, detail, cure) = match (own, self.describe(processor)) {
            (Kernels::None, _) => (
                Verdict::Fail,
                format!("{processor} is missing: it has no kernels"),
                Some(cure),
            ),
            // To build them again would give the same.
            (_, Some(described)) => (Verdict::Pass, described, None),
            (Kernels::Tuned, _) => (
                Verdict::Pass,
                format!("{processor} is present, with tuned kernels"),
                None,
            ),
            (Kernels::Fallback, _) => (
                Verdict::Pass,
                format!("{processor} has only fallback kernels, which are slow"),
                Some(cure),
            ),
        };
        (check(result, detail), cure)
    }
}

#[test]
fn a_target_is_spelt_as_the_override_takes_it() {
    assert_eq!(
        ["gfx1030", "gfx90a"].map(|it| as_version(it).unwrap()),
        ["10.3.0", "9.0.10"]
    );
}
