//! A file whose time shows that a process is alive, or when it last was, on every machine that sees
//! the file.

use rustix::fs::{Timespec, Timestamps, UTIME_NOW, futimens};
use std::fs::File;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

pub const INTERVAL: Duration = Duration::from_millis(200);

/// Touches the file until it is dropped, and has closed the file by then.
pub struct Heartbeat(Option<(Sender<()>, JoinHandle<()>)>);

impl Heartbeat {
    pub fn start(file: File) -> Self {
        let (sender, dropped) = mpsc::channel();
        let thread = std::thread::spawn(move || {
            // On a shared folder this is the server's time, as that of every other file there is.
            let now = Timespec {
                tv_sec: 0,
                tv_nsec: UTIME_NOW,
            };
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let _ = futimens(
                    &file,
                    &Timestamps {
                        last_access: now,
                        last_modification: now,
                    },
                );
            }
        });
        Self(Some((sender, thread)))
    }
}

impl Drop for Heartbeat {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
