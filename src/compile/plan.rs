//! Turns a set of fixes into what the launcher reads.

use super::{Compiler, ROOT_VARIABLES, Settings, prepend};
use crate::data;
use crate::error::Result;
use crate::model::{Env, Files, Fix, FlagChange, Jobs, Shim, Target};
use crate::sandbox::Sandbox;
use crate::system::digest;
use protocol::{CudaLayer, Plan};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

/// Among the shims, and named by its content as they are.
pub fn add_layer(files: &mut Files, sandbox: &dyn Sandbox, settings: &Settings) -> CudaLayer {
    let layer = data::cuda_layer();
    let folder = format!("shims/cuda-layer-{}", &digest::key(&layer)[..8]);
    files.extend(data::under(&folder, layer));
    let (lanes, has_noundef) = (settings.asked_lanes, settings.facts.has_noundef);
    CudaLayer {
        folder: sandbox.path(&folder),
        lanes,
        has_noundef,
    }
}

/// Where in the sandbox the package of a fix is installed.
pub fn package_folder(requirement: &str) -> String {
    format!("packages-{}", digest::key(&requirement))
}

/// Named by content, so that no compiler cache can mistake one overlay for another.
fn overlay_folder(name: &str, shim: &Shim) -> String {
    format!("shims/{name}-{}", &digest::key(shim)[..8])
}

impl Compiler<'_> {
    /// The shims among the fixes, and those that they require.
    pub fn shims_of(&self, fixes: &BTreeSet<Fix>) -> BTreeMap<&String, &Shim> {
        let mut pending: Vec<_> = fixes
            .iter()
            .filter_map(|fix| {
                if let Fix::Shim(name) = fix {
                    Some(name)
                } else {
                    None
                }
            })
            .collect();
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

    fn expand(&self, flag: &str, root: &str) -> Vec<String> {
        let targets = self
            .settings
            .targets
            .iter()
            .map(|target| target.id.clone())
            .collect();
        let lists = [
            ("${targets}", &targets),
            ("${libstdc++}", &self.settings.facts.standard_headers),
        ];
        let flag = flag.replace("${rocm}", root);
        match lists.iter().find(|(name, _)| flag.contains(name)) {
            Some((name, values)) => values
                .iter()
                .map(|value| flag.replace(name, value))
                .collect(),
            None => vec![flag],
        }
    }

    /// Uploads the plan, and returns the environment of the steps.
    pub fn put_plan(&self, fixes: &BTreeSet<Fix>) -> Result<Env> {
        let (plan, env) = self.plan(fixes, &self.settings.lanes)?;
        self.has_edited
            .fetch_or(fixes.iter().any(Fix::changes_files), Ordering::Relaxed);
        let text = serde_json::to_vec(&plan).map_err(std::io::Error::from)?;
        let mut files =
            std::mem::take(&mut *self.unsent.lock().unwrap_or_else(PoisonError::into_inner));
        files.insert("plan.json".into(), text);
        self.workspace.sandbox.put_files(&files)?;
        Ok(env)
    }

    /// Returns the overlay's folder. Each is uploaded once, since a compile may be reading it.
    fn put_overlay(&self, name: &str, shim: &Shim, root: &str) -> Result<String> {
        let folder = overlay_folder(name, shim);
        let mut uploaded = self.overlays.lock().unwrap_or_else(PoisonError::into_inner);
        if !uploaded.contains(&folder) {
            let inside = |name: &String| format!("{folder}/{name}");
            let files = shim
                .headers
                .iter()
                .map(|(name, text)| (inside(name), text.clone().into_bytes()))
                .collect();
            self.workspace.sandbox.put_with(&mut |tarball| {
                tarball.add_files(&files)?;
                shim.links.iter().try_for_each(|(name, target)| {
                    tarball.add_link(
                        inside(name).as_ref(),
                        target.replace("${rocm}", root).as_ref(),
                    )
                })
            })?;
            uploaded.insert(folder.clone());
        }
        Ok(self.workspace.sandbox.path(&folder))
    }

    pub(super) fn put_overlays_named_in(&self, text: &str) -> Result<()> {
        let root = self.workspace.hip_root(self.settings.targets)?;
        let mut named = self
            .settings
            .shims
            .iter()
            .filter(|(name, shim)| text.contains(&overlay_folder(name, shim)));
        named.try_for_each(|(name, shim)| self.put_overlay(name, shim, root).map(drop))
    }

    /// With the environment of the steps. `lanes` is asked only when a shim needs it, since it may be an error.
    pub fn plan(
        &self,
        fixes: &BTreeSet<Fix>,
        lanes: &dyn Fn() -> Result<u32>,
    ) -> Result<(Plan, Env)> {
        let (sandbox, survey) = (&self.workspace.sandbox, &self.workspace.survey);
        let root = self.workspace.hip_root(self.settings.targets)?;
        let shims = self.shims_of(fixes);
        let hides_facade =
            fixes.contains(&Fix::HideFacade) || shims.values().any(|shim| shim.hides_facade);
        let described = |target: &Target| {
            let lanes = if crate::gpu::has_64_lanes(target)? {
                64
            } else {
                32
            };
            Ok(protocol::Target {
                id: target.id.clone(),
                name: target.processor().into(),
                lanes,
            })
        };
        let mut plan = Plan {
            targets: self
                .settings
                .targets
                .iter()
                .map(described)
                .collect::<Result<_>>()?,
            histories: self.settings.histories.clone(),
            tree: sandbox.path("tree"),
            python: survey.python.clone(),
            python_prefix: survey.python_prefix.clone(),
            root: root.into(),
            shadow: sandbox.path("shadow"),
            archive: self.settings.is_archive,
            root_variables: ROOT_VARIABLES
                .map(|name| (name.into(), survey.env.get(name).cloned()))
                .into(),
            takes_cuid: self.settings.facts.takes_cuid,
            hidden_includes: if hides_facade {
                survey.facade.clone()
            } else {
                Vec::new()
            },
            jobs: self.jobs,
            mounted: self.mounted.clone(),
            cache: sandbox.cache().map(String::from),
            shared_cache: self
                .settings
                .shared_cache
                .as_ref()
                .map(|folder| sandbox.read_only(folder)),
            fills_shared_cache: self.settings.image.is_none(),
            cache_bytes: self.settings.cache_bytes,
            toolchain: self.settings.toolchain_key(self.workspace),
            host_clang: self.host_clang.clone(),
            torch_first: self.host_clang.is_some() && !self.settings.is_archive,
            cuda_layer: Some(self.cuda_layer.clone()),
            ..Plan::default()
        };
        for (name, shim) in shims {
            let folder = self.put_overlay(name, shim, root)?;
            match shim.first {
                true => plan.leading_flags.push(format!("-I{folder}")),
                false => plan.overlays.push(folder),
            }
            plan.leading_flags.extend(
                shim.force_include
                    .iter()
                    .map(|header| format!("-include{header}")),
            );
            if shim.takes_lanes {
                plan.leading_flags
                    .push(format!("-DDCUFORGE_LANES={}", lanes()?));
            }
        }
        let mut env = self.env.clone();
        for fix in fixes {
            match fix {
                Fix::Shim(_) | Fix::HideFacade => {}
                Fix::Flags(change) => {
                    let add = change
                        .add
                        .iter()
                        .flat_map(|flag| self.expand(flag, root))
                        .collect();
                    plan.flags.push(FlagChange {
                        add,
                        ..change.clone()
                    });
                }
                Fix::Env { name, value } => drop(
                    plan.env
                        .insert(name.clone(), self.expand(value, root).join(";")),
                ),
                Fix::Edit(edit) => plan.edits.push(edit.clone()),
                Fix::Translated(name) => plan.translated.push(name.clone()),
                Fix::Untranslated(folder) => plan.untranslated.push(folder.clone()),
                Fix::PythonPackage(requirement) => prepend(
                    &mut env,
                    "PYTHONPATH",
                    &[sandbox.path(&package_folder(requirement))],
                ),
                Fix::Jobs(share) => {
                    plan.jobs = if *share == Jobs::Half {
                        self.jobs.div_ceil(2)
                    } else {
                        1
                    };
                    env.insert("MAX_JOBS".into(), plan.jobs.to_string());
                }
            }
        }
        env.extend(plan.env.clone());
        Ok((plan, env))
    }
}
