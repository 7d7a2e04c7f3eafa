//! Asks `cuda_port` what to make of a source. python/port_source.py is the other end.
//!
//! Starting Python takes longer than all the rest of a cache hit, so its answers are cached too.

use super::source_copy::{OwnFile, SourceCopy};
use crate::cache::disk::Snapshot;
use crate::cache::inputs::{Texts, read_all};
use crate::cache::store::Bucket;
use crate::command_line::Flag;
use crate::os_text::{self, os};
use crate::patterns::Lazy;
use crate::{digest, paths, process, work};
use anyhow::{Context, Result};
use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use protocol::{CudaLayer, Env, Plan, Ported, SOURCE_COPY};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

/// The one variable that the translator reads.
const TRUST_SYNC: &str = "DCUFORGE_TRUST_SYNC";
/// It takes names from these, in the HIP root.
const HIP_HEADERS: [&str; 2] = [
    "include/hip/hip_runtime_api.h",
    "include/hip/driver_types.h",
];
/// It leaves alone a source that has none of these words, unless that is a `.cu` file.
static MAY_BE_CUDA: Lazy = Lazy::new("cuda|nv_bfloat16|C10_WARP_SIZE");
/// For such a host file, it reads the whole project.
static READS_WARP_SIZE: Lazy = Lazy::new("(?i)warp_?size|DeviceProperties");
/// With these, its preprocessor may look at a file that is not in the request.
static OPEN_INCLUDE: Lazy = Lazy::new(r#"__has_include|#\s*include\w*\s+[^<"\s]|#\s*include_next"#);
const FOR_PREPROCESSOR: [&str; 4] = ["-D", "-U", "-std=", "--std="];

/// Each character is a byte, so that any encoding passes through.
#[derive(Serialize, Deserialize)]
pub struct Latin1(String);

impl Latin1 {
    pub fn bytes(&self) -> Vec<u8> {
        encode_latin1_lossy(&self.0).into()
    }
}

pub fn texts_of(texts: &BTreeMap<String, Latin1>) -> Texts {
    texts
        .iter()
        .map(|(path, text)| (path.clone(), text.bytes()))
        .collect()
}

/// `cuda_port.port` describes the keys.
#[derive(Serialize)]
struct Request<'a> {
    files: Vec<File>,
    is_hip: bool,
    has_noundef: bool,
    flags: &'a [String],
    env: Env,
    lanes: Option<u32>,
    project: String,
    root: &'a str,
}

#[derive(Serialize)]
struct File {
    path: String,
    original: String,
    name: String,
    original_name: String,
    includes: BTreeMap<String, Vec<String>>,
    is_left_alone: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Answer {
    /// Empty if the source compiles as it is, with these flags.
    pub texts: BTreeMap<String, Latin1>,
    pub flags: AddedFlags,
    pub diff: Latin1,
    pub account: Ported,
}

#[derive(Serialize, Deserialize)]
pub struct AddedFlags {
    pub before: Vec<String>,
    pub after: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Message {
    Preprocess {
        texts: BTreeMap<String, Latin1>,
        foreign: Vec<String>,
    },
    Answer(Option<Answer>),
}

/// The file that hipify made this one of. The hook leaves a link for each.
pub fn hipified_from(translation: &str) -> Option<String> {
    let name = &digest::sha256(os_text::bytes(&paths::real(translation)))[..32];
    let link = work::path(&format!("originals/{name}"));
    let original = std::fs::read_link(&link)
        .ok()
        .filter(|_| paths::is_file(&link))?;
    Some(os_text::of(original))
}

/// A fix may have edited or translated a file of the tree in place. This is the file before that.
pub fn pristine(file: &str) -> Option<String> {
    let tree = paths::real(&work::tree());
    let before = paths::join(&work::pristine_source(), &paths::relative(file, &tree));
    (paths::is_within(file, &[tree]) && paths::is_file(&before)).then_some(before)
}

/// In a user's command the file may be a copy already.
fn users_path(path: &str) -> String {
    let Some((_, original)) = path.rsplit_once(SOURCE_COPY) else {
        return path.into();
    };
    let renamed = original
        .strip_suffix(".hip")
        .filter(|it| it.ends_with(".cu"));
    renamed.unwrap_or(original).into()
}

/// As messages are to name it.
fn shown(file: &str) -> String {
    match paths::is_within(file, &[work::tree()]) {
        true => paths::relative(file, "."),
        false => file.into(),
    }
}

impl File {
    fn of(OwnFile { path, includes }: OwnFile, plan: &Plan) -> Self {
        let users = users_path(&hipified_from(&path).unwrap_or(path.clone()));
        let original_name = shown(&users);
        let original = pristine(&users).or(Some(users).filter(|it| paths::is_file(it)));
        let is_in = |folder: &String| path.contains(&format!("/{folder}/"));
        Self {
            original: original.unwrap_or(path.clone()),
            name: shown(&users_path(&path)),
            original_name,
            includes,
            is_left_alone: plan.untranslated.iter().any(is_in),
            path,
        }
    }
}

impl Request<'_> {
    /// Each file as it is now, and as it was before hipify.
    fn read_files(&self) -> Result<Texts> {
        read_all(self.files.iter().flat_map(|it| [&it.path, &it.original]))
    }

    fn is_surely_left_alone(&self, texts: &Texts) -> bool {
        let source = self.files[0].original_name.to_lowercase();
        let may_be_cuda =
            source.ends_with(".cu") || texts.values().any(|it| MAY_BE_CUDA.is_match(it));
        let is_forced = self.is_hip && self.lanes == Some(32);
        !is_forced && (source.ends_with(".hip") || !may_be_cuda)
    }

    fn depends_on_other_files(&self, texts: &Texts) -> bool {
        let telltale = if self.is_hip {
            &OPEN_INCLUDE
        } else {
            &READS_WARP_SIZE
        };
        texts.values().any(|text| telltale.is_match(text))
    }
}

pub struct Translator<'a> {
    pub copy: &'a SourceCopy,
    pub env: &'a Env,
    pub plan: &'a Plan,
    pub layer: &'a CudaLayer,
}

impl Translator<'_> {
    /// None for a source that is to be compiled as it is.
    pub fn answer(&self) -> Result<Option<Answer>> {
        let request = self.request()?;
        let texts = request.read_files()?;
        if request.is_surely_left_alone(&texts) {
            return Ok(None);
        }
        let cache = self.plan.cache.as_ref();
        let Some(cache) = cache.filter(|_| !request.depends_on_other_files(&texts)) else {
            return self.ask(&request);
        };
        let bucket = Bucket::new(cache, &format!("object-{}", self.key(&request, &texts)));
        if let Some(entry) = bucket.entries().next() {
            bucket.mark_used(&entry.path);
            return Ok(entry.facts);
        }
        let answer = self.ask(&request)?;
        // If a file was saved meanwhile, the answer may be of either state.
        if request.read_files()? == texts {
            bucket.add(&(), &answer, b"");
        }
        Ok(answer)
    }

    fn request(&self) -> Result<Request<'_>> {
        let is_of_build =
            !self.env.contains_key("DCUFORGE_SOCKET") && paths::exists(&work::pristine_source());
        let project = match is_of_build {
            true => work::pristine_source(),
            false => paths::folder(&users_path(&paths::real(&self.copy.source))).into(),
        };
        let mut env = self.env.clone();
        env.retain(|name, _| name == TRUST_SYNC);
        let files = self.copy.files()?.into_iter();
        Ok(Request {
            files: files.map(|file| File::of(file, self.plan)).collect(),
            is_hip: self.copy.command.is_hip(),
            has_noundef: self.layer.has_noundef,
            flags: self.copy.command.args(),
            env,
            lanes: self.layer.lanes,
            project,
            root: &self.plan.root,
        })
    }

    fn key(&self, request: &Request, texts: &Texts) -> String {
        let (plan, disk) = (self.plan, Snapshot::take(self.plan));
        let contents: Vec<_> = texts.values().map(digest::sha256).collect();
        let stamp = |file: &str| disk.stamp(&paths::real(&paths::join(&plan.root, file)));
        let compiler = &self.copy.command.program;
        let mut variables = self.env.clone();
        variables.retain(|name, _| process::is_tool_variable(name));
        // It looks whether the toolchain has certain libraries.
        let libraries = disk.listing(&paths::join(&plan.root, "include"));
        let libraries: std::collections::BTreeSet<_> = libraries.iter().collect();
        let toolchain = (
            &plan.toolchain,
            compiler,
            stamp(compiler),
            HIP_HEADERS.map(stamp),
            libraries,
        );
        digest::key(&(request, contents, &self.layer.folder, toolchain, variables))
    }

    fn ask(&self, request: &Request) -> Result<Option<Answer>> {
        let mut python = process::command(&self.plan.python, &process::variables());
        python.args(["-I", "-S", "-X", "utf8"]);
        python.args([&work::runtime("port_source.py"), &self.layer.folder]);
        let python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut python = python.with_context(|| format!("cannot run {}", self.plan.python))?;
        let mut input = python.stdin.take().expect("piped");
        let output = BufReader::new(python.stdout.take().expect("piped"));
        input.write_all((serde_json::to_string(request)? + "\n").as_bytes())?;
        let mut answer = None;
        for line in output.lines() {
            match serde_json::from_str(&line?)? {
                Message::Preprocess { texts, foreign } => {
                    let preprocessed = self.preprocess(&texts_of(&texts), &foreign)?;
                    let reply = serde_json::to_string(&decode_latin1(&preprocessed))? + "\n";
                    input.write_all(reply.as_bytes())?;
                }
                Message::Answer(given) => answer = Some(given),
            }
        }
        let said = process::messages(python.wait()?, b"");
        answer.with_context(|| format!("the CUDA layer failed on {}\n{said}", self.copy.source))
    }

    /// With the toolchain's headers empty, this takes a moment and leaves their macros as they are.
    fn preprocess(&self, texts: &Texts, foreign: &[String]) -> Result<Vec<u8>> {
        self.copy.fill(texts)?;
        let empty = tempfile::tempdir()?;
        for name in foreign
            .iter()
            .filter(|it| !it.starts_with('/') && !it.contains(".."))
        {
            // One header's name may be another's folder. Then the real one is read.
            let _ = std::fs::create_dir_all(empty.path().join(os(paths::folder(name))));
            let _ = std::fs::File::create(empty.path().join(os(name)));
        }
        let command = self.copy.command_for_copy()?;
        let target = command.flags().iter().find(|flag| flag.targets().is_some());
        let first_target = target.and_then(|flag| flag.name.split(',').next());
        let is_own = |flag: &&Flag| {
            flag.starts_with(&FOR_PREPROCESSOR) || flag.joined().contains(&self.copy.root)
        };
        let own = command.flags().iter().filter(is_own);
        let (sources, options): (Vec<_>, Vec<_>) = own.partition(|flag| flag.is_source());

        let mut compiler = process::command(&command.program, self.env);
        compiler
            .args(first_target)
            .args(options.into_iter().flat_map(Flag::words));
        compiler.args([
            "-E",
            "-w",
            "-ferror-limit=0",
            "--cuda-device-only",
            "-nogpuinc",
            "-nogpulib",
        ]);
        compiler
            .arg(format!("-I{}", empty.path().display()))
            .args(["-x", "hip"]);
        compiler.args(sources.into_iter().flat_map(Flag::words));
        Ok(process::output_unless_machine_fails(&mut compiler)?.stdout)
    }
}
