//! Tells whether the process that holds a lock is alive, and ends the programs that an installation
//! has started.

use rustix::io::Errno;
use rustix::process::{Pid, Signal, getpid, kill_process, test_kill_process};
use serde::{Deserialize, Serialize};
use std::io;
use std::time::{Duration, Instant};

/// Every program of an installation inherits this variable, whose value is that installation's
/// alone.
pub const MARK_VARIABLE: &str = "DCUFORGE_INSTALLATION";
const TIME_TO_DIE: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct Process {
    pub host: String,
    pub id: i32,
    /// Numbers are used again, but not by a process that started at the same time.
    started: Option<String>,
    boot: Option<String>,
    namespace: Option<String>,
}

/// The state of a process, and when it started.
fn status_of(id: i32) -> Option<(String, String)> {
    let status = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let mut fields = status
        .rsplit_once(')')?
        .1
        .split_whitespace()
        .map(String::from);
    Some((fields.next()?, fields.nth(18)?))
}

impl Process {
    pub fn this() -> Self {
        let id = getpid().as_raw_nonzero().get();
        Self {
            host: rustix::system::uname().nodename().to_string_lossy().into(),
            id,
            started: status_of(id).map(|(_, started)| started),
            boot: std::fs::read_to_string("/proc/sys/kernel/random/boot_id").ok(),
            namespace: std::fs::read_link("/proc/self/ns/pid")
                .ok()
                .map(|it| it.display().to_string()),
        }
    }

    pub fn is_on_this_machine(&self) -> bool {
        self.boot.is_some() && self.boot == Self::this().boot
    }

    /// None if it cannot be seen from here: on another machine, in another container, or in a
    /// hidden part of /proc.
    pub fn is_alive(&self) -> Option<bool> {
        if !self.is_on_this_machine() || *self.namespace.as_ref()? != Self::this().namespace? {
            return None;
        }
        if test_kill_process(Pid::from_raw(self.id.max(0))?) == Err(Errno::SRCH) {
            return Some(false);
        }
        let (state, started) = status_of(self.id)?;
        Some(state != "Z" && started == *self.started.as_ref()?)
    }
}

fn marked(mark: &str) -> Vec<Pid> {
    let variable = format!("{MARK_VARIABLE}={mark}");
    let has_mark = |entry: &std::fs::DirEntry| {
        let variables = std::fs::read(entry.path().join("environ")).unwrap_or_default();
        variables
            .split(|byte| *byte == 0)
            .any(|it| it == variable.as_bytes())
    };
    let id_of =
        |entry: &std::fs::DirEntry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?);
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| id_of(&entry).filter(|_| has_mark(&entry)))
        .collect()
}

/// Returns once they can write no more. pip gets no time to undo its own work, since the journal
/// does that.
pub fn end_marked(mark: &str) -> io::Result<()> {
    let began = Instant::now();
    loop {
        let running = marked(mark);
        let Some(first) = running.first() else {
            return Ok(());
        };
        if began.elapsed() > TIME_TO_DIE {
            return Err(io::Error::other(format!(
                "its process {} does not end",
                first.as_raw_nonzero()
            )));
        }
        for process in running {
            let _ = kill_process(process, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
