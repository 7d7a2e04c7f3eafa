//! A recipe's OS and Python packages: fetched once into the store, installed with no network.

use super::{Job, pins};
use crate::compile::package_folder;
use crate::error::Result;
use crate::model::{Files, PackageRequest, Resolution, UrlText};
use crate::progress::Progress;
use crate::redaction::redacted;
use crate::sandbox::{Changes, Command, Needs};
use crate::source::{Standing, Tree, local_links, remote_links, store, text_of};
use crate::system::scratch::Scratch;
use crate::toolchain::{Online, Workspace};
use std::path::{Path, PathBuf};

/// Larger files in pip's local `find-links` folders are not copied into the sandbox.
const MAX_LENT_BYTES: u64 = 200 << 20;
/// A fix's request begins with it.
pub(super) const FOR_A_FIX: &str = "--ignore-installed";

/// With the source at hand, its own build requirements are added.
pub(super) fn request_of_recipe(
    job: &Job,
    workspace: &Workspace,
    tree: Option<&Tree>,
) -> Result<PackageRequest> {
    let mut os = job.recipe.os_packages.clone();
    if job.builder.engine.images().is_none() && !os.is_empty() {
        let expected = std::mem::take(&mut os).join(" ");
        job.builder.observer.note(&format!(
            "this engine installs no OS packages; the recipe expects {expected}"
        ));
    }
    let mut python = job.recipe.python_packages.clone();
    let lacking = tree.map(|tree| {
        job.recipe
            .artifact
            .lacking_tools(&job.folder_in(tree), &os, workspace)
    });
    let lacking = lacking.transpose()?.unwrap_or_default();
    if !lacking.is_empty() {
        python.extend(
            ["--wanted".into()]
                .into_iter()
                .chain(lacking.into_iter().map(UrlText::from)),
        );
    }
    Ok(PackageRequest {
        installed: workspace.installed.bearing_on(&os),
        os,
        python,
    })
}

/// The plan puts a fix's package ahead of all others, so it is fetched even if the toolchain has it.
pub(super) fn request_of_fix(workspace: &Workspace, requirement: &str) -> PackageRequest {
    let python = vec![FOR_A_FIX.into(), requirement.into()];
    PackageRequest {
        installed: workspace.installed.bearing_on(&[]),
        os: Vec::new(),
        python,
    }
}

/// HIP is a language of CMake's from 3.21 on, and version 4 refuses many older projects.
pub(super) fn cmake_if_lacking(
    folder: &Path,
    os_packages: &[String],
    workspace: &Workspace,
) -> Result<Vec<String>> {
    if !folder.join("CMakeLists.txt").exists() || os_packages.iter().any(|name| name == "cmake") {
        return Ok(Vec::new());
    }
    let is_recent =
        regex::Regex::new(r"cmake version (3\.(2[1-9]|[3-9]\d)|[4-9]\.)").expect("valid");
    let lacks = !is_recent.is_match(&workspace.output_of(&["cmake", "--version"])?);
    Ok(Vec::from_iter(lacks.then(|| "cmake>=3.21,<4".into())))
}

/// Those that the project states and the toolchain lacks.
pub(super) fn build_requirements(folder: &Path, workspace: &Workspace) -> Result<Vec<String>> {
    let stating = ["pyproject.toml", "setup.cfg", "setup.py"]
        .into_iter()
        .filter_map(|name| {
            let text = text_of(&folder.join(name))
                .filter(|it| it.contains("setup_requires") || it.contains("build-system"))?;
            Some((format!("project/{name}"), text.into_bytes()))
        });
    let files: Files = stating.collect();
    if files.is_empty() {
        return Ok(Vec::new());
    }
    workspace.sandbox.put_files(&files)?;
    workspace.ask(
        &workspace.program("build_requirements.py").args(["project"]),
        "read the build requirements",
    )
}

#[derive(Default)]
pub struct Packages {
    /// The stored tar file of the folder `fetched`, if there is anything to install.
    pub file: Option<PathBuf>,
    pub resolution: Resolution,
}

pub(super) fn install_for_fix(
    job: &Job,
    workspace: &Workspace,
    requirement: &str,
) -> Result<Packages> {
    let packages = Downloader::new(job).current(&request_of_fix(workspace, requirement))?;
    packages
        .install(workspace, &package_folder(requirement), &job.log)
        .map(|()| packages)
}

/// What the store knows the resolution of a stored file by.
fn resolution_name(request: &PackageRequest, file: &Path) -> impl serde::Serialize + use<> {
    (
        "resolution",
        request.clone(),
        file.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
    )
}

fn stored(request: &PackageRequest) -> Option<Packages> {
    if request.os.is_empty() && request.python.is_empty() {
        return Some(Packages::default());
    }
    let file = store::by_name(request)?;
    let resolution =
        store::recall(&resolution_name(request, &file)).unwrap_or_else(Resolution::expired);
    Some(Packages {
        file: Some(file),
        resolution,
    })
}

/// Starts a sandbox with a network when the store lacks something. Each request has its own: pip runs packages' code.
pub(super) struct Downloader<'a> {
    job: &'a Job<'a>,
}

impl<'a> Downloader<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job }
    }

    /// For what has no part in an artifact, so that any version will do.
    pub fn fetch(&self, request: &PackageRequest) -> Result<Packages> {
        stored(request).map_or_else(|| self.download(request), Ok)
    }

    /// The versions that an empty cache would get, or in a rebuild the locked ones.
    pub fn current(&self, request: &PackageRequest) -> Result<Packages> {
        let Job {
            recipe,
            builder,
            log,
            ..
        } = self.job;
        let known = stored(request);
        if recipe.locked_by.is_some() {
            let is_locked = |it: &Packages| {
                it.files()
                    .is_ok_and(|all| all.iter().all(|it| recipe.locked_packages.contains(it)))
            };
            return known
                .filter(is_locked)
                .map_or_else(|| self.fetch(&pins::as_locked(request, recipe)), Ok);
        }
        let Some(known) = known else {
            return self.download(request);
        };
        match known.resolution.standing(builder.options.offline, log) {
            Standing::Holds => Ok(known),
            Standing::Changed => self.download(request),
            Standing::Expired => self.download(request).or_else(|_| {
                log.note(
                    "the packages could not be fetched again, so the earlier ones are used. --offline skips that try",
                );
                Ok(known)
            }),
        }
    }

    fn download(&self, request: &PackageRequest) -> Result<Packages> {
        let _stage = tracing::info_span!("fetch").entered();
        let (PackageRequest { os, python, .. }, progress) = (request, &self.job.log);
        let names = os
            .iter()
            .map(|name| redacted(name))
            .chain(python.iter().map(UrlText::to_string));
        let names = names
            .filter(|name| !name.starts_with('-'))
            .collect::<Vec<_>>()
            .join(" ");
        if self.job.builder.options.offline {
            return Err(store::not_fetched(&format!(
                "the packages {names} for this toolchain"
            )));
        }
        progress.stage(&format!("fetching {names}"));
        let needs = Needs {
            network: true,
            changes: Changes::for_packages(os),
            ..Needs::default()
        };
        let workspace = self.job.workspace(needs)?;
        let sandbox = &*workspace.sandbox;
        let mut online = Online::new(sandbox, progress)?;
        if !os.is_empty() {
            let command = workspace
                .program("os_packages.sh")
                .args(["fetch", &sandbox.path("fetched/os")])
                .args(os);
            online.run(command, "fetch the recipe's OS packages")?;
        }
        if !python.is_empty() {
            lend_local_links(&workspace, &mut online)?;
            let command = workspace
                .program("fetch_python_packages.py")
                .args([sandbox.path("fetched/python")]);
            online.run(
                command.args(python.iter().map(UrlText::exposed)),
                "fetch Python packages",
            )?;
        }
        let scratch = Scratch::new()?;
        sandbox.get("fetched", &scratch.join("fetched.tar"))?;
        let file = store::add(request, &scratch.join("fetched.tar"))?;
        let (name, mut packages) = (
            resolution_name(request, &file),
            Packages {
                file: Some(file),
                ..Packages::default()
            },
        );
        let files = packages.files()?;
        let has_open_os = !files.is_empty() && os.iter().any(|name| !name.contains('='));
        packages.resolution = Resolution::of(
            &files,
            pins::open_projects(request, &files),
            has_open_os,
            progress,
        );
        store::remember(&name, &packages.resolution).map(|()| packages)
    }
}

impl Packages {
    /// The packages' file names, sorted.
    pub fn files(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if let Some(stored) = &self.file {
            for entry in tar::Archive::new(fs_err::File::open(stored)?).entries_with_seek()? {
                let entry = entry?;
                let name = entry
                    .path()?
                    .file_name()
                    .map(|name| name.to_string_lossy().into_owned());
                names.extend(name.filter(|_| entry.header().entry_type().is_file()));
            }
        }
        names.sort();
        Ok(names)
    }

    pub fn install(
        &self,
        workspace: &Workspace,
        target: &str,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Some(stored) = &self.file else {
            return Ok(());
        };
        progress.stage("installing packages");
        workspace.sandbox.put(stored)?;
        let os = workspace
            .program("os_packages.sh")
            .args(["install", "fetched/os"]);
        workspace.must(&os, "install the recipe's OS packages", progress)?;
        let python = workspace
            .program("install_wheels.py")
            .args(["fetched/python", target]);
        workspace.must(&python, "install Python packages", progress)?;
        workspace.must(
            &Command::new(["rm", "-rf", "fetched"]),
            "remove the installed packages' files",
            progress,
        )
    }
}

fn lend_local_links(workspace: &Workspace, online: &mut Online) -> Result<()> {
    let is_lent = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= MAX_LENT_BYTES)
    };
    let files: Vec<_> = local_links().into_iter().filter(is_lent).collect();
    workspace.sandbox.put_with(&mut |tarball| {
        files.iter().try_for_each(|file| {
            tarball.add_path(
                &Path::new("network").join(file.file_name().unwrap_or_default()),
                &file.canonicalize()?,
            )
        })
    })?;
    online.env.insert(
        "PIP_FIND_LINKS".into(),
        [&remote_links()[..], &["network"]].concat().join(" "),
    );
    Ok(())
}
