//! Runs the environment's own pip: first beside the environment, and then in it.

use super::environment::{Environment, pin};
use super::wheel::Wheel;
use crate::error::{Error, Result};
use crate::model::Files;
use crate::recipe::ToInstall;
use crate::request::Request;
use crate::system::logs::Logs;
use crate::toolchain::Online;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// A package that pip installs.
#[derive(Deserialize, Serialize)]
pub struct Change {
    pub name: String,
    pub version: String,
    /// The version that it takes the place of.
    pub replaced: Option<String>,
}

#[derive(Deserialize)]
pub struct Trial {
    pub changes: Vec<Change>,
    /// Every file of the environment that pip may write or remove.
    pub paths: Vec<PathBuf>,
}

pub struct Pip<'a> {
    environment: &'a Environment,
    request: &'a Request<'a>,
    logs: Logs,
}

/// torch before 2.3 was built against numpy 1, and does not work with numpy 2.
fn numpy_limit(environment: &Environment) -> Option<String> {
    let torch: pep440_rs::Version = environment.installed.get("torch")?.split('+').next()?.parse().ok()?;
    (torch.release() < &[2, 3][..] && !environment.installed.contains_key("numpy")).then(|| "numpy<2".into())
}

impl<'a> Pip<'a> {
    pub fn new(
        environment: &'a Environment,
        request: &'a Request<'a>,
        wheels: &[Wheel],
        rest: &ToInstall,
        mut constraints: Vec<String>,
    ) -> Result<Self> {
        constraints.extend(wheels.iter().map(|wheel| pin(&wheel.name, &wheel.version)));
        constraints.extend(numpy_limit(environment).into_iter().chain(rest.constraints.clone()));
        let files = Files::from([
            ("install/wheels.json".into(), serde_json::to_vec(wheels).map_err(std::io::Error::from)?),
            ("install/requirements.txt".into(), rest.lines.join("\n").into()),
            ("install/constraints.txt".into(), constraints.join("\n").into()),
        ]);
        environment.workspace.sandbox.put_files(&files)?;
        Ok(Self { environment, request, logs: Logs::of_build("install") })
    }

    fn run(&self, step: &str, failure: &str, hint: &str) -> Result<()> {
        let (workspace, options, progress) =
            (&self.environment.workspace, &self.request.options, self.request.observer);
        let mut online = Online::new(&*workspace.sandbox, progress)?;
        online.env.retain(|name, _| !options.env.contains_key(name));
        online.env.extend(options.offline.then(|| ("PIP_NO_INDEX".into(), "1".into())));
        let command = workspace.program(&format!("install/{step}.py")).in_env(self.environment.variables());
        let mut log = self.logs.open(step)?;
        let outcome = workspace.run(&online.around(command), |line| {
            progress.output(line);
            log.write(line)
        })?;
        if outcome.code == 0 {
            return Ok(());
        }
        Err(Error::failed(format!("{failure}\n{}", outcome.tail))
            .hint(format!("{hint} The whole log is {}", log.path.display()))
            .unless_disk_full())
    }

    pub fn trial(&self) -> Result<Trial> {
        let hint = "torch and its kin stay as they are, so loosen a pin that needs another. --no-deps leaves the \
                    requirements out.";
        self.run("trial", "pip cannot install the requirements, so nothing was installed", hint)?;
        let answer = fs_err::read(self.environment.workspace.sandbox.path("install/trial.json"))?;
        Ok(serde_json::from_slice(&answer).map_err(std::io::Error::from)?)
    }

    pub fn install(&self) -> Result<()> {
        self.run("pip_steps", "pip cannot install into this environment", "check that you may write there.")
    }
}
