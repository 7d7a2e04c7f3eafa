//! The folders and flags that a sandbox's commands share.

use super::{Apptainer, images, must};
use crate::error::{Error, Result};
use crate::sandbox::{
    CONTAINER_CACHE, CONTAINER_ROOT, Changes, Command, Mount, Needs, SHARED_MEMORY_FOLDER, Sandbox,
    Visit, folder, read_only_in_container,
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
    // Singularity has `--mount` only from 3.9 on, and only that takes every path.
    if !format!("{}{to}", from.display()).contains([',', ':'])
        || engine.version.starts_with("singularity 3")
    {
        return [
            "--bind".into(),
            format!(
                "{}:{to}{}",
                from.display(),
                if read_only { ":ro" } else { "" }
            ),
        ];
    }
    // The value is a line of CSV.
    let [source, to] = [&*from.to_string_lossy(), to].map(|path| path.replace('"', "\"\""));
    [
        "--mount".into(),
        format!(
            "type=bind,\"src={source}\",\"dst={to}\"{}",
            if read_only { ",ro" } else { "" }
        ),
    ]
}

fn mount_all<'a>(engine: &Apptainer, mounts: impl IntoIterator<Item = &'a Mount>) -> Vec<String> {
    mounts
        .into_iter()
        .flat_map(|it| mount(engine, &it.on_host, &it.inside, it.is_read_only))
        .collect()
}

impl Container {
    pub fn start(engine: &Apptainer, needs: &Needs) -> Result<Self> {
        let scratch = if needs.changes == Changes::Everything {
            Scratch::inside(&images::store())
        } else {
            Scratch::new()
        }?;
        ["root", "work", "overlay"]
            .iter()
            .try_for_each(|name| fs_err::create_dir(scratch.join(name)))?;
        let text = |name| scratch.join(name).to_string_lossy().into_owned();
        let mut flags = ["--containall", "--cleanenv", "--pwd", CONTAINER_ROOT]
            .map(String::from)
            .to_vec();
        // Without it, /tmp holds 64 MB.
        flags.extend(["--workdir".into(), text("work")]);
        flags.extend(
            needs
                .cache
                .into_iter()
                .flat_map(|cache| mount(engine, cache, CONTAINER_CACHE, false)),
        );
        for folder in needs.read_only {
            flags.extend(mount(engine, folder, &read_only_in_container(folder), true));
        }
        let mut step_flags = mount_all(
            engine,
            needs.visit.iter().flat_map(|visit| &visit.setup_mounts),
        );
        if let Some(devices) = needs.devices {
            if devices
                .nodes
                .iter()
                .any(|node| node.on_host != Path::new(&node.inside))
            {
                return Err(Error::usage(
                    "Apptainer passes only the nodes of the real /dev to a container",
                )
                .hint("unset DCUFORGE_HOST_ROOT, or add --no-card-test."));
            }
            step_flags.extend(
                devices
                    .nodes
                    .iter()
                    .flat_map(|node| ["--bind".into(), node.inside.clone()]),
            );
            flags.extend(
                devices
                    .hyhal
                    .iter()
                    .flat_map(|hyhal| mount(engine, hyhal, "/opt/hyhal", true)),
            );
        }
        if needs.network {
            flags.extend(mount(engine, Path::new("/etc/hosts"), "/etc/hosts", true));
        }
        let is_root = rustix::process::geteuid().is_root();
        // A root that is itself confined lacks it, and Apptainer would refuse to start.
        flags.extend(is_root.then(|| "--drop-caps=CAP_SYS_RESOURCE".into()));
        let as_root = needs.changes != Changes::Nothing && !is_root;
        flags.extend(as_root.then(|| "--fakeroot".into()));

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
        container.settle(!needs.network)?;
        if needs.changes != Changes::Nothing {
            container._overlay_removal = as_root.then(|| container.remove_as_root()).transpose()?;
            container.make_writable(needs.changes)?;
        }
        Ok(container)
    }

    /// An overlay costs nothing, but without root no folder can be renamed in it, which dpkg does.
    fn make_writable(&mut self, changes: Changes) -> Result<()> {
        let folder = self.scratch.join("overlay");
        if changes == Changes::Everything {
            must(
                process::command("cp")
                    .arg("-aT")
                    .arg(self.image.canonicalize()?)
                    .arg(&folder),
                "copy an image",
                &|_| {},
            )?;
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
        self.try_out().map_err(|error| {
            error.hint("installing needs Apptainer's --fakeroot and --overlay. Without them, bring a ready image.")
        })
    }

    fn try_out(&self) -> Result<()> {
        let mut command = self.engine.command();
        must(
            self.arguments(&mut command, &self.flags_of_step())
                .arg("true"),
            "start a container",
            &|_| {},
        )
    }

    /// Finds out what this installation allows: a network of its own, and mounting a SIF file.
    fn settle(&mut self, cuts_network: bool) -> Result<()> {
        if cuts_network {
            self.flags.extend(["--net".into(), "--network=none".into()]);
        }
        let mut started = self.try_out();
        if started
            .as_ref()
            .is_err_and(|error| error.message.contains("network"))
            && cuts_network
        {
            self.flags.truncate(self.flags.len() - 2);
            started = self.try_out();
        }
        if started.is_err() && self.image.is_file() {
            self.image = self.engine.unpacked(&self.image)?;
            started = self.try_out();
        }
        started
    }

    /// What a step made as a pretended root may belong to users whose files the real user cannot remove.
    fn remove_as_root(&self) -> Result<Guard> {
        let mut command = self.program();
        command.args(["--silent", "exec", "--containall", "--fakeroot"]);
        command
            .args(mount(
                &self.engine,
                self.scratch.path(),
                CONTAINER_ROOT,
                false,
            ))
            .arg(&self.image);
        command.args(["find", CONTAINER_ROOT, "-mindepth", "1", "-delete"]);
        Ok(guarded(|| Ok(((), move || _ = command.output())))?.1)
    }

    fn mount_of(&self, name: &str, read_only: bool) -> [String; 2] {
        mount(
            &self.engine,
            &self.scratch.join("root").join(name),
            &self.path(name),
            read_only,
        )
    }

    fn overlay(&self, access: &str) -> Option<String> {
        self.has_overlay.then(|| {
            format!(
                "--overlay={}{access}",
                self.scratch.join("overlay").display()
            )
        })
    }

    fn flags_of_step(&self) -> Vec<String> {
        self.mount_of("", false)
            .into_iter()
            .chain(self.overlay(""))
            .chain(self.step_flags.clone())
            .collect()
    }

    fn flags_of_visit(&self, visit: &Visit, more: &[Mount]) -> Result<Vec<String>> {
        // --containall would give it a home, a /dev and a /dev/shm in memory.
        let mut flags = ["--no-home", "--bind", "/dev"].map(String::from).to_vec();
        flags.extend(
            self.mount_of("", !visit.may_build)
                .into_iter()
                .chain(self.overlay(":ro")),
        );
        for name in visit.work_folders() {
            fs_err::create_dir_all(self.scratch.join("root").join(name))?;
            flags.extend(self.mount_of(name, false));
        }
        let with_dev = Mount::of(SHARED_MEMORY_FOLDER.as_ref());
        flags.extend(mount_all(
            &self.engine,
            visit
                .mounts
                .iter()
                .chain(more)
                .filter(|it| **it != with_dev),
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

    /// Variables go through a file: Apptainer's `--env` evaluates them, and anyone can list arguments.
    fn whole(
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
        process::run(
            &mut self.whole(self.engine.command(), &self.flags_of_step(), command)?,
            self.timeout,
            sink,
        )
    }

    fn visit(&self, command: &Command, more: &[Mount]) -> Result<i32> {
        let flags = self.flags_of_visit(
            self.visit.as_ref().expect("it was started for a visit"),
            more,
        )?;
        let mut program = self.program();
        // Set for other work, it would let writes succeed that go with the container.
        program
            .env_remove("APPTAINER_WRITABLE_TMPFS")
            .env_remove("SINGULARITY_WRITABLE_TMPFS");
        process::interact(&mut self.whole(program, &flags, command)?)
    }

    fn get(&self, name: &str, tar: &Path) -> Result<()> {
        folder::get(&self.scratch.join("root"), name, tar)
    }
}
