//! The passes of a compile: one for a host file, and for a HIP file one more for each target. Each
//! needs a precompiled header of its own.

use super::flags::{defines_of, shaping, without_project};
use super::preamble::{Outline, Preamble};
use crate::cache::disk::Snapshot;
use crate::cache::shared::{self, Buckets, Caches};
use crate::command_line::{Flag, words_of};
use crate::compilation::Compilation;
use crate::os_text;
use crate::patterns::Lazy;
use crate::process::Command;
use crate::{digest, files, paths, process, work};
use anyhow::Result;
use protocol::{Env, HeaderRequest, INCLUDE_VARIABLES, Plan, Wanted};

pub const DEVICE_ONLY: &str = "--cuda-device-only";
pub const HOST_ONLY: &str = "--cuda-host-only";
/// torch 2.0 passes the second.
const TARGET_FLAGS: [&str; 2] = ["--offload-arch=", "--amdgpu-target="];
/// A shim's header that stays out of the precompiled one.
const AFTER_TORCH: &str = "-includeafter-torch/";
const OF_LAYER: &str = "dcuforge/";
static ABOUT_ONE_FILE: Lazy = Lazy::new("^-([co]|M[DPFTQ]|cuid=.*)$");
/// With -g, a precompiled header changes the debug information.
static FORBIDDING: Lazy = Lazy::new(concat!(
    "^(-g($|[^0]|0.)|-Xarch|--(cuda|offload)-(device|host)-only|--(offload-arch|amdgpu-target)=.*,",
    "|-imacros|-iquote|-Wp,|--genco)",
));
/// clang 20 rejects its own precompiled headers from C++20 on.
static FORBIDDING_FOR_CLANG: Lazy = Lazy::new(r"^--?std=(c|gnu)\+\+2");
static FORBIDDING_FOR_GCC: Lazy = Lazy::new("^-flto");
static FOR_RUNNING: Lazy = Lazy::new("^(LD_.*|.*_VISIBLE_DEVICES|CUDA_MODULE_LOADING)$");

/// What all passes of a compile share.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub plan: &'a Plan,
    pub caches: &'a Caches,
    pub disk: &'a Snapshot,
}

pub struct Pass<'a> {
    pub context: Context<'a>,
    pub call: Compilation,
    pub flags: Vec<Flag>,
    /// It goes before a flag that is for this pass alone.
    pub selector: Option<String>,
    pub preamble: Preamble,
    pub key: String,
    pub buckets: Buckets,
}

/// Those that can shape the toolchain's headers. Other folders count by what is found there.
fn variables_for_headers(call: &Compilation, disk: &Snapshot) -> Env {
    let mut env = call.tool_variables();
    env.retain(|name, _| !FOR_RUNNING.matches(name));
    for name in INCLUDE_VARIABLES.into_iter().chain(["PATH"]) {
        let value = env.remove(name).unwrap_or_default();
        let of_toolchain = paths::listed(&value).filter(|folder| !disk.is_own_folder(folder));
        env.insert(name.into(), Vec::from_iter(of_toolchain).join(":"));
    }
    env
}

fn header_with_key(key: &str) -> String {
    work::precompiled(&format!("{key}.h"))
}

/// The header that was precompiled, given the link that a compile reads. None for the user's own.
pub fn header_behind(link: &str) -> Option<String> {
    let (key, _) = link.strip_prefix(&work::precompiled(""))?.split_once('-')?;
    Some(header_with_key(key))
}

/// The call's compiler, for a header.
pub fn compiler(call: &Compilation, flags: &[Flag], options: &[&str], header: &str) -> Command {
    let language = match (call.is_hip, call.is_gcc()) {
        (true, _) => "hip",
        (_, true) => "c++-header",
        _ => "c++",
    };
    let mut command = call.tool(&call.command.program);
    command.args(words_of(flags)).args(options);
    command.args(["-x", language, "-c", header]);
    command
}

impl<'a> Pass<'a> {
    pub fn new(
        context: Context<'a>,
        call: Compilation,
        flags: Vec<Flag>,
        preamble: Preamble,
    ) -> Result<Self> {
        let Context { plan, caches, disk } = context;
        let tools = disk.tool_state(&call, variables_for_headers(&call, disk));
        let shaping = shaping(&flags, &call, disk);
        let key = digest::key(&(
            &plan.toolchain,
            tools,
            shaping,
            plan.torch_first,
            &preamble.includes,
        ));
        let buckets = caches.buckets(&format!("headers-{key}"));
        let pass = Self {
            context,
            call,
            flags,
            selector: None,
            preamble,
            key,
            buckets,
        };
        if !paths::exists(&pass.header()) {
            let lines = pass
                .preamble
                .includes
                .iter()
                .map(|name| format!("#include {name}\n"));
            fs_err::create_dir_all(work::precompiled(""))?;
            files::write_whole(&pass.header(), os_text::bytes(&lines.collect::<String>()))?;
        }
        Ok(pass)
    }

    /// The file that has the preamble's includes.
    pub fn header(&self) -> String {
        header_with_key(&self.key)
    }

    pub fn is_for_device(&self) -> bool {
        self.flags.iter().any(|flag| flag.name == DEVICE_ONLY)
    }

    /// It gives the same precompiled header, even while the tree is being replaced.
    pub fn apart_from_tree(mut self) -> Self {
        let own = [work::tree()];
        let is_apart = |flag: &&Flag| {
            !flag
                .include_folder()
                .is_some_and(|it| paths::is_within(it, &own))
        };
        let args = words_of(self.call.command.flags().iter().filter(is_apart));
        self.call.command = self.call.command.with_args(args);
        self.flags = self.flags.iter().filter(is_apart).cloned().collect();
        self
    }

    /// Has dcuforge make it for all packages. False if the headers do not compile.
    pub fn ask_for(&self, wanted: Wanted) -> Result<bool> {
        let disk = self.context.disk;
        let mut variables = variables_for_headers(&self.call, disk);
        let folders_in = |name: &str| paths::listed(&variables[name]).map(String::from).collect();
        let folders = INCLUDE_VARIABLES.map(|name| (name.into(), folders_in(name)));
        let flags = without_project(&self.flags, &self.call, disk);
        shared::ask(&HeaderRequest {
            wanted,
            key: self.key.clone(),
            compiler: self.call.command.program.clone(),
            flags: flags.iter().map(|flag| words_of([flag])).collect(),
            folders: folders.into(),
            date: variables.remove("SOURCE_DATE_EPOCH"),
            includes: self.preamble.includes.clone(),
        })
    }
}

fn is_target(flag: &Flag) -> bool {
    flag.starts_with(&TARGET_FLAGS)
}

fn can_use_precompiled_headers(call: &Compilation, flags: &[Flag], plan: &Plan) -> bool {
    let is_clang = match call.is_hip {
        true => flags.iter().any(is_target),
        false => plan.host_clang.as_ref() == Some(&call.command.program),
    };
    // Under `torch_first`, g++ gets only what clang has refused.
    let is_gcc = call.is_gcc() && !plan.torch_first;
    let of_compiler = if is_gcc {
        &FORBIDDING_FOR_GCC
    } else {
        &FORBIDDING_FOR_CLANG
    };
    let forbids = |flag: &Flag| FORBIDDING.matches(&flag.name) || of_compiler.matches(&flag.name);
    // The current folder is searched for these first, and no survey looks there.
    let forces_local_header = call.command.forced_includes().any(paths::exists);
    (is_clang || is_gcc) && !flags.iter().any(forbids) && !forces_local_header
}

/// The flags of each pass, with its selector.
fn split_by_pass(flags: Vec<Flag>, is_hip: bool) -> Vec<(Vec<Flag>, Option<String>)> {
    if !is_hip {
        return vec![(flags, None)];
    }
    let (targets, common): (Vec<_>, Vec<_>) = flags.iter().cloned().partition(is_target);
    let mut passes = Vec::new();
    for target in &targets {
        let name = target
            .targets()
            .filter(|_| targets.len() > 1)
            .unwrap_or("device");
        let own = [&common[..], &[target.clone(), Flag::new(DEVICE_ONLY)]].concat();
        passes.push((own, Some(format!("-Xarch_{name}"))));
    }
    let of_host = [flags, vec![Flag::new(HOST_ONLY)]].concat();
    passes.push((of_host, Some("-Xarch_host".into())));
    passes
}

fn preprocess_outline(call: &Compilation, flags: &[Flag], text: &str) -> Result<String> {
    fs_err::create_dir_all(work::precompiled(""))?;
    let file = work::precompiled(&format!("outline-{}.h", std::process::id()));
    fs_err::write(&file, os_text::bytes(text))?;
    let mut flags = flags.to_vec();
    flags.retain(|flag| !flag.starts_with(&["-include"]));
    let mut options = vec!["-E", "-P"];
    if !call.is_gcc() {
        options.push("-nogpuinc");
    }
    let output =
        process::output_unless_machine_fails(&mut compiler(call, &flags, &options, &file))?;
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// Those that begin with torch's headers, or with the CUDA layer's.
pub fn passes_of<'a>(call: &Compilation, context: Context<'a>) -> Result<Vec<Pass<'a>>> {
    let Context { plan, disk, .. } = context;
    let mut flags = call.command.flags().to_vec();
    flags.retain(|flag| !ABOUT_ONE_FILE.matches(&flag.name) && !flag.is_source());
    if plan.torch_first {
        flags.retain(|flag| !flag.starts_with(&[AFTER_TORCH]));
    }
    let source = call.command.only_source().filter(|it| !it.ends_with(".c"));
    let Some(source) = source.filter(|_| can_use_precompiled_headers(call, &flags, plan)) else {
        return Ok(Vec::new());
    };
    let is_extension = defines_of(&flags).contains_key("TORCH_API_INCLUDE_EXTENSION_H");
    let (search_path, is_users) = (call.search_path(), |path: &str| disk.is_users(path));
    let outline = Outline::of(source, &search_path, &is_users)?;
    // Under `torch_first` the bytes would depend on how many files came before this one.
    let mut forced = call.command.forced_includes();
    let has_layer = !plan.torch_first && forced.any(|it| it.starts_with(OF_LAYER));
    let mut passes = Vec::new();
    for (flags, selector) in split_by_pass(flags, call.is_hip) {
        let preamble = outline.preamble(|text| preprocess_outline(call, &flags, text))?;
        let Some(mut preamble) = preamble.or_else(|| has_layer.then(Preamble::default)) else {
            continue;
        };
        if plan.torch_first {
            preamble.put_torch_first(is_extension);
        }
        let pass = Pass::new(context, call.clone(), flags, preamble)?;
        passes.push(Pass { selector, ..pass });
    }
    Ok(passes)
}
