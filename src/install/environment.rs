//! The user's Python environment: what it holds, and whether a wheel suits it.

use super::wheel::Wheel;
use crate::artifact::{Platform, misfits};
use crate::error::{Error, Result};
use crate::model::{Check, Env, Target};
use crate::pipeline::Imports;
use crate::recipe::{Kinds, is_vendors};
use crate::request::{Request, detected_targets};
use crate::sandbox::{EngineName, Needs};
use crate::system::variable;
use crate::toolchain::{self, Choice, Python, Workspace};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What runtime/install/describe_environment.py prints.
#[derive(Deserialize)]
struct Description {
    installed: BTreeMap<String, String>,
    is_managed: bool,
    has_pip: bool,
    /// A setting of pip's that sends packages to another folder.
    redirection: Option<String>,
}

pub struct Environment {
    pub workspace: Workspace,
    /// Versions by normalized name.
    pub installed: BTreeMap<String, String>,
    env: Env,
}

fn active_python() -> Option<PathBuf> {
    ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().find_map(variable).map(|prefix| Path::new(&prefix).join("bin/python"))
}

impl Environment {
    /// Leaves the request to build in that environment, unless it names a container.
    pub fn open(request: &mut Request) -> Result<Self> {
        let (choice, options) = (&mut request.choice, &mut request.options);
        if !choice.is_for_host {
            options.env_scripts.splice(0..0, toolchain::loading_scripts(&[], None, active_python().as_deref()));
        }
        let on_host = Choice { engine: Some(EngineName::Host), toolchain: None, image: None, ..choice.clone() };
        let mut scripts = options.env_scripts.clone();
        if choice.engine.map_or(choice.names_image(), |engine| engine != EngineName::Host) {
            (scripts, options.env_scripts) = scripts.into_iter().partition(toolchain::loads_toolchain);
            (choice.is_for_host, choice.is_loaded_by_scripts) = (false, false);
        } else {
            choice.engine = Some(EngineName::Host);
        }
        let (engine, toolchain) = toolchain::choose(&on_host)?;
        let sandbox = engine.start(&Needs { timeout: options.timeout, ..Needs::default() })?;
        let workspace = Workspace::open(sandbox, &toolchain, &scripts, Python::WithTorch).map_err(|error| {
            error.hint("activate the environment that has the vendor's torch, or name its Python with --python.")
        })?;
        let python = &workspace.survey.python;
        let Description { installed, is_managed, has_pip, redirection } =
            workspace.ask(&workspace.program("install/describe_environment.py"), "look at the environment")?;
        if !has_pip {
            return Err(Error::usage(format!("{python} has no pip")).hint(format!("run `{python} -m ensurepip`.")));
        }
        if let Some(key) = redirection {
            return Err(Error::usage(format!(
                "pip's setting `{key}` would put the packages outside {python}'s environment"
            ))
            .hint(format!(
                "unset PIP_{}, or take it out of the file that `pip config debug` names.",
                key.to_uppercase()
            )));
        }
        if is_managed {
            return Err(Error::usage(format!("{python} is the system's, and pip may not install there"))
                .hint(format!("make your own with `{python} -m venv --system-site-packages DIR`, and activate it.")));
        }
        let mut env = workspace.survey.env.clone();
        env.extend(options.env.exposed().clone());
        Ok(Self { workspace, installed, env })
    }

    pub fn python(&self) -> &str {
        &self.workspace.survey.python
    }

    pub fn variables(&self) -> &Env {
        &self.env
    }

    /// Names with their constraints: of torch and its kin, and of all that the vendor or dcuforge has built.
    pub fn pins(&self, kinds: &Kinds) -> impl Iterator<Item = (&str, String)> {
        let is_for_card = |version: &str| {
            is_vendors(version)
                || version.split_once('+').is_some_and(|it| it.1.contains("rocm") || it.1.contains("gfx"))
        };
        let kept = self.installed.iter().filter(move |(name, it)| kinds.toolchain.holds(name) || is_for_card(it));
        kept.map(|(name, version)| (name.as_str(), pin(name, version)))
    }

    /// With no target named, the cards are this host's, if it has any.
    pub fn must_suit(&self, wheel: &Wheel, targets: &[Target]) -> Result<()> {
        let inspection = &wheel.inspection;
        if inspection.libraries.is_empty() {
            return Ok(());
        }
        let describe = self.workspace.program("describe_platform.py").args(inspection.needed()).in_env(&self.env);
        let platform: Platform = self.workspace.ask(&describe, "import the environment's torch")?;
        let cards = if targets.is_empty() { detected_targets().unwrap_or_default() } else { targets.to_vec() };
        let mut reasons: Vec<_> =
            misfits(inspection, &cards, &platform).iter().map(|it| format!("\n  {}: {}", it.name, it.detail)).collect();
        if inspection.is_compile_only() && !self.is_open_toolchain() {
            reasons.push("\n  toolchain: it is compile-only, and cannot launch a kernel".into());
        }
        if reasons.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!("{} does not suit {}{}", wheel.file_name(), self.python(), reasons.concat()))
            .hint("give `dcuforge install` the source, and no other toolchain. It then builds for this environment."))
    }

    fn is_open_toolchain(&self) -> bool {
        let root = self.workspace.survey.hip_root.as_deref();
        root.is_some_and(|root| Path::new(root).join(".info/dcuforge-compile-only").exists())
    }

    pub fn import(&self, wheel: &Wheel) -> Result<Check> {
        let mut env = self.env.clone();
        // Those files could not be taken back.
        env.insert("PYTHONDONTWRITEBYTECODE".into(), "1".into());
        let arguments = Imports::arguments(&wheel.inspection, &wheel.imports);
        let command = self.workspace.program("load_libraries.py").args(arguments).in_env(&env);
        let outcome = self.workspace.run(&command, |_| Ok(()))?;
        if outcome.code != 0 {
            return Err(Error::failed(format!("torch does not import with these requirements\n{}", outcome.tail))
                .hint("`dcuforge diagnose -` explains such lines."));
        }
        Ok(Imports::found_in(&self.workspace)?.check())
    }
}

/// Some of the vendor's versions break PEP 440, and can be compared only as text.
pub fn pin(name: &str, version: &str) -> String {
    format!("{name}{}{version}", if version.parse::<pep440_rs::Version>().is_ok() { "==" } else { "===" })
}
