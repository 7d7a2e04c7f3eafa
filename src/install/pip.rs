//! Runs the environment's own pip: first beside the environment, and then in it.

use super::environment::{Environment, Stamps};
use super::journal::{Batch, Tool};
use super::pins::{Conflict, pin};
use super::wheel::Wheel;
use crate::error::{Error, Result};
use crate::model::{Env, Files, UrlText};
use crate::recipe::ToInstall;
use crate::request::Request;
use crate::system::logs::Logs;
use crate::toolchain::Online;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Words of pip's, each with the next step for them. The first that fits counts.
const HINTS: [(&[&str], &str); 6] = [
    (
        &["build tried to change"],
        "leave out the requirement whose setup.py writes into the environment by itself.",
    ),
    (
        &["the trial did not show"],
        "an index or a setup.py gave other files than in the trial. Run this again.",
    ),
    (
        &["Cannot uninstall"],
        "pip has no list of that package's files, since distutils or the OS installed it. Ask for \
         the version that is there, or install into a `python -m venv --system-site-packages`, \
         where pip need not remove it.",
    ),
    (
        &["invalid-installed-package", "an already installed package"],
        "a version that is installed breaks PEP 440. `dcuforge install 'pip<24.1'` gives a pip \
         that reads it.",
    ),
    (
        &["Permission denied", "Read-only file system"],
        "check that you may write there.",
    ),
    (
        &["ResolutionImpossible", "conflicting dependencies"],
        "torch and its kin stay as they are, so loosen a pin that needs another. --no-deps leaves \
         the requirements out.",
    ),
];

/// A package that pip installs.
#[derive(Deserialize, Serialize)]
pub struct Change {
    pub name: String,
    pub version: String,
    /// The version that it takes the place of.
    pub replaced: Option<String>,
}

/// What python/install/trial.py writes.
#[derive(Deserialize)]
pub struct Trial {
    pub changes: Vec<Change>,
    pub conflicts: Vec<Conflict>,
    /// Every file of the environment that pip may write or remove, with the package whose old
    /// release has it.
    files: BTreeMap<PathBuf, Option<String>>,
    folders: Vec<PathBuf>,
    /// Of the kept packages, before pip ran.
    pub stamps: Stamps,
    /// Those of the kept packages that require a package which is replaced.
    pub modules_at_risk: Vec<String>,
}

impl Trial {
    pub fn batch(&self) -> Batch {
        Batch {
            files: self.files.clone(),
            folders: self
                .folders
                .iter()
                .map(|it| (it.clone(), Tool::Pip))
                .collect(),
        }
    }
}

pub struct Pip<'a> {
    environment: &'a Environment,
    request: &'a Request<'a>,
    logs: Logs,
    /// The lines that hold a secret.
    private_lines: Env,
}

/// torch before 2.3 was built against numpy 1, and does not work with numpy 2.
fn numpy_limit(environment: &Environment) -> Option<String> {
    let torch: pep440_rs::Version = environment
        .installed
        .get("torch")?
        .split('+')
        .next()?
        .parse()
        .ok()?;
    (torch.release() < &[2, 3][..] && !environment.installed.contains_key("numpy"))
        .then(|| "numpy<2".into())
}

/// A file would outlive a kill. So a line with a secret goes to a variable, which pip puts in its
/// place.
fn file_of(lines: &[UrlText], private_lines: &mut Env) -> Vec<u8> {
    let written = lines.iter().map(|line| {
        if line.public() == line.exposed() {
            return line.public();
        }
        let name = format!("DCUFORGE_LINE_{}", private_lines.len());
        private_lines.insert(name.clone(), line.exposed().into());
        format!("${{{name}}}")
    });
    written.collect::<Vec<_>>().join("\n").into()
}

impl<'a> Pip<'a> {
    pub fn new(
        environment: &'a Environment,
        request: &'a Request<'a>,
        wheels: &[Wheel],
        rest: &ToInstall,
        kept: &[&str],
    ) -> Result<Self> {
        let mut pins = environment.constraints(kept)?;
        pins.extend(
            wheels
                .iter()
                .map(|wheel| pin(&wheel.name, &wheel.version))
                .chain(numpy_limit(environment)),
        );
        let constraints: Vec<_> = pins
            .into_iter()
            .map(UrlText::from)
            .chain(rest.constraints.clone())
            .collect();
        let folder = std::env::current_dir()?.to_string_lossy().into_owned();
        let wheels = serde_json::to_value(wheels).map_err(std::io::Error::from)?;
        let plan = json!({
            "wheels": wheels,
            "kept": kept,
            "folder": folder,
            "destination": environment.destination,
        });
        let mut private_lines = Env::new();
        let files = Files::from([
            ("install/plan.json".into(), plan.to_string().into()),
            (
                "install/requirements.txt".into(),
                file_of(&rest.lines, &mut private_lines),
            ),
            (
                "install/constraints.txt".into(),
                file_of(&constraints, &mut private_lines),
            ),
        ]);
        environment.python.workspace.sandbox.put_files(&files)?;
        Ok(Self {
            environment,
            request,
            logs: Logs::of_build("install"),
            private_lines,
        })
    }

    fn run(&self, step: &str, args: &[&str], failure: &str) -> Result<()> {
        let workspace = &self.environment.python.workspace;
        let options = &self.request.options;
        let progress = self.request.observer;
        let mut online = Online::new(&*workspace.sandbox, progress)?;
        // This pip reads the user's settings by itself.
        online
            .env
            .retain(|name, _| !name.starts_with("PIP_") && !options.env.contains_key(name));
        online.env.extend(self.private_lines.clone());
        if options.offline {
            online.env.insert("PIP_NO_INDEX".into(), "1".into());
        }
        let command = self
            .environment
            .python
            .program(&format!("install/{step}.py"))
            .args(args.iter().copied());
        let mut log = self.logs.open(step)?;
        let mut fitting = HINTS.len();
        let outcome = workspace.run(&online.around(command), |line| {
            let fits = |(words, _): &(&[&str], _)| words.iter().any(|it| line.contains(it));
            fitting = HINTS[..fitting].iter().position(fits).unwrap_or(fitting);
            progress.output(line);
            log.write(line)
        })?;
        if outcome.code == 0 {
            return Ok(());
        }
        let hint = HINTS.get(fitting).map_or(
            "mend what pip names. --no-deps leaves the requirements out.",
            |it| it.1,
        );
        Err(Error::failed(format!("{failure}\n{}", outcome.tail))
            .hint(format!("{hint} The whole log is {}", log.path.display()))
            .unless_disk_full())
    }

    pub fn trial(&self) -> Result<Trial> {
        self.run(
            "trial",
            &[],
            "pip cannot install the requirements, so nothing was installed",
        )?;
        let answer = fs_err::read(
            self.environment
                .python
                .workspace
                .sandbox
                .path("install/trial.json"),
        )?;
        Ok(serde_json::from_slice(&answer).map_err(std::io::Error::from)?)
    }

    pub fn install(&self, heartbeat: &Path) -> Result<()> {
        self.run(
            "pip_steps",
            &[&heartbeat.to_string_lossy()],
            "pip cannot install into this environment",
        )
    }
}
