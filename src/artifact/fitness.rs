//! "Will this run on my card?"

use super::library::version_numbers;
use super::processor::runs_on;
use super::{Inspection, Library, gpu_code};
use crate::model::Verdict::{Fail, Pass, Unknown};
use crate::model::{Check, Target, Verdict};
use serde::Deserialize;
use std::collections::BTreeSet;

const DTK_RUNTIME: &str = "libgalaxyhip.so";
const ROCM_RUNTIME: &str = "libamdhip64.so";

/// What python/describe_platform.py prints; None for what it could not find out.
#[derive(Default, Deserialize)]
pub struct Platform {
    python_tag: Option<String>,
    glibc: Option<String>,
    glibcxx: Option<String>,
    /// These three are known only where there is a DTK or ROCm torch.
    hip: Option<String>,
    torch: Option<String>,
    cxx11_abi: Option<bool>,
    missing_libraries: Vec<String>,
}

type Judgement = (Verdict, String);

impl Inspection {
    /// The libraries that it needs and does not bring along.
    pub fn needed(&self) -> BTreeSet<&str> {
        let own: BTreeSet<_> = self
            .libraries
            .iter()
            .filter_map(|library| library.path.rsplit('/').next())
            .collect();
        self.libraries
            .iter()
            .flat_map(|library| &library.needed)
            .map(String::as_str)
            .filter(|it| !own.iter().any(|own| own.starts_with(it)))
            .collect()
    }

    pub fn uses_hip(&self) -> bool {
        let is_hips = |name: &&str| {
            [DTK_RUNTIME, ROCM_RUNTIME, "libroc", "libhip"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        self.libraries
            .iter()
            .any(|library| !library.code_objects.is_empty())
            || self.needed().iter().any(is_hips)
    }
}

fn as_checks(judgements: impl IntoIterator<Item = (&'static str, Judgement)>) -> Vec<Check> {
    judgements
        .into_iter()
        .map(|(name, (result, detail))| Check {
            name: name.into(),
            result,
            detail,
        })
        .collect()
}

fn for_card(inspection: &Inspection, card: &Target, platform: &Platform) -> Vec<Check> {
    let target = gpu_code(inspection, std::slice::from_ref(card))
        .unwrap_or_else(|shortfall| shortfall.check());
    as_checks([
        ("target", (target.result, target.detail)),
        ("features", features(inspection, card)),
        (
            "code-object-version",
            code_object_version(inspection, card, platform),
        ),
    ])
}

/// `vendor` is the card's maker.
fn for_platform(inspection: &Inspection, vendor: Option<&str>, platform: &Platform) -> Vec<Check> {
    let newest = |version: fn(&Library) -> &Option<String>| {
        inspection
            .libraries
            .iter()
            .filter_map(|library| version(library).as_deref())
            .max_by_key(|it| version_numbers(it))
    };
    as_checks([
        ("libraries", libraries(inspection, vendor, platform)),
        (
            "glibc",
            symbol_version(newest(|it| &it.glibc), &platform.glibc),
        ),
        ("libstdc++", libstdcxx(newest(|it| &it.glibcxx), platform)),
        ("python", python(inspection, platform)),
        ("torch-abi", torch_abi(inspection, platform)),
    ])
}

pub fn fitness(inspection: &Inspection, card: &Target, platform: &Platform) -> Vec<Check> {
    [
        for_card(inspection, card, platform),
        for_platform(inspection, card.vendor.as_deref(), platform),
    ]
    .concat()
}

/// The checks that fail. A wheel with no GPU code suits any card.
pub fn misfits(inspection: &Inspection, cards: &[Target], platform: &Platform) -> Vec<Check> {
    let has_gpu_code = inspection
        .libraries
        .iter()
        .any(|library| !library.code_objects.is_empty());
    let of_cards = cards
        .iter()
        .filter(|_| has_gpu_code)
        .flat_map(|card| for_card(inspection, card, platform));
    let vendor = cards.first().and_then(|card| card.vendor.as_deref());
    of_cards
        .chain(for_platform(inspection, vendor, platform))
        .filter(|check| check.result == Fail)
        .collect()
}

/// A feature that a target leaves out may be on or off.
fn features(inspection: &Inspection, card: &Target) -> Judgement {
    let of_card: Vec<_> = card
        .id
        .split(':')
        .skip(1)
        .chain(card.features.iter().map(String::as_str))
        .collect();
    let judge = |target: &str| {
        let verdicts = target.split(':').skip(1).map(|feature| {
            let name = feature.trim_end_matches(['+', '-']);
            of_card
                .iter()
                .find(|it| it.starts_with(name))
                .map_or(Unknown, |it| if *it == feature { Pass } else { Fail })
        });
        verdicts.max().unwrap_or(Pass)
    };
    let best_of = |library: &'_ Library| {
        library
            .targets()
            .into_iter()
            .filter(|it| runs_on(it, card.processor()))
            .map(|it| (judge(it), it.to_string()))
            .min()
    };
    match inspection.libraries.iter().filter_map(best_of).max() {
        None => (Unknown, "there is no code for this card".into()),
        Some((Pass, target)) => (Pass, format!("{target} suits the card")),
        Some((Fail, target)) => (
            Fail,
            format!(
                "the code is for {target}, and the card has {}",
                of_card.join(":")
            ),
        ),
        Some((Unknown, target)) => (
            Unknown,
            format!("the code needs {target}; compare that with the ISA line of rocminfo"),
        ),
    }
}

fn code_object_version(inspection: &Inspection, card: &Target, platform: &Platform) -> Judgement {
    let objects = inspection
        .libraries
        .iter()
        .flat_map(|library| &library.code_objects);
    let versions: BTreeSet<_> = objects
        .filter(|it| runs_on(&it.target, card.processor()))
        .map(|it| it.version)
        .collect();
    let judge = |version: &u8| {
        let Some(hip) = &platform.hip else {
            return (
                Unknown,
                format!("version {version}, and no HIP to compare it with"),
            );
        };
        let (first, text) = match version {
            4 => (vec![4, 1], "4.1"),
            5 => (vec![5, 3], "5.3"),
            6 => (vec![6, 3], "6.3"),
            3 if version_numbers(hip) < vec![6] => (vec![], "any"),
            _ => {
                return (
                    Unknown,
                    format!("it is not known whether HIP {hip} loads version {version}"),
                );
            }
        };
        match version_numbers(hip) >= first {
            true => (Pass, format!("HIP {hip} loads version {version}")),
            false => (
                Fail,
                format!("version {version} needs HIP {text}, and this is {hip}"),
            ),
        }
    };
    versions
        .iter()
        .map(judge)
        .max()
        .unwrap_or((Unknown, "there is no code for this card".into()))
}

fn libraries(inspection: &Inspection, vendor: Option<&str>, platform: &Platform) -> Judgement {
    let needed = inspection.needed();
    let needs = |runtime| needed.iter().any(|name| name.starts_with(runtime));
    match (vendor, &platform.hip, &platform.missing_libraries[..]) {
        (Some("amd"), ..) if needs(DTK_RUNTIME) => (
            Fail,
            format!("it needs DTK's {DTK_RUNTIME}, and an AMD card has ROCm"),
        ),
        (_, Some(_), []) => (
            Pass,
            format!("all {} that it needs are there", needed.len()),
        ),
        (_, Some(_), missing) => (Fail, format!("missing: {}", missing.join(" "))),
        (Some("hygon"), ..) if needs(ROCM_RUNTIME) => (
            Unknown,
            format!(
                "it needs ROCm's {ROCM_RUNTIME}; DTK's is {DTK_RUNTIME}, and ROCm builds \
                 often fail on it"
            ),
        ),
        _ => (
            Unknown,
            "there is no DTK or ROCm torch to compare them with".into(),
        ),
    }
}

fn symbol_version(needed: Option<&str>, present: &Option<String>) -> Judgement {
    match (needed, present) {
        (None, _) => (Pass, "it needs no version".into()),
        (Some(needed), None) => (Unknown, format!("it needs {needed}")),
        (Some(needed), Some(present)) => {
            let verdict = if version_numbers(needed) <= version_numbers(present) {
                Pass
            } else {
                Fail
            };
            (
                verdict,
                format!("it needs {needed}, and there is {present}"),
            )
        }
    }
}

/// A torch may bring a newer one than the system's, as conda's does.
fn libstdcxx(needed: Option<&str>, platform: &Platform) -> Judgement {
    match symbol_version(needed, &platform.glibcxx) {
        (Fail, detail) if platform.torch.is_none() => (
            Unknown,
            format!("{detail}, unless torch's environment has its own"),
        ),
        judgement => judgement,
    }
}

fn python(inspection: &Inspection, platform: &Platform) -> Judgement {
    let tags = inspection.tags.join(" ");
    // Without a torch, this Python is not the one that would run it.
    let Some(ours) = platform
        .python_tag
        .as_ref()
        .filter(|_| platform.torch.is_some())
    else {
        return if tags.is_empty() {
            (Pass, "it is no wheel".into())
        } else {
            (
                Unknown,
                format!("{tags}, and no torch's Python to compare it with"),
            )
        };
    };
    let minor = |tag: &str| tag.get(3..).and_then(|digits| digits.parse::<u32>().ok());
    let fits = |tag: &String| {
        let mut parts = tag.split('-');
        let python = parts.next().unwrap_or("");
        let abi = parts.next().unwrap_or("");
        python == ours
            || ((python.starts_with("py3") || abi == "abi3") && minor(python) <= minor(ours))
    };
    match inspection.tags.is_empty() || inspection.tags.iter().any(fits) {
        true => (Pass, format!("it suits {ours}")),
        false => (Fail, format!("it is for {tags}, and the Python is {ours}")),
    }
}

fn torch_abi(inspection: &Inspection, platform: &Platform) -> Judgement {
    if !inspection
        .needed()
        .iter()
        .any(|name| name.starts_with("libtorch") || name.starts_with("libc10"))
    {
        return (Pass, "it does not link to torch".into());
    }
    let built_with = inspection.lock().ok().flatten().map(|lock| lock.toolchain);
    let abi = inspection
        .libraries
        .iter()
        .find_map(|it| it.cxx11_abi)
        .or(built_with.as_ref().map(|it| it.cxx11_abi));
    let name = |new: bool| {
        if new {
            "the C++11 ABI"
        } else {
            "the pre-C++11 ABI"
        }
    };
    let release = |version: &str| {
        version_numbers(version)
            .into_iter()
            .take(2)
            .collect::<Vec<_>>()
    };
    match (
        abi,
        platform.cxx11_abi,
        built_with.zip(platform.torch.as_ref()),
    ) {
        (Some(ours), Some(theirs), _) if ours != theirs => (
            Fail,
            format!("it uses {}, and torch {}", name(ours), name(theirs)),
        ),
        (.., Some((built, torch))) if release(&built.torch) != release(torch) => (
            Fail,
            format!(
                "it was built for torch {}, and this is {torch}",
                built.torch
            ),
        ),
        (Some(ours), Some(_), _) => (Pass, format!("both use {}", name(ours))),
        (Some(ours), None, _) => (
            Unknown,
            format!(
                "it uses {}, and there is no DTK or ROCm torch to compare it with",
                name(ours)
            ),
        ),
        (None, ..) => (Unknown, "its symbols do not tell".into()),
    }
}
