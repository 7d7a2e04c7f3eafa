//! Finds or makes the precompiled headers of each pass.
//!
//! clang leaves the virtual functions of templates for every compile to instantiate again, which
//! takes seconds. Under `torch_first`, a second header on top of the first has that done.

use super::bitstream;
use super::flags::has_werror;
use super::pass::{Pass, compiler};
use super::pybind::Core;
use super::survey::Survey;
use crate::cache::inputs::Inputs;
use crate::cache::store::Bucket;
use crate::command_line::Flag;
use crate::files::Lock;
use crate::{digest, paths, pool, process, work};
use anyhow::Result;
use protocol::Wanted;
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::Path;

/// In a HIP compile, clang loads all of this list to look for errors that it has put off. A
/// precompiled header keeps none of those, so two thirds of a small compile would go on nothing.
const EVERY_FUNCTION: &str = "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS";
const MAX_THREADS: u32 = 2;
/// The CUDA layer's headers alone take a second, so precompiling them pays only for many files.
const COMPILES_BEFORE_LAYERS: u64 = 5;

pub struct Ready<'a> {
    /// What the compile needs ahead of its own arguments.
    pub args: Vec<String>,
    pub inputs: Inputs,
    /// The links to what the compile will read.
    pub links: Vec<String>,
    /// Set if the object must be joined with that.
    pub core: Option<Core<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IfMissing {
    Make,
    Leave,
}

fn checksum(path: &str) -> Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, fs_err::File::open(path)?);
    let mut summing = flate2::CrcWriter::new(io::sink());
    io::copy(&mut file, &mut summing)?;
    Ok(format!("{:08x}", summing.crc().sum()))
}

/// For `-include NAME`, clang takes NAME.pch and g++ NAME.gch. There is no NAME, so neither can
/// pass it over.
fn include_flag(link: &str) -> String {
    format!("-include{}", paths::with_extension(link, ""))
}

/// A link to the file. That it is there also tells that this sandbox has checked the file.
fn linked(pass: &Pass, key: &str, bucket: &Bucket) -> Result<Option<String>> {
    let ending = if pass.call.is_gcc() { "gch" } else { "pch" };
    for path in bucket.files(&format!("{key}-"), ".pch") {
        bucket.mark_used(&path);
        let stem = paths::with_extension(paths::name(&path), "");
        let link = work::precompiled(&format!("{}-{stem}.h.{ending}", pass.key));
        if paths::exists(&link) {
            return Ok(Some(link));
        }
        if !stem.ends_with(&checksum(&path)?) {
            bucket.discard(&path)?;
            continue;
        }
        // It leads to a file that was trimmed, or another compile has just made it.
        if Path::new(&link).is_symlink() && !paths::exists(&link) {
            let _ = std::fs::remove_file(&link);
        }
        return match fs_err::os::unix::fs::symlink(&path, &link) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error.into()),
            _ => Ok(Some(link)),
        };
    }
    Ok(None)
}

fn stored(pass: &Pass, key: &str) -> Result<Option<String>> {
    let mut links = pass.buckets.iter().map(|bucket| linked(pass, key, bucket));
    links.find_map(Result::transpose).transpose()
}

/// Puts it into the cache. It stops at the first error, since only a plain compile's are shown.
fn precompile(pass: &Pass, key: &str, header: &str, flags: &[Flag]) -> Result<()> {
    let bucket = &pass.buckets.writable;
    let part = bucket.new_part()?;
    let mut options = vec!["-Wfatal-errors"];
    if !has_werror(flags) {
        options.push("-w");
    }
    if pass.call.is_gcc() {
        options.extend(["-o", &part]);
    } else {
        options.extend(["-fsyntax-only", "-fpch-instantiate-templates"]);
        for word in ["-emit-pch", "-fno-pch-timestamp", "-o", &part] {
            options.extend(["-Xclang", word]);
        }
    }
    if !process::succeeds(&mut compiler(&pass.call, flags, &options, header))? {
        return Ok(());
    }
    if pass.context.plan.torch_first {
        bitstream::disable_record(&part, EVERY_FUNCTION)?;
    }
    bucket.publish(&part, &format!("{key}-{}.pch", checksum(&part)?))
}

/// None if something is lacking.
pub fn gather<'a>(
    pass: &'a Pass,
    survey: &Survey,
    missing: IfMissing,
) -> Result<Option<Ready<'a>>> {
    let core = Core::of(pass, survey)?;
    let for_core = core.as_ref().map(Core::flags).unwrap_or_default();
    let mut layers = vec![pass.header()];
    if pass.context.plan.torch_first {
        layers.push(work::runtime("precompiled/top.h"));
    }
    let mut key = survey.key();
    let (mut links, mut args) = (Vec::new(), for_core.clone());
    for header in layers {
        key = digest::key(&(key, &args, digest::sha256(fs_err::read(&header)?)));
        let mut link = stored(pass, &key)?;
        if link.is_none() && missing == IfMissing::Make {
            let flags: Vec<_> = args
                .iter()
                .map(Flag::new)
                .chain(survey.flags_of(pass))
                .collect();
            precompile(pass, &key, &header, &flags)?;
            link = stored(pass, &key)?;
        }
        let Some(link) = link else { return Ok(None) };
        args = [&[include_flag(&link)], &for_core[..]].concat();
        links.push(link);
    }
    let selected = args
        .into_iter()
        .flat_map(|arg| pass.selector.clone().into_iter().chain([arg]));
    let inputs = survey.facts.inputs.clone();
    Ok(Some(Ready {
        args: selected.collect(),
        inputs,
        links,
        core,
    }))
}

/// The lock is the sandbox's own: a shared cache folder may have none that works.
pub fn lock_path(pass: &Pass) -> String {
    format!("{}.lock", pass.header())
}

enum State<'a> {
    Lacking,
    /// The pass goes without precompiled headers.
    Unsuited,
    Ready(Box<Ready<'a>>),
}

/// Within one sandbox, no second file waits for what has failed under the same fixes.
fn failure_mark(pass: &Pass) -> String {
    let key = digest::key(&(&pass.key, pass.call.search_path()));
    work::precompiled(&format!("{key}.failed"))
}

fn state_under<'a>(pass: &'a Pass, survey: &Survey, missing: IfMissing) -> Result<State<'a>> {
    if !survey.suits(pass) {
        return Ok(State::Unsuited);
    }
    let ready = gather(pass, survey, missing)?;
    Ok(ready.map_or(State::Lacking, |ready| State::Ready(ready.into())))
}

fn look_up<'a>(pass: &'a Pass) -> Result<State<'a>> {
    if paths::exists(&failure_mark(pass)) {
        return Ok(State::Unsuited);
    }
    let state = match Survey::stored(pass) {
        Some(survey) => state_under(pass, &survey, IfMissing::Leave)?,
        None => State::Lacking,
    };
    Ok(match state {
        State::Lacking if !is_worth_making(pass)? => State::Unsuited,
        state => state,
    })
}

/// It counts this sandbox's compiles, with a byte for each.
fn is_worth_making(pass: &Pass) -> Result<bool> {
    if !pass.preamble.includes.is_empty() {
        return Ok(true);
    }
    let path = format!("{}.wanted", pass.header());
    let mut tally = fs_err::OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)?;
    tally.write_all(b".")?;
    Ok(tally.metadata()?.len() > COMPILES_BEFORE_LAYERS)
}

fn made<'a>(pass: &'a Pass) -> Result<State<'a>> {
    let survey = match Survey::stored(pass) {
        None => Survey::new(pass)?,
        stored => stored,
    };
    let Some(survey) = survey else {
        return Ok(State::Lacking);
    };
    let state = state_under(pass, &survey, IfMissing::Leave)?;
    // What dcuforge does not make for all is made for this package alone.
    if matches!(state, State::Lacking) && (!survey.is_shared || pass.ask_for(Wanted::Headers)?) {
        return state_under(pass, &survey, IfMissing::Make);
    }
    Ok(state)
}

/// It stays lacking only if another compile is making it, and this one is not to wait.
fn make<'a>(pass: &'a Pass, waits: bool) -> Result<State<'a>> {
    let lock = match waits {
        true => Some(Lock::wait_for(&lock_path(pass))?),
        false => Lock::try_to_take(&lock_path(pass))?,
    };
    let Some(_lock) = lock else {
        return Ok(State::Lacking);
    };
    if !paths::exists(&failure_mark(pass)) {
        match made(pass)? {
            State::Lacking => fs_err::write(failure_mark(pass), "")?,
            settled => return Ok(settled),
        }
    }
    Ok(State::Unsuited)
}

/// Compiles that need the same headers share the work: each first makes what no other is making.
pub fn make_ready<'a>(passes: &'a [Pass]) -> Result<Vec<Ready<'a>>> {
    let mut states = passes.iter().map(look_up).collect::<Result<Vec<_>>>()?;
    for waits in [false, true] {
        let paired = passes.iter().zip(&mut states);
        let lacking: Vec<_> = paired
            .filter(|(_, state)| matches!(state, State::Lacking))
            .collect();
        let Some((first, _)) = lacking.first() else {
            break;
        };
        let threads = first.context.plan.jobs.min(MAX_THREADS);
        let results = pool::map(lacking, threads, |(pass, state)| {
            *state = make(pass, waits)?;
            Ok(())
        });
        results.into_iter().collect::<Result<()>>()?;
    }
    let ready = states.into_iter().filter_map(|state| match state {
        State::Ready(ready) => Some(*ready),
        State::Lacking | State::Unsuited => None,
    });
    Ok(ready.collect())
}
