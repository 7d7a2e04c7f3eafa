//! Compiles host files with hipcc's clang, and keeps their OpenMP on the runtime that torch has.
//!
//! clang's parallel regions call LLVM's runtime. Beside torch's GNU one, that would be a second
//! pool of threads which knows nothing of `torch.set_num_threads`. So those calls go to
//! runtime/openmp, which makes the ones that g++ would.

use crate::command_line::{CommandLine, Flag, words_of};
use crate::compilation::Compilation;
use crate::os_text::os;
use crate::patterns::Lazy;
use crate::{paths, process, work};
use anyhow::Result;
use protocol::Plan;
use std::collections::BTreeSet;

static OPENMP_CALL: Lazy = Lazy::new(r"__kmpc_\w+");
static BRIDGED: Lazy =
    Lazy::new("^__kmpc_(fork_call|global_thread_num|barrier|for_static_(fini|init_[48]u?))$");
/// With one of these, g++ could not link clang's object, or would link it with the wrong library.
static FOR_GCC_ALONE: Lazy =
    Lazy::new("^(-f(lto|profile|sanitize|openacc|test-coverage)|--coverage|-pg$)");

fn bridge() -> String {
    work::path("openmp/libdcuforge_openmp.a")
}

fn compiles_one_file(command: &CommandLine) -> Option<&str> {
    command.only_source().filter(|_| command.has_any(&["-c"]))
}

/// Python's own flags have -g too. The user's are in a variable, and the project's follow the
/// source.
fn asks_for_debugging(call: &Compilation, source: &str) -> bool {
    let after_source = call.command.args().iter().skip_while(|arg| *arg != source);
    let variables = ["CFLAGS", "CXXFLAGS"]
        .into_iter()
        .filter_map(|it| call.env.get(it));
    let in_variables = variables.flat_map(|flags| flags.split_whitespace());
    let mut words = after_source.map(String::as_str).chain(in_variables);
    words.any(|word| word.starts_with("-g") && word != "-g0")
}

/// clang's compile in the place of the host compiler's, if it is to have the file.
pub fn in_place_of(call: &Compilation, plan: &Plan) -> Option<Compilation> {
    let (clang, flags) = (plan.host_clang.as_ref()?, call.command.flags());
    let source = compiles_one_file(&call.command).filter(|it| !it.ends_with(".c"))?;
    if call.is_hip || flags.iter().any(|flag| FOR_GCC_ALONE.matches(&flag.name)) {
        return None;
    }
    // Debug information rules out precompiled headers.
    let keeps_debugging = asks_for_debugging(call, source);
    let is_kept = |flag: &&Flag| keeps_debugging || !flag.starts_with(&["-g"]);
    let mut args = vec!["--driver-mode=g++".into()];
    args.extend(words_of(flags.iter().filter(is_kept)));
    args.push("-Wno-unknown-warning-option".into());
    // A fix gives this to hipcc alone, since g++ refuses it.
    let added = plan.flags.iter().flat_map(|change| &change.add);
    args.extend(
        added
            .filter(|it| it.starts_with("-fclang-abi-compat="))
            .cloned(),
    );
    if call.command.has_any(&["-fopenmp"]) {
        args.extend([
            "-fopenmp=libomp".into(),
            "-isystem".into(),
            work::runtime("openmp"),
        ]);
    }
    Some(call.with_command(CommandLine::new(clang, args)))
}

/// Turns the object's calls to the bridge. False if it uses more of OpenMP than that has.
pub fn bridge_openmp(call: &Compilation, clang: &str) -> Result<bool> {
    let path = call.command.object();
    let object = fs_err::read(os(&path))?;
    let calls = OPENMP_CALL.find_iter(&object);
    let used: BTreeSet<_> = calls
        .map(|it| String::from_utf8_lossy(it.as_bytes()))
        .collect();
    if used.is_empty() {
        return Ok(true);
    }
    if !used.iter().all(|name| BRIDGED.matches(name)) {
        return Ok(false);
    }
    let making = [work::runtime("openmp/make.sh"), clang.into(), bridge()];
    if !paths::exists(&bridge()) && !process::succeeds(call.tool("bash").args(making))? {
        return Ok(false);
    }
    let renames = used
        .iter()
        .map(|name| format!("--redefine-sym={name}=dcuforge{name}"));
    process::succeeds(call.tool("objcopy").args(renames).arg(path))
}

/// g++ links such an object with its own runtime, which lacks clang's functions.
pub fn has_openmp_beside_kernels(call: &Compilation) -> bool {
    let has_openmp = call
        .command
        .args()
        .iter()
        .any(|arg| arg.starts_with("-fopenmp"));
    call.is_hip && has_openmp && compiles_one_file(&call.command).is_some()
}

/// For a link. The archive is made for the first object that needs it.
pub fn with_bridge(call: Compilation) -> Compilation {
    if call.command.has_any(&["-c", "-E", "-S"]) || !paths::exists(&bridge()) {
        return call;
    }
    call.with_command(call.command.followed_by([format!("-Wl,{}", bridge())]))
}
