//! `stub [--or REAL] PROGRAM ARGS...`: answers what a setup.py asks of rocminfo or git.
//!
//! With `--or`, only a build's steps get that answer. Others get the program REAL or, if that is
//! empty, the next on PATH.

mod git;

use crate::process::Command;
use crate::shell::{EXIT_NOT_FOUND, find_in, print, search_path};
use crate::{paths, process, work};
use anyhow::{Result, bail};
use protocol::{Plan, Target};

/// The folder of the stubs, below the root. Only a build's steps have it on PATH.
pub const STUBS: &str = "stubs";
pub const ABOUT_THE_CARD: [&str; 3] = ["rocminfo", "rocm_agent_enumerator", "amdgpu-arch"];
/// git's own, for a fatal error.
const EXIT_NO_REPOSITORY: u8 = 128;

pub fn is_folder_of_stubs(folder: &str) -> bool {
    paths::real(folder) == paths::real(&work::path(STUBS))
}

pub fn run(args: &[String]) -> Result<u8> {
    let plan = work::read_plan()?;
    match args {
        [flag, real, program, args @ ..] if flag == "--or" => {
            if search_path().iter().any(|it| is_folder_of_stubs(it)) {
                answer(program, args, &plan)
            } else {
                run_real(real, program, args, &plan)
            }
        }
        [program, args @ ..] => answer(program, args, &plan),
        [] => bail!("`stub` needs a program's name"),
    }
}

fn answer(program: &str, args: &[String], plan: &Plan) -> Result<u8> {
    let answer = match program {
        "git" => git::answer(args, &plan.histories)?,
        "rocminfo" => Some(rocminfo(&plan.targets)),
        _ => Some(agent_names(&plan.targets)),
    };
    let Some(answer) = answer else {
        eprintln!("git: a build has no repository; dcuforge answers only for its version");
        return Ok(EXIT_NO_REPOSITORY);
    };
    if !answer.is_empty() {
        print(answer + "\n")?;
    }
    Ok(0)
}

fn run_real(real: &str, program: &str, args: &[String], plan: &Plan) -> Result<u8> {
    let mut folders = search_path();
    folders.retain(|folder| !folder.starts_with(&plan.shadow));
    let path = match real {
        "" => find_in(&folders, program),
        _ => Some(real.into()),
    };
    let Some(path) = path else {
        eprintln!("{program}: command not found");
        return Ok(EXIT_NOT_FOUND);
    };
    Err(process::exec(Command::new(path).args(args)))
}

fn rocminfo(targets: &[Target]) -> String {
    let mut lines = Vec::new();
    for (number, Target { id, name, lanes }) in (1..).zip(targets) {
        lines.extend([
            format!("Agent {number}"),
            format!("  Name: {name}"),
            "  Device Type: GPU".into(),
            format!("  Wavefront Size: {lanes}({lanes:#x})"),
            "  ISA 1".into(),
            format!("    Name: amdgcn-amd-amdhsa--{id}"),
        ]);
    }
    lines.join("\n")
}

fn agent_names(targets: &[Target]) -> String {
    let names: Vec<_> = targets.iter().map(|target| &*target.name).collect();
    names.join("\n")
}
