//! Slurm, through its programs. Only what a site without accounting has is used.

use crate::error::{Error, Result};
use crate::system::{cleanup, process};
use std::collections::HashMap;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

/// Slurm's default, for a site that hides its configuration.
const USUAL_ARRAY_SIZE: usize = 1001;
const ENDED: [&str; 10] = [
    "BOOT_FAIL",
    "CANCELLED",
    "COMPLETED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "REVOKED",
    "TIMEOUT",
];

fn run(program: &str, args: &[String]) -> Result<String> {
    run_with(program, args, &[])
}

fn run_with(program: &str, args: &[String], env: &[(&str, String)]) -> Result<String> {
    let mut command = Command::new(program);
    command.envs(env.iter().cloned());
    // Users set these to filter what they are shown, to be asked first, to wait for a job, or to
    // split its log.
    let is_filter = |name: &std::ffi::OsString| {
        ["SQUEUE_", "SCANCEL_", "SBATCH_WAIT", "SBATCH_ERROR"]
            .iter()
            .any(|it| name.to_string_lossy().starts_with(it))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_filter(name)) {
        let _ = command.env_remove(name);
    }
    // In a group of its own, Ctrl-C cannot end it between a job's submission and its answer.
    let output = command
        .args(args)
        .stdin(Stdio::null())
        .process_group(0)
        .output()?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let hint = match &*said {
        it if it.contains("QOSMinGRES") => {
            "this site wants a card in every job: add --gres dcu:1 --gres-for-all."
        }
        it if it.contains("MaxSubmit") => {
            "run the same command again once fewer of your jobs are queued."
        }
        it if it.contains("contact slurm controller") => {
            "check `sinfo`, then run the same command again."
        }
        _ => {
            "compare partition, account, time, memory, CPUs and gres with \
             `sinfo -o '%P %l %m %c %G'`."
        }
    };
    Err(Error::environment(format!("{program} failed: {}", said.trim())).hint(hint))
}

pub fn must_be_here() -> Result<()> {
    match ["sbatch", "squeue", "scancel"]
        .into_iter()
        .find(|it| process::find_program(it).is_none())
    {
        None => Ok(()),
        Some(missing) => Err(Error::environment(format!(
            "--slurm needs {missing}, which is not on PATH"
        ))
        .hint("run this on the cluster's login node, or drop --slurm to build here.")),
    }
}

/// The most elements that an array may have.
pub fn array_size() -> usize {
    let configuration = run("scontrol", &["show".into(), "config".into()]).unwrap_or_default();
    let limits = regex::Regex::new(r"(?:MaxArraySize\s*= |max_array_tasks=)(\d+)").expect("valid");
    limits
        .captures_iter(&configuration)
        .filter_map(|it| it[1].parse().ok())
        .min()
        .unwrap_or(USUAL_ARRAY_SIZE)
}

/// Returns the job's id. The job gets `env` on top of this process's environment.
pub fn submit(args: &[String], env: &[(&str, String)]) -> Result<String> {
    let answer = cleanup::uninterrupted(|| run_with("sbatch", args, env))?;
    // A site's wrapper may greet first.
    Ok(answer
        .trim()
        .lines()
        .last()
        .unwrap_or("")
        .split(';')
        .next()
        .unwrap_or("")
        .into())
}

/// Those that have ended already do no harm.
pub fn cancel(ids: Vec<String>) -> Result<()> {
    ids.chunks(1000)
        .try_for_each(|some| run("scancel", &[&["--quiet".into()], some].concat()).map(drop))
}

/// An element of an array.
pub struct Element {
    pub array_id: String,
    pub index: usize,
    pub state: String,
    pub reason: String,
}

impl Element {
    pub fn id(&self) -> String {
        format!("{}_{}", self.array_id, self.index)
    }

    pub fn is_active(&self) -> bool {
        !ENDED.contains(&self.state.as_str())
    }
}

/// By the array's name and the element's index.
pub type Queue = HashMap<(String, usize), Element>;

/// The user's own jobs, with those that ended in the last minutes.
pub fn queue() -> Result<Queue> {
    let user = format!("--user={}", rustix::process::getuid().as_raw());
    let args = [
        "--noheader",
        "--all",
        "--array",
        "--states=all",
        "--format=%F|%K|%T|%j|%r",
        &user,
    ];
    let element = |line: &str| {
        let [array_id, index, state, name, reason] =
            line.trim().splitn(5, '|').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let index = index.parse().ok()?;
        Some((
            (name.into(), index),
            Element {
                array_id: array_id.into(),
                index,
                state: state.into(),
                reason: reason.into(),
            },
        ))
    };
    Ok(run("squeue", &args.map(String::from))?
        .lines()
        .filter_map(element)
        .collect())
}
