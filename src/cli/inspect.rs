//! `dcuforge inspect`

use super::console::Console;
use super::summary::check_lines;
use crate::artifact::{self, Inspection, Kernel, KernelLibrary, Kernels, Library};
use crate::error::{Error, Result};
use crate::model::{Check, Target, Verdict};
use crate::sandbox::EngineName;
use crate::toolchain::{self, Choice};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The default view fits a screen.
const SHOWN_ROWS: usize = 10;
const SHOWN_PROBLEMS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A wheel, archive, library, program, object, device assembly, or the folder of a rocBLAS
    file: PathBuf,
    /// List every kernel
    #[arg(long)]
    kernels: bool,
    /// Tell whether it will run on this card or target, and exit 1 if not
    #[arg(long, alias = "arch", value_name = "CARD")]
    gpu: Option<String>,
    /// Compare it with this toolchain, not with this host
    #[arg(long, value_name = "NAME", requires = "gpu")]
    toolchain: Option<String>,
    /// Compare it with this image, not with this host
    #[arg(
        long,
        value_name = "REF",
        requires = "gpu",
        conflicts_with = "toolchain"
    )]
    image: Option<String>,
    /// Print all that was found as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    #[serde(flatten)]
    inspection: &'a Inspection,
    checks: &'a [Check],
}

pub fn run(args: Args, console: &Console) -> Result<u8> {
    let card = args
        .gpu
        .as_deref()
        .map(crate::gpu::target_of_card)
        .transpose()?;
    if args.file.is_dir() {
        let library = KernelLibrary::find(&args.file).ok_or_else(|| {
            Error::usage(format!(
                "{} holds no rocBLAS kernel library",
                args.file.display()
            ))
            .hint(
                "name a DTK's or ROCm's root, or its lib/rocblas/library. Anything else is \
                 inspected file by file.",
            )
        })?;
        return rocblas(
            &library,
            &Inspection::default(),
            card.as_ref(),
            args.json,
            console,
        );
    }
    let inspection = artifact::inspect(&args.file)?;
    if let Some(library) = inspection
        .rocblas
        .as_ref()
        .filter(|library| library.origins.is_some() && !args.kernels)
    {
        return rocblas(library, &inspection, card.as_ref(), args.json, console);
    }
    let mut checks = Vec::new();
    if let Some(card) = &card {
        let is_named = args.toolchain.is_some() || args.image.is_some();
        let engine = (!is_named).then_some(EngineName::Host);
        let choice = Choice {
            engine,
            toolchain: args.toolchain,
            image: args.image,
            ..Choice::default()
        };
        checks = artifact::fitness(
            &inspection,
            card,
            &toolchain::describe(&choice, inspection.needed(), console)?,
        );
    }
    let worst = checks.iter().map(|check| check.result).max();
    if args.json {
        console.json(&Answer {
            inspection: &inspection,
            checks: &checks,
        })?;
    } else {
        let mut lines = if args.kernels {
            kernel_lines(&inspection)
        } else {
            overview(&inspection)
        };
        let shown = if args.kernels {
            usize::MAX
        } else {
            SHOWN_PROBLEMS
        };
        lines.extend(at_most(
            shown,
            inspection
                .problems
                .iter()
                .map(|problem| format!("problem: {problem}"))
                .collect(),
        ));
        lines.extend(check_lines(&checks));
        lines.extend(card.zip(worst).map(|(card, worst)| match worst {
            Verdict::Fail => format!("No: it will not run on {card}."),
            _ if inspection.problems.is_empty() => {
                format!("Nothing found speaks against {card}. It was not run on a card.")
            }
            _ => format!(
                "The checks allow {card}, but mind the problems above. It was not run on a card."
            ),
        }));
        print(&lines, console)?;
    }
    Ok(u8::from(worst == Some(Verdict::Fail)))
}

/// `archive` is empty for a folder.
fn rocblas(
    library: &KernelLibrary,
    archive: &Inspection,
    card: Option<&Target>,
    json: bool,
    console: &Console,
) -> Result<u8> {
    let (check, cure) = card.map(|card| library.judge(card)).unzip();
    let checks = Vec::from_iter(check);
    let cure = cure.flatten();
    if json {
        let Inspection {
            libraries,
            problems,
            ..
        } = archive;
        console.json(&serde_json::json!({
            "libraries": libraries,
            "problems": problems,
            "rocblas": library,
            "checks": checks,
            "cure": cure,
        }))?;
    } else {
        let mut lines = rocblas_lines(library);
        if card.is_none() {
            lines.extend(
                library
                    .targets
                    .keys()
                    .filter_map(|target| library.describe(target)),
            );
        }
        for problem in &archive.problems {
            lines.push(format!("problem: {problem}"));
        }
        lines.extend(check_lines(&checks));
        lines.extend(cure.map(|cure| format!("fix: {cure}")));
        print(&lines, console)?;
    }
    Ok(u8::from(
        checks.iter().any(|check| check.result == Verdict::Fail),
    ))
}

/// Which targets have which kind of kernels.
fn rocblas_lines(library: &KernelLibrary) -> Vec<String> {
    let mut lines = vec![format!("rocBLAS kernels in {}", library.folder.display())];
    for (title, kernels) in [
        ("tuned", Kernels::Tuned),
        ("fallback only", Kernels::Fallback),
        ("none", Kernels::None),
    ] {
        let with_these = library.targets.iter().filter(|(_, has)| **has == kernels);
        let mut targets = joined(with_these.map(|(target, _)| target));
        if kernels == Kernels::None {
            targets += " any target not listed";
        }
        let targets = match targets.trim() {
            "" => "-",
            targets => targets,
        };
        lines.push(format!("  {title:14} {targets}"));
    }
    if let Some(origins) = &library.origins {
        lines.push(format!("They are for rocBLAS {}.", origins.release));
    }
    lines
}

/// Names come from the file, and must not steer the terminal.
fn print(lines: &[String], console: &Console) -> Result<()> {
    console.result(
        &lines
            .iter()
            .map(|line| line.replace(char::is_control, "?"))
            .collect::<Vec<_>>()
            .join("\n"),
    )
}

fn at_most(count: usize, mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > count {
        let hidden = lines.drain(count - 1..).count();
        lines.push(format!("and {hidden} more, which --kernels shows"));
    }
    lines
}

fn joined(values: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(
        values
            .into_iter()
            .map(|value| value.to_string())
            .collect::<BTreeSet<_>>(),
    )
    .join(" ")
}

/// A row for each library with GPU code; its figures are of all its targets together.
fn overview_row(library: &Library) -> String {
    let kernels = || {
        library
            .code_objects
            .iter()
            .flat_map(|object| &object.kernels)
    };
    let count = |wanted: fn(&Kernel) -> bool| {
        kernels()
            .filter(|it| wanted(it))
            .map(|it| &it.symbol)
            .collect::<BTreeSet<_>>()
            .len()
    };
    let all = count(|_| true);
    let occupancy = kernels()
        .filter_map(|kernel| kernel.occupancy)
        .min()
        .map(|least| format!(", occupancy {least} or more"));
    format!(
        "{}: {} (v{}), {} kernel{}, {} spill{}",
        library.path,
        joined(library.targets()),
        joined(library.code_objects.iter().map(|object| object.version)),
        all,
        if all == 1 { "" } else { "s" },
        count(|kernel| kernel.vgpr_spills > 0 || kernel.sgpr_spills > 0),
        occupancy.unwrap_or_default(),
    )
}

fn overview(inspection: &Inspection) -> Vec<String> {
    let (with_code, without): (Vec<_>, Vec<_>) = inspection
        .libraries
        .iter()
        .partition(|it| !it.code_objects.is_empty());
    let mut lines = at_most(
        SHOWN_ROWS,
        with_code.into_iter().map(overview_row).collect(),
    );
    match without[..] {
        [] => {}
        [only] => lines.push(format!("{}: no code object", only.path)),
        _ => lines.push(format!("{} libraries with no code object", without.len())),
    }
    lines
}

fn kernel_lines(inspection: &Inspection) -> Vec<String> {
    let mut lines = Vec::new();
    for library in &inspection.libraries {
        let mut by_target: BTreeMap<_, Vec<&Kernel>> = BTreeMap::new();
        for object in &library.code_objects {
            let kernels = by_target
                .entry((&object.target, object.version))
                .or_default();
            kernels.extend(&object.kernels);
        }
        if by_target.is_empty() {
            lines.push(format!("{}: no code object", library.path));
        }
        for ((target, version), kernels) in by_target {
            lines.push(format!("{}: {target} (v{version})", library.path));
            lines.push("  VGPRs SGPRs    LDS scratch spills lanes bound occupancy  kernel".into());
            lines.extend(kernels.into_iter().map(kernel_row));
        }
    }
    lines
}

fn kernel_row(kernel: &Kernel) -> String {
    let Kernel {
        name,
        vgprs,
        sgprs,
        lds_bytes,
        scratch_bytes,
        wavefront_size,
        launch_bound,
        ..
    } = kernel;
    let spills = kernel.vgpr_spills.saturating_add(kernel.sgpr_spills);
    let occupancy = kernel.occupancy.map_or("?".into(), |it| it.to_string());
    format!(
        "  {vgprs:5} {sgprs:5} {lds_bytes:6} {scratch_bytes:7} {spills:6} {wavefront_size:5} \
         {launch_bound:5} {occupancy:>9}  {name}"
    )
}
