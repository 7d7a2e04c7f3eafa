//! No container: a temporary folder, and the machine's own toolchain.

use super::{Command, Engine, EngineName, Images, Mount, Needs, Paths, Sandbox, folder};
use crate::error::{Error, Result};
use crate::system::process::{self, Sink};
use crate::system::{network, scratch::Scratch};
use std::path::Path;
use std::time::Duration;

/// As in a container, so that `--work-dir /` gives the same paths.
const FOLDER: &str = "dcuforge";

pub struct HostEngine;

struct HostSandbox {
    folder: Scratch,
    root: String,
    cache: Option<String>,
    /// A user's own command has the user's TMPDIR.
    keeps_tmpdir: bool,
    timeout: Option<Duration>,
}

fn taken(parent: &Path) -> Error {
    Error::environment(format!("{} exists already", parent.join(FOLDER).display()))
        .hint("if another build is using it, wait; otherwise name another --work-dir.")
}

fn folder_for(paths: Paths) -> Result<Scratch> {
    match paths {
        Paths::Any => Scratch::new(),
        Paths::Usual => Scratch::at(&std::env::temp_dir(), FOLDER)?.map_or_else(Scratch::new, Ok),
        Paths::Within(parent) => Scratch::at(parent, FOLDER)?.ok_or_else(|| taken(parent)),
        Paths::InTurn(named, progress) => {
            let parent = &named.map_or_else(std::env::temp_dir, Path::to_path_buf);
            let waiting = format!("waiting for {}", parent.join(FOLDER).display());
            match Scratch::once_free(parent, FOLDER, || progress.stage(&waiting))? {
                Some(folder) => Ok(folder),
                None if named.is_some() => Err(taken(parent)),
                None => Scratch::new(),
            }
        }
    }
}

impl Engine for HostEngine {
    fn name(&self) -> EngineName {
        EngineName::Host
    }

    fn description(&self) -> String {
        "this machine".into()
    }

    fn images(&self) -> Option<&dyn Images> {
        None
    }

    fn start(&self, needs: &Needs) -> Result<Box<dyn Sandbox>> {
        let mut mounts = needs.visit.iter().flat_map(|visit| &visit.mounts);
        let is_moved = |mount: &&Mount| {
            Path::new(&mount.inside).canonicalize().ok() != mount.on_host.canonicalize().ok()
        };
        if let Some(mount) = mounts.find(|mount| mount.is_read_only || is_moved(mount)) {
            return Err(Error::usage(format!(
                "--engine host cannot move or protect {}",
                mount.on_host.display()
            ))
            .hint("drop that --mount: the command sees every folder where it is."));
        }
        let folder = folder_for(needs.paths)?;
        let path = folder.path();
        let Some(root) = path.to_str().filter(|it| !it.contains(':')) else {
            let message = format!("{} cannot be part of a search path", path.display());
            let hint = "set TMPDIR or --work-dir to a folder whose name is UTF-8 and has no colon.";
            return Err(Error::environment(message).hint(hint));
        };
        let root = root.to_string();
        let cache = needs.cache.and_then(Path::to_str).map(String::from);
        Ok(Box::new(HostSandbox {
            folder,
            root,
            cache,
            keeps_tmpdir: needs.visit.is_some(),
            timeout: needs.timeout,
        }))
    }
}

impl HostSandbox {
    fn prepare(&self, child: &mut std::process::Command, command: &Command) -> Result<()> {
        if command.exact_env {
            child.env_clear();
        }
        for (name, _) in std::env::vars_os() {
            if network::is_setting(&name.to_string_lossy()) {
                child.env_remove(name);
            }
        }
        child
            .args(&command.argv[1..])
            .envs(&command.env)
            .current_dir(&self.root);
        if !self.keeps_tmpdir {
            // Compilers' temporary files go with the sandbox.
            let temporary = self.folder.join("tmp");
            fs_err::create_dir_all(&temporary)?;
            child.env("TMPDIR", temporary);
        }
        Ok(())
    }
}

impl Sandbox for HostSandbox {
    fn id(&self) -> &str {
        &self.root
    }

    fn root(&self) -> &str {
        &self.root
    }

    fn cache(&self) -> Option<&str> {
        self.cache.as_deref()
    }

    fn read_only(&self, folder: &Path) -> String {
        folder.to_string_lossy().into()
    }

    fn put(&self, tar: &Path) -> Result<()> {
        folder::put(self.folder.path(), tar)
    }

    fn exec(&self, command: &Command, sink: Sink) -> Result<i32> {
        let mut child = process::command(&command.argv[0]);
        self.prepare(&mut child, command)?;
        process::run(&mut child, self.timeout, sink)
    }

    fn visit(&self, command: &Command, _: &[Mount]) -> Result<i32> {
        let mut child = std::process::Command::new(&command.argv[0]);
        self.prepare(&mut child, command)?;
        process::interact(&mut child)
    }

    fn get(&self, name: &str, tar: &Path) -> Result<()> {
        folder::get(self.folder.path(), name, tar)
    }
}
