//! A lock across the processes of this machine, whatever their users and their cache folders.

use super::digest;
use serde::Serialize;
use std::io::ErrorKind;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::time::Duration;

/// An abstract socket needs no file and no working `flock`, and goes with a process that is killed.
pub struct ProcessLock(
    #[expect(dead_code, reason = "it frees the name when dropped")] Option<UnixDatagram>,
);

impl ProcessLock {
    /// Where the system allows no such socket, the work may be done twice, which only costs time.
    pub fn take(work: &impl Serialize, on_waiting: impl FnOnce()) -> Self {
        let name = format!("dcuforge-{}", digest::key(work));
        let mut on_waiting = Some(on_waiting);
        loop {
            let address = SocketAddr::from_abstract_name(&name);
            match address.and_then(|address| UnixDatagram::bind_addr(&address)) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {
                    if let Some(tell) = on_waiting.take() {
                        tell();
                    }
                }
                bound => return Self(bound.ok()),
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}
