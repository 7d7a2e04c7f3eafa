//! What `build`, `fetch`, `bundle` and `shell` are asked for, settled into recipes, a toolchain and an engine.

use super::console::Console;
use super::flags::{self, Cards, Place};
use super::narrator::Narrator;
use super::sources::{Sources, replace_source};
use crate::error::{Error, Result};
use crate::model::{HostCompiler, Recipe};
use crate::offline::{self, Bundle};
use crate::pipeline::{Builder, Options};
use crate::recipe::{Others, in_build_order};
use crate::rules::{Language, Rules};
use crate::sandbox::Engine;
use crate::source::Fetcher;
use crate::toolchain::{self, Toolchain};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::Path;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub sources: Sources,
    #[command(flatten)]
    cards: Cards,
    #[command(flatten)]
    pub place: Place,
    /// A script in the toolchain to source after its own; repeatable
    #[arg(long, value_name = "PATH")]
    env_script: Vec<String>,
    /// The width of the warp shims, where the source does not settle it
    #[arg(long, value_name = "32|64", hide_possible_values = true, value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|it| it.parse::<u32>()))]
    lanes: Option<u32>,
    /// What compiles the files that hold no kernels
    #[arg(long, value_name = "NAME", ignore_case = true, default_value = "toolchain")]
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
    /// The one that the toolchain's Python uses
    #[value(alias = "gcc")]
    Toolchain,
    /// hipcc's clang, with precompiled headers: quicker, and other bytes
    Clang,
}

impl From<HostCompilerName> for HostCompiler {
    fn from(name: HostCompilerName) -> Self {
        match name {
            HostCompilerName::Toolchain => Self::Toolchain,
            HostCompilerName::Clang => Self::Clang,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compile,
    /// The compute nodes of a cluster have no Docker.
    CompileOnNodes,
    /// No card need be named: what is fetched is the same for all.
    Fetch,
}

pub struct Order {
    pub recipes: Vec<Recipe>,
    /// The rest of the requirements files.
    pub others: Option<Others>,
    pub options: Options,
    pub rules: Rules,
    pub toolchain: Toolchain,
    pub engine: Box<dyn Engine>,
}

impl Args {
    fn bundle(&self) -> Result<Option<Bundle>> {
        let Some(path) = self.sources.what.iter().map(Path::new).find(|path| offline::is_bundle(path)) else {
            return Ok(None);
        };
        if self.sources.what.len() + self.sources.requirement.len() > 1 {
            return Err(
                Error::usage(format!("the bundle {} brings its own recipes", path.display())).hint("name it alone.")
            );
        }
        Bundle::open(path).map(Some)
    }

    pub fn options(&self) -> Result<Options> {
        let mut options = self.place.options(self.env_script.iter().map(|text| toolchain::script(text)).collect())?;
        (options.targets, options.lanes) = (self.cards.named()?, self.lanes);
        (options.plain, options.host_compiler) = (self.plain, self.host_compiler.into());
        options.cache_bytes = (!self.plain).then_some(self.cache_size);
        Ok(options)
    }

    pub fn settle(&self, purpose: Purpose, language: Language, console: &Console) -> Result<Order> {
        if self.sources.matrix()?.is_some() {
            return Err(
                Error::usage("only `build` and `fetch` take a matrix file").hint("name its recipes and one toolchain.")
            );
        }
        let (bundle, mut rules, mut options) = (self.bundle()?, Rules::load(language)?, self.options()?);
        options.offline |= bundle.is_some();
        if let Some(bundle) = bundle.as_ref().filter(|_| options.targets.is_empty()) {
            options.targets = bundle.targets()?;
        }

        let source = self.place.source.as_deref();
        let (recipes, others) = match &bundle {
            Some(bundle) => {
                let mut recipes = bundle.unpack(&mut rules)?;
                replace_source(&mut recipes, source)?;
                self.sources.add_extras(&mut recipes)?;
                (recipes, None)
            }
            None => {
                let fetcher = Fetcher::without_toolchain(options.offline, options.timeout, console);
                let (named, others) = self.sources.recipes(source, &fetcher)?;
                (in_build_order(named)?, others)
            }
        };
        if options.targets.is_empty() && purpose != Purpose::Fetch && recipes.iter().any(|it| it.expects_gpu_code) {
            options.targets = Cards::detected()?;
        }

        let choice = self.place.choice();
        let choice = if purpose == Purpose::CompileOnNodes { choice.on_nodes() } else { choice };
        let (engine, toolchain) = match &bundle {
            Some(bundle) if choice.toolchain.is_none() && choice.image.is_none() => {
                toolchain::choose_for(bundle.toolchain(), &choice)?
            }
            _ => toolchain::choose(&choice)?,
        };
        bundle.map(|bundle| bundle.load_image(&*engine, &toolchain, console)).transpose()?;
        Ok(Order { recipes, others, options, rules, toolchain, engine })
    }
}

impl Order {
    pub fn narrator<'a>(&'a self, console: &'a Console, json: bool) -> Narrator<'a> {
        Narrator { console, rules: &self.rules, targets: &self.options.targets, json, tells_attempts: true }
    }

    pub fn builder<'a>(&'a self, observer: &'a Narrator) -> Builder<'a> {
        let Self { engine, toolchain, rules, options, .. } = self;
        Builder { engine: &**engine, toolchain, rules, options, observer }
    }
}
