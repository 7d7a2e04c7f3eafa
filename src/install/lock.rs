//! Lets one installation at a time into an environment, whatever its user, its machine and its
//! cache folder.
//!
//! A shared folder may have no working `flock`, so the lock is a file that only one process can
//! create. A dead holder's file is not removed, since two waiters could then both get in. The next
//! holder creates a successor to that file instead, and the lock belongs to the last file of the
//! chain.

use super::heartbeat::{Heartbeat, INTERVAL};
use super::processes::Process;
use crate::error::Result;
use crate::system::cleanup::{Guard, guarded};
use crate::system::digest;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

const FIRST: &str = "lock";
/// A holder that cannot be seen from here counts as dead when its heartbeat has been still for so
/// long.
const SILENCE: Duration = Duration::from_secs(30);

/// One file of the chain.
#[derive(Clone, PartialEq)]
struct Claim {
    path: PathBuf,
    text: String,
    touched: SystemTime,
}

impl Claim {
    fn read(path: PathBuf) -> io::Result<Option<Self>> {
        // Opening a file makes NFS ask the server for its time.
        let read = fs_err::File::open(&path)
            .and_then(|file| Ok((file.metadata()?.modified()?, io::read_to_string(file)?)));
        match read {
            Ok((touched, text)) => Ok(Some(Self {
                path,
                text,
                touched,
            })),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle
                ) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn last_in(folder: &Path) -> io::Result<Option<Self>> {
        let mut last = None;
        let mut path = folder.join(FIRST);
        while let Some(claim) = Self::read(path)? {
            path = claim.successor();
            last = Some(claim);
        }
        Ok(last)
    }

    fn successor(&self) -> PathBuf {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        self.path
            .with_file_name(format!("{FIRST}-{}", digest::key(&(name, &self.text))))
    }

    /// None for the moment in which the file is still empty.
    fn holder(&self) -> Option<Process> {
        serde_json::from_str(&self.text).ok()
    }

    fn is_abandoned(&self, is_silent: bool) -> bool {
        let Some(holder) = self.holder() else {
            return is_silent;
        };
        // A process that is suspended in another container is silent, and still has its `flock`.
        let has_flock = || {
            let tried = File::open(&self.path).map(|file| file.try_lock_shared());
            holder.is_on_this_machine() && matches!(tried, Ok(Err(TryLockError::WouldBlock)))
        };
        holder
            .is_alive()
            .map_or_else(|| is_silent && !has_flock(), |is_alive| !is_alive)
    }
}

/// Whoever may install into the environment may use what lies in the lock's folder, whatever this
/// user's umask is.
pub fn share(path: &Path) -> io::Result<()> {
    let parent = fs_err::metadata(path.parent().unwrap_or(path))?;
    let mode = parent.mode() & if path.is_dir() { 0o2777 } else { 0o666 };
    // Only root may give a file away, and some file systems have no owners or modes.
    let _ = std::os::unix::fs::chown(path, Some(parent.uid()), Some(parent.gid()))
        .or_else(|_| std::os::unix::fs::chown(path, None, Some(parent.gid())));
    let _ = std::fs::set_permissions(path, PermissionsExt::from_mode(mode));
    Ok(())
}

/// Says whether the lock is still this process's. Another machine takes it from one that was
/// suspended for long.
#[derive(Clone)]
pub struct Tenure {
    folder: PathBuf,
    text: String,
}

impl Tenure {
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn must_last(&self) -> io::Result<()> {
        match Claim::last_in(&self.folder)? {
            Some(last) if last.text == self.text => Ok(()),
            _ => Err(io::Error::other(
                "another installation has taken the environment's lock",
            )),
        }
    }

    /// Returns None if another process was quicker.
    fn claim(&self, path: &Path) -> io::Result<Option<File>> {
        let mut file = match fs_err::File::create_new(path) {
            Ok(file) => file,
            Err(error)
                if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(error),
        };
        let written = share(path)
            .and_then(|()| file.write_all(self.text.as_bytes()))
            .and_then(|()| file.sync_all());
        if written.is_err() || self.must_last().is_err() {
            let _ = std::fs::remove_file(path);
            return written.map(|()| None);
        }
        let file = File::from(file);
        let _ = file.try_lock();
        Ok(Some(file))
    }

    /// `made` are the folders that were made for the lock, the deepest first.
    fn give_up(&self, made: &[PathBuf]) {
        if self.must_last().is_err() {
            return;
        }
        let entries = std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten();
        let successors: Vec<_> = entries
            .filter(|it| it.file_name().to_string_lossy().starts_with("lock-"))
            .collect();
        // Without its first file the chain counts for nothing.
        let _ = std::fs::remove_file(self.folder.join(FIRST));
        for successor in successors {
            let _ = std::fs::remove_file(successor.path());
        }
        for folder in [&self.folder].into_iter().chain(made) {
            let _ = std::fs::remove_dir(folder);
        }
    }
}

pub struct Lock {
    pub tenure: Tenure,
    _release: Guard,
}

impl Lock {
    /// Waits for its turn. `on_waiting` is told once whose it is.
    pub fn take(folder: &Path, on_waiting: impl FnOnce(&Process)) -> Result<Self> {
        Self::take_after(folder, SILENCE, on_waiting)
    }

    fn take_after(
        folder: &Path,
        silence: Duration,
        on_waiting: impl FnOnce(&Process),
    ) -> Result<Self> {
        let text = serde_json::to_string(&Process::this()).map_err(io::Error::from)?;
        let tenure = Tenure {
            folder: folder.into(),
            text,
        };
        let mut on_waiting = Some(on_waiting);
        let mut seen = None;
        let mut still_since = Instant::now();
        loop {
            let last = Claim::last_in(folder)?;
            if last != seen {
                seen = last.clone();
                still_since = Instant::now();
            }
            match last {
                Some(claim) if !claim.is_abandoned(still_since.elapsed() > silence) => {
                    if let Some(holder) = claim.holder()
                        && let Some(tell) = on_waiting.take()
                    {
                        tell(&holder);
                    }
                }
                last => {
                    let path = last.map_or_else(|| folder.join(FIRST), |claim| claim.successor());
                    if let Some(lock) = Self::try_at(&path, &tenure)? {
                        return Ok(lock);
                    }
                }
            }
            std::thread::sleep(INTERVAL);
        }
    }

    fn try_at(path: &Path, tenure: &Tenure) -> Result<Option<Self>> {
        let (is_taken, _release) = guarded(|| {
            let folder = tenure.folder();
            let made: Vec<_> = folder
                .ancestors()
                .take_while(|it| !it.exists())
                .map(Path::to_path_buf)
                .collect();
            fs_err::create_dir_all(folder)?;
            share(folder)?;
            let heartbeat = tenure.claim(path)?.map(Heartbeat::start);
            let tenure = tenure.clone();
            let is_taken = heartbeat.is_some();
            let release = move || {
                // NFS keeps a file that is open.
                drop(heartbeat);
                tenure.give_up(&made)
            };
            Ok((is_taken, release))
        })?;
        Ok(is_taken.then(|| Self {
            tenure: tenure.clone(),
            _release,
        }))
    }
}

#[test]
fn a_holder_on_another_machine_is_waited_for_until_its_heartbeat_stops() {
    let site = tempfile::tempdir().unwrap();
    let folder = site.path().join("state");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(
        folder.join(FIRST),
        r#"{"host": "node7", "id": 1, "boot": "another"}"#,
    )
    .unwrap();
    let heartbeat = Heartbeat::start(File::open(folder.join(FIRST)).unwrap());
    let began = Instant::now();
    let life = Duration::from_secs(3);
    let silence = Duration::from_secs(2);
    std::thread::spawn(move || {
        std::thread::sleep(life);
        drop(heartbeat);
    });
    let mut told = String::new();
    let lock = Lock::take_after(&folder, silence, |holder| told.clone_from(&holder.host)).unwrap();
    assert!(began.elapsed() > life && lock.tenure.must_last().is_ok());
    assert_eq!(told, "node7");
    drop(lock);
    assert!(!folder.exists());
}
