//! The flags that several commands share.

use super::console::Console;
use crate::error::Result;
use crate::model::{Target, is_variable_name};
use crate::pipeline::Options;
use crate::request::{self, Purpose, Request, Sources};
use crate::rules::Language;
use crate::sandbox::EngineName;
use crate::system::process;
use crate::toolchain::{self, Choice};
use bytesize::ByteSize;
use clap::value_parser;
use std::path::PathBuf;
use std::time::Duration;

/// Docker's own floor.
const LEAST_MEMORY: u64 = 6 << 20;

/// What to compile for.
#[derive(clap::Args)]
pub struct Cards {
    /// The card to build for, such as Z100L; several are allowed [default: this host's]
    #[arg(long, value_name = "CARD", value_delimiter = ',')]
    gpu: Vec<String>,
    /// The target to build for, such as gfx906; several are allowed
    #[arg(long, value_name = "TARGET", value_delimiter = ',')]
    arch: Vec<String>,
}

impl Cards {
    pub fn named(&self) -> Result<Vec<Target>> {
        request::named_targets(&self.gpu, &self.arch)
    }
}

/// Which toolchain, on which engine.
#[derive(clap::Args)]
#[group(skip)]
pub struct Toolchain {
    /// One of `dcuforge list toolchains` [default: the one DTK or ROCm that this machine has]
    #[arg(long, value_name = "NAME")]
    toolchain: Option<String>,
    /// Any image with a DTK or ROCm and its torch; for Apptainer also a SIF file or a folder
    #[arg(long, value_name = "REF", conflicts_with = "toolchain")]
    image: Option<String>,
    /// Where to build [default: the first that works]
    #[arg(long, ignore_case = true)]
    pub engine: Option<EngineName>,
    /// Build on the host, with this environment module loaded; repeatable
    #[arg(long, value_name = "NAME", conflicts_with_all = ["toolchain", "image"])]
    module: Vec<String>,
    /// Build on the host, with the DTK or ROCm in this folder
    #[arg(
        long,
        alias = "rocm-root",
        value_name = "DIR",
        conflicts_with_all = ["toolchain", "image"]
    )]
    dtk_root: Option<PathBuf>,
    /// Build on the host, for the torch of this Python
    #[arg(long, value_name = "PATH", conflicts_with_all = ["toolchain", "image"])]
    python: Option<PathBuf>,
}

impl Toolchain {
    fn choice(&self) -> Choice {
        Choice {
            engine: self.engine,
            toolchain: self.toolchain.clone(),
            image: self.image.clone(),
            is_loaded_by_scripts: !self.module.is_empty() || self.dtk_root.is_some(),
            is_for_host: self.python.is_some(),
            wants_container: false,
        }
    }

    /// A link is not followed: it is what makes a virtual environment.
    pub fn python(&self) -> Result<Option<PathBuf>> {
        let on_path = |name: &PathBuf| {
            name.to_str()
                .filter(|it| !it.contains('/'))
                .and_then(process::find_program)
        };
        Ok(self
            .python
            .as_ref()
            .map(|name| std::path::absolute(on_path(name).as_ref().unwrap_or(name)))
            .transpose()?)
    }

    /// A request for this toolchain, with one attempt and no source. A command adds its own to
    /// that.
    pub fn request<'a>(&self, language: Language, console: &'a Console) -> Result<Request<'a>> {
        let root = self
            .dtk_root
            .as_deref()
            .map(std::path::absolute)
            .transpose()?;
        let env_scripts =
            toolchain::loading_scripts(&self.module, root.as_deref(), self.python()?.as_deref());
        Ok(Request {
            sources: Sources::default(),
            choice: self.choice(),
            options: Options {
                env_scripts,
                max_attempts: 1,
                ..Options::default()
            },
            language,
            purpose: Purpose::Build,
            slurm: None,
            is_dry: false,
            observer: console,
        })
    }
}

/// Where and from what to build.
#[derive(clap::Args)]
pub struct Place {
    #[command(flatten)]
    pub toolchain: Toolchain,
    /// A fork or a local copy, in place of the recipe's source
    #[arg(long, value_name = "URL@REF|DIR")]
    source: Option<String>,
    /// A variable for the steps; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    env: Vec<(String, String)>,
    /// Compiles at a time [default: by cores and memory]
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..=4096))]
    jobs: Option<u32>,
    /// The most memory for the compiles together, such as 8G
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<u64>,
    /// Stop a step that takes longer, such as 30m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    timeout: Option<Duration>,
    /// Use only what `fetch` or earlier builds have fetched
    #[arg(long)]
    offline: bool,
    /// With --engine host, build in DIR/dcuforge: the path ends up in the libraries [default:
    /// TMPDIR]
    #[arg(long, value_name = "DIR")]
    work_dir: Option<PathBuf>,
}

impl Place {
    pub fn request<'a>(
        &self,
        scripts: &[String],
        language: Language,
        console: &'a Console,
    ) -> Result<Request<'a>> {
        let mut request = self.toolchain.request(language, console)?;
        request.sources.replacement = self.source.clone();
        request
            .options
            .env_scripts
            .extend(scripts.iter().map(|text| toolchain::script(text)));
        request.options = Options {
            env: self.env.iter().cloned().collect(),
            work_dir: self.work_dir.clone(),
            jobs: self.jobs,
            memory: self.memory,
            timeout: self.timeout,
            offline: self.offline,
            ..request.options
        };
        Ok(request)
    }
}

pub fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|it| is_variable_name(it.0))
        .ok_or("write NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// As Docker and Slurm read it: 8G is 8 GiB.
pub fn size(text: &str) -> std::result::Result<u64, &'static str> {
    let unit = text.trim().to_lowercase();
    let unit = unit.trim_end_matches('b').trim_end_matches('i');
    let binary = if unit.ends_with(char::is_alphabetic) {
        format!("{unit}ib")
    } else {
        unit.into()
    };
    binary
        .parse::<ByteSize>()
        .map(|size| size.0)
        .map_err(|_| "write a size such as 512M or 8G")
}

fn memory(text: &str) -> std::result::Result<u64, &'static str> {
    let is_real = |bytes: &u64| (LEAST_MEMORY..1 << 60).contains(bytes);
    Some(size(text)?)
        .filter(is_real)
        .ok_or("write a size with its unit, such as 8G")
}

/// A bare number is seconds.
pub fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let parsed = text
        .parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text));
    parsed
        .ok()
        .filter(|it| !it.is_zero())
        .ok_or("write a time such as 90s, 30m or 2h")
}
