//! Prepares the links of the emulator's two libraries inside a toolchain.
//!
//! Each function puts the sources into the sandbox, and returns the command that compiles them into
//! a folder which is named last.

use super::generated::{self, Export};
use crate::data;
use crate::error::{Error, Result};
use crate::model::Files;
use crate::sandbox::Command;
use crate::system::digest;
use crate::system::process::Stream;
use crate::toolchain::Workspace;
use std::collections::{BTreeMap, BTreeSet};

/// The sandbox's folder for the sources.
const FOLDER: &str = "emulator";
const HIP_LIBRARY: &str = "libamdhip64.so";
const HIP_HEADER: &str = "hip_runtime_api.h";
/// Under a toolchain's HIP root.
const COMPILE_ONLY_MARK: &str = ".info/dcuforge-compile-only";

/// A digest of all that decides what the libraries hold, besides the core and the toolchain.
pub fn key() -> String {
    let steps = [
        include_str!("link.rs"),
        include_str!("generated.rs"),
        generated::STUB,
        include_str!("../../runtime/emulator/link_stand_in.sh"),
        include_str!("../../runtime/emulator/link_torch_device.sh"),
    ];
    digest::key(&(data::emulator_sources(), steps))
}

/// The stand-in has the name of the real libamdhip64, and all its functions in their versions.
/// One that hip/ lacks is a stub.
pub fn stand_in(toolchain: &Workspace, cores: Files) -> Result<Command> {
    let root = hip_root(toolchain)?;
    let library = find(toolchain, root, &["lib", "lib64", "lib/*"], HIP_LIBRARY)?;
    let header = find(toolchain, root, &["include/hip"], HIP_HEADER)?;

    let mut exports = exports_of(toolchain, &library)?;
    // Templates of the C++ library would replace those of the program.
    exports
        .retain(|it| it.symbol.to_lowercase().contains("hip") || it.symbol.starts_with("__gnu_"));
    let names = exports
        .iter()
        .map(|it| (&it.symbol[..], &it.symbol[..]))
        .collect();
    let declarations = stdout_of(toolchain, Command::new(["cat", &header]))?;

    let mut files = data::emulator_sources();
    let generated = [
        ("layer.cc", generated::unity_source(&files, "")),
        ("stubs.s", generated::stubs(&names)),
        ("versions.map", generated::version_script(&exports)),
        ("errors.inc", generated::error_names(&declarations)),
    ];
    files.extend(generated.map(|(name, text)| (name.into(), text.into())));
    files.extend(cores);
    put(toolchain, files)?;

    let includes = header
        .strip_suffix(&format!("/hip/{HIP_HEADER}"))
        .unwrap_or(root);
    Ok(toolchain.program("emulator/link_stand_in.sh").args([
        &toolchain.sandbox.path(FOLDER),
        &soname_of(toolchain, &library)?,
        includes,
        root,
    ]))
}

/// The "cuda" device for a compile-only toolchain's torch, which is a CPU's. A vendor's torch has
/// that device already, so there the folder stays empty.
pub fn torch_device(toolchain: &Workspace) -> Result<Command> {
    let root = hip_root(toolchain)?;
    let sources = data::emulator_sources();
    let unity_source = generated::unity_source(&sources, "torch/");
    put(toolchain, sources)?;
    let Some(torch) = compile_only_torch(toolchain, root)? else {
        return Ok(Command::new(["true"]));
    };

    let symbols = placeholders_in(toolchain, &torch)?;
    let demangled = demangle(toolchain, &symbols)?;
    let names: BTreeMap<_, _> = symbols
        .iter()
        .map(String::as_str)
        .zip(demangled.lines())
        .collect();
    let generated = [
        ("torch/device.cc".into(), unity_source.into()),
        ("torch/stubs.s".into(), generated::stubs(&names).into()),
    ];
    put(toolchain, generated.into())?;

    let folder = toolchain.sandbox.path(&format!("{FOLDER}/torch"));
    Ok(toolchain
        .program("emulator/link_torch_device.sh")
        .args([&folder, &torch, root]))
}

pub fn exists(workspace: &Workspace, path: &str) -> Result<bool> {
    let outcome = workspace.run(&Command::new(["test", "-e", path]), |_| Ok(()))?;
    Ok(outcome.code == 0)
}

fn hip_root(toolchain: &Workspace) -> Result<&str> {
    toolchain.survey.hip_root.as_deref().ok_or_else(|| {
        Error::usage("the toolchain has no HIP, so the emulated card cannot be linked")
            .hint("use a DTK or ROCm toolchain, or `open`.")
    })
}

/// The first file of that name in the subfolders, which are patterns, of the places that HIP uses.
fn find(toolchain: &Workspace, root: &str, subfolders: &[&str], name: &str) -> Result<String> {
    for prefix in [root, &format!("{root}/hip"), "/usr"] {
        let patterns = subfolders.iter().map(|folder| format!("{folder}/{name}"));
        let glob = toolchain
            .program("emulator/glob.sh")
            .args([prefix])
            .args(patterns);
        if let Some(path) = stdout_of(toolchain, glob)?.lines().next() {
            return Ok(path.into());
        }
    }
    Err(setup_error(&format!(
        "the toolchain in {root} has no {name}"
    )))
}

fn soname_of(toolchain: &Workspace, library: &str) -> Result<String> {
    let headers = stdout_of(toolchain, Command::new(["objdump", "-p", library]))?;
    let soname = headers
        .lines()
        .find_map(|line| line.trim().strip_prefix("SONAME"));
    Ok(soname.map_or(HIP_LIBRARY, str::trim).into())
}

fn exports_of(toolchain: &Workspace, library: &str) -> Result<Vec<Export>> {
    let table = stdout_of(toolchain, Command::new(["objdump", "-T", library]))?;
    Ok(generated::exports_in(&table))
}

/// The folder of the torch package.
fn compile_only_torch(toolchain: &Workspace, root: &str) -> Result<Option<String>> {
    if !exists(toolchain, &format!("{root}/{COMPILE_ONLY_MARK}"))? {
        return Ok(None);
    }
    let probe = toolchain
        .sandbox
        .path(&format!("{FOLDER}/torch/find_torch.py"));
    let command = Command::new([&toolchain.survey.python, &probe]).in_env(&toolchain.survey.env);
    toolchain.ask(&command, "set up the emulated card")
}

/// The functions that an extension can be linked with, and that lead to dcuforge_no_gpu. Those with
/// a size are inline functions that the libraries happen to hold.
fn placeholders_in(toolchain: &Workspace, torch: &str) -> Result<Vec<String>> {
    let mut exports = Vec::new();
    for library in ["libc10_hip.so", "libtorch_hip.so"] {
        exports.extend(exports_of(toolchain, &format!("{torch}/lib/{library}"))?);
    }
    let mut symbols: BTreeSet<_> = exports.iter().map(|it| &it.symbol).collect();
    for export in exports.iter().filter(|it| it.has_size) {
        symbols.remove(&export.symbol);
    }
    Ok(symbols.into_iter().cloned().collect())
}

/// A line for each symbol: its name, without parameters.
fn demangle(toolchain: &Workspace, symbols: &[String]) -> Result<String> {
    const LIST: &str = "torch/symbols.txt";
    // With no symbol, c++filt would wait for its input.
    if symbols.is_empty() {
        return Ok(String::new());
    }
    put(toolchain, [(LIST.into(), symbols.join("\n").into())].into())?;
    let list = format!("@{}/{LIST}", toolchain.sandbox.path(FOLDER));
    stdout_of(toolchain, Command::new(["c++filt", "--no-params", &list]))
}

fn put(toolchain: &Workspace, files: Files) -> Result<()> {
    toolchain.sandbox.put_files(&data::under(FOLDER, files))
}

/// The program is looked for on the toolchain's own PATH.
fn stdout_of(toolchain: &Workspace, command: Command) -> Result<String> {
    let line = command.argv.join(" ");
    let command = Command::new(["env"])
        .args(command.argv)
        .in_env(&toolchain.survey.env);
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let code = toolchain.sandbox.exec(&command, &mut |stream, chunk| {
        match stream {
            Stream::Out => stdout.extend_from_slice(chunk),
            Stream::Err => stderr.extend_from_slice(chunk),
        }
        Ok(())
    })?;
    if code != 0 {
        let said = String::from_utf8_lossy(stderr.trim_ascii_end());
        return Err(setup_error(&format!(
            "`{line}` ended with exit code {code}\n{said}"
        )));
    }
    Ok(String::from_utf8_lossy(&stdout).into())
}

fn setup_error(why: &str) -> Error {
    Error::environment(format!("cannot set up the emulated card: {why}"))
        .hint("use a toolchain that has binutils, and HIP's library and headers, such as `open`.")
}
