//! Compiles one file by the quickest way. Its object never depends on what the cache holds.

use crate::cache::disk::Snapshot;
use crate::cache::inputs::{Inputs, Reads, has_hidden_input, read_all};
use crate::cache::shared::Caches;
use crate::cache::store::Bucket;
use crate::cache::watch::Watch;
use crate::command_line::Flag;
use crate::compilation::{Compilation, Findings, Outcome};
use crate::os_text::{self, os};
use crate::patterns::Lazy;
use crate::pch::{self, Context};
use crate::{cuda, digest, paths, work};
use anyhow::{Result, ensure};
use protocol::{NO_NOUNDEF, Plan, Way};
use serde::{Deserialize, Serialize};
use std::fs::Permissions;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

/// Flags that read or write files of which the cache would not know, or that depend on the machine.
static UNCACHEABLE: Lazy = Lazy::new(concat!(
    "^(@|-[ES]$|-MM|-M$|-M[FTQ].|--?save-temps|--coverage|-gsplit-dwarf|.*=native",
    "|-X(clang|assembler|preprocessor)|-Wa,|--?specs|-wrapper|--config|--hip-device-lib=",
    "|-f(syntax-only|profile|auto-profile|test-coverage|plugin|pass-plugin|dump|time-trace)",
    r"|-f(stack-usage|module|sanitize-\w*list)",
    "|-include-pch|-ivfsoverlay|-i(with)?prefix|--include",
    "|--sysroot|-isysroot|-cxx-isystem|-iwithsysroot|-I[-=])",
));
/// hipcc and clang take more flags from these.
static ADDS_FLAGS: Lazy = Lazy::new(r"^(HIP\w*_FLAGS\w*|CCC_OVERRIDE_OPTIONS)$");
static NAMES_INPUT: Lazy = Lazy::new(r"(^|[\s,+^=])(-[Ii]|@)");
static LOCATED_ERROR: Lazy = Lazy::new(r"^(.+?):\d+:\d+: error: (.*)");
/// Precompiled headers declare what the plain ones do, so all that they can cause in a source is a
/// second copy. g++ also forgets which warnings they had turned off.
static MAYBE_OF_PCH: Lazy = Lazy::new(r"redefin|redecla|duplicate|PCH|precompiled|\[-Werror=");

/// What an entry has beside the object.
#[derive(Serialize, Deserialize)]
struct Facts {
    inputs: Inputs,
    messages: String,
    depfile: Option<String>,
    /// A compile for the device alone ends with the linker.
    is_executable: bool,
    findings: Findings,
}

/// It may read anything.
fn is_own_wrapper(program: &str, disk: &Snapshot) -> bool {
    let is_script = || {
        let mut start = [0; 2];
        let read =
            std::fs::File::open(os(program)).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start == *b"#!"
    };
    disk.is_in_tree(program) || disk.is_own(program) && is_script()
}

fn hides_inputs(flag: &Flag) -> bool {
    if let Some(passed_on) = flag.name.strip_prefix("-Wp,") {
        let is_define = |part: &str| Flag::new(part).is_define();
        return passed_on.contains("-M") || !passed_on.split(',').all(is_define);
    }
    let passed_on = flag.value.as_ref().unwrap_or(&flag.name);
    UNCACHEABLE.matches(&flag.name) && !flag.words().eq(NO_NOUNDEF)
        || flag.starts_with(&["-X"]) && NAMES_INPUT.matches(passed_on)
        || flag.is_define() && has_hidden_input(flag.joined().as_bytes())
}

pub fn is_cacheable(call: &Compilation, disk: &Snapshot) -> bool {
    let (command, flags) = (&call.command, call.command.flags());
    let has = |name: &str| flags.iter().any(|flag| flag.name == name);
    let adds_input =
        |(name, value): (&String, &String)| ADDS_FLAGS.matches(name) && NAMES_INPUT.matches(value);
    has("-c")
        && command.only_source().is_some_and(paths::is_file)
        && !matches!(command.output(), Some("-" | "/dev/null"))
        && has("-MD") == has("-MF")
        && !flags.iter().any(hides_inputs)
        && !call.env.iter().any(adds_input)
        && !call.programs().iter().any(|it| is_own_wrapper(it, disk))
}

/// The cache's entries for one call.
struct Cached<'a> {
    call: &'a Compilation,
    bucket: Bucket,
}

impl<'a> Cached<'a> {
    fn of(call: &'a Compilation, cache: &str, plan: &Plan, disk: &Snapshot) -> Result<Self> {
        // Shims count only where a header is found in them.
        let shims = work::shims();
        let mut flags = call.command.flags().to_vec();
        flags.retain(|flag| {
            !flag
                .include_folder()
                .is_some_and(|it| it.starts_with(&shims))
        });
        let sources = read_all(call.command.sources())?;
        let key = digest::key(&(
            &plan.toolchain,
            plan.torch_first,
            disk.tool_state(call, call.tool_variables()),
            paths::current_folder(),
            flags,
            Vec::from_iter(sources.values().map(digest::sha256)),
        ));
        let bucket = Bucket::new(cache, &format!("object-{key}"));
        Ok(Self { call, bucket })
    }

    fn digest(&self, inputs: &Inputs) -> String {
        digest::key(&(self.bucket.name(), &inputs.signature))
    }

    fn reuse(&self, disk: &Snapshot) -> Result<Option<Outcome>> {
        let (command, search_path) = (&self.call.command, self.call.search_path());
        let mut entries = self.bucket.entries::<Facts>();
        let Some(entry) = entries.find(|it| it.facts.inputs.still_hold(&search_path, disk)) else {
            return Ok(None);
        };
        self.bucket.mark_used(&entry.path);
        let (facts, object) = (entry.facts, os(command.object()));
        fs_err::write(&object, entry.payload)?;
        if facts.is_executable {
            let mode = fs_err::metadata(&object)?.permissions().mode();
            let for_each_reader = (mode & 0o444) >> 2;
            fs_err::set_permissions(&object, Permissions::from_mode(mode | for_each_reader))?;
        }
        if let (Some(path), Some(rule)) = (command.depfile(), facts.depfile) {
            fs_err::write(os(path), os_text::bytes(&rule))?;
        }
        Ok(Some(Outcome {
            messages: facts.messages,
            findings: facts.findings,
            way: Way::Reused,
            inputs: Some(self.digest(&facts.inputs)),
            headers: facts.inputs.files.into_iter().collect(),
            ..Outcome::default()
        }))
    }

    /// Caches the object if its inputs can be told, and returns their digest.
    fn keep(&self, made: &Made, watch: &Watch, disk: &Snapshot) -> Result<Option<String>> {
        let (command, search_path) = (&self.call.command, self.call.search_path());
        let (precompiled, headers) = (&made.precompiled[..], &made.outcome.headers);
        let ours = work::precompiled("");
        let is_noted = |file: &str| precompiled.iter().any(|inputs| inputs.files.contains(file));
        let read = headers.iter().map(String::as_str).chain(command.sources());
        let texts = &read_all(read.filter(|file| !is_noted(file) && !file.starts_with(&ours)))?;
        let reads = Reads {
            texts,
            forced: command.forced_includes().collect(),
            precompiled,
        };
        let Some(inputs) = Inputs::note(reads, &search_path, disk) else {
            return Ok(None);
        };
        if !watch.saw_no_change(&inputs.own_files(&search_path, disk), disk)? {
            return Ok(None);
        }
        let object = os(command.object());
        let depfile = command.depfile().map(os).map(fs_err::read).transpose()?;
        let facts = Facts {
            inputs,
            messages: made.outcome.messages.clone(),
            findings: made.outcome.findings.clone(),
            depfile: depfile.as_deref().map(os_text::of_bytes),
            is_executable: fs_err::metadata(&object)?.permissions().mode() & 0o100 != 0,
        };
        self.bucket
            .add(&facts.inputs.signature, &facts, &fs_err::read(object)?);
        Ok(Some(self.digest(&facts.inputs)))
    }
}

/// A compile that has run.
struct Made {
    outcome: Outcome,
    /// The inputs of the precompiled headers that it read.
    precompiled: Vec<Inputs>,
}

impl Made {
    /// Every compile reads some header, but they may all be in a precompiled one.
    fn has_told_its_headers(&self) -> bool {
        let is_all_precompiled = self.outcome.has_listing && !self.precompiled.is_empty();
        !self.outcome.headers.is_empty() || is_all_precompiled
    }
}

fn is_the_sources_fault(outcome: &Outcome, disk: &Snapshot) -> bool {
    let is_error = |line: &&str| line.contains("error: ") && !line.contains("too many errors");
    let is_sources = |line: &str| {
        LOCATED_ERROR
            .captures(line.as_bytes())
            .is_some_and(|error| {
                let file = String::from_utf8_lossy(&error[1]);
                disk.is_in_tree(&file) && !MAYBE_OF_PCH.is_match(&error[2])
            })
    };
    let errors: Vec<_> = outcome.messages.lines().filter(is_error).collect();
    outcome.status == 1 && !errors.is_empty() && errors.into_iter().all(is_sources)
}

/// None if they do not suit the file. It is an error if the cache or the machine fails.
fn with_precompiled_headers(call: &Compilation, context: Context) -> Result<Option<Made>> {
    let passes = pch::passes_of(call, context)?;
    let ready = pch::make_ready(&passes)?;
    if ready.is_empty() {
        return Ok(None);
    }
    let leading: Vec<_> = ready.iter().flat_map(|it| it.args.clone()).collect();
    let outcome = Outcome {
        way: Way::Precompiled,
        ..cuda::run(call, &leading, context.plan)?
    };
    if outcome.has_succeeded() {
        for core in ready.iter().filter_map(|it| it.core.as_ref()) {
            if !core.join(&call.command.object())? {
                return Ok(None);
            }
        }
    } else {
        let mut links = ready.iter().flat_map(|it| &it.links);
        ensure!(
            links.all(|it| paths::exists(it)),
            "another build has trimmed the cache"
        );
        let is_final = is_the_sources_fault(&outcome, context.disk)
            || context.plan.torch_first && outcome.is_the_machines_fault();
        if !is_final {
            return Ok(None);
        }
    }
    let precompiled = ready.into_iter().map(|it| it.inputs).collect();
    Ok(Some(Made {
        outcome,
        precompiled,
    }))
}

fn compile(call: &Compilation, plan: &Plan, disk: &Snapshot) -> Result<Made> {
    let mut failure = None;
    for caches in &Caches::all_of(plan) {
        failure = match with_precompiled_headers(call, Context { plan, caches, disk }) {
            Ok(Some(made)) => return Ok(made),
            Ok(None) => None,
            Err(error) => Some(error),
        };
        if failure.is_none() {
            break;
        }
    }
    let outcome = match failure {
        // The plain compile would give other bytes under the same lock.
        Some(error) if plan.torch_first => Outcome::of_error(&error),
        _ => cuda::run(call, &[], plan)?,
    };
    Ok(Made {
        outcome,
        precompiled: Vec::new(),
    })
}

pub fn produce(call: &Compilation, plan: &Plan) -> Result<Outcome> {
    let snapshot = Snapshot::take(plan);
    let disk = &snapshot;
    if !is_cacheable(call, disk) {
        return cuda::run(call, &[], plan);
    }
    let mut keeping = None;
    if let Some(cache) = &plan.cache {
        let cached = Cached::of(call, cache, plan, disk)?;
        if let Some(outcome) = cached.reuse(disk)? {
            return Ok(outcome);
        }
        keeping = Watch::begin(call, disk).ok().map(|watch| (cached, watch));
    }
    let mut made = compile(call, plan, disk)?;
    if let Some((cached, watch)) = keeping
        && made.outcome.has_succeeded()
        && made.has_told_its_headers()
    {
        // An object that cannot be cached is as good as any.
        made.outcome.inputs = cached.keep(&made, &watch, &snapshot.again()).ok().flatten();
    }
    let precompiled = made.precompiled.into_iter().flat_map(|inputs| inputs.files);
    made.outcome.headers.extend(precompiled);
    Ok(made.outcome)
}
