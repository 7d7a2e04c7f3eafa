//! `supervise FOLDER ENVIRONMENT HOME COMMAND...`: runs a user's command, and passes signals to it.
//!
//! An empty HOME leaves the user's own. dcuforge sends a byte for each signal that it gets. When
//! the connection ends, so does the command.

use crate::process::Command;
use crate::shell::EXIT_NOT_FOUND;
use crate::{paths, process, work};
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use protocol::FORWARDED_SIGNALS;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setsid};
use signal_hook::iterator::Signals;
use std::collections::HashMap;
use std::io::{self, BufReader, ErrorKind, IsTerminal, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// A signal that reaches both dcuforge and this process within this time came from the terminal.
const TOGETHER: Duration = Duration::from_millis(200);
const EXIT_NOT_RUNNABLE: u8 = 126;
const ESCAPED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'_')
    .remove(b'.')
    .remove(b'-')
    .remove(b'~');

pub fn run(args: &[String]) -> Result<u8> {
    let [folder, environment, home, program, args @ ..] = args else {
        bail!("`supervise` needs three folders and a command");
    };
    let mut command = Command::new(program);
    command.args(args).env("PWD", folder);
    activate(&virtual_environment(environment)?, &mut command);
    if !home.is_empty() {
        command.env("HOME", home);
    }
    // What torch has compiled for another toolchain must not be loaded.
    let extensions = format!("{environment}/extensions");
    set_default(&mut command, "TORCH_EXTENSIONS_DIR", &extensions);
    std::env::set_current_dir(folder).with_context(|| format!("cannot change to {folder}"))?;
    supervise(command)
}

fn set_default(command: &mut Command, name: &str, value: &str) {
    if std::env::var_os(name).is_none() {
        command.env(name, value);
    }
}

/// Returns its folder, and has Python make it if it is missing.
fn virtual_environment(parent: &str) -> Result<String> {
    let folder = format!("{parent}/python");
    if !paths::exists(&folder) {
        let mut python = Command::new(work::read_plan()?.python);
        python.args([&work::runtime("run/environment.py"), &folder]);
        let status = process::status(python.stdin(Stdio::null()))?;
        ensure!(status.success(), "cannot make the environment {folder}");
    }
    Ok(folder)
}

fn activate(folder: &str, command: &mut Command) {
    let mut path = std::ffi::OsString::from(format!("{folder}/bin:"));
    path.push(std::env::var_os("PATH").unwrap_or_default());
    // As an address, since pip parts this variable at spaces.
    let address = utf8_percent_encode(folder, ESCAPED_IN_URL);
    let users = std::env::var("PIP_CONSTRAINT").unwrap_or_default();
    let constraints = format!("file://{address}/constraints.txt {users}");
    command
        .env("VIRTUAL_ENV", folder)
        .env("PATH", path)
        .env("PIP_CONSTRAINT", constraints.trim());
    // pip takes 0 to mean --no-build-isolation. An isolated build would fetch a torch for CUDA.
    set_default(command, "PIP_NO_BUILD_ISOLATION", "0");
}

fn supervise(mut command: Command) -> Result<u8> {
    let arrivals = Arrivals::watch()?;
    let socket = std::env::var("DCUFORGE_SOCKET").context("DCUFORGE_SOCKET")?;
    let connection = UnixStream::connect(&socket)
        .with_context(|| format!("cannot reach dcuforge at {socket}"))?;
    // Only in the terminal's own process group can the command read from it.
    let has_terminal = io::stdin().is_terminal();
    if !has_terminal {
        // SAFETY: setsid is one system call, which takes no lock and allocates nothing.
        unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
    }
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => return Ok(explain_not_started(&command, &error)),
    };
    let forwarder = Forwarder {
        child: Pid::from_child(&child),
        has_terminal,
        arrivals,
    };
    thread::spawn(move || forwarder.forward(connection));
    Ok(process::exit_code(child.wait()?))
}

/// Returns the exit code that a shell would give.
fn explain_not_started(command: &Command, error: &io::Error) -> u8 {
    let (program, message) = (command.get_program().display(), error.to_string());
    let cause = message.split(" (os error").next().unwrap_or_default();
    eprintln!("error: {program} cannot be run in the toolchain: {cause}");
    eprintln!(
        "hint: name a program of the toolchain or of this folder, as in `-- python train.py`."
    );
    match error.kind() {
        ErrorKind::NotFound => EXIT_NOT_FOUND,
        _ => EXIT_NOT_RUNNABLE,
    }
}

/// When each signal last reached this process, which none of them ends.
#[derive(Clone, Default)]
struct Arrivals(Arc<Mutex<HashMap<i32, Instant>>>);

impl Arrivals {
    fn watch() -> Result<Self> {
        // Under nohup, the command must inherit that.
        let watched = FORWARDED_SIGNALS
            .into_iter()
            .filter(|signal| *signal != Signal::HUP || !is_ignored(*signal));
        let mut signals = Signals::new(watched.map(Signal::as_raw))?;
        let arrivals = Self::default();
        let Self(times) = arrivals.clone();
        thread::spawn(move || {
            for number in &mut signals {
                let mut times = times.lock().expect("a panic aborts");
                times.insert(number, Instant::now());
            }
        });
        Ok(arrivals)
    }

    fn has_just_had(&self, signal: Signal) -> bool {
        let times = self.0.lock().expect("a panic aborts");
        let last = times.get(&signal.as_raw());
        last.is_some_and(|time| time.elapsed() < TOGETHER)
    }
}

fn is_ignored(signal: Signal) -> bool {
    let status = fs_err::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u64::from_str_radix(digits.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (signal.as_raw() - 1)) != 0)
}

struct Forwarder {
    child: Pid,
    has_terminal: bool,
    arrivals: Arrivals,
}

impl Forwarder {
    fn forward(&self, connection: UnixStream) {
        let mut was_interrupted = false;
        let numbers = BufReader::new(connection).bytes().map_while(Result::ok);
        for signal in numbers.filter_map(|number| Signal::from_named_raw(number.into())) {
            if self.has_reached_command(signal) {
                continue;
            }
            // The command has ignored the first Ctrl-C.
            if signal == Signal::INT && was_interrupted {
                self.send(Signal::KILL);
            } else {
                self.send(signal);
            }
            was_interrupted |= signal == Signal::INT;
        }
        self.send(Signal::KILL);
    }

    fn has_reached_command(&self, signal: Signal) -> bool {
        if !self.has_terminal {
            return false;
        }
        thread::sleep(TOGETHER / 2);
        self.arrivals.has_just_had(signal)
    }

    /// The command may have ended.
    fn send(&self, signal: Signal) {
        let _ = if self.has_terminal {
            kill_process(self.child, signal)
        } else {
            kill_process_group(self.child, signal)
        };
    }
}
