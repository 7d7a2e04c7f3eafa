//! Whose a file is, and what tells one state of it from another. Only the toolchain's files are
//! known by size and time. All others are known by content.

use crate::compilation::Compilation;
use crate::os_text::{self, os};
use crate::patterns::{Lazy, starts_with_any};
use crate::{digest, paths, work};
use protocol::{Env, Plan};
use std::collections::{HashMap, HashSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::sync::{Arc, Mutex};

/// What OS packages bring counts as the toolchain's too.
const OF_SYSTEM: [&str; 3] = ["/usr/include/", "/usr/lib/", "/usr/bin/"];
/// An engine may take these from the host unasked.
const TEMPORARY: [&str; 3] = ["/tmp", "/var/tmp", "/dev"];
/// With no image, the folders of torch and of the compilers can lie anywhere.
static OF_TORCH_OR_COMPILER: Lazy =
    Lazy::new(r"/(torch/include|include/c\+\+|lib(64)?/(gcc|clang)|sysroot/usr/include)/");

pub const SECOND: i64 = 1_000_000_000;

/// When its inode last changed, in nanoseconds. A copy may keep a file's other times, but not this.
pub fn changed_at(metadata: &Metadata) -> i64 {
    metadata.ctime() * SECOND + metadata.ctime_nsec()
}

#[derive(Clone, Copy)]
struct Status {
    device: u64,
    size: u64,
    modified: (i64, i64),
    changed: i64,
}

#[derive(Default)]
struct Memo<Value>(Mutex<HashMap<String, Value>>);

impl<Value: Clone> Memo<Value> {
    fn get(&self, path: &str, look: impl FnOnce() -> Value) -> Value {
        let known = || self.0.lock().expect("a panic aborts");
        if let Some(value) = known().get(path) {
            return value.clone();
        }
        let value = look();
        known().insert(path.into(), value.clone());
        value
    }
}

/// Where the toolchain's files are. Each folder ends in a slash.
enum Toolchain {
    Image { device: u64, mounts: Vec<String> },
    Host { folders: Vec<String> },
}

fn as_prefix(folder: impl AsRef<str>) -> String {
    paths::join(&paths::real(folder.as_ref()), "")
}

impl Toolchain {
    fn of(plan: &Plan) -> Self {
        if paths::exists(&work::path("has-image")) {
            let device = std::fs::metadata("/").map_or(0, |root| root.dev());
            let mounts = plan.mounted.iter().map(String::as_str).chain(TEMPORARY);
            let mounts = mounts.map(as_prefix).collect();
            return Self::Image { device, mounts };
        }
        let python_headers = format!("{}/include", plan.python_prefix);
        let mut folders = vec![&python_headers, "/usr/local/include", "/opt/hyhal"];
        folders.extend(OF_SYSTEM);
        if !["", "/", "/usr"].contains(&plan.root.as_str()) {
            folders.push(&plan.root);
        }
        let folders = folders.into_iter().map(as_prefix).collect();
        Self::Host { folders }
    }
}

/// The file system at one moment: each path is looked at once. Take a new one when time has passed.
pub struct Snapshot {
    toolchain: Toolchain,
    /// When the sandbox got the launcher, which is the first thing that it gets.
    began: i64,
    real_folders: Memo<String>,
    statuses: Memo<Option<Status>>,
    digests: Memo<Option<String>>,
    listings: Memo<Arc<HashSet<String>>>,
}

/// The path below the sandbox's root.
fn in_sandbox(path: &str) -> Option<&str> {
    path.strip_prefix(work::root())?.strip_prefix('/')
}

impl Snapshot {
    pub fn take(plan: &Plan) -> Self {
        let launcher = std::fs::symlink_metadata(work::path(protocol::LAUNCHER));
        Self {
            toolchain: Toolchain::of(plan),
            began: launcher.map_or(0, |launcher| changed_at(&launcher)),
            real_folders: Memo::default(),
            statuses: Memo::default(),
            digests: Memo::default(),
            listings: Memo::default(),
        }
    }

    /// For after a compile. The statuses of files that exist stay: only the toolchain's are used,
    /// and torch has thousands.
    pub fn again(self) -> Self {
        let mut statuses = self.statuses.0.into_inner().expect("a panic aborts");
        statuses.retain(|_, status| status.is_some());
        Self {
            real_folders: Memo::default(),
            statuses: Memo(Mutex::new(statuses)),
            digests: Memo::default(),
            listings: Memo::default(),
            ..self
        }
    }

    /// With the links on the way to it resolved. torch's thousands of headers share few folders.
    pub fn real_path(&self, path: &str) -> String {
        let (folder, name) = paths::split(path);
        let real_folder = self.real_folders.get(folder, || as_prefix(folder));
        real_folder + name
    }

    pub fn listing(&self, folder: &str) -> Arc<HashSet<String>> {
        self.listings.get(folder, || {
            let entries = std::fs::read_dir(os(folder))
                .into_iter()
                .flatten()
                .flatten();
            let names = entries.map(|entry| os_text::of(entry.file_name()));
            Arc::new(names.collect())
        })
    }

    fn status(&self, real: &str) -> Option<Status> {
        self.statuses.get(real, || {
            let metadata = std::fs::metadata(os(real)).ok()?;
            Some(Status {
                device: metadata.dev(),
                size: metadata.size(),
                modified: (metadata.mtime(), metadata.mtime_nsec()),
                changed: changed_at(&metadata),
            })
        })
    }

    /// Whether it came after the sandbox.
    fn is_new(&self, real: &str) -> bool {
        in_sandbox(real).is_some() || self.status(real).is_some_and(|it| it.changed >= self.began)
    }

    /// dcuforge's own headers count too. Any other file may change at any moment.
    fn is_toolchains(&self, real: &str) -> bool {
        if let Some(name) = in_sandbox(real) {
            return starts_with_any(name, &["shims/", "runtime/"]);
        }
        match &self.toolchain {
            Toolchain::Host { folders } => {
                starts_with_any(real, folders) || OF_TORCH_OR_COMPILER.matches(real)
            }
            Toolchain::Image { mounts, .. } if starts_with_any(real, mounts) => false,
            Toolchain::Image { .. } => starts_with_any(real, &OF_SYSTEM) || !self.is_new(real),
        }
    }

    pub fn is_in_tree(&self, path: &str) -> bool {
        let real = self.real_path(path);
        in_sandbox(&real).is_some_and(|name| name.starts_with("tree/"))
    }

    /// Whether the file is anything but the toolchain's.
    pub fn is_own(&self, path: &str) -> bool {
        !self.is_toolchains(&self.real_path(path))
    }

    pub fn is_own_folder(&self, folder: &str) -> bool {
        self.is_own(&paths::join(folder, ""))
    }

    /// As `is_own`, but for the packages and the recipes that were installed for the steps.
    pub fn is_users(&self, path: &str) -> bool {
        self.is_in_tree(path) || self.is_own(path) && in_sandbox(&self.real_path(path)).is_none()
    }

    /// It differs whenever the file does. None if that cannot be read.
    pub fn stamp(&self, real: &str) -> Option<String> {
        if self.is_new(real) || !self.is_toolchains(real) {
            let digest = || std::fs::read(os(real)).ok().map(digest::sha256);
            return self.digests.get(real, digest);
        }
        let status = self.status(real)?;
        let (size, (seconds, nanoseconds)) = (status.size, status.modified);
        let changed = match self.toolchain {
            // Some engines copy an image for each container, and so give it new inodes.
            Toolchain::Image { device, .. } if device == status.device => 0,
            _ => status.changed,
        };
        Some(format!("{size} {seconds}.{nanoseconds} {changed}"))
    }

    /// A digest of what decides a compiler's output besides its arguments and the files it reads.
    pub fn tool_state(&self, call: &Compilation, mut variables: Env) -> String {
        // Shims count only where a header is found in them.
        let cpath = variables.remove("CPATH").unwrap_or_default();
        let shims = work::shims();
        let folders = paths::listed(&cpath).filter(|folder| !folder.starts_with(&shims));
        let stamped = |program: String| (self.stamp(&paths::real(&program)), program);
        let programs: Vec<_> = call.programs().into_iter().map(stamped).collect();
        digest::key(&(programs, variables, Vec::from_iter(folders), work::root()))
    }
}
