//! Tells the hook the width of an extension's warps. python/hook/dcuforge_width.py is the other
//! end.

use super::originals::{pristine, shown};
use super::own_files::{OwnFiles, own_folders};
use crate::command_line::{CommandLine, Flag};
use crate::fixes::{fixed_command, fixed_env};
use crate::os_text::{self, os};
use crate::{paths, pool, process};
use anyhow::{Context, Result, ensure};
use cuda::Stop;
use cuda::width::{self, Evidence, LISTING_FLAGS, OwnFile, Sides};
use protocol::{Env, INCLUDE_VARIABLES, PORTED_FLAG, Plan, WIDTH_REASON, Width};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Read;

/// cuda-layer/ported/hip/hip_fp16.h reads it.
const KEEPS_HIPS_HALF: &str = "-DDCUFORGE_KEEPS_HIPS_HALF";
/// cuda-layer/include/dcuforge/hip_route.h reads it.
const DEFINES_CUDA_ARCH: &str = "-DDCUFORGE_DEFINES_CUDA_ARCH";

/// What the hook adds to the extension's compiles.
#[derive(Default, Serialize)]
pub struct Answer {
    flags: Vec<String>,
    /// The flags that some compiles get in place of those, by their places in the request.
    exceptions: BTreeMap<usize, Vec<String>>,
    env: Env,
    /// In the form of a compiler's error.
    stop: Option<String>,
}

/// A compile of a source as its author wrote it, before hipify.
struct Source {
    place: usize,
    path: String,
    command: CommandLine,
    /// The project's own on the include path.
    folders: Vec<String>,
}

fn own_file(path: &[u8]) -> OwnFile {
    let path = os_text::of_bytes(path);
    OwnFile {
        text: std::fs::read(os(&path)).unwrap_or_default(),
        name: shown(&path),
    }
}

impl Source {
    /// None for what is no C++ file, or does not exist yet.
    fn of(place: usize, command: &CommandLine, plan: &Plan) -> Result<Option<Self>> {
        let Some(path) = command.only_source().filter(|it| paths::is_file(it)) else {
            return Ok(None);
        };
        let searched = os_text::of(std::env::var_os("CPATH").unwrap_or_default());
        let searched = paths::listed(&searched).map(|folder| format!("-I{folder}"));
        let command = fixed_command(command, plan)?.followed_by(searched);
        Ok(Some(Self {
            place,
            path: path.into(),
            folders: own_folders(&command, plan),
            command,
        }))
    }

    fn has_hips_ending(&self) -> bool {
        self.path.to_lowercase().ends_with(".hip")
    }

    /// A fix may have translated one in place, so these are the files from before the fixes.
    fn own_texts(&self) -> Result<Vec<Vec<u8>>> {
        let files = OwnFiles::of(&self.path, &self.command, &self.folders)?.paths;
        let read = |path: String| Ok(fs_err::read(os(pristine(&path).unwrap_or(path)))?);
        files.into_iter().map(read).collect()
    }

    fn listing(&self, side: Vec<String>, target: &str, env: &Env, plan: &Plan) -> Result<Vec<u8>> {
        let flags = self.command.flags().iter();
        let standard = flags.filter(|it| it.starts_with(&["-std=c++", "-std=gnu++"]));
        let forced = self.command.forced_includes();
        let mut hipcc = process::command(&paths::join(&plan.root, "bin/hipcc"), env);
        hipcc
            .arg(format!("--offload-arch={target}"))
            .args(LISTING_FLAGS)
            .args(standard.flat_map(Flag::words))
            .args(side)
            .args(self.folders.iter().map(|it| format!("-I{it}")))
            .args(forced.map(|header| format!("-include{header}")))
            .arg(&self.path);
        // An `#error` fails it, but the listing goes on.
        let output = process::output_unless_machine_fails(&mut hipcc)?;
        ensure!(
            !output.stdout.is_empty(),
            "hipcc cannot preprocess {} to find the warp's width\n{}",
            self.path,
            process::messages(output.status, &output.stderr)
        );
        Ok(output.stdout)
    }

    fn preprocessed_evidence(&self, env: &Env, plan: &Plan) -> Result<Evidence> {
        let wide = plan.targets.iter().find(|it| it.lanes == 64);
        let target = wide
            .or(plan.targets.first())
            .context("there is no target")?;
        let macros = self.command.flags().iter().filter(|it| it.is_define());
        let sides = Sides {
            macros: &Vec::from_iter(macros.map(Flag::joined)),
            is_for_hipcc: self.command.is_hip(),
            target: &target.name,
        };
        let for_rocm = self.listing(sides.for_rocm(), sides.target, env, plan)?;
        let for_cuda = self.listing(sides.for_cuda(), sides.target, env, plan)?;
        Ok(Evidence::of(&for_rocm, &for_cuda, &own_file))
    }

    fn evidence(&self, env: &Env, plan: &Plan) -> Result<Evidence> {
        let texts = self.own_texts()?;
        let mut headers = texts.iter().flat_map(|text| includes::scan(text));
        let may_be_hip =
            self.command.is_hip() && headers.any(|it| includes::is_hips_header(it.name));
        let mut evidence = match may_be_hip || texts.iter().any(|it| width::may_have_evidence(it)) {
            true => self.preprocessed_evidence(env, plan)?,
            false => Evidence::default(),
        };
        evidence.is_hip_source = self.has_hips_ending() || may_be_hip && evidence.is_hip_source;
        Ok(evidence)
    }
}

fn width_of(evidence: &[Evidence], plan: &Plan) -> Result<Width, Stop> {
    let (width, reason) = match plan.cuda_layer.as_ref().and_then(|it| it.lanes) {
        Some(asked) => (asked, "--lanes says so"),
        None if plan.targets.iter().all(|it| it.lanes == 32) => {
            (32, "the targets' wavefronts have 32 lanes")
        }
        None => return width::choose(evidence),
    };
    let reason = reason.into();
    Ok(Width { width, reason })
}

/// A NUL ends each word, and an empty word ends each command.
fn requested_sources(plan: &Plan) -> Result<Vec<Source>> {
    let mut request = Vec::new();
    std::io::stdin().read_to_end(&mut request)?;
    let words = Vec::from_iter(request.split(|it| *it == 0).map(os_text::of_bytes));
    let commands = words.split(String::is_empty).map(CommandLine::of_words);
    let mut sources = Vec::new();
    for (place, command) in commands.flatten().enumerate() {
        sources.extend(Source::of(place, &command, plan)?);
    }
    Ok(sources)
}

pub fn answer(plan: &Plan) -> Result<Answer> {
    let sources = requested_sources(plan)?;
    let kernels = || sources.iter().filter(|it| it.command.is_hip());
    let mut answer = Answer::default();
    if kernels().all(Source::has_hips_ending) {
        return Ok(answer);
    }
    let mut env = fixed_env(&process::variables(), plan);
    env.retain(|name, _| !INCLUDE_VARIABLES.contains(&name.as_str()));
    let evidence = pool::map(&sources, plan.jobs, |source| source.evidence(&env, plan));
    let evidence = evidence.into_iter().collect::<Result<Vec<_>>>()?;
    if evidence.iter().filter(|it| it.is_hip_source).count() == kernels().count() {
        return Ok(answer);
    }
    match width_of(&evidence, plan) {
        Ok(Width { width, reason }) => {
            answer.flags.push(format!("{PORTED_FLAG}{width}"));
            answer.env.insert(WIDTH_REASON.into(), reason);
        }
        Err(stop) => answer.stop = Some(stop.to_string()),
    }
    let texts: Result<Vec<_>> = sources.iter().map(Source::own_texts).collect();
    if width::counts_on_cuda_arch(&texts?.concat()) {
        answer.flags.push(DEFINES_CUDA_ARCH.into());
    }
    for (source, evidence) in sources.iter().zip(evidence) {
        if evidence.is_hip_source {
            answer.exceptions.insert(source.place, Vec::new());
        } else if evidence.counts_on_hips_half {
            let flags = [&answer.flags[..], &[KEEPS_HIPS_HALF.into()]].concat();
            answer.exceptions.insert(source.place, flags);
        }
    }
    Ok(answer)
}
