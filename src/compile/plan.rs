//! Turns a set of fixes into what the launcher reads.

use super::environment::{self, ROOT_VARIABLES, TOOLKIT_VARIABLES, prepend};
use super::settings::Settings;
use crate::data;
use crate::error::{Error, Result};
use crate::gpu::has_64_lanes;
use crate::model::{Env, Fix, FlagChange, HostCompiler, Jobs, Shim, Target};
use crate::system::digest;
use crate::toolchain::Workspace;
use protocol::{CudaLayer, Plan};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

/// Where in the sandbox the package of a fix is installed.
pub fn package_folder(requirement: &str) -> String {
    format!("packages-{}", digest::key(&requirement))
}

/// Named by content, so that no compiler cache can mistake one overlay for another.
fn overlay_folder(name: &str, shim: &Shim) -> String {
    format!("shims/{name}-{}", &digest::key(shim)[..8])
}

fn described(target: &Target) -> Result<protocol::Target> {
    Ok(protocol::Target {
        id: target.id.clone(),
        name: target.processor().into(),
        lanes: if has_64_lanes(target)? { 64 } else { 32 },
    })
}

fn host_clang(settings: &Settings) -> Result<Option<String>> {
    if settings.host_compiler != HostCompiler::Clang {
        return Ok(None);
    }
    let lacking =
        "this toolchain's clang cannot compile host files: hipcc does not say where it is";
    let clang = settings.facts.clang.clone();
    clang
        .map(Some)
        .ok_or_else(|| Error::usage(lacking).hint("drop --host-compiler."))
}

/// The plan with no fix, and without the CUDA layer.
fn plain_plan(workspace: &Workspace, settings: &Settings) -> Result<Plan> {
    let (sandbox, survey) = (&workspace.sandbox, &workspace.survey);
    let host_clang = host_clang(settings)?;
    let redirected = ROOT_VARIABLES.into_iter().chain(TOOLKIT_VARIABLES);
    let root_variables = redirected.map(|name| (name.into(), survey.env.get(name).cloned()));
    let shared_cache = settings.shared_cache.as_ref();
    Ok(Plan {
        targets: settings
            .targets
            .iter()
            .map(described)
            .collect::<Result<_>>()?,
        histories: settings.histories.clone(),
        tree: sandbox.path("tree"),
        python: survey.python.clone(),
        python_prefix: survey.python_prefix.clone(),
        root: workspace.hip_root(settings.targets)?.into(),
        shadow: sandbox.path("shadow"),
        archive: settings.is_archive,
        root_variables: root_variables.collect(),
        takes_cuid: settings.facts.takes_cuid,
        jobs: settings.job_count(workspace),
        cache: sandbox.cache().map(String::from),
        shared_cache: shared_cache.map(|folder| sandbox.read_only(folder)),
        fills_shared_cache: settings.image.is_none(),
        cache_bytes: settings.cache_bytes,
        toolchain: settings.toolchain_key(workspace),
        torch_first: host_clang.is_some() && !settings.is_archive,
        route: settings.route,
        host_clang,
        ..Plan::default()
    })
}

pub struct Planner<'a> {
    workspace: &'a Workspace,
    pub settings: Settings<'a>,
    /// What the fixes are added to.
    pub base: Plan,
    /// The environment of the steps, with no fix.
    env: Env,
    /// The folders of the overlays that have been uploaded.
    uploaded: Mutex<BTreeSet<String>>,
}

impl<'a> Planner<'a> {
    /// It uploads the CUDA layer, of which the toolkit is made.
    pub fn new(workspace: &'a Workspace, settings: Settings<'a>) -> Result<Self> {
        let mut base = plain_plan(workspace, &settings)?;
        // It lies among the shims, and is named by its content as they are. With the launcher's
        // stages in that name, no cache has an object that other stages made.
        let layer = data::cuda_layer();
        let key = digest::key(&(&layer, data::LAUNCHER_KEY));
        let folder = format!("shims/cuda-layer-{}", &key[..8]);
        workspace.sandbox.put_files(&data::under(&folder, layer))?;
        let folder = workspace.sandbox.path(&folder);
        let env = environment::set_up(workspace, &settings, &folder)?;
        base.cuda_layer = Some(CudaLayer {
            folder,
            facade: workspace.survey.facade.clone(),
            lanes: settings.asked_lanes,
            has_noundef: settings.facts.has_noundef,
            lacking_stage: settings.facts.lacking_stage.clone(),
        });
        Ok(Self {
            workspace,
            settings,
            base,
            env,
            uploaded: Mutex::default(),
        })
    }

    /// The shims among the fixes, and those that they require.
    pub fn shims_of(&self, fixes: &BTreeSet<Fix>) -> BTreeMap<&String, &Shim> {
        let mut pending = Vec::new();
        for fix in fixes {
            if let Fix::Shim(name) = fix {
                pending.push(name);
            }
        }
        let mut shims = BTreeMap::new();
        while let Some(name) = pending.pop() {
            if let Some((name, shim)) = self.settings.shims.get_key_value(name)
                && shims.insert(name, shim).is_none()
            {
                pending.extend(&shim.requires);
            }
        }
        shims
    }

    /// A text that names a list gives one for each of its values.
    fn expand(&self, text: &str) -> Vec<String> {
        let text = text.replace("${rocm}", &self.base.root);
        let targets = self.base.targets.iter().map(|it| it.id.clone()).collect();
        let standard_headers = &self.settings.facts.standard_headers;
        for (name, values) in [("${targets}", &targets), ("${libstdc++}", standard_headers)] {
            if text.contains(name) {
                return values.iter().map(|it| text.replace(name, it)).collect();
            }
        }
        vec![text]
    }

    /// Returns the overlay's folder. Each is uploaded once, since a compile may be reading it.
    fn put_overlay(&self, name: &str, shim: &Shim) -> Result<String> {
        let (sandbox, folder) = (&self.workspace.sandbox, overlay_folder(name, shim));
        let mut uploaded = self.uploaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !uploaded.contains(&folder) {
            let headers = shim.headers.clone().into_iter();
            let headers = headers.map(|(name, text)| (name, text.into_bytes()));
            let files = data::under(&folder, headers.collect());
            sandbox.put_with(&mut |tarball| {
                tarball.add_files(&files)?;
                for (name, target) in &shim.links {
                    let target = target.replace("${rocm}", &self.base.root);
                    tarball.add_link(format!("{folder}/{name}").as_ref(), target.as_ref())?;
                }
                Ok(())
            })?;
            uploaded.insert(folder.clone());
        }
        Ok(sandbox.path(&folder))
    }

    pub fn put_overlays_named_in(&self, text: &str) -> Result<()> {
        for (name, shim) in self.settings.shims {
            if text.contains(&overlay_folder(name, shim)) {
                self.put_overlay(name, shim)?;
            }
        }
        Ok(())
    }

    fn add_shim(&self, plan: &mut Plan, name: &str, shim: &Shim) -> Result<()> {
        let folder = self.put_overlay(name, shim)?;
        match shim.first {
            true => plan.leading_flags.push(format!("-I{folder}")),
            false => plan.overlays.push(folder),
        }
        if let Some(header) = &shim.force_include {
            plan.leading_flags.push(format!("-include{header}"));
        }
        if shim.hides_facade {
            plan.hidden_includes = self.workspace.survey.facade.clone();
        }
        Ok(())
    }

    fn add_fix(&self, plan: &mut Plan, env: &mut Env, fix: &Fix) {
        match fix {
            Fix::Shim(_) => {}
            Fix::HideFacade => plan.hidden_includes = self.workspace.survey.facade.clone(),
            Fix::Flags(change) => {
                let add = change.add.iter().flat_map(|it| self.expand(it)).collect();
                plan.flags.push(FlagChange {
                    add,
                    ..change.clone()
                });
            }
            Fix::Env { name, value } => {
                plan.env.insert(name.clone(), self.expand(value).join(";"));
            }
            Fix::Edit(edit) => plan.edits.push(edit.clone()),
            Fix::Translated(name) => plan.translated.push(name.clone()),
            Fix::Untranslated(folder) => plan.untranslated.push(folder.clone()),
            Fix::PythonPackage(requirement) => {
                let folder = self.workspace.sandbox.path(&package_folder(requirement));
                prepend(env, "PYTHONPATH", &[folder]);
            }
            Fix::Jobs(share) => {
                plan.jobs = match share {
                    Jobs::Half => self.base.jobs.div_ceil(2),
                    Jobs::One => 1,
                };
                env.insert("MAX_JOBS".into(), plan.jobs.to_string());
            }
        }
    }

    /// With the environment of the steps. `lanes` may fail, so it is asked only if a shim needs it.
    pub fn plan(
        &self,
        fixes: &BTreeSet<Fix>,
        lanes: &dyn Fn() -> Result<u32>,
    ) -> Result<(Plan, Env)> {
        let (mut plan, mut env) = (self.base.clone(), self.env.clone());
        for (name, shim) in self.shims_of(fixes) {
            self.add_shim(&mut plan, name, shim)?;
            if shim.takes_lanes {
                plan.leading_flags
                    .push(format!("-DDCUFORGE_LANES={}", lanes()?));
            }
        }
        for fix in fixes {
            self.add_fix(&mut plan, &mut env, fix);
        }
        env.extend(plan.env.clone());
        Ok((plan, env))
    }
}
