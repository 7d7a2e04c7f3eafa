//! Runs programs on the host, each in a process group that ends with dcuforge.

use super::cleanup::{Guard, guarded, halt_if_interrupted};
use crate::error::{Error, Result};
use crate::redaction::redacted;
use rustix::process::{
    Pid, Signal, kill_process, kill_process_group, setsid, test_kill_process_group,
};
use std::collections::VecDeque;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const MAX_LINE: usize = 64 << 10;
const KEPT_LINES: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

pub type Sink<'a> = &'a mut dyn FnMut(Stream, &[u8]) -> Result<()>;

pub fn find_program(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
}

/// What a quick query prints, if the program exists and succeeds.
pub fn ask(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program)
        .args(args)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// A command for `run`.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(find_program("bash").unwrap_or_else(|| "bash".into()));
    command.args([
        "-c",
        include_str!("../../runtime/guard.sh"),
        "dcuforge",
        program,
    ]);
    // SAFETY: setsid is one system call, which is allowed between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
    command
}

/// The end of the time that `--timeout` gives a step.
pub struct Deadline {
    started: Instant,
    limit: Duration,
}

impl Deadline {
    pub fn after(limit: Option<Duration>) -> Self {
        const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);
        Self {
            started: Instant::now(),
            limit: limit.unwrap_or(NEVER).min(NEVER),
        }
    }

    pub fn left(&self) -> Result<Duration> {
        self.limit
            .checked_sub(self.started.elapsed())
            .ok_or_else(|| self.passed())
    }

    pub fn passed(&self) -> Error {
        Error::failed(format!(
            "a step was stopped at the --timeout of {}",
            humantime::format_duration(self.limit)
        ))
        .hint("if it was only slow, raise --timeout: the files that compiled are kept.")
    }
}

fn spawn_group(command: &mut Command) -> Result<(Child, Guard)> {
    guarded(|| {
        let child = command.stdin(Stdio::piped()).spawn()?;
        let group = Pid::from_child(&child);
        Ok((child, move || end_group(group)))
    })
}

/// A `command` that runs until this is dropped.
pub struct Background(
    Child,
    #[expect(dead_code, reason = "it ends the process when dropped")] Guard,
);

impl Background {
    pub fn start(command: &mut Command) -> Result<Self> {
        spawn_group(command.stdout(Stdio::null())).map(|(child, group)| Self(child, group))
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

/// As a shell gives it.
fn code_of(status: ExitStatus) -> i32 {
    halt_if_interrupted();
    status
        .code()
        .unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Runs a plain command on dcuforge's own terminal, and returns its exit code.
pub fn interact(command: &mut Command) -> Result<i32> {
    let has_ended = Arc::new(AtomicBool::new(false));
    let (mut child, _hangup) = guarded(|| {
        let child = command.spawn()?;
        let process = Pid::from_child(&child);
        let has_ended = has_ended.clone();
        let hang_up = move || {
            if !has_ended.load(Ordering::SeqCst) {
                let _ = kill_process(process, Signal::HUP);
            }
        };
        Ok((child, hang_up))
    })?;
    let status = child.wait()?;
    has_ended.store(true, Ordering::SeqCst);
    Ok(code_of(status))
}

/// Returns the exit code.
pub fn run(command: &mut Command, timeout: Option<Duration>, sink: Sink) -> Result<i32> {
    let (mut child, _group) = spawn_group(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let deadline = Deadline::after(timeout);
    let (sender, chunks) = mpsc::sync_channel(16);
    forward(child.stdout.take(), Stream::Out, sender.clone());
    forward(child.stderr.take(), Stream::Err, sender);
    // Closing the input ends what the program left running, and with that the output.
    let lifeline = child.stdin.take();
    let waiter = std::thread::spawn(move || {
        let status = child.wait();
        drop(lifeline);
        status
    });
    loop {
        match chunks.recv_timeout(deadline.left()?) {
            Ok((stream, chunk)) => sink(stream, &chunk)?,
            Err(RecvTimeoutError::Timeout) => return Err(deadline.passed()),
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(code_of(waiter.join().expect("waiting does not panic")?))
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: Stream,
    sender: mpsc::SyncSender<(Stream, Vec<u8>)>,
) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send((stream, buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    });
}

fn end_group(group: Pid) {
    if kill_process_group(group, Signal::TERM).is_err() {
        return;
    }
    for _ in 0..20 {
        if test_kill_process_group(group).is_err() {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    // It has had its chance to clean up.
    let _ = kill_process_group(group, Signal::KILL);
}

/// How a program ended.
pub struct Outcome {
    pub code: i32,
    /// Its last lines.
    pub tail: String,
}

/// Runs something and hands on its output line by line, without secrets, whatever the size of the
/// chunks.
pub fn by_line(
    run: impl FnOnce(Sink) -> Result<i32>,
    mut each: impl FnMut(Stream, &str) -> Result<()>,
) -> Result<Outcome> {
    let mut tail = VecDeque::new();
    let mut emit = |stream: Stream, bytes: &mut Vec<u8>| -> Result<()> {
        let line = redacted(String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']));
        bytes.clear();
        each(stream, &line)?;
        if tail.len() == KEPT_LINES {
            tail.pop_front();
        }
        tail.push_back(line);
        Ok(())
    };
    let mut partial = [Vec::new(), Vec::new()];
    let code = run(&mut |stream, chunk| {
        let line = &mut partial[stream as usize];
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || line.len() > MAX_LINE {
                emit(stream, line)?;
            }
        }
        Ok(())
    })?;
    for (stream, mut rest) in [Stream::Out, Stream::Err].into_iter().zip(partial) {
        if !rest.is_empty() {
            emit(stream, &mut rest)?;
        }
    }
    Ok(Outcome {
        code,
        tail: Vec::from(tail).join("\n"),
    })
}
