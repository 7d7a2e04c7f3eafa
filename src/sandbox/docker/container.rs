//! One container, which lives no longer than its client.

use super::api::{CHECK_ENGINE_HINT, call, chunks_of, engine_error};
use super::sealed::Sealed;
use super::settings::LABEL;
use super::{DockerEngine, terminal};
use crate::error::{Cause, Error, Result};
use crate::sandbox::layout::{CONTAINER_CACHE, CONTAINER_ROOT};
use crate::sandbox::{Command, Mount, Needs, Sandbox};
use crate::system::ASYNC;
use crate::system::cleanup::{Guard, guarded, halt_if_interrupted};
use crate::system::process::{Deadline, Sink, Stream};
use bollard::Docker;
use bollard::container::LogOutput;
use bollard::exec::StartExecResults;
use bollard::models::{ContainerCreateBody, ExecConfig, MountType};
use bollard::query_parameters::{
    AttachContainerOptions, CreateContainerOptions, DownloadFromContainerOptions,
    ListContainersOptions, RemoveContainerOptions, UploadToContainerOptions,
};
use futures_util::StreamExt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use tokio::io::AsyncWriteExt;

const EXIT_KILLED: i32 = 137;
const HEARTBEAT: Duration = Duration::from_secs(20);
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(4);
const UNSTARTED_EXPIRY_SECONDS: i64 = 600;

pub struct Container {
    client: Docker,
    id: String,
    has_cache: bool,
    sealed: Option<Sealed>,
    timeout: Option<Duration>,
    _removal: Guard,
}

impl Container {
    pub fn start(engine: &DockerEngine, needs: &Needs) -> Result<Self> {
        if engine.remote.is_some() {
            return Self::with_cache_as(MountType::VOLUME, engine, needs);
        }
        let error = match Self::with_cache_as(MountType::BIND, engine, needs) {
            Ok(container) => return Ok(container),
            Err(error) => error,
        };
        // An engine whose socket is mounted into a container, or whose root a file server squashes,
        // cannot see our folders.
        let read_only = needs.read_only.iter().map(PathBuf::as_path);
        let mut caches = read_only.chain(needs.cache);
        if caches.any(|cache| error.message.contains(&*cache.to_string_lossy())) {
            return Self::with_cache_as(MountType::VOLUME, engine, needs);
        }
        Err(error)
    }

    fn with_cache_as(mount: MountType, engine: &DockerEngine, needs: &Needs) -> Result<Self> {
        remove_unstarted(&engine.client, now().as_secs() as i64);
        let mut settings = engine.settings(needs, mount);
        let sealed = needs
            .visit
            .map(|visit| Sealed::beside(&mut settings, engine, needs, visit));
        let container = Self::launch(&engine.client, settings).map_err(|error| {
            let mut mounts = needs.visit.iter().flat_map(|visit| &visit.setup_mounts);
            let is_named =
                mounts.any(|mount| error.message.contains(&*mount.on_host.to_string_lossy()));
            if is_named {
                error.because(Cause::Unmountable)
            } else {
                error
            }
        })?;
        Ok(Self {
            has_cache: needs.cache.is_some(),
            sealed,
            timeout: needs.timeout,
            ..container
        })
    }

    fn launch(client: &Docker, mut settings: ContainerCreateBody) -> Result<Self> {
        let name = format!("dcuforge-{}-{:x}", std::process::id(), now().as_nanos());
        settings.labels = Some([(LABEL.into(), name.clone())].into());
        let options = CreateContainerOptions {
            name: Some(name),
            ..Default::default()
        };
        let (id, _removal) = guarded(|| {
            let request = client.create_container(Some(options), settings);
            let id = call("create a container", request)?.id;
            let client = client.clone();
            Ok((id.clone(), move || remove(&client, &id)))
        })?;
        let attach = AttachContainerOptions {
            stdin: true,
            stdout: true,
            stream: true,
            ..Default::default()
        };
        let request = client.attach_container(&id, Some(attach));
        let mut lifeline = call("attach to a container", request)?;
        ASYNC.spawn(async move {
            while lifeline.input.write_all(b"\n").await.is_ok() {
                tokio::time::sleep(HEARTBEAT).await;
            }
        });
        call("start a container", client.start_container(&id, None))?;
        tracing::debug!(id, "started a container");
        Ok(Self {
            client: client.clone(),
            id,
            has_cache: false,
            sealed: None,
            timeout: None,
            _removal,
        })
    }

    fn interact_as(&self, user: Option<String>, command: &Command) -> Result<i32> {
        let tty = Some(terminal::is_present());
        let config = ExecConfig {
            attach_stdin: Some(true),
            tty,
            user,
            ..Default::default()
        };
        let exec = self.create_exec(command, config)?;
        terminal::join(&self.client, &exec)?;
        self.exit_code(&exec)
    }

    fn create_exec(&self, command: &Command, config: ExecConfig) -> Result<String> {
        let assignments = command
            .env
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        let mut cmd = Vec::new();
        let mut env = None;
        if command.exact_env {
            cmd.extend(["env".into(), "-i".into()]);
            cmd.extend(assignments);
        } else {
            env = Some(assignments.collect());
        }
        cmd.extend_from_slice(&command.argv);
        let config = ExecConfig {
            cmd: Some(cmd),
            env,
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..config
        };
        Ok(call("run a step", self.client.create_exec(&self.id, config))?.id)
    }

    /// Once the output has ended. A step that still runs by then has lost its connection to us.
    fn exit_code(&self, exec: &str) -> Result<i32> {
        halt_if_interrupted();
        let vanished = || {
            let message = "the container ended, or the connection to the engine was lost, in the \
                           middle of a step";
            Error::environment(message).hint(CHECK_ENGINE_HINT)
        };
        for _ in 0..1500 {
            let state = ASYNC
                .block_on(self.client.inspect_exec(exec))
                .map_err(|_| vanished())?;
            if let (Some(false), Some(code)) = (state.running, state.exit_code) {
                // The same code as for a compiler that ran out of memory.
                if code as i32 == EXIT_KILLED && !self.is_alive() {
                    return Err(vanished());
                }
                return Ok(code as i32);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Err(vanished())
    }

    /// The engine's own record lags behind a kill.
    fn is_alive(&self) -> bool {
        self.exec(&Command::new(["bash", "-c", ":"]), &mut |_, _| Ok(()))
            .is_ok_and(|code| code == 0)
    }
}

fn now() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// If this fails, the container still ends and goes when its input closes.
fn remove(client: &Docker, id: &str) {
    let options = RemoveContainerOptions {
        force: true,
        v: true,
        ..Default::default()
    };
    let _ = ASYNC.block_on(async {
        tokio::time::timeout(REMOVAL_TIMEOUT, client.remove_container(id, Some(options))).await
    });
}

/// A client killed between creating a container and starting it leaves one that never ends.
fn remove_unstarted(client: &Docker, now: i64) {
    let filters = [("label", LABEL), ("status", "created")]
        .map(|(key, value)| (key.into(), vec![value.into()]));
    let options = ListContainersOptions {
        all: true,
        filters: Some(filters.into()),
        ..Default::default()
    };
    let containers = ASYNC.block_on(client.list_containers(Some(options)));
    for container in containers.unwrap_or_default() {
        let mut labels = container.labels.unwrap_or_default();
        let name = labels.remove(LABEL).unwrap_or_default();
        let names = container.names.unwrap_or_default();
        let is_ours = names.contains(&format!("/{name}"));
        let age = container.created.map_or(0, |created| now - created);
        if is_ours && age > UNSTARTED_EXPIRY_SECONDS {
            remove(client, &name);
        }
    }
}

impl Sandbox for Container {
    fn id(&self) -> &str {
        &self.id
    }

    fn root(&self) -> &str {
        CONTAINER_ROOT
    }

    fn cache(&self) -> Option<&str> {
        self.has_cache.then_some(CONTAINER_CACHE)
    }

    fn put(&self, tar: &Path) -> Result<()> {
        let options = UploadToContainerOptions {
            path: CONTAINER_ROOT.into(),
            ..Default::default()
        };
        let body = bollard::body_try_stream(chunks_of(tar)?);
        let request = self
            .client
            .upload_to_container(&self.id, Some(options), body);
        call("copy files in", request)
    }

    fn exec(&self, command: &Command, sink: Sink) -> Result<i32> {
        let exec = self.create_exec(command, ExecConfig::default())?;
        let deadline = Deadline::after(self.timeout);
        let started = call("run a step", self.client.start_exec(&exec, None))?;
        if let StartExecResults::Attached { mut output, .. } = started {
            let mut next_chunk = async || {
                let in_time = tokio::time::timeout(deadline.left()?, output.next()).await;
                in_time.map_err(|_| deadline.passed())
            };
            while let Some(chunk) = ASYNC.block_on(next_chunk())? {
                match chunk.map_err(|error| engine_error("pass on a step's output", error))? {
                    LogOutput::StdErr { message } => sink(Stream::Err, &message)?,
                    other => sink(Stream::Out, other.as_ref())?,
                }
            }
        }
        self.exit_code(&exec)
    }

    fn visit(&self, command: &Command, more: &[Mount]) -> Result<i32> {
        let sealed = self.sealed.as_ref().expect("it was started for a visit");
        if let Some(user) = &sealed.user {
            let chown = Command::new(["chown", "-hR", user, CONTAINER_ROOT]);
            self.exec(&chown, &mut |_, _| Ok(()))?;
        }
        let (settings, _image_removal) = sealed.settings(&self.client, &self.id, more)?;
        let twin = Self::launch(&self.client, settings)?;
        twin.interact_as(sealed.user.clone(), command)
    }

    fn get(&self, folder: &str, tar: &Path) -> Result<()> {
        let options = DownloadFromContainerOptions {
            path: self.path(folder),
        };
        let mut chunks =
            std::pin::pin!(self.client.download_from_container(&self.id, Some(options)));
        let mut file = fs_err::File::create(tar)?;
        while let Some(chunk) = ASYNC.block_on(chunks.next()) {
            file.write_all(&chunk.map_err(|error| engine_error("copy files out", error))?)?;
        }
        Ok(())
    }
}
