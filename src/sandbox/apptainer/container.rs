//! The folders and flags that a sandbox's commands share.

use super::images;
use super::program::{Apptainer, run_checked};
use crate::error::{Error, Result};
use crate::sandbox::layout::{CONTAINER_CACHE, CONTAINER_ROOT, read_only_in_container};
use crate::sandbox::{
    Changes, Command, Mount, Needs, SHARED_MEMORY_FOLDER, Sandbox, Visit, folder,
};
use crate::system::cleanup::{Guard, guarded};
use crate::system::process::{self, Sink};
use crate::system::scratch::Scratch;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub struct Container {
    engine: Apptainer,
    flags: Vec<String>,
    /// Those that a user's own command does not get.
    step_flags: Vec<String>,
    visit: Option<Visit>,
    image: PathBuf,
    has_cache: bool,
    has_overlay: bool,
    timeout: Option<Duration>,
    _overlay_removal: Option<Guard>,
    scratch: Scratch,
}

fn mount(engine: &Apptainer, from: &Path, to: &str, read_only: bool) -> [String; 2] {
    let from = from.to_string_lossy();
    let suits_bind = !from.contains([',', ':']) && !to.contains([',', ':']);
    // Singularity has `--mount` only from 3.9 on, and only that takes every path.
    if suits_bind || engine.version.starts_with("singularity 3") {
        let access = if read_only { ":ro" } else { "" };
        return ["--bind".into(), format!("{from}:{to}{access}")];
    }
    // The value is a line of CSV.
    let [from, to] = [&*from, to].map(|path| path.replace('"', "\"\""));
    let access = if read_only { ",ro" } else { "" };
    let value = format!("type=bind,\"src={from}\",\"dst={to}\"{access}");
    ["--mount".into(), value]
}

fn mount_all<'a>(engine: &Apptainer, mounts: impl IntoIterator<Item = &'a Mount>) -> Vec<String> {
    mounts
        .into_iter()
        .flat_map(|it| mount(engine, &it.on_host, &it.inside, it.is_read_only))
        .collect()
}

impl Container {
    pub fn start(engine: &Apptainer, needs: &Needs) -> Result<Self> {
        let scratch = match needs.changes {
            Changes::Everything => Scratch::inside(&images::store())?,
            _ => Scratch::new()?,
        };
        for name in ["root", "work", "overlay"] {
            fs_err::create_dir(scratch.join(name))?;
        }
        let mut flags = ["--containall", "--cleanenv", "--pwd", CONTAINER_ROOT]
            .map(String::from)
            .to_vec();
        // Without it, /tmp holds 64 MB.
        let work = scratch.join("work").to_string_lossy().into_owned();
        flags.extend(["--workdir".into(), work]);
        if let Some(cache) = needs.cache {
            flags.extend(mount(engine, cache, CONTAINER_CACHE, false));
        }
        for folder in needs.read_only {
            flags.extend(mount(engine, folder, &read_only_in_container(folder), true));
        }
        let mut step_flags = match needs.visit {
            Some(visit) => mount_all(engine, &visit.setup_mounts),
            None => Vec::new(),
        };
        if let Some(devices) = needs.devices {
            for node in &devices.nodes {
                if node.on_host != Path::new(&node.inside) {
                    let message = "Apptainer passes only the nodes of the real /dev to a container";
                    let hint = "unset DCUFORGE_HOST_ROOT, or add --no-card-test.";
                    return Err(Error::usage(message).hint(hint));
                }
                step_flags.extend(["--bind".into(), node.inside.clone()]);
            }
            if let Some(hyhal) = &devices.hyhal {
                flags.extend(mount(engine, hyhal, "/opt/hyhal", true));
            }
        }
        if needs.network {
            flags.extend(mount(engine, Path::new("/etc/hosts"), "/etc/hosts", true));
        }
        let is_root = rustix::process::geteuid().is_root();
        if is_root {
            // A root that is itself confined lacks it, and Apptainer would refuse to start.
            flags.push("--drop-caps=CAP_SYS_RESOURCE".into());
        }
        let uses_fakeroot = needs.changes != Changes::Nothing && !is_root;
        if uses_fakeroot {
            flags.push("--fakeroot".into());
        }

        let mut container = Self {
            engine: engine.clone(),
            image: engine.path_of(needs.image.unwrap_or_default()),
            flags,
            step_flags,
            visit: needs.visit.cloned(),
            has_cache: needs.cache.is_some(),
            has_overlay: false,
            timeout: needs.timeout,
            _overlay_removal: None,
            scratch,
        };
        container.adapt_to_installation(!needs.network)?;
        if uses_fakeroot {
            container._overlay_removal = Some(container.remove_as_root()?);
        }
        if needs.changes != Changes::Nothing {
            container.make_writable(needs.changes)?;
        }
        Ok(container)
    }

    /// An overlay costs nothing, but without root no folder can be renamed in it, which dpkg does.
    fn make_writable(&mut self, changes: Changes) -> Result<()> {
        let folder = self.scratch.join("overlay");
        if changes == Changes::Everything {
            let mut copy = process::command("cp");
            copy.arg("-aT").arg(self.image.canonicalize()?).arg(&folder);
            run_checked(&mut copy, "copy an image", &|_| {})?;
            // Without an overlay, what is mounted needs a place.
            fs_err::create_dir_all(folder.join(&CONTAINER_ROOT[1..]))?;
            for name in ["hosts", "resolv.conf"] {
                fs_err::OpenOptions::new()
                    .create(true)
                    .append(true)
                    .open(folder.join("etc").join(name))?;
            }
            self.flags.extend(["--writable".into(), "--no-home".into()]);
            self.image = folder;
        } else {
            self.has_overlay = true;
        }
        let hint = "installing needs Apptainer's --fakeroot and --overlay. Without them, bring a \
                    ready image.";
        self.check_start().map_err(|error| error.hint(hint))
    }

    fn check_start(&self) -> Result<()> {
        let mut command = self.engine.command();
        self.arguments(&mut command, &self.flags_of_step())
            .arg("true");
        run_checked(&mut command, "start a container", &|_| {})
    }

    /// Finds out what this installation allows: a network of its own, and mounting a SIF file.
    fn adapt_to_installation(&mut self, cuts_network: bool) -> Result<()> {
        if cuts_network {
            self.flags.extend(["--net".into(), "--network=none".into()]);
        }
        let mut started = self.check_start();
        let is_about_network = |error: &Error| error.message.contains("network");
        if cuts_network && started.as_ref().is_err_and(is_about_network) {
            self.flags.truncate(self.flags.len() - 2);
            started = self.check_start();
        }
        if started.is_err() && self.image.is_file() {
            self.image = self.engine.unpacked(&self.image)?;
            started = self.check_start();
        }
        started
    }

    /// What a step made under fakeroot may belong to users whose files the real user cannot remove.
    fn remove_as_root(&self) -> Result<Guard> {
        let mut command = self.program();
        command.args(["--silent", "exec", "--containall", "--fakeroot"]);
        let scratch = mount(&self.engine, self.scratch.path(), CONTAINER_ROOT, false);
        command.args(scratch).arg(&self.image);
        command.args(["find", CONTAINER_ROOT, "-mindepth", "1", "-delete"]);
        let remove = move || _ = command.output();
        let ((), guard) = guarded(|| Ok(((), remove)))?;
        Ok(guard)
    }

    fn mount_of(&self, name: &str, read_only: bool) -> [String; 2] {
        let on_host = self.scratch.join("root").join(name);
        mount(&self.engine, &on_host, &self.path(name), read_only)
    }

    fn overlay(&self, access: &str) -> Option<String> {
        let folder = self.scratch.join("overlay");
        self.has_overlay
            .then(|| format!("--overlay={}{access}", folder.display()))
    }

    fn flags_of_step(&self) -> Vec<String> {
        let mut flags = self.mount_of("", false).to_vec();
        flags.extend(self.overlay(""));
        flags.extend_from_slice(&self.step_flags);
        flags
    }

    fn flags_of_visit(&self, visit: &Visit, more: &[Mount]) -> Result<Vec<String>> {
        // --containall would give it a home, a /dev and a /dev/shm in memory.
        let mut flags = ["--no-home", "--bind", "/dev"].map(String::from).to_vec();
        flags.extend(self.mount_of("", !visit.may_build));
        flags.extend(self.overlay(":ro"));
        for name in visit.work_folders() {
            fs_err::create_dir_all(self.scratch.join("root").join(name))?;
            flags.extend(self.mount_of(name, false));
        }
        // It has come with /dev.
        let shared_memory = Mount::of(SHARED_MEMORY_FOLDER.as_ref());
        let mounts = visit.mounts.iter().chain(more);
        flags.extend(mount_all(
            &self.engine,
            mounts.filter(|it| **it != shared_memory),
        ));
        Ok(flags)
    }

    fn arguments<'a>(
        &self,
        command: &'a mut std::process::Command,
        flags: &[String],
    ) -> &'a mut std::process::Command {
        command
            .args(["--silent", "exec"])
            .args(&self.flags)
            .args(flags)
            .arg(&self.image)
    }

    fn program(&self) -> std::process::Command {
        self.engine
            .prepared(std::process::Command::new(&self.engine.program))
    }

    /// Variables go through a file: Apptainer's `--env` evaluates them, and anyone can list
    /// arguments.
    fn command_line(
        &self,
        mut program: std::process::Command,
        flags: &[String],
        command: &Command,
    ) -> Result<std::process::Command> {
        let variables: String = command
            .env
            .iter()
            .map(|(name, value)| format!("{name}={value}\0"))
            .collect();
        // Several commands may start at once.
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let file = format!(".variables-{}", STARTED.fetch_add(1, Ordering::Relaxed));
        fs_err::write(self.scratch.join("root").join(&file), variables)?;
        let mode = if command.exact_env { "exact" } else { "added" };
        let script = [
            "bash",
            "-c",
            include_str!("../../../runtime/with_variables.sh"),
            "dcuforge",
            mode,
            &file,
        ];
        self.arguments(&mut program, flags)
            .args(script)
            .args(&command.argv);
        Ok(program)
    }
}

impl Sandbox for Container {
    fn id(&self) -> &str {
        self.scratch.path().to_str().unwrap_or_default()
    }

    fn root(&self) -> &str {
        CONTAINER_ROOT
    }

    fn cache(&self) -> Option<&str> {
        self.has_cache.then_some(CONTAINER_CACHE)
    }

    fn put(&self, tar: &Path) -> Result<()> {
        folder::put(&self.scratch.join("root"), tar)
    }

    fn exec(&self, command: &Command, sink: Sink) -> Result<i32> {
        let flags = self.flags_of_step();
        let mut program = self.command_line(self.engine.command(), &flags, command)?;
        process::run(&mut program, self.timeout, sink)
    }

    fn visit(&self, command: &Command, more: &[Mount]) -> Result<i32> {
        let visit = self.visit.as_ref().expect("it was started for a visit");
        let flags = self.flags_of_visit(visit, more)?;
        let mut program = self.program();
        // Set for other work, it would let writes succeed that go with the container.
        program
            .env_remove("APPTAINER_WRITABLE_TMPFS")
            .env_remove("SINGULARITY_WRITABLE_TMPFS");
        process::interact(&mut self.command_line(program, &flags, command)?)
    }

    fn get(&self, name: &str, tar: &Path) -> Result<()> {
        folder::get(&self.scratch.join("root"), name, tar)
    }
}
