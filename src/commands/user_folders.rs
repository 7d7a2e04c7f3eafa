//! The host's folders that a user's command, program or shell has. In a container it can write
//! nowhere else.

use crate::error::{Cause, Error, Result};
use crate::model::Env;
use crate::pipeline::prepare::Environment;
use crate::progress::Progress;
use crate::sandbox::{Engine, Mount, SHARED_MEMORY_FOLDER, TEMPORARY_FOLDERS, Visit};
use crate::system::cache::Part;
use crate::system::home::Home;
use crate::system::{folders, variable};
use std::path::{Path, PathBuf};

/// Mounted, these would hide the toolchain's own.
const SYSTEM_FOLDERS: [&str; 9] = [
    "/",
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/opt",
    "/proc",
    "/usr",
    "/usr/local",
];
/// From here on, an exit code means that the command did not start, or that a signal ended it.
const EXIT_NOT_RUNNABLE: i32 = 126;

/// What the user's flags add.
#[derive(Clone, Copy, Default)]
pub struct Access<'a> {
    pub mounts: &'a [Mount],
    pub shared_memory: Option<u64>,
}

/// Where it starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    InUsersFolder,
    /// In a copy of a source, which it builds.
    InCopy,
}

pub(super) struct UserFolders {
    pub current: PathBuf,
    /// None without a container, where the home is the user's own.
    pub home: Option<PathBuf>,
    /// The user's TMPDIR.
    temporary: Option<String>,
}

fn is_system_folder(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|it| Path::new(it) == path)
}

pub(super) fn must_be_utf8(path: &Path) -> Result<()> {
    let error = || Error::usage(format!("{} has no UTF-8 name", path.display())).hint("rename it.");
    path.to_str().map(drop).ok_or_else(error)
}

/// The mount that decides what is at a path inside.
fn deepest<'a>(mounts: &'a [Mount], inside: &Path) -> Option<&'a Mount> {
    mounts
        .iter()
        .filter(|it| inside.starts_with(&it.inside))
        .max_by_key(|it| it.inside.len())
}

/// Makes a folder read-only wherever a mount of a folder above it would let it be written.
fn protect(mounts: &mut Vec<Mount>, folder: &Path) {
    for mount in mounts.clone().iter().filter(|it| !it.is_read_only) {
        let Ok(below) = folder.strip_prefix(&mount.on_host) else {
            continue;
        };
        let inside = Path::new(&mount.inside).join(below);
        if folder != mount.on_host && deepest(mounts, &inside) == Some(mount) {
            let inside = inside.to_string_lossy().into();
            mounts.push(Mount {
                on_host: folder.into(),
                inside,
                is_read_only: true,
            });
        }
    }
}

/// In the order of mounting. Of two at one place, the later wins.
fn arranged(all: Vec<Mount>) -> Vec<Mount> {
    let mut mounts: Vec<Mount> = Vec::new();
    for mount in all {
        mounts.retain(|earlier| Path::new(&earlier.inside) != Path::new(&mount.inside));
        mounts.push(mount);
    }
    // They may lie in /tmp or in the current folder, and hold what other folders' commands use.
    for shared in [
        folders::cache(),
        Part::Environments.folder(),
        Part::Homes.folder(),
    ] {
        if let Ok(folder) = shared.canonicalize() {
            protect(&mut mounts, &folder);
        }
    }
    mounts.sort_by_key(|mount| mount.inside.len());
    mounts
}

impl UserFolders {
    pub fn new(
        engine: &dyn Engine,
        environment: &Environment,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let current = std::env::current_dir()?;
        must_be_utf8(&current)?;
        let mut home = None;
        if engine.images().is_some() {
            must_be_utf8(home.insert(Home::open(&current, progress)?))?;
        }
        let temporary = environment
            .variables
            .get("TMPDIR")
            .cloned()
            .or_else(|| variable("TMPDIR"));
        Ok(Self {
            current,
            home,
            temporary,
        })
    }

    /// Each under its real path, and under the user's name for it if a link lies between.
    fn temporary_mounts(&self, access: Access) -> Vec<Mount> {
        let shared_memory = access
            .shared_memory
            .is_none()
            .then_some(SHARED_MEMORY_FOLDER);
        let names = TEMPORARY_FOLDERS
            .into_iter()
            .chain(shared_memory)
            .chain(self.temporary.as_deref());
        let mut mounts = Vec::new();
        for named in names.map(|name| self.current.join(name)) {
            let Ok(real) = named.canonicalize() else {
                continue;
            };
            if is_system_folder(&real) || !real.is_dir() || deepest(access.mounts, &named).is_some()
            {
                continue;
            }
            mounts.push(Mount::of(&real));
            if deepest(&mounts, &named).is_none() && !named.starts_with(&self.current) {
                mounts.push(Mount {
                    inside: named.to_string_lossy().into(),
                    ..Mount::of(&real)
                });
            }
        }
        mounts
    }

    /// `own` are those that dcuforge needs for itself.
    pub fn visit(
        &self,
        environment: &Environment,
        start: Start,
        own: &[Mount],
        access: Access,
    ) -> Visit {
        let visit = visit_without_folders(environment, start, access);
        let Some(home) = &self.home else {
            return Visit {
                mounts: access.mounts.into(),
                ..visit
            };
        };
        let mut named = own.to_vec();
        if start == Start::InUsersFolder {
            named.push(Mount::of(&self.current));
        }
        named.extend_from_slice(access.mounts);
        let mut mounts = self.temporary_mounts(access);
        mounts.push(Mount::of(home));
        mounts.extend_from_slice(&named);
        // The steps need no home, but an engine that cannot see it says so at once.
        let mut setup_mounts = vec![Mount {
            is_read_only: true,
            ..Mount::of(home)
        }];
        setup_mounts.extend(named);
        Visit {
            mounts: arranged(mounts),
            setup_mounts: arranged(setup_mounts),
            ..visit
        }
    }

    pub fn set_home(&self, env: &mut Env) {
        if let Some(home) = &self.home {
            env.insert("HOME".into(), home.to_string_lossy().into());
        }
    }

    /// The toolchain's own TMPDIR would be read-only in a container.
    pub fn set_tmpdir(&self, env: &mut Env) {
        if self.home.is_some() && (self.temporary.is_some() || env.contains_key("TMPDIR")) {
            env.insert(
                "TMPDIR".into(),
                self.temporary.as_deref().unwrap_or("/tmp").into(),
            );
        }
    }

    /// The output is not dcuforge's to read, so any failure may be of that kind.
    pub fn explain_failure(&self, code: i32, progress: &dyn Progress) {
        if let Some(home) = &self.home
            && (1..EXIT_NOT_RUNNABLE).contains(&code)
        {
            progress.note(&format!(
                "if a folder was missing or read-only, add it with --mount. A run has this folder, \
                 the temporary folders, and its home, {}",
                home.display()
            ));
        }
    }
}

fn visit_without_folders(environment: &Environment, start: Start, access: Access) -> Visit {
    Visit {
        mounts: Vec::new(),
        setup_mounts: Vec::new(),
        shared_memory: access.shared_memory,
        has_scripts: !environment.user_scripts.is_empty() || !environment.recipe.scripts.is_empty(),
        may_build: start == Start::InCopy,
    }
}

/// Opens a sandbox with the user's folders, or without them if it cannot have them.
pub(super) fn with_user_folders<T>(
    engine: &dyn Engine,
    environment: &Environment,
    start: Start,
    access: Access,
    progress: &dyn Progress,
    open: impl Fn(&Visit) -> Result<T>,
) -> Result<(T, Option<UserFolders>)> {
    must_hide_nothing(engine, None, access)?;
    let mounts_current = start == Start::InUsersFolder && engine.images().is_some();
    let reason = if !engine.is_local() {
        "the engine is on another machine"
    } else if mounts_current && is_system_folder(&std::env::current_dir()?) {
        "this folder would hide the toolchain's own"
    } else {
        let folders = UserFolders::new(engine, environment, progress)?;
        match open(&folders.visit(environment, start, &[], access)) {
            Err(error) if error.cause == Some(Cause::Unmountable) && access.mounts.is_empty() => {
                "the engine cannot see your folders"
            }
            opened => return Ok((opened?, Some(folders))),
        }
    };
    if !access.mounts.is_empty() {
        return Err(
            Error::usage(format!("{reason}, so the program cannot have --mount"))
                .hint("run it in a folder of your own, on the engine's machine."),
        );
    }
    let consequence = match start {
        Start::InUsersFolder => "the program can neither read your files nor write any",
        Start::InCopy => "the shell has no home, and can write only in the copy",
    };
    progress.note(&format!("{reason}, so {consequence}"));
    Ok((
        open(&visit_without_folders(environment, start, access))?,
        None,
    ))
}

pub(super) fn must_hide_nothing(
    engine: &dyn Engine,
    current: Option<&Path>,
    access: Access,
) -> Result<()> {
    if engine.images().is_none() {
        return Ok(());
    }
    let mounted = access.mounts.iter().map(|mount| Path::new(&mount.inside));
    match mounted
        .chain(current)
        .find(|folder| is_system_folder(folder))
    {
        Some(folder) => Err(Error::usage(format!(
            "{} would hide the toolchain's own",
            folder.display()
        ))
        .hint("run the command in your project's folder, and mount only folders of your own.")),
        None => Ok(()),
    }
}
