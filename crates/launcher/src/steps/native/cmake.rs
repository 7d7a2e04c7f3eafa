//! `cmake ARGS...`: runs CMake with the targets, the launcher and the prefix. The arguments come
//! later, and win.

use super::variable;
use crate::process::Command;
use crate::shell::{find_in, search_path};
use crate::steps::stubs::is_folder_of_stubs;
use crate::{process, work};
use anyhow::Result;
use protocol::Plan;

const OTHER_MODES: [&str; 9] = [
    "--build",
    "--install",
    "--open",
    "--workflow",
    "--find-package",
    "--version",
    "--help",
    "-E",
    "-P",
];

pub fn run(args: &[String]) -> Result<u8> {
    let mut folders = search_path();
    folders.retain(|folder| !is_folder_of_stubs(folder));
    let Some(program) = find_in(&folders, "cmake") else {
        eprintln!("cmake: command not found");
        return Ok(1);
    };
    let mut cmake = Command::new(program);
    if std::env::var_os("CMAKE_BUILD_PARALLEL_LEVEL").is_none() {
        cmake.env("CMAKE_BUILD_PARALLEL_LEVEL", variable("MAX_JOBS")?);
    }
    if configures(args) {
        let plan = work::read_plan()?;
        // CMake looks there before it looks on PATH, which leads to the shadow.
        let own = std::env::var("CMAKE_PREFIX_PATH").unwrap_or_default();
        let mut prefixes = vec![&*own, &plan.root];
        prefixes.retain(|prefix| !prefix.is_empty());
        cmake.env("CMAKE_PREFIX_PATH", prefixes.join(":"));
        cmake.arg("--no-warn-unused-cli").args(definitions(&plan)?);
    }
    Err(process::exec(cmake.args(args)))
}

fn configures(args: &[String]) -> bool {
    let is_other_mode = |arg: &String| OTHER_MODES.iter().any(|mode| arg.starts_with(mode));
    !args.is_empty() && !args.iter().any(is_other_mode)
}

fn definitions(plan: &Plan) -> Result<Vec<String>> {
    let mut definitions = Vec::new();
    let mut define = |name: &str, value: &str| definitions.push(format!("-D{name}={value}"));
    for language in ["C", "CXX", "HIP"] {
        let name = format!("CMAKE_{language}_COMPILER_LAUNCHER");
        define(&name, "dcuforge-launcher");
    }
    let targets: Vec<_> = plan.targets.iter().map(|target| &*target.id).collect();
    if !targets.is_empty() {
        for name in ["CMAKE_HIP_ARCHITECTURES", "GPU_TARGETS", "AMDGPU_TARGETS"] {
            define(name, &targets.join(";"));
        }
    }
    if plan.archive {
        define("CMAKE_BUILD_TYPE", "Release");
        define("CMAKE_INSTALL_PREFIX", &variable("PREFIX")?);
        define("CMAKE_INSTALL_LIBDIR", "lib");
        // Plug-ins lie in a subfolder of lib.
        define("CMAKE_INSTALL_RPATH", "$ORIGIN/../lib;$ORIGIN;$ORIGIN/..");
        define("CMAKE_BUILD_RPATH", "$ORIGIN/../lib");
        define("CMAKE_BUILD_RPATH_USE_ORIGIN", "ON");
    }
    Ok(definitions)
}
