//! The flags that `build`, `install`, `fetch`, `bundle` and `shell` share.

use super::console::Console;
use super::flags::{self, Cards, Place};
use super::sources::SourceArgs;
use crate::error::Result;
use crate::model::{HostCompiler, Route};
use crate::request::{Purpose, Request};
use crate::rules::Language;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    what: SourceArgs,
    #[command(flatten)]
    cards: Cards,
    #[command(flatten)]
    pub place: Place,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
    /// How CUDA source is built [default: hip if the project has HIP source or a branch for ROCm]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    route: Option<RouteName>,
    /// The width of a warp [default: 32 in source for CUDA alone, 64 in ported source]
    #[arg(
        long,
        value_name = "32|64",
        hide_possible_values = true,
        value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|it| it.parse::<u32>())
    )]
    lanes: Option<u32>,
    /// What compiles the files that hold no kernels
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        default_value = "toolchain"
    )]
    host_compiler: HostCompilerName,
    /// Use no cache, precompiled header or added parallelism; fixes still apply
    #[arg(long)]
    plain: bool,
    /// The most that objects, precompiled headers and finished wheels take in the cache
    #[arg(long, value_name = "SIZE", value_parser = flags::size, default_value = "10G")]
    cache_size: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HostCompilerName {
    /// The one that setup.py would use
    #[value(alias = "gcc", alias = "auto")]
    Toolchain,
    /// hipcc's clang, with precompiled headers: faster, but the program can behave otherwise
    Clang,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RouteName {
    /// As CUDA, with dcuforge's own toolkit
    Cuda,
    /// By torch's hipify, and the project's branches for ROCm
    Hip,
}

impl Args {
    fn host_compiler(&self) -> HostCompiler {
        match self.host_compiler {
            HostCompilerName::Toolchain => HostCompiler::Toolchain,
            HostCompilerName::Clang => HostCompiler::Clang,
        }
    }

    pub fn request<'a>(
        &self,
        purpose: Purpose,
        language: Language,
        console: &'a Console,
    ) -> Result<Request<'a>> {
        let mut request = self.place.request(&self.env_script, language, console)?;
        request.sources = self.what.sources(request.sources.replacement);
        request.purpose = purpose;
        let options = &mut request.options;
        options.targets = self.cards.named()?;
        options.route = self.route.map(|name| match name {
            RouteName::Cuda => Route::Cuda,
            RouteName::Hip => Route::Hip,
        });
        options.lanes = self.lanes;
        options.plain = self.plain;
        options.host_compiler = self.host_compiler();
        options.cache_bytes = (!self.plain).then_some(self.cache_size);
        Ok(request)
    }
}
