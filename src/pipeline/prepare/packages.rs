//! A recipe's OS and Python packages: fetched once into the store, installed with no network.

use super::pins::{self, FOR_A_FIX};
use super::sandboxes::Sandboxes;
use super::source::project_folder;
use crate::compile::package_folder;
use crate::error::Result;
use crate::model::{ArtifactKind, Files, PackageRequest, Recipe, Resolution, UrlText};
use crate::pipeline::options::{Locked, Options};
use crate::progress::Progress;
use crate::redaction::redacted;
use crate::sandbox::{Changes, Command, Needs};
use crate::source::{Standing, Tree, local_links, remote_links, store, text_of};
use crate::system::scratch::Scratch;
use crate::toolchain::{Online, Workspace};
use std::path::{Path, PathBuf};

/// Larger files in pip's local `find-links` folders are not copied into the sandbox.
const MAX_LINK_BYTES: u64 = 200 << 20;

/// The plan puts a fix's package ahead of all others, so it is fetched even if the toolchain has
/// it.
pub fn request_of_fix(workspace: &Workspace, requirement: &str) -> PackageRequest {
    PackageRequest {
        installed: workspace.installed.bearing_on(&[]),
        os: Vec::new(),
        python: vec![FOR_A_FIX.into(), requirement.into()],
    }
}

/// HIP is a language of CMake's from 3.21 on, and version 4 refuses many older projects.
fn cmake_if_lacking(
    folder: &Path,
    os_packages: &[String],
    workspace: &Workspace,
) -> Result<Vec<String>> {
    if !folder.join("CMakeLists.txt").exists() || os_packages.iter().any(|name| name == "cmake") {
        return Ok(Vec::new());
    }
    let recent = regex::Regex::new(r"cmake version (3\.(2[1-9]|[3-9]\d)|[4-9]\.)").expect("valid");
    if recent.is_match(&workspace.output_of(&["cmake", "--version"])?) {
        return Ok(Vec::new());
    }
    Ok(vec!["cmake>=3.21,<4".into()])
}

/// Those that the project states and the toolchain lacks.
fn build_requirements(folder: &Path, workspace: &Workspace) -> Result<Vec<String>> {
    let mut files = Files::new();
    for name in ["pyproject.toml", "setup.cfg", "setup.py"] {
        if let Some(text) = text_of(&folder.join(name))
            && (text.contains("setup_requires") || text.contains("build-system"))
        {
            files.insert(format!("project/{name}"), text.into_bytes());
        }
    }
    if files.is_empty() {
        return Ok(Vec::new());
    }
    workspace.sandbox.put_files(&files)?;
    let program = workspace.program("build_requirements.py").args(["project"]);
    workspace.ask(&program, "read the build requirements")
}

#[derive(Default)]
pub struct Packages {
    /// The stored tar file of the folder `fetched`, if there is anything to install.
    pub file: Option<PathBuf>,
    pub resolution: Resolution,
}

impl Packages {
    /// The packages' file names, sorted.
    pub fn files(&self) -> Result<Vec<String>> {
        let Some(stored) = &self.file else {
            return Ok(Vec::new());
        };
        let mut names = Vec::new();
        for entry in tar::Archive::new(fs_err::File::open(stored)?).entries_with_seek()? {
            let entry = entry?;
            if let Some(name) = entry.path()?.file_name()
                && entry.header().entry_type().is_file()
            {
                names.push(name.to_string_lossy().into_owned());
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
        let remove = Command::new(["rm", "-rf", "fetched"]);
        workspace.must(&remove, "remove the installed packages' files", progress)
    }

    fn are_among(&self, locked: &Locked) -> bool {
        self.files()
            .is_ok_and(|files| files.iter().all(|file| locked.package_files.contains(file)))
    }
}

/// What the store knows the resolution of a stored file by.
fn resolution_name(request: &PackageRequest, file: &Path) -> impl serde::Serialize + use<> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    ("resolution", request.clone(), name.into_owned())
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

/// Starts a sandbox with a network when the store lacks something. Each request has its own, since
/// pip runs packages' code.
pub struct Downloader<'a> {
    sandboxes: &'a Sandboxes<'a>,
    is_offline: bool,
    /// Set in a rebuild.
    locked: Option<&'a Locked>,
    progress: &'a dyn Progress,
}

impl<'a> Downloader<'a> {
    pub fn new(sandboxes: &'a Sandboxes, options: &'a Options, progress: &'a dyn Progress) -> Self {
        Self {
            sandboxes,
            is_offline: options.offline,
            locked: options.locked.as_ref(),
            progress,
        }
    }

    /// With the source at hand, what it builds with and the toolchain lacks is added.
    pub fn request_of(
        &self,
        recipe: &Recipe,
        workspace: &Workspace,
        tree: Option<&Tree>,
    ) -> Result<PackageRequest> {
        let mut os = recipe.os_packages.clone();
        if self.sandboxes.engine.images().is_none() && !os.is_empty() {
            let expected = std::mem::take(&mut os).join(" ");
            self.progress.note(&format!(
                "this engine installs no OS packages; the recipe expects {expected}"
            ));
        }
        let mut python = recipe.python_packages.clone();
        if let Some(tree) = tree {
            let project = project_folder(recipe, tree);
            let lacking = match recipe.artifact {
                ArtifactKind::Wheel => build_requirements(&project, workspace)?,
                ArtifactKind::Archive => cmake_if_lacking(&project, &os, workspace)?,
            };
            if !lacking.is_empty() {
                python.push("--wanted".into());
                python.extend(lacking.into_iter().map(UrlText::from));
            }
        }
        Ok(PackageRequest {
            installed: workspace.installed.bearing_on(&os),
            os,
            python,
        })
    }

    /// For what has no part in an artifact, so that any version will do.
    pub fn fetch(&self, request: &PackageRequest) -> Result<Packages> {
        match stored(request) {
            Some(packages) => Ok(packages),
            None => self.download(request),
        }
    }

    /// The versions that an empty cache would get, or in a rebuild the locked ones.
    pub fn current(&self, request: &PackageRequest) -> Result<Packages> {
        let known = match (stored(request), self.locked) {
            (Some(known), Some(locked)) if known.are_among(locked) => return Ok(known),
            (_, Some(locked)) => return self.fetch(&pins::as_locked(request, locked)),
            (None, None) => return self.download(request),
            (Some(known), None) => known,
        };
        match known.resolution.standing(self.is_offline, self.progress) {
            Standing::Holds => Ok(known),
            Standing::Changed => self.download(request),
            Standing::Expired => self.download(request).or_else(|_| {
                self.progress.note(
                    "the packages could not be fetched again, so the earlier ones are used. \
                     --offline skips that try",
                );
                Ok(known)
            }),
        }
    }

    pub fn install_for_fix(&self, workspace: &Workspace, requirement: &str) -> Result<Packages> {
        let packages = self.current(&request_of_fix(workspace, requirement))?;
        packages.install(workspace, &package_folder(requirement), self.progress)?;
        Ok(packages)
    }

    fn download(&self, request: &PackageRequest) -> Result<Packages> {
        let _stage = tracing::info_span!("fetch").entered();
        let PackageRequest { os, python, .. } = request;
        let names = shown_names(request);
        if self.is_offline {
            return Err(store::not_fetched(&format!(
                "the packages {names} for this toolchain"
            )));
        }
        self.progress.stage(&format!("fetching {names}"));
        let workspace = self.sandboxes.open(Needs {
            network: true,
            changes: Changes::for_packages(os),
            ..Needs::default()
        })?;
        let sandbox = &*workspace.sandbox;
        let mut online = Online::new(sandbox, self.progress)?;
        if !os.is_empty() {
            let command = workspace
                .program("os_packages.sh")
                .args(["fetch", &sandbox.path("fetched/os")])
                .args(os);
            online.run(command, "fetch the recipe's OS packages")?;
        }
        if !python.is_empty() {
            copy_local_links(&workspace, &mut online)?;
            let command = workspace
                .program("fetch_python_packages.py")
                .args([sandbox.path("fetched/python")])
                .args(python.iter().map(UrlText::exposed));
            online.run(command, "fetch Python packages")?;
        }
        let scratch = Scratch::new()?;
        sandbox.get("fetched", &scratch.join("fetched.tar"))?;
        let file = store::add(request, &scratch.join("fetched.tar"))?;
        let name = resolution_name(request, &file);
        let mut packages = Packages {
            file: Some(file),
            ..Packages::default()
        };
        let files = packages.files()?;
        let unpinned = pins::unpinned_projects(request, &files);
        let has_unpinned_os = !files.is_empty() && os.iter().any(|name| !name.contains('='));
        packages.resolution = Resolution::of(&files, unpinned, has_unpinned_os, self.progress);
        store::remember(&name, &packages.resolution)?;
        Ok(packages)
    }
}

fn shown_names(request: &PackageRequest) -> String {
    let mut names: Vec<_> = request.os.iter().map(|name| redacted(name)).collect();
    names.extend(request.python.iter().map(UrlText::to_string));
    names.retain(|name| !name.starts_with('-'));
    names.join(" ")
}

fn copy_local_links(workspace: &Workspace, online: &mut Online) -> Result<()> {
    let fits = |path: &PathBuf| {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.len() <= MAX_LINK_BYTES)
    };
    let files: Vec<_> = local_links().into_iter().filter(fits).collect();
    workspace.sandbox.put_with(&mut |tarball| {
        for file in &files {
            let inside = Path::new("network").join(file.file_name().unwrap_or_default());
            tarball.add_path(&inside, &file.canonicalize()?)?;
        }
        Ok(())
    })?;
    let links = [&remote_links()[..], &["network"]].concat();
    online.env.insert("PIP_FIND_LINKS".into(), links.join(" "));
    Ok(())
}
