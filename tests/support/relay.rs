//! A port on loopback in front of one of the test's own servers, whose connections can be broken.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

pub struct Relay {
    pub address: String,
    clients: Arc<Mutex<Vec<TcpStream>>>,
    /// That many answers are cut off after their first megabyte.
    pub cuts: Arc<AtomicI64>,
}

fn pass(mut from: TcpStream, mut to: TcpStream, cuts: Option<Arc<AtomicI64>>) {
    let _ = std::io::copy(&mut Read::by_ref(&mut from).take(1 << 20), &mut to);
    let mut next = [0];
    if from.read_exact(&mut next).is_ok()
        && cuts.is_none_or(|left| left.fetch_sub(1, Ordering::SeqCst) <= 0)
    {
        let _ = to
            .write_all(&next)
            .and_then(|()| std::io::copy(&mut from, &mut to));
    }
    let _ = to.shutdown(Shutdown::Write);
}

impl Relay {
    pub fn to<S: Into<OwnedFd>>(connect: impl Fn() -> S + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self {
            address: listener.local_addr().unwrap().to_string(),
            clients: Arc::default(),
            cuts: Arc::default(),
        };
        let (clients, cuts) = (relay.clients.clone(), relay.cuts.clone());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                // Reading, writing and shutting down are the same calls on every kind of socket.
                let server = TcpStream::from(connect().into());
                clients.lock().unwrap().push(client.try_clone().unwrap());
                let (request, answer) = (
                    (client.try_clone().unwrap(), server.try_clone().unwrap()),
                    Some(cuts.clone()),
                );
                std::thread::spawn(move || pass(request.0, request.1, None));
                std::thread::spawn(move || pass(server, client, answer));
            }
        });
        relay
    }

    pub fn break_all(&self) {
        self.clients
            .lock()
            .unwrap()
            .drain(..)
            .for_each(|client| drop(client.shutdown(Shutdown::Both)));
    }
}

/// A server process of the test's own, which ends with the test.
pub struct Server(std::process::Child, pub u16);

impl Server {
    pub fn start(command: impl FnOnce(u16) -> std::process::Command) -> Self {
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let quiet = std::process::Stdio::null;
        let server = Self(
            command(port)
                .stdout(quiet())
                .stderr(quiet())
                .spawn()
                .unwrap(),
            port,
        );
        super::wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    pub fn behind_relay(&self) -> Relay {
        let port = self.1;
        Relay::to(move || TcpStream::connect(("127.0.0.1", port)).unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
