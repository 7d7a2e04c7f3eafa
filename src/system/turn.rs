//! Lets one process of this machine at a time do a piece of work, whatever its user and its cache folder.

use super::digest;
use serde::Serialize;
use std::io::ErrorKind;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::time::Duration;

/// An abstract socket needs no file and no working `flock`, and goes with a process that is killed.
pub struct Turn(
    #[expect(dead_code, reason = "it frees the name when dropped")] Option<UnixDatagram>,
);

impl Turn {
    /// Where the system allows no such socket, the work may be done twice, which only costs time.
    pub fn take(work: &impl Serialize, on_waiting: impl FnOnce()) -> Self {
        let (name, mut on_waiting) = (format!("dcuforge-{}", digest::key(work)), Some(on_waiting));
        loop {
            match SocketAddr::from_abstract_name(&name)
                .and_then(|address| UnixDatagram::bind_addr(&address))
            {
                Err(error) if error.kind() == ErrorKind::AddrInUse => {
                    on_waiting.take().into_iter().for_each(|tell| tell())
                }
                bound => return Self(bound.ok()),
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}
