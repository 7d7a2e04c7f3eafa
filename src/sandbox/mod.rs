//! Where a build runs. Callers ask a sandbox what it can do, never which engine it is.

mod apptainer;
mod docker;
mod folder;
mod host;
mod registry;

use crate::error::Result;
use crate::gpu::Devices;
use crate::model::{Env, Files};
use crate::progress::Progress;
use crate::system::process::Sink;
use crate::system::scratch::Scratch;
use crate::system::tarball::Tarball;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The sandbox's root under every engine that has containers, since paths end up in libraries.
const CONTAINER_ROOT: &str = "/dcuforge";
const CONTAINER_CACHE: &str = "/dcuforge-cache";
const CONTAINER_READ_ONLY: &str = "/dcuforge-read-only";
pub const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];
pub const SHARED_MEMORY_FOLDER: &str = "/dev/shm";
/// The folders of the root that the launcher, the hook and the emulator write to from within a
/// user's command.
const WORK_FOLDERS: [&str; 8] = [
    "emulator-reports",
    "openmp",
    "originals",
    "own-cache",
    "ported",
    "precompiled",
    "runtime/hook/__pycache__",
    "tree",
];
const NO_CONTAINER_HINT: &str =
    "Inside a DTK or ROCm container, or with one installed, use --engine host.";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum EngineName {
    /// Docker, here or where DOCKER_HOST says
    Docker,
    /// Podman, with or without root
    Podman,
    /// Apptainer or Singularity
    #[value(alias = "singularity")]
    Apptainer,
    /// No container: the DTK or ROCm of this machine
    Host,
}

impl EngineName {
    /// In the order in which they are tried.
    pub const WITH_IMAGES: [Self; 3] = [Self::Docker, Self::Podman, Self::Apptainer];

    pub fn connect(self) -> Result<Box<dyn Engine>> {
        Ok(match self {
            Self::Docker => Box::new(docker::DockerEngine::docker()?),
            Self::Podman => Box::new(docker::DockerEngine::podman()?),
            Self::Apptainer => Box::new(apptainer::Apptainer::find()?),
            Self::Host => Box::new(host::HostEngine),
        })
    }
}

impl std::fmt::Display for EngineName {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Where a container has a folder of `Needs::read_only`. It is the same on every machine.
fn read_only_in_container(folder: &Path) -> String {
    format!("{CONTAINER_READ_ONLY}/{}", crate::system::name_of(folder))
}

/// The first engine with images that works, and can use `image`.
pub fn first_working(image: Option<&str>) -> Result<Box<dyn Engine>> {
    if image.is_some_and(apptainer::is_own_kind_of_image) {
        return EngineName::Apptainer.connect();
    }
    let mut error = match EngineName::Docker.connect() {
        // Whoever names an engine does not want 30 GB pulled into another.
        Err(error) if crate::system::variable("DOCKER_HOST").is_none() => error,
        connected => return connected,
    };
    for name in &EngineName::WITH_IMAGES[1..] {
        match name.connect() {
            Err(other) => error.message += &format!("\n  and {}", other.message),
            connected => return connected,
        }
    }
    Err(error)
}

pub trait Engine: Send + Sync {
    /// For another process to connect by.
    fn name(&self) -> EngineName;
    /// Its name and version, for people.
    fn description(&self) -> String;
    /// None if sandboxes use the machine's own software; then they cannot install OS packages.
    fn images(&self) -> Option<&dyn Images>;
    fn start(&self, needs: &Needs) -> Result<Box<dyn Sandbox>>;

    /// Whether sandboxes run on this machine, and so can have its card.
    fn is_local(&self) -> bool {
        true
    }

    /// Removes what the engine keeps in place of a cache folder that it could not mount.
    fn remove_cache(&self, _folder: &Path) {}
}

pub struct Image {
    pub name: String,
    pub id: String,
    /// None where it takes long to find out.
    bytes: Option<u64>,
}

/// What a tar file of an image holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImageFormat {
    /// What `docker save` writes.
    Layers,
    /// A root file system.
    Root,
}

pub trait Images {
    fn list(&self) -> Result<Vec<Image>>;
    fn size_of(&self, image: &Image) -> u64 {
        image.bytes.unwrap_or(0)
    }

    /// The id changes whenever the contents do.
    fn id_of(&self, name: &str) -> Result<Option<String>>;
    fn pull(&self, name: &str, progress: &dyn Progress) -> Result<()>;
    fn import(&self, tar: &Path, format: ImageFormat, name: &str) -> Result<()>;
    /// The name that an image has after `export` and `import`.
    fn portable_name(&self, name: &str) -> String {
        name.into()
    }

    fn export(&self, name: &str, tar: &mut dyn Write) -> Result<ImageFormat>;
    fn snapshot(&self, sandbox: &dyn Sandbox, name: &str) -> Result<()>;
    fn tag(&self, image: &str, name: &str) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;
    /// Where on this machine the images lie.
    fn folder(&self) -> Option<PathBuf>;
}

/// Where the sandbox's root is, for an engine that cannot fix its paths. They end up in libraries.
#[derive(Clone, Copy, Default)]
pub enum Paths<'a> {
    #[default]
    Any,
    /// The same each time, unless another build has that folder.
    Usual,
    Within(&'a Path),
    /// As one of those two, once no other build of this user's has the folder.
    InTurn(Option<&'a Path>, &'a dyn Progress),
}

/// What the steps do to the image's own folders, which not every engine makes writable for free.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Changes {
    #[default]
    Nothing,
    /// They add a few OS packages.
    Packages,
    /// They make a new image of it.
    Everything,
}

impl Changes {
    pub fn for_packages(names: &[String]) -> Self {
        if names.is_empty() {
            Self::Nothing
        } else {
            Self::Packages
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Mount {
    pub on_host: PathBuf,
    pub inside: String,
    pub is_read_only: bool,
}

impl Mount {
    /// At its own path, and writable.
    pub fn of(folder: &Path) -> Self {
        Self {
            on_host: folder.into(),
            inside: folder.to_string_lossy().into(),
            is_read_only: false,
        }
    }
}

/// What a user's own command gets. `Sandbox::visit` runs it.
#[derive(Clone)]
pub struct Visit {
    /// A folder comes before those that lie in it.
    pub mounts: Vec<Mount>,
    /// What the steps before the command have in their place. Those may run as root.
    pub setup_mounts: Vec<Mount>,
    /// The size of a /dev/shm of its own, where the engine can make one.
    pub shared_memory: Option<u64>,
    /// Whether scripts other than the toolchain's are sourced first. They may change the image.
    pub has_scripts: bool,
    /// Whether the command may change all of the root, as a build's steps do.
    pub may_build: bool,
}

impl Visit {
    /// Those of the root that are writable, where the rest of it is not.
    fn work_folders(&self) -> &'static [&'static str] {
        if self.may_build { &[] } else { &WORK_FOLDERS }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Needs<'a> {
    pub image: Option<&'a str>,
    /// Without it, an engine that can cuts the network.
    pub network: bool,
    pub changes: Changes,
    pub devices: Option<&'a Devices>,
    pub visit: Option<&'a Visit>,
    pub paths: Paths<'a>,
    /// A folder of the host that outlives the sandbox.
    pub cache: Option<&'a Path>,
    /// Folders of the host, with different last names, that the sandbox can read but not change.
    /// A remote engine shows what its sandboxes wrote when the folder was their `cache`.
    /// The host's engine cannot protect them.
    pub read_only: &'a [PathBuf],
    /// A limit in bytes, which not every engine can enforce.
    pub memory: Option<u64>,
    /// The longest that one command may run.
    pub timeout: Option<Duration>,
}

/// Dropping a sandbox stops it and removes all that is in it.
pub trait Sandbox: Send + Sync {
    fn id(&self) -> &str;
    /// The folder that `put` and `get` are relative to, and commands start in.
    fn root(&self) -> &str;
    /// Where the cache folder is inside.
    fn cache(&self) -> Option<&str>;
    /// Where a folder of `Needs::read_only` is inside.
    fn read_only(&self, folder: &Path) -> String {
        read_only_in_container(folder)
    }

    fn put(&self, tar: &Path) -> Result<()>;
    fn exec(&self, command: &Command, sink: Sink) -> Result<i32>;
    /// Runs the command of the sandbox's `Visit` as the user, with dcuforge's own input, output
    /// and terminal. In a container it can save only in the mounts, among which are `more`.
    fn visit(&self, command: &Command, more: &[Mount]) -> Result<i32>;
    /// Writes a folder to a tar file, under its last name.
    fn get(&self, folder: &str, tar: &Path) -> Result<()>;

    fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.root())
    }

    fn put_files(&self, files: &Files) -> Result<()> {
        self.put_with(&mut |tarball| tarball.add_files(files))
    }

    fn put_with(&self, fill: &mut dyn FnMut(&mut Tarball) -> Result<()>) -> Result<()> {
        let scratch = Scratch::new()?;
        let path = scratch.join("upload.tar");
        let mut tarball = Tarball::create(&path)?;
        fill(&mut tarball)?;
        tarball.finish()?;
        self.put(&path)
    }
}

#[derive(Clone, Default)]
pub struct Command {
    pub argv: Vec<String>,
    pub env: Env,
    /// Whether `env` is the whole environment, not an addition to the sandbox's own.
    pub exact_env: bool,
}

impl Command {
    pub fn new<S: Into<String>>(argv: impl IntoIterator<Item = S>) -> Self {
        Self {
            argv: argv.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// It ends at the first line that fails.
    pub fn script(text: &str) -> Self {
        Self::new(["bash", "-e", "-o", "pipefail", "-c", text])
    }

    pub fn args<S: Into<String>>(mut self, args: impl IntoIterator<Item = S>) -> Self {
        self.argv.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn in_env(self, env: &Env) -> Self {
        Self {
            env: env.clone(),
            exact_env: true,
            ..self
        }
    }
}
