//! Holds an environment's lock and its journal. Unless it is committed, every change is undone:
//! after an error, on a signal, or by the next transaction if this process was killed.

use super::heartbeat::INTERVAL;
use super::interpreter::Interpreter;
use super::journal::{Batch, Journal};
use super::lock::{Lock, Tenure};
use super::processes::end_marked;
use super::undo::{Spared, undo};
use crate::error::{Error, Result};
use crate::pipeline::Recorder;
use crate::progress::Progress;
use crate::system::cleanup::{Guard, guarded, uninterrupted};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub const AS_IT_WAS: &str = "The environment is as it was.";

/// The part that a build's threads and the signal handler share.
struct Shared {
    tenure: Tenure,
    journal: Mutex<Journal>,
    /// After a commit, or a rollback whether or not it succeeded.
    is_over: AtomicBool,
}

impl Shared {
    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, batch: &Batch) -> Result<()> {
        Ok(uninterrupted(|| {
            self.tenure
                .must_last()
                .and_then(|()| self.journal().note(batch))
        })?)
    }

    /// Says how it went, or None if there was nothing to undo.
    fn roll_back(&self) -> Option<String> {
        let mut journal = self.journal();
        if self.is_over.swap(true, Ordering::SeqCst) {
            return None;
        }
        let is_empty = journal.entries.is_empty();
        let outcome = end_marked(&journal.mark)
            .and_then(|()| self.tenure.must_last())
            .and_then(|()| undo(&journal, &Spared::default()))
            .and_then(|()| journal.end());
        let failure = |error| {
            format!(
                "The environment could not be put back whole: {error}. The next \
                 `dcuforge install` tries again."
            )
        };
        (!is_empty).then(|| outcome.map_or_else(failure, |()| AS_IT_WAS.into()))
    }
}

impl Recorder for Shared {
    fn will_change(&self, files: Vec<PathBuf>) -> Result<()> {
        self.note(&Batch {
            files: files.into_iter().map(|file| (file, None)).collect(),
            ..Batch::default()
        })
    }
}

pub struct Transaction {
    shared: Arc<Shared>,
    /// Dropped before the lock is.
    _rollback: Guard,
    _lock: Lock,
}

impl Transaction {
    /// `tell` gets a word on the undoing that follows a signal.
    pub fn begin(
        folder: &Path,
        python: &Interpreter,
        progress: &dyn Progress,
        tell: impl FnOnce(String) + Send + 'static,
    ) -> Result<Self> {
        let _lock = Lock::take(folder, |holder| {
            let python = python.path();
            let process = holder.id;
            let host = &holder.host;
            progress.note(&format!(
                "waiting for another install into {python}: process {process} on {host}"
            ));
            progress.stage("waiting for the environment's lock");
        })?;
        recover(folder, python, progress).map_err(|error| {
            Error::environment(format!(
                "cannot undo an installation that did not finish: {}",
                error.message
            ))
            .hint(format!(
                "run this as the user who began it. To leave it as it is, remove {}.",
                folder.display()
            ))
        })?;
        let mark = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let journal = Mutex::new(Journal::new(folder, mark));
        let shared = Arc::new(Shared {
            tenure: _lock.tenure.clone(),
            journal,
            is_over: AtomicBool::new(false),
        });
        let on_signal = shared.clone();
        let ((), _rollback) = guarded(|| Ok(((), move || on_signal.roll_back().map_or((), tell))))?;
        Ok(Self {
            shared,
            _rollback,
            _lock,
        })
    }

    pub fn mark(&self) -> String {
        self.shared.journal().mark.clone()
    }

    pub fn heartbeat_file(&self) -> PathBuf {
        self.shared.journal().heartbeat_file()
    }

    pub fn recorder(&self) -> Arc<dyn Recorder> {
        self.shared.clone()
    }

    pub fn note(&self, batch: &Batch) -> Result<()> {
        self.shared.note(batch)
    }

    pub fn commit(&self) -> Result<()> {
        uninterrupted(|| {
            self.shared.tenure.must_last()?;
            self.shared.journal().end()?;
            self.shared.is_over.store(true, Ordering::SeqCst);
            Ok(())
        })
    }

    /// Says how it went, or None if there was nothing to undo.
    pub fn roll_back(&self) -> Option<String> {
        uninterrupted(|| self.shared.roll_back())
    }
}

/// Undoes what a killed installation has left.
fn recover(folder: &Path, python: &Interpreter, progress: &dyn Progress) -> Result<()> {
    let mut journal = Journal::left_in(folder)?;
    if journal.entries.is_empty() {
        return Ok(journal.end()?);
    }
    progress.stage("undoing an installation that did not finish");
    end_marked(&journal.mark)?;
    // pip takes longer than that to start.
    let since = journal.last_alive()? + 2 * INTERVAL;
    let spared = python.installed_since(since)?;
    uninterrupted(|| undo(&journal, &spared).and_then(|()| journal.end()))?;
    progress.note(&format!(
        "an earlier install into {} did not finish, and is now undone",
        python.path()
    ));
    if !spared.names.is_empty() {
        let names = Vec::from_iter(spared.names).join(", ");
        progress.note(&format!(
            "what was installed by hand since then stays, with its requirements: {names}"
        ));
    }
    Ok(())
}
