//! One of a plan's toolchains, and the engine that it runs on.

use crate::attempts::Observer;
use crate::error::Result;
use crate::model::Script;
use crate::pipeline::{Builder, Options};
use crate::progress::Progress;
use crate::rules::Rules;
use crate::sandbox::Engine;
use crate::toolchain::{self, Choice, Toolchain};
use std::sync::OnceLock;

/// An engine that answers, and a toolchain for it. The image may still be missing.
pub struct Site {
    pub engine: Box<dyn Engine>,
    pub toolchain: Toolchain,
}

impl Site {
    /// With no toolchain named, it is the one that this machine has.
    pub fn connect(named: Option<Toolchain>, choice: &Choice) -> Result<Self> {
        toolchain::choose_for(named, choice).map(|(engine, toolchain)| Self { engine, toolchain })
    }

    /// Offline no image can be made, so one of an earlier release may have to do.
    pub fn usable(self, options: &Options, progress: &dyn Progress) -> Result<Self> {
        let Self {
            engine,
            mut toolchain,
        } = self;
        if options.offline {
            toolchain = toolchain::or_earlier_image(&*engine, toolchain, progress)?;
        }
        Ok(Self { engine, toolchain })
    }

    pub fn builder<'a>(
        &'a self,
        rules: &'a Rules,
        options: &'a Options,
        observer: &'a dyn Observer,
    ) -> Builder<'a> {
        Builder {
            engine: &*self.engine,
            toolchain: &self.toolchain,
            rules,
            options,
            observer,
        }
    }

    /// Whether it can be asked what it holds, with nothing pulled or made.
    pub fn is_ready(&self) -> bool {
        self.engine.images().is_none()
            || matches!(
                toolchain::present_image(&*self.engine, &self.toolchain),
                Ok(Some(_))
            )
    }
}

pub struct Setup {
    pub name: String,
    /// Where in `--out` its artifacts go, if not straight there.
    pub folder: Option<String>,
    pub scripts: Vec<Script>,
    /// None for one of the host.
    toolchain: Option<Toolchain>,
    choice: Choice,
    site: OnceLock<Result<Site>>,
}

impl Setup {
    /// The one toolchain of the flags.
    pub fn sole(site: Site, options: &Options) -> Self {
        let name = site.toolchain.name.clone();
        let scripts = options.env_scripts.clone();
        Self {
            name,
            folder: None,
            scripts,
            toolchain: None,
            choice: Choice::default(),
            site: Ok(site).into(),
        }
    }

    /// One of a matrix. Its engine is asked for nothing before a cell needs it.
    pub fn listed(
        name: String,
        toolchain: Option<Toolchain>,
        choice: Choice,
        scripts: Vec<Script>,
    ) -> Self {
        Self {
            folder: Some(crate::system::file_name(&name)),
            name,
            scripts,
            toolchain,
            choice,
            site: OnceLock::new(),
        }
    }

    pub(super) fn site(&self, options: &Options, progress: &dyn Progress) -> Result<&Site> {
        let connect = || {
            let mut site =
                Site::connect(self.toolchain.clone(), &self.choice)?.usable(options, progress)?;
            site.toolchain.name = self.name.clone();
            Ok(site)
        };
        self.site
            .get_or_init(connect)
            .as_ref()
            .map_err(Clone::clone)
    }
}
