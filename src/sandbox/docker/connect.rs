//! Finds the socket of Docker or Podman, and learns once what kind of engine answers there.

use super::podman_config;
use crate::error::{Cause, Error, Result};
use crate::model::UrlText;
use crate::sandbox::engine::NO_CONTAINER_HINT;
use crate::sandbox::{EngineName, registry};
use crate::system::process::{self, Background};
use crate::system::{ASYNC, scratch::Scratch, variable};
use bollard::Docker;
use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// The client's limit covers a whole upload or commit.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(4 * 3600);
const DOCKER_SOCKET: &str = "/var/run/docker.sock";

/// A `podman system service` of our own, and the folder of its socket.
struct Service {
    _process: Background,
    _folder: Scratch,
}

pub struct DockerEngine {
    /// What was asked for: Docker's address may lead to a Podman.
    pub(super) name: EngineName,
    pub(super) client: Docker,
    pub(super) version: String,
    pub(super) is_podman: bool,
    pub(super) is_rootless: bool,
    /// The address, unless it is a socket of this machine.
    pub(super) remote: Option<String>,
    pub(super) storage: Option<String>,
    _service: Option<Service>,
}

impl DockerEngine {
    pub fn docker() -> Result<Self> {
        let rootless = variable("XDG_RUNTIME_DIR").map(|folder| format!("{folder}/docker.sock"));
        let socket = rootless
            .filter(|it| UnixStream::connect(DOCKER_SOCKET).is_err() && Path::new(it).exists());
        let local = || format!("unix://{}", socket.as_deref().unwrap_or(DOCKER_SOCKET));
        let address = variable("DOCKER_HOST")
            .or_else(context_address)
            .unwrap_or_else(local);
        Self::at(
            &address,
            EngineName::Docker,
            "start it (`sudo systemctl start docker`), or set DOCKER_HOST.",
        )
    }

    pub fn podman() -> Result<Self> {
        if let Some(address) = variable("CONTAINER_HOST") {
            return Self::at(&address, EngineName::Podman, "check CONTAINER_HOST.");
        }
        if process::find_program("podman").is_none() {
            return Err(Error::environment("Podman is not installed")
                .hint(format!("install the package `podman`. {NO_CONTAINER_HINT}")));
        }
        let folder = Scratch::for_sockets()?;
        let socket = folder.join("podman.sock");
        let log = folder.join("log");
        let address = format!("unix://{}", socket.display());
        let mut command = process::command("podman");
        command
            .args(["system", "service", "--time=0", &address])
            .stderr(std::fs::File::create(&log)?);
        // Podman says so only in a field that Docker's API lacks.
        let is_rootless = !rustix::process::geteuid().is_root();
        if is_rootless && let Some(config) = podman_config::keeping_groups() {
            fs_err::write(folder.join("containers.conf"), config)?;
            command.env("CONTAINERS_CONF", folder.join("containers.conf"));
        }
        let mut process = Background::start(&mut command)?;
        let started = Instant::now();
        while UnixStream::connect(&socket).is_err() {
            if process.has_ended() || started.elapsed() > CONNECT_TIMEOUT {
                let said = fs_err::read(&log)?;
                let said = String::from_utf8_lossy(&said);
                let message = format!("Podman does not start: {}", said.trim());
                return Err(Error::environment(message).hint(
                    "check it with `podman info`. Without root it needs lines for you in \
                     /etc/subuid and /etc/subgid.",
                ));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        let engine = Self::at(&address, EngineName::Podman, "check it with `podman info`.")?;
        Ok(Self {
            is_rootless,
            _service: Some(Service {
                _process: process,
                _folder: folder,
            }),
            ..engine
        })
    }

    fn at(address: &str, name: EngineName, advice: &str) -> Result<Self> {
        let expected = format!("{name:?}");
        let shown = UrlText::from(address);
        let unreachable = |why: &dyn std::fmt::Display| {
            Error::environment(format!("no {expected} engine answers at {shown}: {why}"))
                .hint(format!("{advice} {NO_CONTAINER_HINT}"))
        };
        // The client hides why a socket would not open.
        match address.strip_prefix("unix://").map(UnixStream::connect) {
            Some(Err(error)) if error.kind() == ErrorKind::PermissionDenied => {
                let message = format!("no permission to use the {expected} engine at {address}");
                let hint = format!(
                    "run `sudo usermod -aG docker $USER`, then log in again. {NO_CONTAINER_HINT}"
                );
                return Err(Error::environment(message)
                    .because(Cause::NoPermission)
                    .hint(hint));
            }
            Some(Err(error)) => return Err(unreachable(&error)),
            _ => {}
        }
        let ask = async {
            let client = Docker::connect_with_host(address)?
                .with_timeout(CONNECT_TIMEOUT)
                .negotiate_version()
                .await?;
            let (version, info) = tokio::try_join!(client.version(), client.info())?;
            Ok::<_, bollard::errors::Error>((client, version, info))
        };
        let (client, version, info) = ASYNC.block_on(ask).map_err(|error| unreachable(&error))?;
        let api = client.client_version();
        tracing::debug!(address = %shown, %api, "connected to the engine");
        let components = version.components.unwrap_or_default();
        let security_options = info.security_options.unwrap_or_default();
        Ok(Self {
            name,
            client: client.with_timeout(REQUEST_TIMEOUT),
            is_podman: components.iter().any(|part| part.name.contains("Podman")),
            version: version.version.unwrap_or_default(),
            is_rootless: security_options.iter().any(|it| it.contains("rootless")),
            remote: (!address.starts_with("unix://")).then(|| shown.to_string()),
            storage: info.docker_root_dir,
            _service: None,
        })
    }
}

/// The address of the context that `docker context use` chose.
fn context_address() -> Option<String> {
    let of_config = || {
        let config = registry::docker_config()?;
        config["currentContext"].as_str().map(String::from)
    };
    if variable("DOCKER_CONTEXT").or_else(of_config)? == "default" {
        return None;
    }
    let template = "{{.Endpoints.docker.Host}}";
    let address = process::ask("docker", &["context", "inspect", "--format", template])?;
    Some(address.trim().into())
}
